"""`sessions`. It is kept apart from rendering, as scripts call it often and imports are most of its time."""

import os

from dshd.base.language import tr
from dshd.cli.run import Run, say, warn
from dshd.index.messages import ListSessions, SessionRow

DEFAULT_SESSIONS = 20


def sessions(run: Run) -> None:
    limit = DEFAULT_SESSIONS if run.args.limit is None and not run.args.json else run.args.limit
    result = run.ask(ListSessions(limit, os.getcwd() if run.args.here else None))
    shown = result.sessions
    for message in result.skipped:
        warn(tr("Skipped {message}", message=message))
    if run.emit_json(result):
        return
    if not result.total:
        say(tr("There are no sessions under {sessions} yet.", sessions=run.home.sessions))
        return
    from dshd.cli import figures, render

    names = figures.short_ids([session.id for session in shown])
    costs = figures.amounts([session.cost for session in shown], result.currency)
    rows = [
        [
            name,
            figures.local_time(session.modified_at),
            str(session.turns),
            cost,
            _title(session),
            " ".join((session.cwd or "").split()),
        ]
        for name, cost, session in zip(names, costs, shown, strict=True)
    ]
    columns = [
        render.label(tr("Session")),
        render.label(tr("Last written")),
        render.figure(tr("Turns")),
        render.figure(tr("Cost")),
    ]
    render.print_table([*columns, render.filler(tr("Title"), 3), render.filler(tr("Workspace"), 2)], rows)
    if len(shown) < result.total:
        say(tr("{count} of {total:,} sessions; --limit shows more.", count=len(shown), total=result.total))


def _title(session: SessionRow) -> str:
    marks = [
        session.problem and tr("(damaged)"),
        tr("(subagent)") if session.subagent else session.fork and tr("(fork)"),
        tr("({share:.0%} subagents)", share=session.subagents_cost / session.cost)
        if session.subagents_cost and session.cost
        else None,
    ]
    return " ".join([*(mark for mark in marks if isinstance(mark, str)), session.title or session.prompt])
