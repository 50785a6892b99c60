"""Tables for a terminal or a pipe. What comes from a log is text here, never markup or a control sequence."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from dshd.base.text import printable
from dshd.cli.run import table_width
from dshd.platform.terminal import shows_unicode

IN_ASCII = str.maketrans("─│┼╶╴╷╵…", "-|+--||~")  # What tables are drawn with, a cell for a cell.


def console() -> Console:
    return Console(width=table_width(), markup=False, emoji=False, highlight=False, legacy_windows=False)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def label(title: str) -> Column:
    return Column(str(title), no_wrap=True)


def figure(title: str) -> Column:
    return Column(str(title), justify="right", no_wrap=True)


def filler(title: str, ratio: int = 1) -> Column:
    """A column that takes the room left over, and is cut to fit."""
    return Column(str(title), no_wrap=True, overflow="ellipsis", ratio=ratio)


def print_table(columns: Sequence[Column], rows: Sequence[Sequence[str | Text]]) -> None:
    expand = any(column.ratio for column in columns)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, expand=expand)
    for row in rows:
        table.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    show(table)


def print_lines(lines: Sequence[Text]) -> None:
    table = Table.grid(Column(no_wrap=True, overflow="crop"))
    for line in lines:
        table.add_row(line)
    show(table)


def has_colour() -> bool:
    terminal = console()
    return terminal.color_system is not None and not terminal.no_color


def show(table: Table) -> None:
    terminal = console()
    with terminal.capture() as captured:
        terminal.print(table)
    text = captured.get() if shows_unicode() else captured.get().translate(IN_ASCII)
    for line in text.split("\n")[:-1]:
        print(line.rstrip(" "))
