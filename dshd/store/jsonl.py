"""Append-only files of one JSON object a line, rotated by renaming so that `tail -F` keeps up."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.language import tr
from dshd.platform.files import open_private, open_regular, read_at

FOLLOW_POLL_S = 0.1


def append(path: Path, records: Iterable[Json]) -> None:
    """Add all the records or none. Only for a file with one writer."""
    data = b"".join(codec.dumps(record) + b"\n" for record in records)
    descriptor = open_private(path, os.O_RDWR | os.O_APPEND)
    try:
        size = os.fstat(descriptor).st_size
        if size and read_at(descriptor, size - 1, 1) != b"\n":
            data = b"\n" + data  # Someone else's torn line must not swallow ours.
        if os.write(descriptor, data) < len(data):
            os.ftruncate(descriptor, size)
            raise OSError(0, tr("no room for a whole line"), str(path))
    finally:
        os.close(descriptor)


def parse(lines: Iterable[bytes]) -> Iterator[Json]:
    """The lines that are whole JSON objects."""
    for line in lines:
        try:
            record = codec.loads(line)
        except ValueError:
            continue
        if isinstance(record, dict):
            yield record


def read(*paths: Path) -> Iterator[Json]:
    for path in paths:
        with suppress(FileNotFoundError), open_regular(path, buffering=-1) as file:
            yield from parse(file)


def segments(path: Path) -> dict[int, Path]:
    """The rotated parts of `path`, oldest first. Numbers only grow, so a part is never renamed twice."""
    parts = {int(part.suffix[1:]): part for part in path.parent.glob(f"{path.name}.*") if part.suffix[1:].isdecimal()}
    return dict(sorted(parts.items()))


def last(path: Path, limit: int) -> list[Json]:
    return list(deque(read(*segments(path).values(), path), maxlen=limit))


def follow(path: Path, backlog: int) -> Iterator[Json]:
    """The last `backlog` records, then each new one, across rotation, truncation and a late first line."""
    source = _Follower(path)
    present = source.poll()
    yield from deque((*read(*source.earlier_parts()), *present), maxlen=backlog)
    while True:
        yield from source.poll()
        time.sleep(FOLLOW_POLL_S)


class _Follower:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        self._partial = b""

    def earlier_parts(self) -> list[Path]:
        return [part for part in segments(self._path).values() if not self._is_open(part)]

    def poll(self) -> list[Json]:
        records = []
        if self._file:
            # Asked before the last read, so that nothing written just before a rotation is missed.
            moved = not self._is_open(self._path) or os.fstat(self._file.fileno()).st_size < self._file.tell()
            records = self._drain(self._file)
            if not moved or not self._path.exists():
                return records
            self._file.close()
        self._file, self._partial = None, b""
        with suppress(FileNotFoundError):
            self._file = open_regular(self._path)
            records += self._drain(self._file)
        return records

    def _drain(self, file: BinaryIO) -> list[Json]:
        *lines, self._partial = (self._partial + file.read()).split(b"\n")
        return list(parse(lines))

    def _is_open(self, path: Path) -> bool:
        try:
            return self._file is not None and os.path.samestat(path.stat(), os.fstat(self._file.fileno()))
        except FileNotFoundError:
            return False
