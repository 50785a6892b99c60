"""How far a log has been read."""

from pathlib import Path

import msgspec


class Cursor(msgspec.Struct):
    location: str
    inode: int
    offset: int = 0  # Always the end of a whole frame.
    fingerprint: str = ""  # Of the bytes just before it.
    problem: str | None = None
    blocked_as: tuple[int, int] | None = None  # The file's size and time when a frame could not be read.

    @property
    def path(self) -> Path:
        return Path(self.location)
