"""Users' regular expressions: written for JavaScript, run under a time limit."""

import re
from dataclasses import dataclass
from typing import Any

from dshd.base.language import tr
from dshd.base.userfile import ContentError

TIMEOUT_S = 0.05
MAX_PATTERN_CHARS = 2000
MAX_UNROLLED = 20_000
PIECE = re.compile(r"\{(?P<count>\d+)(?:,\d*)?\}|\[(?:\\.|[^\]\\])*\]|\\.|.", re.DOTALL)
# A character class, a named backreference, any other escape, or an anchor.
TOKEN = re.compile(r"\[\^\]|\[(?:\\.|[^\]\\])*\]|\\k<(\w+)>|\\.|\$", re.DOTALL)


@dataclass(frozen=True)
class Pattern:
    source: str
    _compiled: Any

    @classmethod
    def compile(cls, source: str, flags: str = "") -> "Pattern":
        import regex

        known = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL, "g": 0, "u": 0}
        if set(flags) - known.keys():
            raise ContentError(tr("the flags {flags!r} are not among {known}", flags=flags, known="".join(known)))
        if len(source) > MAX_PATTERN_CHARS:
            raise ContentError(
                tr(
                    "a pattern is longer than the limit of {max_pattern_chars:,} characters",
                    max_pattern_chars=MAX_PATTERN_CHARS,
                )
            )
        if _size_when_unrolled(source) > MAX_UNROLLED:
            raise ContentError(
                tr("the pattern {source!r} repeats too much; use smaller counts, or + or *", source=source)
            )
        # ASCII, as in JavaScript: otherwise `\berror\b` would miss `出现error了`.
        bits = regex.ASCII | sum(known[flag] for flag in set(flags))
        try:
            return cls(source, regex.compile(TOKEN.sub(lambda token: _translate(token, "m" in flags), source), bits))
        except (regex.error, ValueError, OverflowError) as error:
            raise ContentError(
                tr("the pattern {source!r} is not valid: {error}", source=source, error=error)
            ) from error

    def search(self, text: str, timeout_s: float = TIMEOUT_S) -> bool:
        """Raises TimeoutError."""
        return self._compiled.search(text, timeout=timeout_s, concurrent=True) is not None

    def matches_whole(self, text: str) -> bool:
        return self._compiled.fullmatch(text, timeout=TIMEOUT_S) is not None


def _size_when_unrolled(source: str) -> int:
    """The matcher copies what a count repeats, so counts inside each other multiply."""
    groups, last = [0], 0
    for found in PIECE.finditer(source):
        if found["count"]:
            more = last * (max(1, int(found["count"])) - 1)
            groups[-1], last = groups[-1] + more, last + more
        elif found[0] == "(":
            groups.append(0)
        else:
            last = groups.pop() if found[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)


def _translate(token: re.Match[str], multiline: bool) -> str:
    if token[1]:
        return f"(?P={token[1]})"
    return {"[^]": r"[\s\S]", "$": "$" if multiline else r"\Z", r"\s": r"(?u:\s)"}.get(token[0], token[0])
