"""Cut an answer into paragraphs, and a paragraph into the units that a reader compares. No I/O."""

import re

FENCE = re.compile(r"\s{0,8}(`{3,}|~{3,})")
ONE_LINE = re.compile(r"\s*(?:\||#{1,6}\s)")
OPENER = re.compile(rf"{ONE_LINE.pattern}|\s*(?:[-*+]|\d{{1,9}}[.)])\s")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
LAYOUT = re.compile(r"^\s*(?:[-*+]|\d{1,9}[.)])\s+|(?<=\|) +|(?<! ) +(?=\|)|\n[\s|:-]+$")
UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han and kana, which are written without spaces.
WORD = rf"[^\W{UNSPACED}]+"
# A word or number with its inner marks, a stretch of spaces, or any one other character.
UNIT = re.compile(rf"{WORD}(?:['’.]{WORD}|(?<=\d),\d{{3}})*|\s+|.", re.DOTALL)


def paragraphs(text: str) -> list[str]:
    """A fenced code block is one paragraph, blank lines and all. So is each heading, list item and table row."""
    found: list[list[str]] = [[]]
    fence = ""
    for line in text.replace("\r\n", "\n").split("\n"):
        mark = FENCE.match(line)
        if fence:
            found[-1].append(line)
            if mark and mark[1].startswith(fence) and not line[mark.end() :].strip():
                fence = ""
                found.append([])
        elif mark and "`" not in line[mark.end() :]:
            fence = mark[1]
            found.append([line])
        elif TABLE_RULE.fullmatch(line) and len(found[-1]) == 1:
            found[-1].append(line)
        elif line.strip() and (OPENER.match(line) or (found[-1] and ONE_LINE.match(found[-1][0]))):
            found.append([line])
        elif line.strip():
            found[-1].append(line)
        else:
            found.append([])
    return ["\n".join(lines) for lines in found if lines]


def gist(paragraph: str) -> str:
    """Without a list's marker or a table's padding, which change whenever another item or row does."""
    return paragraph if is_code(paragraph) or not OPENER.match(paragraph) else LAYOUT.sub("", paragraph)


def is_code(paragraph: str) -> bool:
    return bool(FENCE.match(paragraph)) and "\n" in paragraph


def units(paragraph: str) -> list[str]:
    """They join to the paragraph again."""
    return paragraph.splitlines(keepends=True) if is_code(paragraph) else UNIT.findall(paragraph)
