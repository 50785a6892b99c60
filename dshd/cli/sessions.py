"""`sessions`. It is kept apart from rendering, as scripts call it often and imports are most of its time."""

from dshd.cli.run import Run, say, warn
from dshd.index.messages import ListSessions

DEFAULT_SESSIONS = 20


def sessions(run: Run) -> None:
    limit = DEFAULT_SESSIONS if run.args.limit is None and not run.args.json else run.args.limit
    result = run.ask(ListSessions(limit))
    listed = result.sessions
    for message in result.skipped:
        warn(f"Skipped {message}")
    if run.emit_json(result):
        return
    if not result.total:
        say(f"There are no sessions under {run.home.sessions} yet.")
        return
    from dshd.cli import figures, render

    rows = []
    for short_id, session in zip(figures.short_ids([row.id for row in listed]), listed, strict=True):
        mark = "(subagent) " if session.subagent else "(fork) " if session.fork else ""
        title = ("(damaged) " if session.problem else "") + mark + (session.title or "")
        modified = figures.local_time(session.modified_at)
        rows.append([short_id, modified, str(session.turns), title, " ".join((session.cwd or "").split())])
    columns = [render.label("Session"), render.label("Last written"), render.figure("Turns")]
    render.print_table([*columns, render.filler("Title", 3), render.filler("Workspace", 2)], rows)
    if len(listed) < result.total:
        say(f"{len(listed)} of {result.total:,} sessions; --limit shows more.")
