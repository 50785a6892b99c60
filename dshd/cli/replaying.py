"""`ab`."""

import asyncio
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.language import counted, sentence, tr
from dshd.base.text import money
from dshd.base.tokens import estimate
from dshd.cli import followups, past_stops, render
from dshd.cli.figures import amounts, print_figures
from dshd.cli.graph import checked
from dshd.cli.logs import named_logs, with_progress
from dshd.cli.parser import PRESETS
from dshd.cli.run import Run, say, warn
from dshd.cli.stats import WAYS
from dshd.costs.prices import Pricer
from dshd.costs.replay import Replayed, Totals, replay
from dshd.followups.history import moments_in
from dshd.followups.rehearsal import Rehearsal
from dshd.guard.history import History, Stop, past_of, stops_at_limits
from dshd.router.graph.nodes import EXAMPLE, Graph
from dshd.router.router import Router
from dshd.scalpel.sweep.rehearsal import Sweeper
from dshd.sessions.tail import UnreadableLogError
from dshd.store.originals import ScratchOriginals
from dshd.store.settings import LedgerSettings

TOOLS_SHOWN = 6
Emit = Callable[[Replayed], object]


class Policy(NamedTuple):
    preset: str
    ceiling: int | None = None


def ab(run: Run) -> None:
    if run.args.cases and run.args.paths:
        raise DshdError(tr("--cases takes no paths"), fix=tr("give one or the other"), code="usage")
    run.local.features.settings.current()
    if run.local.features.settings.error:  # Figures under other settings than the user means would only mislead.
        raise run.local.features.settings.error
    logs = [] if run.args.cases else named_logs(run)
    with _line_writer(run.args.emit) as write, _line_writer(run.args.emit_sweeps) as write_sweep:

        def emit(result: Replayed) -> None:
            if result.changed:
                write({"sessionId": result.session_id, "callId": result.call_id, "text": result.text})

        asyncio.run(_replay_cases(run, emit) if run.args.cases else _replay_logs(run, logs, emit, write_sweep))


def _router(run: Run, graph: Graph, preset: str | None) -> Router:
    settings = run.local.features.settings.current().router
    settings = msgspec.structs.replace(settings, preset=preset or settings.preset)

    def on_failure(event: str, error: BaseException) -> None:
        if not event.startswith("graph."):  # The files that a graph node read may be long gone.
            warn(tr("Warning: {event}: {error!r}", event=event, error=error))

    return Router(settings, graph, ScratchOriginals(run.home), on_failure)


@contextmanager
def _line_writer(path: str | None) -> Iterator[Callable[[Json], object]]:
    with open(path or os.devnull, "wb") as file:
        yield lambda record: file.write(codec.dumps(record) + b"\n")


def _policies(run: Run) -> list[Policy]:
    """The one asked for comes first. What is emitted for a scorer is that one's, so then it is replayed alone."""
    args, settings = run.args, run.local.features.settings.current()
    asked = Policy(args.preset or settings.router.preset, args.ceiling or settings.sweep.ceiling_tokens)
    others = [] if args.emit or args.emit_sweeps else [asked.preset] if args.preset else PRESETS[1:]
    return list(dict.fromkeys([asked, *map(Policy, others)]))


async def _replay_logs(run: Run, logs: list[Path], emit: Emit, write_sweep: Callable[[Json], object]) -> None:
    features, replayed = run.local.features, 0
    graph, settings, results = (
        features.graph.current(),
        features.settings.current(),
        {p: Totals() for p in _policies(run)},
    )
    rehearsal, pricer = Rehearsal(graph, settings), Pricer(settings.ledger)
    stops: list[Stop] = []
    histories: list[History] = []
    for log in with_progress(logs, tr("Replaying")):
        try:
            for (preset, ceiling), totals in results.items():
                sweeper = Sweeper(run.home, ceiling, settings.sweep.keep_requests, write_sweep) if ceiling else None
                async for result in replay(log, _router(run, graph, preset), pricer, totals, sweeper):
                    emit(result)
            if any(node.next for node in graph):
                rehearsal.play(moments_in(log, ScratchOriginals(run.home)))
            past = past_of(log, ScratchOriginals(run.home), settings)
            stops += past.stops
            histories.append(History(past.session.header, past.requests))
            replayed += 1
        except UnreadableLogError as error:
            warn(tr("Skipped {message}", message=error.message))
    if not replayed:
        raise DshdError(tr("none of those logs can be read"), fix=tr("name a folder of DSH session logs"))
    if features.graph.error:
        warn(tr("Warning: {message}", message=features.graph.error.message))
    rows = [policy._asdict() | _figures(totals) for policy, totals in results.items()]
    models = sorted(next(iter(results.values())).unpriced_models)
    currency, more = settings.ledger.currency, {"policies": rows, "followUps": followups.figures(rehearsal)}
    stops += stops_at_limits(histories, features.limits.current(), settings)
    more["guardStops"] = list(map(past_stops.to_json, stops))
    if not run.emit_json(rows[0], sessions=replayed, currency=currency, unpricedModels=models, **more):
        _report(results, replayed, currency)
        past_stops.report(stops, currency)
        if any(node.next for node in graph):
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


async def _replay_cases(run: Run, emit: Emit) -> None:
    from dshd.demo.samples import write_cases

    router, rows = _router(run, checked(EXAMPLE), run.args.preset or "balanced"), []
    with tempfile.TemporaryDirectory(prefix="dshd-cases-") as scratch:
        for case, log, original in write_cases(Path(scratch)):
            last = [result async for result in replay(log, router, Pricer(LedgerSettings()), Totals())][-1]
            emit(last)
            sizes = {"tokensBefore": estimate(original), "tokensAfter": estimate(last.text)}
            rows.append({"name": case.name, "expected": case.should_match, "hit": last.changed, **sizes})
    _report_cases(run, rows)


def _report_cases(run: Run, rows: list[Json]) -> None:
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
