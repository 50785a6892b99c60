"""The record of spending: a small file for each session, which outlives its log and the index."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from dshd.index.spending import Spending
from dshd.platform.files import literal, read_regular, write_atomic
from dshd.sessions.ids import folder_name

MAX_FILE_BYTES = 64 << 20
NAME_CHARS = 200

T = TypeVar("T")
_decoder_of = cache(msgspec.json.Decoder)


def encode(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # Half an emoji; see `codec.py`, which takes too long to import here.
        return json.dumps(msgspec.to_builtins(value)).encode()


def decode(data: bytes, kind: type[T]) -> T:
    try:
        value: T = _decoder_of(kind).decode(data)  # type: ignore[arg-type]
    except msgspec.DecodeError:
        value = msgspec.convert(json.loads(data), kind)
    return value


def name_of(spending: Spending) -> str:
    """An id can be used again once its session is deleted, so the name has the session's time too."""
    return f"{folder_name(spending.session_id)[:NAME_CHARS]}.{spending.created_at}.json"


def folder_of(name: str) -> str:
    """That of the session's log."""
    return name.rsplit(".", 2)[0]


class Record:
    def __init__(self, folder: Path) -> None:
        self._folder = literal(folder)

    def names(self) -> set[str]:
        try:
            return {name for name in os.listdir(self._folder) if name.endswith(".json")}
        except (FileNotFoundError, NotADirectoryError):
            return set()

    def read(self, name: str) -> Spending | None:
        """None if the file is missing or damaged."""
        with suppress(OSError, ValueError):
            return decode(read_regular(self._folder / name, MAX_FILE_BYTES), Spending)
        return None

    def keep(self, spending: Spending) -> Spending:
        """Gives what is on record afterwards. A log that was damaged or set back takes nothing off that."""
        recorded = self.read(name_of(spending))
        if recorded and (recorded == spending or recorded.requests > spending.requests):
            return recorded
        write_atomic(self._folder / name_of(spending), encode(spending))
        return spending

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            (self._folder / name).unlink(missing_ok=True)
