"""A result as lines, with any line numbers held apart, so that a file matches itself however it was shown."""

import re
from dataclasses import dataclass
from functools import lru_cache

from dshd.sessions.results import READ_CLOSING_LINES, READ_NUMBER, READ_OPENING

MARK = "[dshd"
SHELL_NUMBER = re.compile(r" {0,8}(\d{1,9})\t|(\d{1,9})-")  # `nl` and `cat -n`; the context lines of `grep -n`.
ORIGINAL_IN_NOTE = re.compile(r"\[dshd.* Full text: (.*[\\/])(\d+\.txt)\]")


def note_position(text: str) -> int:
    """Where in a result the line starts that says it was shortened.

    DSH's web UI draws a file card only for a result in a read's envelope, so the line goes inside that.
    """
    found = READ_OPENING.match(text)
    return found.end() if found else 0


def is_short_form(text: str) -> bool:
    return text.startswith(MARK, note_position(text))


def original_named_in(short_form: str) -> tuple[str, str] | None:
    """Its folder, with the separator after it, and its name."""
    found = ORIGINAL_IN_NOTE.match(short_form, note_position(short_form))
    return (found[1], found[2]) if found else None


@dataclass(frozen=True, slots=True)
class Lines:
    raw: list[str]
    bodies: list[str]
    numbers: list[int]  # The file's line number, or 0 where none is shown.

    def __len__(self) -> int:
        return len(self.raw)


def rows(text: str) -> list[str]:
    """Without their endings, so that a text is judged alike with LF and with CRLF."""
    return [line.rstrip("\r") for line in text.split("\n")] if "\r" in text else text.split("\n")


@lru_cache(maxsize=2)  # A result is split when it arrives, and again when the log shows it.
def split(text: str, *, is_read: bool) -> Lines:
    raw = rows(text)
    if is_read:
        return _split_read(raw)
    found = list(map(SHELL_NUMBER.match, raw))
    if not any(found):
        return Lines(raw, raw, [0] * len(raw))
    # A date or an id starts a line in the same way, but does not count on from its neighbour.
    seen = [-1, *[int(match[1] or match[2]) if match else -1 for match in found], -1]
    numbers = [
        n if n > 0 and (above == n - 1 or below == n + 1) else 0
        for above, n, below in zip(seen, seen[1:], seen[2:], strict=False)
    ]
    bodies = [line[match.end() :] if match and n else line for line, match, n in zip(raw, found, numbers, strict=True)]
    return Lines(raw, bodies, numbers)


def _split_read(raw: list[str]) -> Lines:
    """Where the lean preset left a number out, it is counted on from the last one shown."""
    bodies, numbers, number = [], [], 0
    last = len(raw) - READ_CLOSING_LINES - 1
    for at, line in enumerate(raw):
        if match := READ_NUMBER.match(line):
            number = int(match[1])
            bodies.append(line[match.end() :])
        else:
            number = number + 1 if number and at <= last and not line.startswith(MARK) else 0
            bodies.append(line)
        numbers.append(number)
    return Lines(raw, bodies, numbers)


def of_file(content: str) -> Lines:
    raw = rows(content)
    return Lines(raw, raw, list(range(1, len(raw) + 1)))
