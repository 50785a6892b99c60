"""Calls that are paid for and that DSH logs no usage of, as the shim saw them. It is the only one to add lines."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from dshd.index.record import decode
from dshd.index.spending import Spent
from dshd.platform.files import open_regular, write_atomic
from dshd.sessions.usage import Model, Usage


class UnloggedCall(NamedTuple):
    session_id: str  # Empty if it was made for no session.
    time_ms: int
    model: Model
    purpose: str
    usage: Usage

    @property
    def spent(self) -> Spent:
        return Spent.on(self.time_ms, self.model, self.purpose, self.usage)


class _Line(msgspec.Struct, rename="camel", gc=False):
    time: int
    purpose: str
    session_id: str = ""
    provider: str = ""
    model: str = ""
    usage: dict[str, Any] = {}


class UnloggedCalls:
    """It reads on from where it was, as the file only grows until the user clears the record."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._calls: list[UnloggedCall] = []
        self._inode = self._offset = 0

    def current(self) -> list[UnloggedCall]:
        """The same list for as long as the file is unchanged."""
        try:
            with open_regular(self._path) as file:
                facts = os.fstat(file.fileno())
                if facts.st_ino != self._inode or facts.st_size < self._offset:
                    self._calls, self._inode, self._offset = [], facts.st_ino, 0
                file.seek(self._offset)
                whole, newline, _ = file.read().rpartition(b"\n")
        except (FileNotFoundError, NotADirectoryError):
            if self._inode:
                self._calls, self._inode = [], 0
            return self._calls
        if newline:
            self._offset += len(whole) + len(newline)
            self._calls = self._calls + [call for _, call in _calls_in(whole)]
        return self._calls

    def keep_only(self, is_kept: Callable[[str], bool]) -> None:
        """`is_kept` is given a session's id."""
        with suppress(FileNotFoundError), open_regular(self._path) as file:
            lines = [line + b"\n" for line, call in _calls_in(file.read()) if is_kept(call.session_id)]
            write_atomic(self._path, b"".join(lines))


def _calls_in(data: bytes) -> Iterator[tuple[bytes, UnloggedCall]]:
    for line in data.split(b"\n"):
        with suppress(ValueError, TypeError):
            found = decode(line, _Line)
            model = Model(found.provider, found.model)
            yield line, UnloggedCall(found.session_id, found.time, model, found.purpose, Usage.parse(found.usage))
