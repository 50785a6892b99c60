"""`edg suggest`, and what `ab` says of follow-ups."""

import json
from collections.abc import Iterator

from dshd.base.codec import Json
from dshd.base.text import money, plural, printable
from dshd.cli.figures import print_figures
from dshd.cli.logs import named_logs, with_progress
from dshd.cli.run import Run, say, warn
from dshd.followups import habits
from dshd.followups.history import Moment, moments_in
from dshd.followups.rehearsal import Rehearsal, Score
from dshd.sessions.tail import UnreadableLogError
from dshd.store.originals import ScratchOriginals


def suggest(run: Run) -> None:
    has_logs = run.args.paths or any(run.home.sessions.glob("*/*/*"))
    logs, steps = named_logs(run) if has_logs else [], {}

    def moments() -> Iterator[Moment]:
        for log in with_progress(list(logs), "Reading"):
            steps[log] = 0
            try:
                for moment in moments_in(log, ScratchOriginals(run.home)):
                    steps[log] += 1
                    yield moment
            except UnreadableLogError as error:
                warn(f"Skipped {error.message}")
                logs.remove(log)

    nodes = habits.suggest(moments, run.local.features.settings.current())
    if run.emit_json({"nodes": nodes, "sessions": len(logs), "steps": sum(steps.values())}):
        return
    read = f"{plural(sum(steps.values()), 'step')} of {plural(len(logs), 'session')}"
    if not nodes:
        bar = f"at least {habits.MIN_FOLLOWED} times, and {habits.MIN_SHARE:.0%} of the time"
        say(f"Nothing to suggest from {read}: no call followed one situation {bar}.")
        return
    say(f"Found in {read}. Nothing is installed. Read each node first, as it would run in every project.")
    say(f"Paste it into the list of nodes in {run.home.graph}, and try it with `dshd ab`.")
    for node in nodes:
        where = plural(node["sessions"], "session")
        say(f"\n// Seen {node['seen']:,} times; followed {node['followed']:,} times, in {where}.")
        keys = [key for key in ("id", "match", "guard", "next") if key in node]
        rows = [f'"{key}": {json.dumps(node[key], ensure_ascii=False)}' for key in keys]
        print("{ " + ",\n  ".join(map(printable, rows)) + " },")  # Never wrapped, or it could not be pasted.


def figures(rehearsal: Rehearsal) -> Json:
    def of(score: Score) -> Json:
        counts = {"steps": score.seen, "requestsSkipped": score.followed, "extraCalls": score.extra_calls}
        return counts | {"costSaved": score.cost_saved}

    return of(rehearsal.total) | {"byNode": {node: of(score) for node, score in rehearsal.by_node.items()}}


def report(rehearsal: Rehearsal, currency: str) -> None:
    total = rehearsal.total
    skipped = f"{plural(total.followed, 'request')}, worth {money(total.cost_saved, currency)}"
    skipped = skipped if total.followed else "no request"
    extra = plural(total.extra_calls, "call")
    say(f"\nFollow-ups would have skipped {skipped}, and made {extra} that the model did not.")
    if total.seen:
        rows = [
            [node, f"{own.seen:,}", f"{own.followed:,}", f"{own.extra_calls:,}"]
            for node, own in rehearsal.by_node.items()
        ]
        print_figures([["Node", "Steps made", "Requests skipped", "Extra calls"], *rows])
        say("The bills above leave this out, as no log has the results of the extra calls.")
