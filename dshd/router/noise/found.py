"""What a recogniser yields, and what several of them need."""

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from dshd.router.signals import TROUBLE, WARNING

MAX_LINE_CHARS = 1000  # A longer line has more to say than any noise.
CYCLE_LINES = 6  # Lines of one kind are a run even with a few others between them, as a loop prints several.
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# A named measurement, such as a loss. Times and sizes are part of any progress report.
FIGURE = re.compile(
    r"(?:=|: ?)(?<![\d\s]:)(?<![\d\s]: )-?\d*\.\d+(?![\d.]*\s?(?:[mµn]?s|[kKMG]i?B|it/s|%)(?!\w)|[\d]*\.\d)"
)


class Noise(NamedTuple):
    at: int
    noun: str | None  # What the marker calls it. None for a line that only belongs to one which is counted.
    kept: list[tuple[int, int]] | None = None  # If only part of the line goes: the stretches that stay.


def sounds_troubled(text: str) -> bool:
    """By its words alone: `errors.c` and `-Werror` are names."""
    lower = text.lower()
    if not (TROUBLE.search(lower) or WARNING.search(lower)):
        return False
    words = " ".join(word for word in lower.split() if not re.search(r"\w[./_@-]\w|^--?\w", word))
    return bool(TROUBLE.search(words) or WARNING.search(words))


def inside_runs(kinds: Mapping[int, Hashable]) -> Iterator[int]:
    """The lines that have another of their kind shortly before and after. So a run's first and last always stay."""
    previous: dict[Hashable, int] = {}
    follows: set[int] = set()
    for at, kind in kinds.items():
        if (before := previous.get(kind)) is not None and at - before <= CYCLE_LINES:
            follows.add(at)
            if before in follows:
                yield before
        previous[kind] = at


def is_dense(line: str, min_chars: int) -> bool:
    """Long, with far fewer spaces than prose or code has."""
    return len(line) >= min_chars and line.count(" ") < len(line) / 20
