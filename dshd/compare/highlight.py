"""Mark what differs between two related paragraphs. No I/O.

Chinese has no spaces, and a dictionary would cost more memory than the rest of the daemon. So it is matched by
character, and the marks are then widened: over a lone shared character, and over a clause that has mostly changed.
"""

import re
from itertools import accumulate

from rapidfuzz.distance import Indel

from dshd.compare.units import LAYOUT, OPENER, UNSPACED, is_code, units

MAX_CELLS = 400_000_000  # Matching is quadratic. Paragraphs this long are shown as wholly different.
HAN_CLAUSE = re.compile(f"[{UNSPACED}]+")
MOSTLY = 0.6

Mask = bytearray  # 1 for each changed character.


def changes(left: str, right: str) -> tuple[Mask, Mask]:
    sides = units(left), units(right)
    if is_code(left) != is_code(right) or len(sides[0]) * len(sides[1]) > MAX_CELLS:
        return all_changed(left), all_changed(right)
    masks = all_changed(left), all_changed(right)
    numbers: dict[str, int] = {}
    coded = [[numbers.setdefault(unit, len(numbers)) for unit in side] for side in sides]
    starts = [[0, *accumulate(map(len, side))] for side in sides]
    for block in Indel.opcodes(*coded).as_matching_blocks():
        shared = left[starts[0][block.a] : starts[0][block.a + block.size]]
        at_edge = block.a == block.b == 0 or (block.a + block.size, block.b + block.size) == (
            len(coded[0]),
            len(coded[1]),
        )
        if (
            at_edge or is_code(left) or len(shared.strip()) > 1 or "|" in shared
        ):  # One shared letter between two changes is chance.
            for mask, start in zip(masks, (starts[0][block.a], starts[1][block.b]), strict=True):
                mask[start : start + len(shared)] = bytes(len(shared))
    if not is_code(left):
        for text, mask in zip((left, right), masks, strict=True):
            _widen_to_clauses(text, mask)
            for layout in LAYOUT.finditer(text) if OPENER.match(text) else ():
                mask[layout.start() : layout.end()] = bytes(len(layout[0]))
    return masks


def all_changed(text: str) -> Mask:
    return bytearray(b"\1") * len(text)


def _widen_to_clauses(text: str, mask: Mask) -> None:
    for clause in HAN_CLAUSE.finditer(text):
        start, end = clause.span()
        if mask.count(1, start, end) >= MOSTLY * (end - start):
            mask[start:end] = all_changed(clause[0])
