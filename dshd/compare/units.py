"""Cut a block into the units that a reader compares. No I/O."""

import re

from dshd.compare.blocks import Block

UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han and kana, which are written without spaces.
WORD = rf"[^\W{UNSPACED}]+"
# A word or number with its inner marks, a stretch of spaces, or any one other character.
UNIT = re.compile(rf"{WORD}(?:['’.]{WORD}|(?<=\d),\d{{3}})*|\s+|.", re.DOTALL)


def units(block: Block) -> list[str]:
    """They join to its text again."""
    return block.text.splitlines(keepends=True) if block.kind == "code" else UNIT.findall(block.text)
