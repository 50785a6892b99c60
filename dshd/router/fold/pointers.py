"""The words of a pointer, for a model that has never heard of dshd. No I/O.

A pointer uses only what the model has: a tool, a path or command, line numbers, and how the run begins and ends.
"""

import re

from dshd.base.text import clip
from dshd.platform.spelling import joined, last_names
from dshd.router.fold.cache import Source
from dshd.router.lines import Lines
from dshd.sessions.calls import SUBJECT_CHARS
from dshd.sessions.tools import tool_named
from dshd.shell.purpose import without_leading_cd

WORD = re.compile(r"[^\W\d_]{3}|[\u4e00-\u9fff]{2}")
# One that names another message, with its lines as a span or as a number.
POINTER = re.compile(r"^\[dshd: (?:lines (\d+)-(\d+)|(\d+) lines?) same as (?:\d+-\d+ )?in .*\]$", re.MULTILINE)
QUOTE_CHARS = 24
COMMAND_CHARS = 48


def anchor(body: str) -> str:
    """How a pointer would quote this line. Empty if it has no word by which to find it."""
    word = WORD.search(body)
    if word is None:
        return ""
    quote = clip(body, QUOTE_CHARS)
    return quote if WORD.search(quote) else f"…{clip(body[word.start() :], QUOTE_CHARS)}"


def ends(run: list[str]) -> str:
    first, last = (next(filter(None, map(anchor, order)), "") for order in (run, reversed(run)))
    return f'"{first}" to "{last}"'


def numbered_span(lines: Lines, start: int, count: int) -> str | None:
    first, last = lines.numbers[start], lines.numbers[start + count - 1]
    return f"{first}-{last}" if first and last == first + count - 1 else None


def _nearby(path: str, beside: str) -> str:
    """A file in the same folder needs only its name."""
    name = last_names(path, 1)
    return clip(name if path.removesuffix(name) == beside.removesuffix(last_names(beside, 1)) else path, SUBJECT_CHARS)


def describe(source: Source, own: Source, which: str) -> str:
    """The same words in another folder are another file, or another command."""
    tool, is_same_folder = tool_named(source.tool), source.folder == own.folder
    is_same = is_same_folder and source.subject == own.subject
    if tool.role == "shell":
        command = "this command" if is_same else f"`{clip(without_leading_cd(source.subject), COMMAND_CHARS)}`"
        return f"{which} output of {command}"
    if tool.shows_whole_file:
        name = _nearby(source.subject, own.subject) if is_same_folder else joined(source.folder, source.subject)
        return f"{which} {source.tool} of {'this file' if is_same else name}"
    return f"{which} {source.tool} result" + (f" for `{clip(source.subject, COMMAND_CHARS)}`" if source.subject else "")


def pointer(own: Source, start: int, count: int, source: Source, source_start: int, which: str) -> str:
    assert own.lines and source.lines
    here, there = numbered_span(own.lines, start, count), numbered_span(source.lines, source_start, count)
    omitted = f"lines {here}" if here else "1 line" if count == 1 else f"{count} lines"
    period = start - source_start
    if source is own and count > period:
        return f"[dshd: {omitted} omitted, repeating the {'line' if period == 1 else f'{period} lines'} above]"
    quoted = ends(own.lines.bodies[start : start + count])
    place = "above" if source is own else f"in {describe(source, own, which)}"
    return f"[dshd: {omitted} same as {f'{there} ' if there and there != here else ''}{place}: {quoted}]"


def lines_pointed_at(short_form: str) -> int:
    return sum(
        int(count) if count else int(last) - int(first) + 1 for first, last, count in POINTER.findall(short_form)
    )


def without_pointers(text: str) -> str:
    """For when neither their target nor the original is left."""
    lost = " can no longer be shown; call the tool again if you need them]"
    return POINTER.sub(lambda found: found[0].partition(" same as ")[0] + lost, text)
