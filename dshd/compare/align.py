"""Pair the paragraphs of two answers, so that an inserted one shifts nothing after it. No I/O."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from dshd.compare.blocks import Block
from dshd.compare.units import UNIT

RELATED = 0.4  # The share of units that two paragraphs must have in common. Unrelated text shares about 0.2.
COMPARED_UNITS = 1000  # The start of a paragraph is enough to recognise it.
MAX_COMPARISONS = 12_000  # Past this, only paragraphs near the same relative position are compared.
MIN_REACH = 4

Pair = tuple[int | None, int | None]


class Sketches(dict[Block, str]):
    """Paragraphs as strings of one character a word, on which the matcher is fastest."""

    def __init__(self) -> None:
        self._letters: dict[str, str] = {}
        self._next = count(0x40000)

    def __missing__(self, paragraph: Block) -> str:
        every, is_kept = UNIT.findall(paragraph.gist[: COMPARED_UNITS * 4].lower()), paragraph.kind in ("code", "math")
        words = [unit for unit in every if unit[0].isalnum() or (is_kept and not unit.isspace())] or every
        letters = self._letters
        for word in set(words) - letters.keys():
            letters[word] = word if len(word) == 1 else chr(next(self._next))
        sketch = self[paragraph] = "".join(map(letters.__getitem__, words[:COMPARED_UNITS]))
        return sketch

    def related(self, left: Block, right: Block) -> bool:
        return Indel.normalized_similarity(self[left], self[right]) >= RELATED


def align(left: Sequence[Block], right: Sequence[Block], sketches: Sketches) -> list[Pair]:
    """Equal paragraphs first, then similar ones between those, then the rest by kind and position.

    One that only moved stands alone in both places.
    """
    pairs = _matched([block.gist for block in left], [block.gist for block in right])
    gaps = list(_gaps(pairs, len(left), len(right)))
    moved = {left[at].gist for gap, _, _ in gaps for at in gap} & {right[at].gist for _, gap, _ in gaps for at in gap}

    def by_words(lefts: list[Block], rights: list[Block]) -> list[tuple[int, int]]:
        return _similar([sketches[block] for block in lefts], [sketches[block] for block in rights])

    def by_kind(lefts: list[Block], rights: list[Block]) -> list[tuple[int, int]]:
        return _matched([block.kind for block in lefts], [block.kind for block in rights])

    for pair_up in (by_words, by_kind):
        for gap_left, gap_right, _ in list(_gaps(pairs, len(left), len(right))):
            lefts = [at for at in gap_left if left[at].gist not in moved]
            rights = [at for at in gap_right if right[at].gist not in moved]
            if lefts and rights:
                found = pair_up([left[at] for at in lefts], [right[at] for at in rights])
                pairs += [(lefts[i], rights[j]) for i, j in found]
        pairs.sort()
    rows: list[Pair] = []
    for gap_left, gap_right, pair in _gaps(pairs, len(left), len(right)):
        rows += [*((at, None) for at in gap_left), *((None, at) for at in gap_right), *([pair] if pair else [])]
    return rows


def _gaps(pairs: list[tuple[int, int]], left: int, right: int) -> Iterator[tuple[range, range, tuple[int, int] | None]]:
    """Each pair with the unpaired indexes before it, and at last those after all pairs."""
    i = j = 0
    for pair in pairs:
        yield range(i, pair[0]), range(j, pair[1]), pair
        i, j = pair[0] + 1, pair[1] + 1
    yield range(i, left), range(j, right), None


def _matched(left: Sequence[str], right: Sequence[str]) -> list[tuple[int, int]]:
    numbers: dict[str, int] = {}
    sides = [[numbers.setdefault(text, len(numbers)) for text in side] for side in (left, right)]
    blocks = Indel.opcodes(*sides).as_matching_blocks()
    return [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]


class _Chain(NamedTuple):
    """A list of pairs, last first, that shares its earlier part with other chains."""

    score: float
    pair: tuple[int, int]
    rest: "_Chain | None"


def _similar(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    """The pairs, in order on both sides, with the most similarity in all."""
    reach = max(MIN_REACH, MAX_COMPARISONS // len(left))
    best = [_Chain(0.0, (0, 0), None)]  # best[j] is the best chain so far that uses only right[:j].
    for i, sketch in enumerate(left):
        centre = i * len(right) // len(left)
        first, last = max(0, centre - reach), min(len(right), centre + reach + 1)
        best += [best[-1]] * (last + 1 - len(best))
        found = process.extract(
            sketch, right[first:last], scorer=Indel.normalized_similarity, score_cutoff=RELATED, limit=None
        )
        scores = {first + at: score for _, score, at in found}
        before = best[first]
        for j in range(first, last) if scores else ():
            without_row = best[j + 1]
            winner = without_row if without_row.score >= best[j].score else best[j]
            if j in scores and before.score + scores[j] > winner.score:
                winner = _Chain(before.score + scores[j], (i, j), before)
            best[j + 1], before = winner, without_row
    pairs, chain = [], best[-1]
    while chain.rest:
        pairs.append(chain.pair)
        chain = chain.rest
    return pairs[::-1]
