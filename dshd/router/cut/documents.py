"""JSON, cut to its counts, keys and samples. Items that differ from the rest, such as the one that failed, stay."""

import json
import re
from collections import Counter
from typing import Any

from dshd.router.draft import Draft
from dshd.router.presets import Budgets
from dshd.router.signals import ERROR, TROUBLE
from dshd.text import plural

FAILED_STATUS = re.compile(r": '(?:fail|error|broken)", re.IGNORECASE)
SAMPLES = 3
MAX_ODD_ITEMS = 10
MAX_FAILED_ITEMS = 50
MAX_KEYS = 60
MAX_DEPTH = 30
MAX_STATES = 6  # A field with no more values than this is a status, and a rare status is news.
SHORT_LIST_CHARS = 400


def trim_json(draft: Draft, budgets: Budgets) -> bool:
    """False if the output is not one JSON document, or reports an error, whose line has to stay as it is."""
    indexes = [at for at in draft.free_indexes() if draft.lines.raw[at].strip()]
    if not indexes or draft.runs or not draft.lines.raw[indexes[0]].lstrip().startswith(("{", "[")):
        return False
    first, count = indexes[0], indexes[-1] - indexes[0] + 1
    text = "\n".join(draft.lines.raw[first : first + count])
    try:
        document = json.loads(text)  # orjson would turn a very long integer into a float.
    except (ValueError, RecursionError):
        return False
    if len(text) <= budgets.json:
        return True
    if ERROR.search(text):
        return False
    draft.replace(
        first, count, json.dumps(summarise(document, budgets.line), ensure_ascii=False, separators=(",", ":"))
    )
    return True


def summarise(value: Any, string_chars: int, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        return "[dshd: deeper levels cut]"
    if isinstance(value, str) and len(value) > string_chars + 100:
        half = string_chars // 2
        return f"{value[:half]}[dshd: {len(value) - 2 * half:,} characters cut]{value[-half:]}"
    if isinstance(value, dict):
        keys = list(value)
        kept = (
            keys if len(keys) <= MAX_KEYS else [keys[at] for at in _worth_showing(list(value.values()), MAX_KEYS // 2)]
        )
        summary = {key: summarise(value[key], string_chars, depth + 1) for key in kept}
        return summary if kept is keys else {**summary, "[dshd]": f"{len(keys):,} keys in all; the others are cut"}
    if isinstance(value, list):
        if len(value) <= 2 * SAMPLES or len(str(value[:SHORT_LIST_CHARS])) < SHORT_LIST_CHARS:
            return [summarise(item, string_chars, depth + 1) for item in value]
        shown = _worth_showing(value, SAMPLES)
        keys = list(dict.fromkeys(key for item in value if isinstance(item, dict) for key in item))[:MAX_KEYS]
        note = f"[dshd: {plural(len(value), 'item')} in all, of which {len(shown)} are shown"
        note += f"; keys: {', '.join(keys)}]" if keys else "]"
        return [note, *(summarise(value[at], string_chars, depth + 1) for at in shown)]
    return value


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
    return sorted({*range(samples), len(items) - 1, *(at for _, at in odd)})


def _state(field: Any) -> str:
    """A nested value counts by whether it has any trouble in it, so that a failure two levels down stands out."""
    if isinstance(field, dict | list):
        return "nested failure" if FAILED_STATUS.search(str(field)) else f"nested {bool(field)}"
    return str(field)[:80]
