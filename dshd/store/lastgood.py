"""Read a file that the user edits, and keep its last good content for while it is broken."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from dshd.base.errors import DshdError, reason_of
from dshd.base.language import tr
from dshd.base.userfile import BrokenFileError, parse_bytes
from dshd.platform.files import read_regular, write_atomic

MAX_FILE_BYTES = 4 << 20
SETTLED_S = 3  # FAT, the coarsest file system, keeps times to two seconds.

T = TypeVar("T")
OnBroken = Callable[[BrokenFileError], None]


def read_bytes(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        return read_regular(path, MAX_FILE_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise BrokenFileError(path, tr("cannot be read: {reason_of}", reason_of=reason_of(error))) from error


def _stamp_of(path: Path) -> tuple[int, ...] | None:
    """Empty if there is no such file, and None if it cannot be told."""
    try:
        facts = os.stat(path)
    except FileNotFoundError:
        return ()
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def refuse_if_too_large(path: Path, data: bytes, fix: str) -> None:
    """A file that dshd wrote past its own limit would count as broken."""
    if len(data) > MAX_FILE_BYTES:
        raise DshdError(
            tr(
                "nothing was changed, as {path} would pass its limit of {max_file_bytes} MiB",
                path=path,
                max_file_bytes=MAX_FILE_BYTES >> 20,
            ),
            fix=fix,
        )


class LastGood(Generic[T]):
    """A file's current meaning: its content, or while that is broken the last content that was not."""

    def __init__(
        self, path: Path, copies: Path, parse: Callable[[str], T], absent: T, on_broken: OnBroken | None
    ) -> None:
        """Only the daemon gives `on_broken`, and only it keeps a copy unasked: commands that read change nothing."""
        self.path = path
        self.error: BrokenFileError | None = None
        self._on_broken = on_broken
        self.generation = 0  # Grows each time the file is found changed.
        self._copy = copies / path.name
        self._parse = parse
        self._absent = absent
        self._value = absent
        self._seen: bytes | str | None = tr("nothing yet")
        self._stamp: tuple[int, ...] | None = None
        self._stamp_seen_at = 0.0
        self._is_settled = False

    def current(self) -> T:
        """Two quick saves can leave the same size and time, so the bytes are compared until the file has settled."""
        stamp = _stamp_of(self.path)
        if stamp is None or stamp != self._stamp:
            self._stamp, self._stamp_seen_at, self._is_settled = stamp, time.monotonic(), False
        if not self._is_settled:
            is_old = time.monotonic() - self._stamp_seen_at > SETTLED_S
            self._read()
            if stamp:
                self._is_settled = is_old and isinstance(self._seen, bytes)
            else:
                self._is_settled = self._seen is None
        return self._value

    def _read(self) -> None:
        try:
            data = read_bytes(self.path)
        except BrokenFileError as error:
            if self._seen != error.message:
                self._seen = error.message
                self._fall_back(error)
            return
        if data != self._seen:
            self._seen = data
            self.generation += 1
            self._load(data)

    @property
    def digest(self) -> str:
        """Of the bytes last read, good or not."""
        return hashlib.sha256(self._seen).hexdigest() if isinstance(self._seen, bytes) else ""

    def _load(self, data: bytes | None) -> None:
        try:
            self._value = self._absent if data is None else parse_bytes(self.path, data, self._parse)
        except BrokenFileError as error:
            self._fall_back(error)
            return
        self.error = None
        if self._on_broken:
            self.save_copy()

    def save_copy(self) -> None:
        """Keep the content last read, if it was good, for after a restart."""
        with suppress(OSError):  # On a full disk it still holds, from memory.
            if self._seen is None:
                self._copy.unlink()
            elif isinstance(self._seen, bytes) and not self.error:
                write_atomic(self._copy, self._seen)

    def _fall_back(self, error: BrokenFileError) -> None:
        self.error = error
        if self._on_broken:
            self._on_broken(error)
        if self._value is self._absent:
            with suppress(BrokenFileError):
                if (data := read_bytes(self._copy)) is not None:
                    self._value = parse_bytes(self._copy, data, self._parse)
