"""JSON that a program printed, without indentation, and with the keys of a long list said once. No I/O."""

import json
import re
from contextlib import suppress
from typing import Any

from dshd.base.tokens import estimate
from dshd.router.draft import Draft
from dshd.router.lines import MARK
from dshd.router.output import Output
from dshd.router.signals import ERROR

MIN_ROWS = 5
NAMES_A_FILE = re.compile(r"\.json[c5]?\b")


def document_in(draft: Draft) -> tuple[range, Any] | None:
    """The lines and the value of an output that is one JSON document."""
    raw = draft.lines.raw
    filled = (at for at, free in enumerate(draft.free) if free and raw[at].strip())
    first = next(filled, None)
    if first is None or draft.runs or not raw[first].lstrip().startswith(("{", "[")):
        return None
    span = range(first, max(filled, default=first) + 1)
    if any(draft.shown[at] != raw[at] for at in span):
        return None
    try:
        return span, json.loads("\n".join(raw[span.start : span.stop]))  # orjson would make a long integer a float.
    except (ValueError, RecursionError):
        return None


def compact_json(draft: Draft, output: Output) -> None:
    """What came from a file keeps its spacing, as an edit may quote it."""
    if not (found := document_in(draft)) or NAMES_A_FILE.search(str(output.call.arguments)):
        return
    span = found[0]
    text = "\n".join(draft.lines.raw[span.start : span.stop])
    if not ERROR.search(text):
        with suppress(RecursionError):
            compact = _written(json.loads(text, parse_float=_Number, parse_int=_Number, object_pairs_hook=_Object))
            if estimate(compact) < estimate(text):
                draft.replace(span.start, len(span), compact)


class _Number(str):
    """As it was spelt."""


class _Object(list[tuple[str, Any]]):
    """With any key that it had twice."""


def _written(value: Any) -> str:
    if isinstance(value, _Object):
        return "{" + ", ".join(f"{_written(key)}: {_written(field)}" for key, field in value) + "}"
    if not isinstance(value, list):
        return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
    keys = {tuple(key for key, _ in item) if isinstance(item, _Object) else () for item in value}
    if len(value) < MIN_ROWS or len(keys) > 1 or keys == {()}:
        return "[" + (",\n" if any(keys) else ", ").join(map(_written, value)) + "]"
    note = f"{MARK}: {len(value)} objects follow as rows, under a row of their keys]"
    rows = [note, list(keys.pop()), *([field for _, field in item] for item in value)]
    return "[" + ",\n".join(map(_written, rows)) + "]"
