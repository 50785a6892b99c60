"""JSON, cut to its counts and samples. Items that differ from the rest, such as the one that failed, stay."""

import json
import re
from collections import Counter
from typing import Any

from dshd.router.draft import Draft, clipped
from dshd.router.lines import MARK
from dshd.router.output import Output
from dshd.router.presets import Budgets
from dshd.router.rewrite.json_text import document_in
from dshd.router.signals import ERROR, TROUBLE

FAILED_STATUS = re.compile(r": '(?:fail|error|broken)", re.IGNORECASE)
LINE = re.compile(r".+")
SAMPLES = 3
MAX_ODD_ITEMS = 10
MAX_FAILED_ITEMS = 50
MAX_KEYS = 60
MAX_DEPTH = 30
MAX_STATES = 6  # A field with no more values than this is a status, and a rare status is news.
SHORT_LIST_CHARS = 400
CHARS_PER_SCALE = 200  # Of the budget, for each multiple of the samples that is tried.


def cut_json(draft: Draft, output: Output, budgets: Budgets) -> bool:
    """False if the output is not one JSON document."""
    found = document_in(draft)
    if found is None:
        return False
    span, document = found
    size = len(json.dumps(document, ensure_ascii=False))
    if size <= budgets.json + budgets.slack:
        return True
    scale = max(1, budgets.json // CHARS_PER_SCALE)
    while True:
        text = json.dumps(summarise(document, scale, budgets.line), ensure_ascii=False, separators=(",", ":"))
        if len(text) <= budgets.json or scale == 1:
            break
        scale = max(1, min(scale // 2, scale * budgets.json // len(text)))
    if MARK in text:
        draft.replace(span.start, len(span), text)
    return True


def summarise(value: Any, scale: int, string_chars: int, depth: int = 0) -> Any:
    """An item that quotes an error stays, and so does the line of a long text that does."""
    if isinstance(value, str) and len(value) > 2 * string_chars * scale:
        half = string_chars * scale // 2
        errors = [found.span() for found in LINE.finditer(value) if ERROR.search(found[0])]
        return clipped(
            value, [(0, half), *((start, end + half) for start, end in errors), (len(value) - half, len(value))]
        )
    if depth > MAX_DEPTH or not isinstance(value, dict | list):
        return value
    items = list(value.values()) if isinstance(value, dict) else value
    samples = scale * (MAX_KEYS // 2 if isinstance(value, dict) else SAMPLES)
    is_short = len(items) <= 2 * samples or len(str(items[:SHORT_LIST_CHARS])) < SHORT_LIST_CHARS
    shown = range(len(items)) if is_short else _worth_showing(items, samples)
    kept = [summarise(items[at], scale, string_chars, depth + 1) for at in shown]
    if isinstance(value, dict):
        keys = list(value)
        note = {f"{MARK}]": f"cut {len(keys) - len(kept):,} of {len(keys):,} keys"} if len(kept) < len(keys) else {}
        return dict(zip([keys[at] for at in shown], kept, strict=True)) | note
    return (
        [f"{MARK}: cut {len(items) - len(kept):,} of {len(items):,} items]"] if len(kept) < len(items) else []
    ) + kept


def _worth_showing(items: list[Any], samples: int) -> list[int]:
    """The first few, the last, and the odd ones out."""
    rows = [item if isinstance(item, dict) else {"": item} for item in items]
    states: dict[str, Counter[str]] = {}
    for row in rows:
        for key, field in row.items():
            states.setdefault(key, Counter())[_state(field)] += 1
    rare = max(1, len(items) // 10)
    rare_keys = {key for key, counts in states.items() if counts.total() <= rare}

    def oddness(row: dict[str, Any]) -> int:
        """3 for an unusual status that sounds like trouble, 2 for any other rare status, 1 for a rare key."""
        score = 0
        for key, field in row.items():
            counts, state = states[key], _state(field)
            if len(counts) <= MAX_STATES and counts[state] * 2 <= len(items) and TROUBLE.search(state.lower()):
                return 3
            is_rare_status = len(counts) <= MAX_STATES and counts[state] <= rare
            score = max(score, 1 if key in rare_keys else 2 if is_rare_status else 0)
        return score

    odd = sorted((-score, at) for at, row in enumerate(rows) if (score := oddness(row)))
    odd = odd[:MAX_ODD_ITEMS] + [item for item in odd[MAX_ODD_ITEMS:MAX_FAILED_ITEMS] if item[0] == -3]
    errors = [at for at, item in enumerate(items) if ERROR.search(str(item))]
    return sorted({*range(samples), len(items) - 1, *errors, *(at for _, at in odd)})


def _state(field: Any) -> str:
    """A nested value counts by whether it has any trouble in it, so that a failure two levels down stands out."""
    if isinstance(field, dict | list):
        return "nested failure" if FAILED_STATUS.search(str(field)) else f"nested {bool(field)}"
    return str(field)[:80]
