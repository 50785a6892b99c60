"""`ab`."""

import asyncio
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dshd.api.replays import Policy, Trial, replay_all, replay_log
from dshd.api.user_files import UserFiles
from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.language import counted, sentence, tr
from dshd.base.text import money
from dshd.base.tokens import estimate
from dshd.cli import followups, past_stops
from dshd.cli.figures import amounts, print_figures
from dshd.cli.graph import checked
from dshd.cli.logs import named_logs, progress_bar
from dshd.cli.parser import PRESETS
from dshd.cli.run import Run, say, warn
from dshd.cli.stats import WAYS
from dshd.costs.prices import Pricer
from dshd.costs.replay import Replayed, Totals
from dshd.followups.history import moments_in
from dshd.followups.rehearsal import Rehearsal
from dshd.guard.history import stops_at_limits
from dshd.router.graph.nodes import EXAMPLE
from dshd.store.originals import ScratchOriginals
from dshd.store.settings import Settings

TOOLS_SHOWN = 6
Write = Callable[[Json], object]


def ab(run: Run) -> None:
    if run.args.cases and run.args.paths:
        raise DshdError(tr("--cases takes no paths"), fix=tr("give one or the other"), code="usage")
    files = UserFiles(run.home)
    files.settings.current()
    if files.settings.error:  # Figures under other settings than the user means would only mislead.
        raise files.settings.error
    logs = [] if run.args.cases else named_logs(run)
    with _line_writer(run.args.emit) as write, _line_writer(run.args.emit_sweeps) as write_sweep:
        if run.args.cases:
            asyncio.run(_replay_cases(run, files.settings.current(), write))
        else:
            _replay_logs(run, files, logs, write, write_sweep)


def _line_of(result: Replayed) -> Json:
    return {"sessionId": result.session_id, "callId": result.call_id, "text": result.text}


@contextmanager
def _line_writer(path: str | None) -> Iterator[Write]:
    with open(path or os.devnull, "wb") as file:
        yield lambda record: file.write(codec.dumps(record) + b"\n")


def _policies(run: Run, settings: Settings) -> list[Policy]:
    """The one asked for comes first. What is emitted for a scorer is that one's, so then it is replayed alone."""
    args = run.args
    asked = Policy(args.preset or settings.router.preset, args.ceiling or settings.sweep.ceiling_tokens)
    others = [] if args.emit or args.emit_sweeps else [asked.preset] if args.preset else PRESETS[1:]
    return list(dict.fromkeys([asked, *map(Policy, others)]))


def _replay_logs(run: Run, files: UserFiles, logs: list[Path], write: Write, write_sweep: Write) -> None:
    graph, settings = files.graph.current(), files.settings.current()
    trial = Trial(run.home, settings, _policies(run, settings), bool(run.args.emit or run.args.emit_sweeps))
    with progress_bar(tr("Replaying"), len(logs)) as advance:
        outcomes = asyncio.run(replay_all(trial, logs, advance))
    results, rehearsal = {policy: Totals() for policy in trial.policies}, Rehearsal(graph, settings)
    has_follow_ups = any(node.next for node in graph)
    for log, outcome in zip(logs, outcomes, strict=True):
        for policy, totals in outcome.totals.items():
            results[policy].add(totals)
        for result in outcome.changed:
            write(_line_of(result))
        for line in outcome.swept:
            write_sweep(line)
        for warning in outcome.warnings:
            warn(warning)
        if has_follow_ups and outcome.history:
            rehearsal.play(moments_in(log, ScratchOriginals(run.home)))
    histories = [outcome.history for outcome in outcomes if outcome.history]
    if not histories:
        raise DshdError(tr("none of those logs can be read"), fix=tr("name a folder of DSH session logs"))
    if files.graph.error:
        warn(tr("Warning: {message}", message=files.graph.error.message))
    rows = [policy._asdict() | _figures(totals) for policy, totals in results.items()]
    models = sorted(next(iter(results.values())).unpriced_models)
    currency, more = settings.ledger.currency, {"policies": rows, "followUps": followups.figures(rehearsal)}
    stops = [stop for outcome in outcomes for stop in outcome.stops]
    stops += stops_at_limits(histories, files.limits.current(), settings)
    more["guardStops"] = list(map(past_stops.to_json, stops))
    if not run.emit_json(rows[0], sessions=len(histories), currency=currency, unpricedModels=models, **more):
        _report(results, len(histories), currency)
        past_stops.report(stops, currency)
        if has_follow_ups:
            followups.report(rehearsal, currency)


