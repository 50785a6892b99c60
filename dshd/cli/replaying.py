"""`ab` and `edg`."""

import asyncio
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import track

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.text import plural
from dshd.base.tokens import estimate
from dshd.base.userfile import parse_bytes, parse_json
from dshd.cli import render
from dshd.cli.run import Run, say, warn
from dshd.costs.replay import Replayed, Totals, replay
from dshd.platform.files import literal, write_atomic
from dshd.router.graph.nodes import EXAMPLE, Graph, parse_graph
from dshd.router.router import Router
from dshd.scalpel.sweep.rehearsal import Sweeper
from dshd.sessions.catalog import entry_in
from dshd.sessions.tail import UnreadableLogError
from dshd.store.lastgood import read_bytes
from dshd.store.originals import ScratchOriginals

TOOLS_SHOWN = 6
Emit = Callable[[Replayed], object]


def ab(run: Run) -> None:
    if run.args.cases and run.args.paths:
        raise DshdError("--cases takes no paths", fix="give one or the other", code="usage")
    run.local.features.settings.current()
    if run.local.features.settings.error:  # Figures under other settings than the user means would only mislead.
        raise run.local.features.settings.error
    logs = [] if run.args.cases else _find_logs([_path_of(run, name) for name in run.args.paths] or [run.home.sessions])
    with _line_writer(run.args.emit) as write, _line_writer(run.args.emit_sweeps) as write_sweep:

        def emit(result: Replayed) -> None:
            if result.changed:
                write({"sessionId": result.session_id, "callId": result.call_id, "text": result.text})

        asyncio.run(_replay_cases(run, emit) if run.args.cases else _replay_logs(run, logs, emit, write_sweep))


def _router(run: Run, graph: Graph) -> Router:
    settings = run.local.features.settings.current().router
    settings = msgspec.structs.replace(settings, preset=run.args.preset or settings.preset)

    def on_failure(event: str, error: BaseException) -> None:
        if not event.startswith("graph."):  # The files that a graph node read may be long gone.
            warn(f"Warning: {event}: {error!r}")

    return Router(settings, graph, ScratchOriginals(run.home), on_failure)


@contextmanager
def _line_writer(path: str | None) -> Iterator[Callable[[Json], object]]:
    with open(path or os.devnull, "wb") as file:
        yield lambda record: file.write(codec.dumps(record) + b"\n")


def _path_of(run: Run, name: str) -> Path:
    return (
        Path(name)
        if os.path.exists(name) or os.path.basename(name) != name
        else asyncio.run(run.local.features.catalog.resolve(name)).path
    )


def _find_logs(paths: list[Path]) -> list[Path]:
    logs = []
    for path in paths:
        full = literal(Path(os.path.abspath(path)))
        found = (
            [full] if full.is_file() else [entry.path for folder, _, _ in os.walk(full) if (entry := entry_in(folder))]
        )
        if not found:
            raise DshdError(f"there is no session log under {path}", fix="name a folder of logs, or use --cases")
        logs += sorted(found)
    return list(dict.fromkeys(logs))


async def _replay_logs(run: Run, logs: list[Path], emit: Emit, write_sweep: Callable[[Json], object]) -> None:
    totals, replayed, graph = Totals(), 0, run.local.features.graph.current()
    settings = run.local.features.settings.current().sweep
    ceiling = run.args.ceiling or settings.ceiling_tokens
    for log in track(logs, "Replaying", console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()):
        try:
            sweeper = Sweeper(run.home, ceiling, settings.keep_requests, write_sweep) if ceiling else None
            async for result in replay(log, _router(run, graph), totals, sweeper):
                emit(result)
            replayed += 1
        except UnreadableLogError as error:
            warn(f"Skipped {error.message}")
    if not replayed:
        raise DshdError("none of those logs can be read", fix="name a folder of DSH session logs")
    if run.local.features.graph.error:
        warn(f"Warning: {run.local.features.graph.error.message}")
    preset = _router(run, graph).settings.preset
    if run.emit_json({"preset": preset, "sessions": replayed, "ceiling": ceiling, **_figures(totals)}):
        return
    saved = totals.tokens_before - totals.tokens_after
    say(f"Replayed {plural(totals.calls, 'tool result')} from {plural(replayed, 'session')} with the {preset} preset.")
    say(f"~{totals.tokens_before:,} -> ~{totals.tokens_after:,} tokens: {_share(saved, totals.tokens_before)} saved.")
    say(f"  By stage: {_listed(totals.accounts.most_common())}")
    say(f"  By tool:  {_listed(totals.saved_by_tool.most_common(TOOLS_SHOWN))}")
    say(f"  Put back where a pointer lost its target, which the figure above leaves out: ~{totals.restored_tokens:,}")
    if totals.already_shortened:
        say(f"  Already shortened by dshd, and not counted again: {totals.already_shortened:,}")
    if ceiling:
        fewer = _share(totals.unswept_tokens - totals.sent_tokens, totals.unswept_tokens)
        swept = f"{plural(totals.sweeps, 'sweep')} put away {plural(totals.swept_items, 'item')}"
        say(f"Under a ceiling of {ceiling:,}, {swept}, and requests sent another {fewer} fewer tokens.")
        say("That buys room, not money: each sweep makes most of the context go cold once.")
    say("A replay cannot show how the model would have acted on the shorter results.")


