"""JSON and UTF-8 for text that may hold half an emoji.

DSH cuts strings by UTF-16 unit, so its logs really contain lone surrogates. orjson refuses them; `json` does not.
"""

import hashlib
import json
from typing import Any

import orjson

from dshd.base.language import tr

Json = dict[str, Any]


def loads(data: bytes | str) -> Any:
    """Raises ValueError for anything that is not JSON."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        try:
            return json.loads(data)
        except RecursionError:
            raise ValueError(tr("the JSON is nested too deeply")) from None


def dumps(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        return json.dumps(value, separators=(",", ":")).encode()


def utf8(text: str) -> bytes:
    """Valid UTF-8, with `?` for a lone surrogate."""
    return text.encode(errors="replace")


def digest(*parts: str) -> str:
    return hashlib.sha256(utf8("\0".join(parts))).hexdigest()[:32]
