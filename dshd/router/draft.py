"""A short form in the making: for each line of the original, what stands in its place. No I/O."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby

from dshd.base.text import plural
from dshd.router.lines import MARK, Lines
from dshd.sessions.results import HOST_LINE

MIN_CUT_CHARS = 120  # A gap costs the reader attention, so it has to buy more than its own marker.
MIN_CLIPPED_CHARS = 80


@dataclass(frozen=True, slots=True)
class FoldedRun:
    """Lines of the original that a pointer stands for."""

    start: int
    count: int
    target: str | None  # A source's key; None for earlier lines of the same result.
    target_start: int


class Draft:
    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.shown: list[str | None] = list(lines.raw)
        self.runs: list[FoldedRun] = []
        self.thinned = False
        # A line is free until a stage replaces, rewrites or relies on it.
        self.free = [found is None for found in map(HOST_LINE.match, lines.raw)]

    def copy(self) -> "Draft":
        twin = Draft.__new__(Draft)
        twin.lines, twin.thinned = self.lines, self.thinned
        twin.shown, twin.runs, twin.free = list(self.shown), list(self.runs), list(self.free)
        return twin

    def free_indexes(self) -> list[int]:
        return [at for at, free in enumerate(self.free) if free]

    def size(self, indexes: Collection[int]) -> int:
        raw = self.lines.raw
        return sum([len(raw[at]) for at in indexes]) + len(indexes)

    @property
    def chars(self) -> int:
        return sum(map(len, filter(None, self.shown))) + len(self.shown) - self.shown.count(None)

    def replace(self, start: int, count: int, text: str) -> None:
        self.shown[start : start + count] = [text, *[None] * (count - 1)]
        self.free[start : start + count] = [False] * count

    def cut(self, doomed: Mapping[int, str | None]) -> None:
        """Put a marker in place of each stretch of these lines, unless the marker would save too little.

        Each line says what it counts as, such as `passing test`; None if it belongs to one that is counted already.
        """
        for _, pairs in groupby(enumerate(sorted(doomed)), lambda pair: pair[1] - pair[0]):
            stretch = [at for _, at in pairs]
            counts = Counter(filter(None, map(doomed.get, stretch))) or Counter({"line": len(stretch)})
            what = ", ".join(plural(count, noun) for noun, count in counts.items())
            # The numbers are lines of the stored original, so the model can read just those.
            marker = f"{MARK}: cut {what} (lines {stretch[0] + 1}-{stretch[-1] + 1})]"
            if self.size(stretch) > len(marker) + MIN_CUT_CHARS:
                self.replace(stretch[0], len(stretch), marker)

    def clip_line(self, at: int, windows: Iterable[tuple[int, int]], what: str = "characters") -> None:
        self.shown[at] = clipped(self.lines.raw[at], windows, what)

    def render(self, original: str) -> tuple[list[str], dict[int, int]]:
        """The short form's lines, and for each run's start the line on which its pointer stands.

        A line that stays as it was keeps the ending that it has in the original.
        """
        starts, as_given = {run.start for run in self.runs}, original.split("\n")
        rendered: list[str] = []
        positions = {}
        for at, line in enumerate(self.shown):
            if line is not None:
                if at in starts:
                    positions[at] = len(rendered)
                rendered += [as_given[at]] if line == self.lines.raw[at] else line.split("\n")
        return rendered, positions


def clipped(text: str, windows: Iterable[tuple[int, int]], what: str = "characters") -> str:
    """Only these stretches of a long text, with a marker in each gap."""
    parts, shown_to = [], 0
    for start, end in *sorted(windows), (len(text), len(text)):
        if start - shown_to > MIN_CLIPPED_CHARS:
            parts.append(f"{MARK}: cut {start - shown_to:,} {what}]")
            shown_to = start
        parts.append(text[shown_to:end])
        shown_to = max(shown_to, end)
    return "".join(parts)
