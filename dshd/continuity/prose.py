"""What people and models wrote, made fit for one line of a note. No I/O."""

import re
from collections.abc import Collection

from dshd.continuity.secrets import redact

READ_CHARS = 20_000
# Code and tables; then the marks around what is left.
ASIDES = re.compile(r"```.*?(?:```|\Z)|^[ \t]*\|[^\n]*", re.DOTALL | re.MULTILINE)
MARKS = re.compile(
    r"^[ \t]*(?:[-*>] |\d{1,2}\. |-{3,}$|</?[\w-]+>$)|\*\*|`|\[(?=[^\]\n]{1,200}\]\()|\]\([^)\s]{1,500}\)", re.MULTILINE
)
HEADING = re.compile(r"^#{1,6} +(.*[^\s:：.。])[:：.。 ]*$", re.MULTILINE)
LEAD_IN = re.compile(r"\A(?:\s*[^\n]{0,50}\bfollowing\b[^\n]{0,30}:[ \t]*\n)+(?=\s*\S)")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
# Chinese has no spaces, so it is cut at a mark where there is one near, and else between any two characters.
CLAUSE_END = re.compile(r"[，。；：！？、]| ")
BETWEEN_CHARACTERS = re.compile(r"(?<=[\u2e80-\u9fff])(?=[\u2e80-\u9fff])")


def prose_of(text: str, known: Collection[str] = ()) -> str:
    """Without code blocks, markup and secrets. Quotes can mark a secret, and markup can part it from its name."""
    plain = MARKS.sub("", redact(ASIDES.sub("", text[:READ_CHARS]).replace("**", ""), known))
    return LEAD_IN.sub("", HEADING.sub(r"\1.", redact(plain)))


def sentences_of(prose: str) -> list[str]:
    return [" ".join(part.split()) for part in SENTENCE_END.split(prose) if any(map(str.isalnum, part))]


def width(text: str) -> int:
    """A Chinese character costs about two Latin ones' tokens, so it takes twice the room."""
    return len(text) if text.isascii() else sum(2 if character > "\u2e7f" else 1 for character in text)


def cut(text: str, room: int) -> str:
    """One line that ends with a whole word or path. Nothing, if not even the first fits."""
    line = " ".join(text.split())
    if width(line) <= room:
        return line
    end = max(0, min(room - 1, len(line)))
    while end and width(line[:end]) >= room:
        end -= 1
    at_mark, anywhere = (
        max((found.start() for found in pattern.finditer(line, 0, end + 1)), default=0)
        for pattern in (CLAUSE_END, BETWEEN_CHARACTERS)
    )
    kept = line[: at_mark if 3 * at_mark >= 2 * anywhere else anywhere].rstrip("….,;: ")
    return kept and f"{kept}…"
