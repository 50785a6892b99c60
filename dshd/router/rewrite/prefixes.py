"""Say once the label that a tool puts before each of many lines, such as a CI job's name. No I/O."""

import os
import re
from itertools import compress
from operator import eq

from dshd.router.draft import Draft
from dshd.router.lines import MARK
from dshd.router.signals import FAILURE, WARNING, without_colour

MIN_PREFIX_CHARS = 20
MIN_SAVED_CHARS = 250
# A label ends in a separator, or at the seconds of the time stamp after one. A phrase or a path stays in one piece.
LABEL = re.compile(r".*(?:\t\ufeff?[\d-]+T\d\d:\d\d:|\S\t|[a-z]: |\| )")


def factor_prefixes(draft: Draft) -> None:
    """An error or a warning stays as it was printed."""
    raw, at = draft.lines.raw, 0

    def is_plain(line: int) -> bool:
        text = without_colour(raw[line])
        return (
            draft.free[line]
            and draft.shown[line] == raw[line]
            and not (FAILURE.search(text) or WARNING.search(text.lower()))
        )

    openings = [line[:MIN_PREFIX_CHARS] for line in raw]
    for start in compress(range(len(raw)), map(eq, openings, openings[1:])):
        if start < at:
            continue
        prefix, at = raw[start], start + 1
        while at < len(raw) and (shared := _shared(prefix, raw[at])) and is_plain(at) and is_plain(start):
            if (len(prefix) - len(shared)) * (at - start) > MIN_SAVED_CHARS and at - start > 1:
                break  # These lines share more than the next does.
            prefix, at = shared, at + 1
        if len(prefix) * (at - start - 1) >= MIN_SAVED_CHARS and len(set(raw[start:at])) > (at - start) / 2:
            for line in range(start, at):
                note = f'{MARK}: each of the next {at - start} lines starts with "{prefix}"]\n' if line == start else ""
                draft.replace(line, 1, note + raw[line][len(prefix) :])


def _shared(prefix: str, line: str) -> str:
    if line[:MIN_PREFIX_CHARS] != prefix[:MIN_PREFIX_CHARS]:
        return ""
    found = LABEL.match(os.path.commonprefix([prefix, line]))
    return found[0] if found and len(found[0].strip()) >= MIN_PREFIX_CHARS else ""
