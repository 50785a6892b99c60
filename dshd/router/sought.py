"""Where in a long line a search found what it was looking for. No I/O."""

import re
import shlex
from contextlib import suppress
from itertools import pairwise

from dshd.router.output import Output

SEARCHER = re.compile(r"[ef]?grep|rg|ag")
TAKES_A_VALUE = re.compile(r"-[gtTfmdD]|--(?:glob|type|include|exclude|exclude-dir|max-count|color)")
LITERAL = re.compile(r"(?<!\\)\w{3,}|(?<=\\\w)\w{3,}")


def _patterns(output: Output) -> list[str]:
    if isinstance(pattern := output.call.arguments.get("pattern"), str):
        return [pattern]
    patterns, wanted = [], False
    with suppress(ValueError):
        for before, word in pairwise(["", *shlex.split(output.command)]):
            if before in ("-e", "--regexp") or (wanted and word[:1] != "-" and not TAKES_A_VALUE.fullmatch(before)):
                patterns.append(word)
                wanted = False
            else:
                wanted = wanted or bool(SEARCHER.fullmatch(word))
    return patterns


def windows_on_matches(output: Output, line: str, margin: int) -> list[tuple[int, int]]:
    """Around the longest word of each alternative in the pattern. Empty if one has no word to go by."""
    alternatives = [LITERAL.findall(part) for pattern in _patterns(output) for part in pattern.split("|")]
    if not alternatives or not all(alternatives):
        return []
    words = re.compile("|".join(max(found, key=len) for found in alternatives), re.IGNORECASE)
    return [(max(0, found.start() - margin), found.end() + margin) for found in words.finditer(line)]
