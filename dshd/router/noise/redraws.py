"""A line that a terminal would have drawn over and over: only its last state, and each change of wording, stays."""

import re
from collections.abc import Iterator
from itertools import pairwise

from dshd.router.noise.bars import BAR, DONE, SPINNER, wording
from dshd.router.noise.found import Noise, sounds_troubled
from dshd.router.output import Output
from dshd.router.signals import FAILURE, without_colour

# A carriage return, a move to the first column, or backspaces.
FRAME = re.compile(r"(?:(?!\x1b\[[01]?G)[^\r\x08])+")
REDRAW = re.compile(r"\r[^\r]|\x1b\[[01]?G|\x08")
MIN_FRAMES = 4
FRAME_CHARS = 400


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    if not REDRAW.search(output.text):
        return
    for at in lines:
        line = output.lines.raw[at]
        if not REDRAW.search(line):
            continue
        frames = [(frame.span(), text) for frame in FRAME.finditer(line) if (text := _text_of(frame[0])).strip()]
        if len(frames) >= MIN_FRAMES:
            kept = [span for (span, text), (_, then) in pairwise(frames) if _is_news(text, then)]
            yield Noise(at, "characters of progress updates", [*kept, frames[-1][0]])


def _text_of(frame: str) -> str:
    return without_colour(f"\x1b{frame}" if re.match(r"\[[01]?G", frame) else frame)


def _is_news(text: str, then: str) -> bool:
    if len(text) > FRAME_CHARS or FAILURE.search(text):
        return True
    if wording(text) == wording(then):
        return False
    return sounds_troubled(text) or not (BAR.search(text) or DONE.search(text) or SPINNER.search(text))
