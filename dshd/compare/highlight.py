"""Mark what differs between two related paragraphs. No I/O.

Chinese has no spaces, and a dictionary would cost more memory than the rest of the daemon. So it is matched by
character, and the marks are then widened: over a lone shared character, and over a clause that has mostly changed.
"""

import re
from itertools import accumulate

from rapidfuzz.distance import Indel

from dshd.compare.blocks import LAYOUT, Block
from dshd.compare.units import UNSPACED, units

MAX_CELLS = 400_000_000  # Matching is quadratic. Paragraphs this long are shown as wholly different.
HAN_CLAUSE = re.compile(f"[{UNSPACED}]+")
MOSTLY = 0.6

Mask = bytearray  # 1 for each changed character.


def changes(left: Block, right: Block) -> tuple[Mask, Mask]:
    sides, masks, is_code = (
        (units(left), units(right)),
        (all_changed(left.text), all_changed(right.text)),
        left.kind == "code",
    )
    if is_code != (right.kind == "code") or len(sides[0]) * len(sides[1]) > MAX_CELLS:
        return masks
    numbers: dict[str, int] = {}
    coded = [[numbers.setdefault(unit, len(numbers)) for unit in side] for side in sides]
    starts = [[0, *accumulate(map(len, side))] for side in sides]
    for match in Indel.opcodes(*coded).as_matching_blocks():
        shared = left.text[starts[0][match.a] : starts[0][match.a + match.size]]
        at_end = match.a + match.size == len(coded[0]) and match.b + match.size == len(coded[1])
        # One shared letter between two changes is chance.
        if match.a == match.b == 0 or at_end or is_code or len(shared.strip()) > 1 or "|" in shared:
            for mask, start in zip(masks, (starts[0][match.a], starts[1][match.b]), strict=True):
                mask[start : start + len(shared)] = bytes(len(shared))
    for block, mask in () if is_code else zip((left, right), masks, strict=True):
        _widen_to_clauses(block.text, mask)
        for layout in LAYOUT.finditer(block.text) if block.has_layout else ():
            mask[layout.start() : layout.end()] = bytes(len(layout[0]))
    return masks


def all_changed(text: str) -> Mask:
    return bytearray(b"\1") * len(text)


def _widen_to_clauses(text: str, mask: Mask) -> None:
    for clause in HAN_CLAUSE.finditer(text):
        start, end = clause.span()
        if mask.count(1, start, end) >= MOSTLY * (end - start):
            mask[start:end] = all_changed(clause[0])
