"""Tables for a terminal or a pipe. What comes from a log is text here, never markup or a control sequence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Console, Group, RenderableType
from rich.segment import Segment, Segments
from rich.text import Text

from dshd.base.text import printable
from dshd.cli.figures import GAP
from dshd.cli.run import table_width
from dshd.platform.terminal import shows_unicode

NARROWEST_FILLER = 4
IN_ASCII = str.maketrans("─│┼╶╴╷╵…", "-|+--||~")  # What tables are drawn with, a cell for a cell.


def console() -> Console:
    return Console(width=table_width(), markup=False, emoji=False, highlight=False, legacy_windows=False)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


class Column(NamedTuple):
    title: str
    is_figure: bool = False
    ratio: int = 0  # Its share of the room that the others leave.


def label(title: str) -> Column:
    return Column(str(title))


def figure(title: str) -> Column:
    return Column(str(title), is_figure=True)


def filler(title: str, ratio: int = 1) -> Column:
    """A column that takes the room left over, and is cut to fit."""
    return Column(str(title), ratio=ratio)


def print_table(columns: Sequence[Column], rows: Sequence[Sequence[str | Text]]) -> None:
    """A line for each row. rich's own table can wrap cells too, but takes a third of a second for a thousand rows."""
    terminal, titles = console(), [plain(column.title, "bold") for column in columns]
    table = [titles, *([plain(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)]
    needed = [max(cell.cell_len for cell in cells) for cells in zip(*table, strict=True)]
    widths = _widths(columns, needed, terminal.width - len(GAP) * (len(columns) - 1))
    segments: list[Segment] = []
    for row in table:
        for cell, column, width in zip(row, columns, widths, strict=True):
            segments += [*_fitted(cell, column, width, terminal), Segment(GAP)]
        segments[-1] = Segment.line()
        if row is titles:
            segments += [Segment("─" * (sum(widths) + len(GAP) * (len(widths) - 1))), Segment.line()]
    show(Segments(segments))


def _widths(columns: Sequence[Column], needed: list[int], room: int) -> list[int]:
    """Where even that is too wide, the widest give way."""
    widths = [0 if column.ratio else width for column, width in zip(columns, needed, strict=True)]
    left, shares = room - sum(widths), sum(column.ratio for column in columns)
    for at, column in enumerate(columns):
        if column.ratio:
            widths[at] = max(NARROWEST_FILLER, math.ceil(left * column.ratio / shares))
            left, shares = left - widths[at], shares - column.ratio
    while sum(widths) > max(room, len(widths)):
        widths[widths.index(max(widths))] -= 1
    return widths


def _fitted(cell: Text, column: Column, width: int, terminal: Console) -> list[Segment]:
    if "\n" in cell.plain or "\t" in cell.plain:
        cell.plain = cell.plain.replace("\n", " ").replace("\t", " ")
    if cell.cell_len > width:
        cell.truncate(width, overflow="ellipsis")
    # Without spans, a text renders with no style at all.
    text = (
        list(cell.render(terminal)) if cell.spans else [Segment(cell.plain, terminal.get_style(cell.style or "none"))]
    )
    padding = Segment(" " * (width - cell.cell_len))
    return [padding, *text] if column.is_figure else [*text, padding]


def print_lines(lines: Sequence[Text]) -> None:
    show(Group(*(Text.assemble(line, no_wrap=True, overflow="crop") for line in lines)))


def has_colour() -> bool:
    terminal = console()
    return terminal.color_system is not None and not terminal.no_color


def show(drawing: RenderableType) -> None:
    terminal = console()
    with terminal.capture() as captured:
        terminal.print(drawing)
    text = captured.get() if shows_unicode() else captured.get().translate(IN_ASCII)
    for line in text.split("\n")[:-1]:
        print(line.rstrip(" "))
