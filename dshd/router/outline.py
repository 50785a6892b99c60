"""The records of a tool's output, and the headings that they stand under. No I/O.

A record is what makes sense only whole: a commit, a diagnostic with its notes, a stack frame, a paragraph, a row.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

# Each of these opens a record that runs to the next of its kind, whatever stands between.
OPENERS = (
    ("commit", re.compile(r"(?:\* )?commit [0-9a-f]{7,64}\b")),
    ("failure", re.compile(r"_{3,} .+ _{3,}$|\s*● |(?:FAIL|ERROR): \w+ \(")),
    ("diagnostic", re.compile(r"\S.{0,200} ━{3,}$")),
)
SECTION = re.compile(r"={3,} .+ ={3,}$|Test Suites: |Ran \d+ tests? |Checked \d+ files? ")
# What compilers, linters and interpreters print under a line, without indenting it.
CONTINUATION = re.compile(
    r"\s*(?:\d* *[|│]|-->|= |[\^~]|[]})]|\.\.\.$|(?:\S+: )?(?:note|help|hint):)|\d+ {1,9}[-+~] |\d+ {2,}\S"
)
DIAGNOSTIC = re.compile(r"(?:warning|error)\b|\S+[:(]\d+[:,]\d+|\s*\d+:\d+\s|[A-Z]+\d{3,4} ")
FRAME = re.compile(r'\s+(?:at |File "|\d+: |from \S+:\d)|#\d+ ')
HEADING = re.compile(r"#{1,6} \S|={2,}>? .+=$|.{1,200}[:：]$|(?:PASS|FAIL) +\S+|[\w@~.\\/:-]+\.[A-Za-z]\w{0,7}$")
RULE = re.compile(r"[\s|+:]*[-=─━]{2,}[-=─━\s|+:┼╪┬]*$|[├┌╞┡][-─━┼╪┬╇═]+.$")
COLUMN_TITLES = re.compile(r"\s*[A-Z%][A-Z\d%/()_ .-]*(?:\s{2,}|\t)[A-Z%][A-Z\d%/()_ .\t-]*$")
DELIMITED = re.compile(r"\S.*?([|│\t]).*?\1.*?\S|[|│].*[|│]|[^,\s]*(?:[ T][\d:.+Z]+)?,\S[^,]*,\S")
LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO)\b|level\W{1,4}(?:trace|debug|info)")
NO_ROW = ("{", "[", "ok  \t", "?   \t")  # JSON, a tagged line, and Go's verdict on a package.
SMALL_RECORD_LINES = 12
MAX_DEPTH = 12
SCANNED_CHARS = 400


@dataclass(frozen=True, slots=True)
class Record:
    lines: range
    noun: str
    headings: tuple[int, ...]  # Lines that have to stay if it does, outermost first.

    @property
    def is_long(self) -> bool:
        return len(self.lines) > SMALL_RECORD_LINES


def table_rows(texts: list[str]) -> dict[int, tuple[int, ...]]:
    """The rows of data, each with the lines that name its columns."""
    rows: dict[int, tuple[int, ...]] = {}
    header: tuple[int, ...] = ()
    for at, whole in enumerate(texts):
        text = whole[:SCANNED_CHARS]
        if not text.strip():
            header = ()
        elif not header and COLUMN_TITLES.match(text):
            header = (at,)
        elif at and RULE.match(text) and _has_columns(texts[at - 1]) and header in ((), (at - 1,)):
            header = (at - 1, at)
            rows.pop(at - 1, None)
        elif header:
            rows[at] = header
        elif not text.startswith(NO_ROW) and DELIMITED.match(text.strip()) and not LOG_LEVEL.search(text):
            rows[at] = rows.get(at - 1) or (at,)
    return rows


def _has_columns(text: str) -> bool:
    return any(gap in text.strip() for gap in ("  ", "|", "│", "┃", "\t"))


def outline(texts: list[str]) -> list[Record]:
    """Every line is in exactly one record. `texts` are the lines without colour."""
    texts = [text[:SCANNED_CHARS].rstrip() for text in texts]
    for noun, opener in OPENERS:
        if starts := [at for at, text in enumerate(texts) if opener.match(text)]:
            end = next((at for at in range(starts[-1], len(texts)) if SECTION.match(texts[at])), len(texts))
            inner = [at for at in range(starts[0], end) if SECTION.match(texts[at])]
            opened = [Record(range(*span), noun, ()) for span in pairwise([*sorted({*starts, *inner}), end])]
            reader = _Reader(texts)
            return [*reader.read(range(starts[0]), ()), *opened, *reader.read(range(end, len(texts)), ())]
    return list(_Reader(texts).read(range(len(texts)), ()))


class _Reader:
    """Goes by indentation. A long block is a heading over records of its own."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = texts
        self._indents = [len(text) - len(text.lstrip()) for text in texts]
        self._rows = table_rows(texts)

    def read(self, span: range, above: tuple[int, ...]) -> Iterator[Record]:
        beside: tuple[int, ...] = ()  # A heading that its records are not indented under.
        for block in self._blocks(span):
            first = block.start
            text, noun = self._texts[first], self._noun(block)
            if noun == "line" and HEADING.match(text.strip()) and not any(self._texts[at] for at in block[1:]):
                beside = (first,)
            headings = (*above, *(self._rows[first] if noun == "row" else beside))
            if len(block) > SMALL_RECORD_LINES and noun == "line" and len(above) < MAX_DEPTH:
                end = block.stop - any(self._is_closer(at, first) for at in block[-1:])
                headings = (*headings, first, *range(end, block.stop))
                yield Record(block[:1], noun, headings)
                yield from self.read(range(first + 1, end), headings)
                yield from ([Record(range(end, block.stop), noun, headings)] if end < block.stop else [])
            else:
                yield Record(block, noun, headings)

    def _blocks(self, span: range) -> Iterator[range]:
        start = span.start
        for at in span[1:]:
            if not self._continues(at, start):
                yield range(start, at)
                start = at
        if span:
            yield range(start, span.stop)

    def _continues(self, at: int, start: int) -> bool:
        text = self._texts[at]
        if not text:
            return True
        if not self._texts[start]:
            return False
        if DIAGNOSTIC.match(self._texts[start]) and CONTINUATION.match(text):
            return True
        if at in self._rows and (len(self._rows[at]) > 1 or self._rows[at][0] >= start or start in self._rows):
            return False
        return self._indents[at] > self._indents[start] or self._is_closer(at, start)

    def _is_closer(self, at: int, start: int) -> bool:
        return self._texts[start].endswith(("{", "[", "(")) and self._texts[at].lstrip().startswith(("}", "]", ")"))

    def _noun(self, block: range) -> str:
        text = self._texts[block.start]
        if block.start in self._rows and not any(self._texts[at] for at in block[1:]):
            return "row"
        return "stack frame" if FRAME.match(text) else "diagnostic" if DIAGNOSTIC.match(text) else "line"
