"""`explain`."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise

from rich.cells import set_cell_size
from rich.table import Column
from rich.text import Text

from dshd.base.language import counted, listed, tr
from dshd.base.text import money
from dshd.cli import render
from dshd.cli.figures import amounts, calls_of, cells_of, compact, left_out, short_ids
from dshd.cli.run import Run, say
from dshd.explain.messages import PARTS, Cause, Explain, Explanation, RequestRow
from dshd.guard.messages import loop_in_words
from dshd.sessions.usage import Usage

# Each part has a character of its own, so that the chart reads without colour.
LOOKS = {
    "system": ("s", "cyan", tr("system prompt")),
    "tools": ("t", "bright_cyan", tr("tool schemas")),
    "prompts": (">", "blue", tr("prompts")),
    "answers": ("=", "green", tr("answers")),
    "reasoning": ("~", "magenta", tr("reasoning")),
    "arguments": ("+", "red", tr("arguments")),
    "results": ("#", "yellow", tr("results")),
}
CAUSES: dict[Cause, str] = {
    "model": tr("model"),
    "tools": tr("tools"),
    "system-prompt": tr("system-prompt"),
    "compaction": tr("compaction"),
    "pruner": tr("pruner"),
    "rule": tr("rule"),
    "sweep": tr("sweep"),
    "idle": tr("idle"),
    "unknown": tr("unknown"),
}
HEIGHT = 12
WIDEST_CHART = 90
WIDEST_BAR = 4
AXIS = 8
TOP = 5


def explain(run: Run) -> None:
    result = run.ask(Explain(run.args.session))
    if run.emit_json(result):
        return
    if not run.args.short:
        say(f"{result.session_id}  {result.title or ''}".rstrip())
    if not result.requests:
        say(tr("This session has had no answer of its own yet."))
        return
    _say_total(result)
    if run.args.short:
        _say_short(result)
    else:
        _draw(result.requests)
        _print_costliest(result)
        _print_subagents(result)
        _print_colds(result)
    _say_loops(result)
    if result.advice:
        say()
    for advice in result.advice:
        say(tr("* {advice}: `{command}`", advice=advice.text, command=advice.command))


def _say_total(result: Explanation) -> None:
    usage, others = Usage.parse(result.usage), Counter[str]()
    for call in result.other_calls:
        others[call.purpose] += call.calls
    calls = [counted(len(result.requests), "request"), *(calls_of(purpose, n) for purpose, n in others.items())]
    if result.subagents:
        calls.append(counted(len(result.subagents), "subagent"))
    spent = (
        listed(calls)
        if result.cost is None
        else tr("{calls} cost {amount}", calls=listed(calls), amount=money(result.cost, result.currency))
    )
    read, share, written = compact(usage.prompt), usage.cache_read / max(1, usage.prompt), compact(usage.output)
    say(
        tr(
            "{spent}: {read} tokens read, {share:.1%} of them from cache, {written} written.",
            spent=spent,
            read=read,
            share=share,
            written=written,
        )
    )
    if result.subagents_cost and result.cost:
        amount, share = money(result.subagents_cost, result.currency), result.subagents_cost / result.cost
        say(tr("Subagents spent {amount} of that ({share:.0%}).", amount=amount, share=share))
    for line in left_out(result.unpriced_models, result.in_other_currency, result.currency, result.without_usage):
        say(line)


def _size(request: RequestRow) -> int:
    return sum(request.parts.values())


def _say_short(result: Explanation) -> None:
    last = result.requests[-1]
    shares = sorted(last.parts.items(), key=lambda part: -part[1])
    parts = listed(f"{LOOKS[name][2]} {n / _size(last):.0%}" for name, n in shares if n * 200 > _size(last))
    say(tr("The latest held {size} tokens: {parts}.", size=compact(_size(last)), parts=parts))
    colds = [request.cold for request in result.requests if request.cold]
    for cause, count in Counter(cold.cause for cold in colds).most_common():
        own = [cold for cold in colds if cold.cause == cause]
        cost = sum(cold.cost or 0 for cold in own)
        price = (
            money(cost, result.currency) if cost else tr("{sum} tokens", sum=compact(sum(cold.tokens for cold in own)))
        )
        why = tr("the latest as {detail}", detail=own[-1].detail) if count > 1 else own[-1].detail
        requests, name = counted(count, "cold request"), CAUSES[cause]
        say(tr("{requests} ({cause}), {price}: {why}.", requests=requests, cause=name, price=price, why=why))
    if not colds:
        say(tr("No request went cold."))


def _draw(requests: Sequence[RequestRow]) -> None:
    """Where a column stands for several requests, it shows their largest, and is marked if any was cold."""
    room = max(10, min(WIDEST_CHART, render.console().width - AXIS - 1))
    count = min(room, len(requests))
    spans = [requests[a:b] for a, b in pairwise(len(requests) * at // count for at in range(count + 1))]
    tallest, bar = max(1, *map(_size, requests)), min(WIDEST_BAR, room // count)
    stacks = [_stack(max(span, key=_size), tallest) for span in spans]
    lines = []
    for level in reversed(range(HEIGHT)):
        scale = compact(tallest * (level + 1) // HEIGHT) if (level + 1) % (HEIGHT // 2) == 0 else ""
        cells = [LOOKS[stack[level]][:2] if level < len(stack) else (" ", "") for stack in stacks]
        lines.append(Text.assemble(f"{scale:>{AXIS - 2}} |", *((mark * bar, colour) for mark, colour in cells)))
    marks = "".join(("^" if any(request.cold for request in span) else "-").ljust(bar, "-") for span in spans)
    first, last = (tr("turn {numbers}", numbers=request.turn) for request in (requests[0], requests[-1]))
    ends = first if first == last else f"{first}  {' ' * (len(marks) - cells_of(first + last) - 2)}{last}"
    say(
        tr("\nThe context, request by request; ^ marks a cold one:")
        if "^" in marks
        else tr("\nThe context, request by request:")
    )
    render.print_lines([*lines, Text(f"{'+':>{AXIS}}{marks}"), Text(" " * AXIS + ends)])
    say(tr("The latest request:"))
    latest, size = requests[-1].parts, max(1, _size(requests[-1]))
    render.print_lines(
        [
            Text.assemble(
                "  ",
                LOOKS[name][:2],
                f" {set_cell_size(str(LOOKS[name][2]), 14)}{f'~{tokens:,}':>9}{tokens / size:>5.0%}",
            )
            for name in reversed(PARTS)
            if (tokens := latest[name])
        ]
    )


def _stack(request: RequestRow, tallest: int) -> list[str]:
    """The part in each cell, from the bottom up."""
    edges = [0, *(round(total * HEIGHT / tallest) for total in accumulate(request.parts[name] for name in PARTS))]
    cells = [name for name, (start, end) in zip(PARTS, pairwise(edges), strict=True) for _ in range(end - start)]
    return cells or [max(PARTS, key=request.parts.__getitem__)]


def _print_costliest(result: Explanation) -> None:
    turns, tools, column = result.turns[:TOP], result.tools[:TOP], partial(amounts, currency=result.currency)
    say(tr("\nThe costliest turns:"))
    render.print_table(
        [*map(render.figure, (tr("Turn"), tr("Requests"), tr("Tokens"), tr("Cost"))), render.filler(tr("Prompt"))],
        [
            [str(row.turn), f"{row.requests:,}", compact(row.tokens), cost, row.prompt]
            for row, cost in zip(turns, column([row.cost for row in turns]), strict=True)
        ],
    )
    if tools:
        say(tr("\nThe costliest tools, by their results in every request that held them:"))
        render.print_table(
            [render.label(tr("Tool")), *map(render.figure, (tr("Calls"), tr("Tokens"), tr("Cost")))],
            [
                [row.tool, f"{row.calls:,}", f"~{compact(row.tokens)}", cost]
                for row, cost in zip(tools, column([row.cost for row in tools]), strict=True)
            ],
        )


def _say_loops(result: Explanation) -> None:
    if result.loops:
        say()
    for loop in sorted(result.loops, key=lambda loop: -loop.requests)[:TOP]:
        requests = counted(loop.requests, "request")
        cost = requests if loop.cost is None else listed([requests, money(loop.cost, result.currency)])
        say(
            tr(
                "A loop in turn {turn} gave the same result {times} times running ({cost}): {calls}",
                turn=loop.turn,
                times=loop.times,
                cost=cost,
                calls=loop_in_words(loop.calls),
            )
        )


def _print_subagents(result: Explanation) -> None:
    if not result.subagents:
        return
    rows = result.subagents[:TOP]
    names, costs = short_ids([row.session_id for row in rows]), amounts([row.cost for row in rows], result.currency)
    say(tr("\nThe costliest subagents:"))
    figures = map(render.figure, (tr("Requests"), tr("Tokens"), tr("Cost")))
    render.print_table(
        [render.label(tr("Session")), *figures, render.filler(tr("Title"))],
        [
            [name, f"{row.requests:,}", compact(row.tokens), cost, row.title or ""]
            for row, name, cost in zip(rows, names, costs, strict=True)
        ],
    )


def _print_colds(result: Explanation) -> None:
    colds = [(number, row.turn, row.cold) for number, row in enumerate(result.requests, 1) if row.cold]
    if not colds:
        say(tr("\nNo request went cold."))
        return
    say(tr("\nCold requests, which paid again for text that the one before had sent:"))
    costs = amounts([cold.cost for _, _, cold in colds], result.currency)
    render.print_table(
        [
            *map(render.figure, (tr("Request"), tr("Turn"), tr("Tokens"), tr("Price"))),
            Column(tr("Cause"), ratio=1, overflow="fold"),
        ],
        [
            [
                f"{number:,}",
                str(turn),
                f"~{cold.tokens:,}",
                cost,
                tr("{cause}: {detail}", cause=CAUSES[cold.cause], detail=cold.detail),
            ]
            for (number, turn, cold), cost in zip(colds, costs, strict=True)
        ],
    )