def _report(results: dict[Policy, Totals], sessions: int, currency: str) -> None:
    (preset, ceiling), totals = next(iter(results.items()))
    replayed = tr(
        "Replayed {results} from {sessions}",
        results=counted(totals.calls, "tool result"),
        sessions=counted(sessions, "session"),
    )
    bill = money(totals.cost_before, currency)
    say(
        tr("{replayed}, which cost {bill}.", replayed=replayed, bill=bill) if totals.cost_before else sentence(replayed)
    )
    say()
    order = sorted(results, key=lambda policy: (bool(policy.ceiling), PRESETS.index(policy.preset)))
    bills = amounts([_figures(results[policy])["costAfter"] for policy in order], currency)
    table = [[tr("Preset"), tr("Tool output saved"), tr("Bill"), tr("Bill saved")]]
    for policy, amount in zip(order, bills, strict=True):
        name, own = (
            tr("{preset}, ceiling {ceiling:,}", preset=policy.preset, ceiling=policy.ceiling)
            if policy.ceiling
            else policy.preset,
            results[policy],
        )
        of_bill = _share(own.cost_before - own.cost_after, own.cost_before) if own.cost_before else "-"
        table.append([name, _share(own.tokens_before - own.tokens_after, own.tokens_before), amount, of_bill])
    print_figures(table)
    if models := ", ".join(sorted(totals.unpriced_models)):
        say(tr("There is no price for {models}, so the bill leaves that out.", models=models))
    say(
        tr(
            "\nTool output with the {preset} preset: ~{tokens_before:,} -> ~{tokens_after:,} tokens.",
            preset=preset,
            tokens_before=totals.tokens_before,
            tokens_after=totals.tokens_after,
        )
    )
    ways = _listed([(str(WAYS[name]).lower(), tokens) for name, tokens in totals.accounts.most_common()])
    say(tr("  How:     {ways}", ways=ways))
    say(tr("  By tool: {listed}", listed=_listed(totals.saved_by_tool.most_common(TOOLS_SHOWN))))
    if totals.restored_tokens:
        say(
            tr(
                "  Put back where a pointer lost its target, which only the bill counts: ~{restored_tokens:,}",
                restored_tokens=totals.restored_tokens,
            )
        )
    if totals.already_shortened:
        say(
            tr(
                "  Already shortened by dshd, and not counted again: {already_shortened:,}",
                already_shortened=totals.already_shortened,
            )
        )
    if ceiling:
        fewer = _share(totals.unswept_tokens - totals.sent_tokens, totals.unswept_tokens)
        swept = tr(
            "{sweeps} put away {items}",
            sweeps=counted(totals.sweeps, "sweep"),
            items=counted(totals.swept_items, "item"),
        )
        say(tr("Under the ceiling, {swept}, and requests sent another {fewer} fewer tokens.", swept=swept, fewer=fewer))
        say(tr("That buys room, not money: each sweep makes most of the context go cold once."))
    else:
        say(tr("`--ceiling 200K` tries a ceiling too."))
    say(tr("A replay cannot show how the model would have acted on the shorter results."))


def _figures(totals: Totals) -> Json:
    is_priced = totals.cost_before or not totals.unpriced_models
    return {
        "calls": totals.calls,
        "changed": totals.changed,
        "alreadyShortened": totals.already_shortened,
        "tokensBefore": totals.tokens_before,
        "tokensAfter": totals.tokens_after,
        "restoredTokens": totals.restored_tokens,
        "sweeps": totals.sweeps,
        "sweptItems": totals.swept_items,
        "costBefore": totals.cost_before if is_priced else None,
        "costAfter": totals.cost_after if is_priced else None,
        "accounts": dict(totals.accounts),
        "savedByTool": dict(totals.saved_by_tool),
    }


def _share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "0%"


def _listed(amounts: list[tuple[str, int]]) -> str:
    return ", ".join(f"{name} ~{tokens:,}" for name, tokens in amounts) or tr("nothing")


async def _replay_cases(run: Run, settings: Settings, write: Write) -> None:
    from dshd.demo.samples import write_cases

    trial, rows = Trial(run.home, settings, [Policy(run.args.preset or "balanced")], keeps_texts=True), []
    with tempfile.TemporaryDirectory(prefix="dshd-cases-") as scratch:
        for case, log, call_id, original in write_cases(Path(scratch)):
            outcome = await replay_log(trial, checked(EXAMPLE), Pricer(settings.ledger), log)
            last = next((result for result in outcome.changed if result.call_id == call_id), None)
            if last:
                write(_line_of(last))
            sizes = {"tokensBefore": estimate(original), "tokensAfter": estimate(last.text if last else original)}
            rows.append({"name": case.name, "expected": case.should_match, "hit": last is not None, **sizes})
    _report_cases(run, rows)


def _report_cases(run: Run, rows: list[Json]) -> None:
    from dshd.cli import render

    hits = sum(row["hit"] for row in rows)
    sums = {name: sum(row[name] for row in rows) for name in ("tokensBefore", "tokensAfter")}
    caveat = tr("These are chosen examples, not a measure of real use. Plain `dshd ab` replays your own sessions.")
    if run.emit_json({"cases": rows, "hitRate": hits / len(rows), **sums, "note": caveat}):
        return
    table = [
        [
            row["name"],
            tr("yes") if row["expected"] else tr("no"),
            f"~{row['tokensBefore']:,}",
            f"~{row['tokensAfter']:,}",
            _share(row["tokensBefore"] - row["tokensAfter"], row["tokensBefore"]),
        ]
        for row in rows
    ]
    render.print_table(
        [
            render.filler(tr("Case")),
            render.label(tr("Should match")),
            *map(render.figure, (tr("Before"), tr("After"), tr("Saved"))),
        ],
        table,
    )
    as_expected = sum(row["hit"] == row["expected"] for row in rows)
    say(
        tr(
            "Hit rate: {hits} of {count} were shortened; {as_expected} went as the balanced preset is meant to.",
            hits=hits,
            count=len(rows),
            as_expected=as_expected,
        )
    )
    say(caveat)
