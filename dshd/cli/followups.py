"""`edg suggest`, and what `ab` says of follow-ups."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from dshd.base.codec import Json
from dshd.base.language import counted, tr
from dshd.base.text import money, printable
from dshd.cli.figures import print_figures
from dshd.cli.logs import named_logs, progress_bar
from dshd.cli.run import Run, say, warn
from dshd.followups import habits
from dshd.followups.history import Moment, moments_in
from dshd.followups.rehearsal import Rehearsal, Score
from dshd.guard.history import past_of
from dshd.sessions.tail import UnreadableLogError
from dshd.store.originals import ScratchOriginals


def suggest(run: Run) -> None:
    has_logs = run.args.paths or any(run.home.sessions.glob("*/*/*"))
    logs, steps = named_logs(run) if has_logs else [], {}

    originals, settings = ScratchOriginals(run.home), run.local.features.settings.current()

    @cache
    def loops_in(log: Path) -> list[tuple[int, int]]:
        """What a model did while it was stuck is no habit to learn."""
        return [(loop.first.seq, loop.last.seq) for loop in past_of(log, originals, settings).watch.worth_naming]

    def moments_of(log: Path) -> Iterator[Moment]:
        steps[log] = 0
        try:
            for moment in moments_in(log, originals):
                steps[log] += 1
                if not any(first < moment.answer.seq < last for first, last in loops_in(log)):
                    yield moment
        except UnreadableLogError as error:
            warn(tr("Skipped {message}", message=error.message))
            logs.remove(log)

    def moments() -> Iterator[Moment]:
        with progress_bar(tr("Reading"), len(logs)) as advance:
            for log in list(logs):
                yield from moments_of(log)
                advance()

    nodes = habits.suggest(moments, settings)
    if run.emit_json({"nodes": nodes, "sessions": len(logs), "steps": sum(steps.values())}):
        return
    read = tr(
        "{steps} of {sessions}", steps=counted(sum(steps.values()), "step"), sessions=counted(len(logs), "session")
    )
    if not nodes:
        bar = tr(
            "at least {MIN_FOLLOWED} times, and {MIN_SHARE:.0%} of the time",
            MIN_FOLLOWED=habits.MIN_FOLLOWED,
            MIN_SHARE=habits.MIN_SHARE,
        )
        say(tr("Nothing to suggest from {read}: no call followed one situation {bar}.", read=read, bar=bar))
        return
    say(tr("Found in {read}. Nothing is installed. Read each node first, as it would run in every project.", read=read))
    say(tr("Paste it into the list of nodes in {graph}, and try it with `dshd ab`.", graph=run.home.graph))
    for node in nodes:
        where = counted(node["sessions"], "session")
        say(
            tr(
                "\n// Seen {seen:,} times; followed {followed:,} times, in {where}.",
                seen=node["seen"],
                followed=node["followed"],
                where=where,
            )
        )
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
    skipped = tr(
        "{requests}, worth {amount}",
        requests=counted(total.followed, "request"),
        amount=money(total.cost_saved, currency),
    )
    skipped = skipped if total.followed else tr("no request")
    extra = counted(total.extra_calls, "call")
    say(
        tr(
            "\nFollow-ups would have skipped {skipped}, and made {extra} that the model did not.",
            skipped=skipped,
            extra=extra,
        )
    )
    if total.seen:
        rows = [
            [node, f"{own.seen:,}", f"{own.followed:,}", f"{own.extra_calls:,}"]
            for node, own in rehearsal.by_node.items()
        ]
        print_figures([[tr("Node"), tr("Steps made"), tr("Requests skipped"), tr("Extra calls")], *rows])
        say(tr("The bills above leave this out, as no log has the results of the extra calls."))