def _figures(totals: Totals) -> Json:
    return {
        "calls": totals.calls,
        "changed": totals.changed,
        "alreadyShortened": totals.already_shortened,
        "tokensBefore": totals.tokens_before,
        "tokensAfter": totals.tokens_after,
        "restoredTokens": totals.restored_tokens,
        "sweeps": totals.sweeps,
        "sweptItems": totals.swept_items,
        "accounts": dict(totals.accounts),
        "savedByTool": dict(totals.saved_by_tool),
    }


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "0%"


def _listed(amounts: list[tuple[str, int]]) -> str:
    return ", ".join(f"{name} ~{tokens:,}" for name, tokens in amounts) or "nothing"


async def _replay_cases(run: Run, emit: Emit) -> None:
    from dshd.demo.samples import write_cases

    router, rows = _router(run, _checked(EXAMPLE)), []
    with tempfile.TemporaryDirectory(prefix="dshd-cases-") as scratch:
        for case, log, original in write_cases(Path(scratch)):
            last = [result async for result in replay(log, router, Totals())][-1]
            emit(last)
            sizes = {"tokensBefore": estimate(original), "tokensAfter": estimate(last.text)}
            rows.append({"name": case.name, "expected": case.should_match, "hit": last.changed, **sizes})
    _report_cases(run, rows)


def _report_cases(run: Run, rows: list[Json]) -> None:
    hits = sum(row["hit"] for row in rows)
    sums = {name: sum(row[name] for row in rows) for name in ("tokensBefore", "tokensAfter")}
    caveat = "These are chosen examples, not a measure of real use. Plain `dshd ab` replays your own sessions."
    if run.emit_json({"cases": rows, "hitRate": hits / len(rows), **sums, "note": caveat}):
        return
    table = [
        [
            row["name"],
            "yes" if row["expected"] else "no",
            f"~{row['tokensBefore']:,}",
            f"~{row['tokensAfter']:,}",
            _share(row["tokensBefore"] - row["tokensAfter"], row["tokensBefore"]),
        ]
        for row in rows
    ]
    render.print_table(
        [render.filler("Case"), render.label("Should match"), *map(render.figure, ("Before", "After", "Saved"))], table
    )
    as_expected = sum(row["hit"] == row["expected"] for row in rows)
    say(f"Hit rate: {hits} of {len(rows)} were shortened; {as_expected} went as the default preset is meant to.")
    say(caveat)


def _checked(path: Path) -> Graph:
    data = read_bytes(path)
    if data is None:
        raise DshdError(f"there is no graph at {path}", fix="`dshd edg example --install` puts an example there")
    return parse_bytes(path, data, parse_graph)


def edg_check(run: Run) -> None:
    path = Path(run.args.file) if run.args.file else run.home.graph
    names = [node.id for node in _checked(path)]
    if not run.emit_json({"ok": True, "file": str(path), "nodes": names}):
        say(f"{path} is valid, with {plural(len(names), 'node')}: {', '.join(names)}")


def edg_example(run: Run) -> None:
    if not run.args.install:
        if not run.emit_json(parse_json(text := EXAMPLE.read_text("utf-8"))):
            print(text, end="")
        return
    if os.path.lexists(run.home.graph):
        raise DshdError(f"{run.home.graph} exists already", fix="move it away, or copy nodes from `dshd edg example`")
    write_atomic(run.home.graph, EXAMPLE.read_bytes())
    if not run.emit_json({"file": str(run.home.graph)}):
        say(f"Wrote {run.home.graph}. It applies from the next tool call.")
