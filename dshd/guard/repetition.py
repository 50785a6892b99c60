"""Whether a reply has come to do nothing but repeat itself. It knows no language. No I/O.

A text is a loop if its end is one stretch over and over, or the same few sentences in any order. Either has to go on
for a least length, and for several rounds, as a model may rightly quote one draft two or three times.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dshd.guard.messages import TextKind

ROUNDS = 4.4
PROBE_CHARS = 40
PERIODS_TRIED = 60
LEAST_CHARS_OF_GRID = 8000  # Lines with no letter, such as a board or a matrix, may well be the same.
SENTENCE = re.compile(r"[^\n.!?;。！？；…]*[\n.!?;。！？；…]")
LETTER = re.compile(r"[^\W\d_]")


class Watch(NamedTuple):
    """The shim's `repetition.js` has the same numbers."""

    least_chars: int
    every_chars: int
    kept_chars: int


WATCHES: dict[TextKind, Watch] = {"reasoning": Watch(1200, 200, 24_000), "answer": Watch(30_000, 5000, 40_000)}


def only_repeats(text: str, kind: TextKind) -> bool:
    least = WATCHES[kind].least_chars
    end = text[-least // 2 :]
    if "\n" in end and not end.isspace() and not LETTER.search(end):
        least = max(least, LEAST_CHARS_OF_GRID)
    return len(text) >= least and (_is_periodic(text, least) or _has_few_sentences(text, least))


def first_repetition(text: str, kind: TextKind) -> int | None:
    """How much of a whole reply would have arrived when the shim's checks found it repeating."""
    least, every, kept = WATCHES[kind]
    ends = range(least, len(text) + 1, every)
    return next((end for end in ends if only_repeats(text[max(0, end - kept) : end], kind)), None)


def _is_periodic(text: str, least: int) -> bool:
    for period in _likely_periods(text):
        span = max(least, round(ROUNDS * period))
        if span > len(text):
            return False
        if text[-span:-period] == text[period - span :]:
            return True
    return False


def _likely_periods(text: str) -> Iterator[int]:
    """The distances back to where the text's last characters stood before, shortest first."""
    probe, end = text[-PROBE_CHARS:], len(text) - 1
    for _ in range(PERIODS_TRIED):
        at = text.rfind(probe, 0, end)
        if at < 0:
            return
        yield len(text) - PROBE_CHARS - at
        end = at + PROBE_CHARS - 1


def _has_few_sentences(text: str, least: int) -> bool:
    """Going back from the end, a stretch counts if its later half has no sentence that its earlier half lacks."""
    sentences = SENTENCE.findall(text, 0, max(map(text.rfind, "\n.!?;。！？；…")) + 1)
    earliest: dict[str, int] = {}  # How far from the end each sentence was first said, as far as has been looked.
    distinct_chars, span = 0, len(text) - sum(map(len, sentences))
    if span > least / 4:
        return False
    for sentence in reversed(sentences):
        span += len(sentence)
        words = sentence.strip()
        distinct_chars += 0 if words in earliest else len(sentence)
        earliest[words] = span
        if distinct_chars * ROUNDS > len(text):
            return False
        if span >= max(least, distinct_chars * ROUNDS) and min(earliest.values()) > span / 2:
            return True
    return False
