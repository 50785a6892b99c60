"""Minified code that a search matched or an error quotes. Anywhere else it may be what was asked for.

Its ends stay, with what surrounds each match or error.
"""

import re
from collections.abc import Iterator

from dshd.router.noise.encoded import LONG_RUN
from dshd.router.noise.found import Noise, is_dense
from dshd.router.output import Output
from dshd.router.signals import FAILURE
from dshd.router.sought import windows_on_matches

MIN_CHARS = 1000
END_CHARS = 120
POINTS_AT_IT = re.compile(r"\s*\^+\s*$|\w*Error\b")  # How Node goes on after the line that threw.
JSON_KEY = re.compile(r'[{,]"[^"]{1,80}":')


def is_minified(line: str) -> bool:
    """JSON is data, unless it is a source map."""
    if not is_dense(line, MIN_CHARS):
        return False
    if '"mappings":' in line or LONG_RUN.search(line):
        return True
    return sum(map(line.count, ";{}()=")) > len(line) / 15 and len(JSON_KEY.findall(line)) < len(line) / 200


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    for at in lines:
        line = output.lines.raw[at]
        if not is_minified(line) or (output.purpose.kind != "search" and LONG_RUN.search(line)):
            continue
        if output.purpose.kind != "search":
            if not any(map(POINTS_AT_IT.match, output.plain[at + 1 : at + 3])):
                continue
            windows = [(max(0, found.start() - END_CHARS), found.end() + END_CHARS) for found in FAILURE.finditer(line)]
        elif not (windows := windows_on_matches(output, line, END_CHARS)):
            continue  # The match could be anywhere.
        yield Noise(at, "minified characters", [(0, END_CHARS), *windows, (len(line) - END_CHARS, len(line))])
