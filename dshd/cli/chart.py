"""The chart in `explain`: each request's size or cost, stacked by its parts."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise

from rich.cells import set_cell_size
from rich.text import Text

from dshd.base.language import tr
from dshd.base.text import money
from dshd.cli import render
from dshd.cli.figures import cells_of, compact
from dshd.cli.run import say
from dshd.explain.messages import RequestRow

Parts = Mapping[str, float]

# Each part has a character of its own, so that the chart reads without colour.
LOOKS = {
    "system": ("s", "cyan", tr("system prompt")),
    "tools": ("t", "bright_cyan", tr("tool schemas")),
    "prompts": (">", "blue", tr("prompts")),
    "answers": ("=", "green", tr("answers")),
    "reasoning": ("~", "magenta", tr("reasoning")),
    "arguments": ("+", "red", tr("arguments")),
    "results": ("#", "yellow", tr("results")),
    "hits": (".", "cyan", tr("cache hits")),
    "misses": ("#", "yellow", tr("cache misses")),
    "output": ("=", "green", tr("output")),
    "peak": ("!", "red", tr("peak hours")),
}
HEIGHT = 12
WIDEST_CHART = 90
WIDEST_BAR = 4
AXIS = 10


def draw_sizes(requests: Sequence[RequestRow]) -> None:
    _draw(tr("The context"), requests, lambda request: request.parts, lambda tokens: compact(round(tokens)))
    say(tr("The latest request:"))
    _print_legend(requests[-1].parts, lambda tokens: f"~{tokens:,}")


def draw_money(requests: Sequence[RequestRow], currency: str) -> None:
    def written(amount: float) -> str:
        return money(amount, currency)

    _draw(tr("The cost"), requests, _money_in, written)
    every = [_money_in(request) for request in requests]
    say(tr("All requests:"))
    _print_legend({name: sum(parts[name] for parts in every) for name in every[0]}, written)


def _money_in(request: RequestRow) -> Parts:
    """The first three are at off-peak prices, so that the four add up to the cost."""
    split, cost = request.split, request.cost
    hits, misses, output = (split.cache_hit, split.cache_miss, split.output) if split else (0.0, 0.0, 0.0)
    rest = 1 - request.peak_added / cost if cost else 1.0
    return {"hits": hits * rest, "misses": misses * rest, "output": output * rest, "peak": request.peak_added}


def _draw(
    what: str, requests: Sequence[RequestRow], parts_of: Callable[[RequestRow], Parts], written: Callable[[float], str]
) -> None:
    """Where a column stands for several requests, it shows their largest, and is marked if any was cold."""
    room = max(10, min(WIDEST_CHART, render.console().width - AXIS - 1))
    count = min(room, len(requests))
    spans = [requests[a:b] for a, b in pairwise(len(requests) * at // count for at in range(count + 1))]
    columns = [max(map(parts_of, span), key=lambda parts: sum(parts.values())) for span in spans]
    tallest, bar = max(sum(parts.values()) for parts in columns) or 1, min(WIDEST_BAR, room // count)
    stacks = [_stack(parts, tallest) for parts in columns]
    lines = []
    for level in reversed(range(HEIGHT)):
        scale = written(tallest * (level + 1) / HEIGHT) if (level + 1) % (HEIGHT // 2) == 0 else ""
        cells = [LOOKS[stack[level]][:2] if level < len(stack) else (" ", "") for stack in stacks]
        lines.append(Text.assemble(f"{scale:>{AXIS - 2}} |", *((mark * bar, colour) for mark, colour in cells)))
    marks = "".join(("^" if any(request.cold for request in span) else "-").ljust(bar, "-") for span in spans)
    first, last = (tr("turn {numbers}", numbers=request.turn) for request in (requests[0], requests[-1]))
    ends = first if first == last else f"{first}  {' ' * (len(marks) - cells_of(first + last) - 2)}{last}"
    if "^" in marks:
        say(tr("\n{what}, request by request; ^ marks a cold one:", what=what))
    else:
        say(tr("\n{what}, request by request:", what=what))
    render.print_lines([*lines, Text(f"{'+':>{AXIS}}{marks}"), Text(" " * AXIS + ends)])


def _stack(parts: Parts, tallest: float) -> list[str]:
    """The part in each cell, from the bottom up."""
    edges = [0, *(round(total * HEIGHT / tallest) for total in accumulate(parts.values()))]
    cells = [name for name, (start, end) in zip(parts, pairwise(edges), strict=True) for _ in range(end - start)]
    return cells or [max(parts, key=parts.__getitem__)]


def _print_legend(parts: Parts, written: Callable[[float], str]) -> None:
    total = sum(parts.values())
    render.print_lines(
        [
            Text.assemble(
                "  ",
                LOOKS[name][:2],
                f" {set_cell_size(str(LOOKS[name][2]), 14)}{written(size):>9}{size / total:>5.0%}",
            )
            for name, size in reversed(list(parts.items()))
            if size
        ]
    )
