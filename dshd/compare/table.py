"""Two or three answers as rows of aligned paragraphs. No I/O."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from dshd.base.codec import Json
from dshd.compare.align import Sketches, align
from dshd.compare.highlight import Mask, all_changed, changes
from dshd.compare.units import gist, paragraphs

STRETCH = re.compile(b"\0+|\1+")

Row = list[str | None]


def compare(texts: Sequence[str], *, diff_only: bool = False, search: str = "") -> Json:
    """The rows of a `Comparison`, as JSON, since they may have to leave the worker process."""
    sketches = Sketches()
    rows = list(_rows([paragraphs(text) for text in texts], sketches))
    groups = [_groups(row) for row in rows]
    same = [len(set(row)) == 1 for row in groups]
    wanted = search.casefold()
    return {
        "totalRows": len(rows),
        "differentRows": same.count(False),
        "rows": [
            {"index": index, "same": same[index], "groups": groups[index], "cells": _cells(row, sketches)}
            for index, row in enumerate(rows)
            if not (diff_only and same[index]) and any(text and wanted in text.casefold() for text in row)
        ],
    }


def _rows(answers: list[list[str]], sketches: Sketches) -> Iterator[Row]:
    """The first answer is the spine. What the others add at one place is aligned between them."""
    spine, others = answers[0], answers[1:]
    partners: list[dict[int, str]] = [{} for _ in others]
    added: list[dict[int, list[str]]] = [{} for _ in others]  # By the spine's paragraph that comes next.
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
    gists = [text and gist(text) for text in row]
    return [None if text is None else gists.index(text) for text in gists]


def _cells(row: Row, sketches: Sketches) -> list[list[Json] | None]:
    """Each text is marked where any other differs from it."""
    texts = {at: text for at, text in enumerate(row) if text}
    masks = {at: bytearray(len(text)) if len(texts) > 1 else all_changed(text) for at, text in texts.items()}
    for (i, left), (j, right) in combinations(texts.items(), 2):
        if gist(left) != gist(right):
            marked = changes(left, right) if sketches.related(left, right) else (all_changed(left), all_changed(right))
            for at, mask in zip((i, j), marked, strict=True):
                masks[at] = bytearray((int.from_bytes(masks[at]) | int.from_bytes(mask)).to_bytes(len(mask)))
    return [_spans(text, masks[at]) if text else None for at, text in enumerate(row)]


def _spans(text: str, mask: Mask) -> list[Json]:
    return [
        {"text": text[run.start() : run.end()], "changed": bool(mask[run.start()])} for run in STRETCH.finditer(mask)
    ]
