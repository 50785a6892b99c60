"""Two or three answers as rows of aligned paragraphs. No I/O."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from dshd.base.codec import Json
from dshd.compare.align import Sketches, align
from dshd.compare.blocks import Block, blocks_of
from dshd.compare.highlight import Mask, all_changed, changes

STRETCH = re.compile(b"\0+|\1+")

SHORT_CHARS = 24  # In so little, any shared part helps the eye.

Row = list[Block | None]


def compare(texts: Sequence[str], *, diff_only: bool = False, search: str = "") -> Json:
    """The rows of a `Comparison`, as JSON, since they may have to leave the worker process."""
    sketches = Sketches()
    rows = list(_rows([blocks_of(text) for text in texts], sketches))
    groups, moved, wanted = [_groups(row) for row in rows], _moved(rows), search.casefold()
    same = [len(set(row)) == 1 for row in groups]
    return {
        "totalRows": len(rows),
        "differentRows": same.count(False),
        "rows": [
            {
                "index": index,
                "same": same[index],
                "moved": index in moved,
                "groups": groups[index],
                "cells": _cells(row, sketches, has_moved=index in moved),
                "looks": [block and _look_of(block) for block in row],
            }
            for index, row in enumerate(rows)
            if not (diff_only and same[index]) and any(block and wanted in block.text.casefold() for block in row)
        ],
    }


def _look_of(block: Block) -> Json:
    markdown = None if block.markdown == block.text else block.markdown
    return {"kind": block.kind, "markdown": markdown, "depth": block.depth, "columns": list(block.columns)}


def _moved(rows: list[Row]) -> set[int]:
    """The rows whose text each answer that lacks it here has somewhere else."""
    unpaired = {index: row for index, row in enumerate(rows) if None in row}
    elsewhere = {(side, block.gist) for row in unpaired.values() for side, block in enumerate(row) if block}
    return {
        index
        for index, row in unpaired.items()
        if all((side, block.gist) in elsewhere for block in filter(None, row) for side in range(len(row)))
    }


def _rows(answers: list[list[Block]], sketches: Sketches) -> Iterator[Row]:
    """The first answer is the spine. What the others add at one place is aligned between them."""
    spine, others = answers[0], answers[1:]
    partners: list[dict[int, Block]] = [{} for _ in others]
    added: list[dict[int, list[Block]]] = [{} for _ in others]  # By the spine's paragraph that comes next.
    for side, other in enumerate(others):
        upcoming = 0
        for mine, theirs in align(spine, other, sketches):
            if mine is not None:
                upcoming = mine + 1
            if mine is not None and theirs is not None:
                partners[side][mine] = other[theirs]
            elif theirs is not None:
                added[side].setdefault(upcoming, []).append(other[theirs])
    for at in range(len(spine) + 1):
        extras = [extra.get(at, []) for extra in added]
        if len(extras) == 1:
            yield from ([None, text] for text in extras[0])
        elif any(extras):
            yield from ([None, *row] for row in _rows(extras, sketches))
        if at < len(spine):
            yield [spine[at], *(partner.get(at) for partner in partners)]


def _groups(row: Row) -> list[int | None]:
    """For each text, the first column that agrees with it."""
    gists = [block and block.gist for block in row]
    return [None if text is None else gists.index(text) for text in gists]


def _cells(row: Row, sketches: Sketches, *, has_moved: bool) -> list[list[Json] | None]:
    """Each text is marked where any other differs from it. Where few words are shared, it is marked as a whole."""
    blocks = {at: block for at, block in enumerate(row) if block}
    is_alone = len(blocks) == 1 and not has_moved
    masks = {at: all_changed(block.text) if is_alone else bytearray(len(block.text)) for at, block in blocks.items()}
    for (i, left), (j, right) in combinations(blocks.items(), 2):
        if left.gist != right.gist:
            is_close = max(len(left.text), len(right.text)) <= SHORT_CHARS or sketches.related(left, right)
            marked = changes(left, right) if is_close else (all_changed(left.text), all_changed(right.text))
            for at, mask in zip((i, j), marked, strict=True):
                masks[at] = bytearray((int.from_bytes(masks[at]) | int.from_bytes(mask)).to_bytes(len(mask)))
    return [_spans(block.text, masks[at]) if block else None for at, block in enumerate(row)]


def _spans(text: str, mask: Mask) -> list[Json]:
    return [
        {"text": text[run.start() : run.end()], "changed": bool(mask[run.start()])} for run in STRETCH.finditer(mask)
    ]
