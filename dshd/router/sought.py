"""Where in a long line a search found what it was looking for. No I/O."""

import re

from dshd.router.output import Output

LITERAL = re.compile(r"(?<!\\)\w{3,}|(?<=\\\w)\w{3,}")


def windows_on_matches(output: Output, line: str, margin: int) -> list[tuple[int, int]]:
    """Around the longest word of each alternative in the pattern. Empty if one has no word to go by."""
    alternatives = [LITERAL.findall(part) for pattern in output.call.patterns for part in pattern.split("|")]
    if not alternatives or not all(alternatives):
        return []
    words = re.compile("|".join(max(found, key=len) for found in alternatives), re.IGNORECASE)
    return [(max(0, found.start() - margin), found.end() + margin) for found in words.finditer(line)]
