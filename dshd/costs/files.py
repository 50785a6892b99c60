"""A JSONL file that is bounded by rotation, with a tally that covers everything it ever held."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.costs.tally import Tally, Totals
from dshd.platform.files import open_regular, unless_held_open, write_atomic
from dshd.store import jsonl

MAX_PART_BYTES = 4 << 20
KEPT_PARTS = 3


class LedgerFile:
    """For one thread."""

    def __init__(self, path: Path, totals_folder: Path) -> None:
        self.path = path
        self._totals_path = totals_folder / f"{path.stem}.json"
        self._tally: Tally | None = None
        self._inode = self._offset = 0

    def current(self) -> Tally:
        inode, size = self._stat()
        if self._tally is None or (inode != self._inode and self._offset) or size < self._offset:
            self._tally, self._offset = self._rotated()[0], 0
        if size > self._offset:
            self._read_on(self._tally)
        return self._tally

    def append(self, lines: list[Json]) -> None:
        """The tally learns of them by reading the file, so it never holds a line that the disk does not."""
        if lines:
            jsonl.append(self.path, lines)

    def rotate(self) -> None:
        """Rename, then sum, then delete. After a crash between any two, each line is still counted once."""
        if self._stat()[1] <= MAX_PART_BYTES:
            return
        with unless_held_open():
            tally, through = self._rotated()
            self.path.rename(f"{self.path}.{through + 1}")
            self._tally = None
            # The part just made is left out of the totals: the shim may still be writing a last line to it.
            totals = Totals(1, through, list(tally.rows.items()), tally.marks)
            write_atomic(self._totals_path, codec.dumps(msgspec.to_builtins(totals)), durable=True)
            for part in list(jsonl.segments(self.path).values())[:-KEPT_PARTS]:
                part.unlink()

    def totals(self) -> Totals:
        try:
            return msgspec.convert(codec.loads(self._totals_path.read_bytes()), Totals)
        except FileNotFoundError:
            return Totals(1, 0, [], {})
        except ValueError as error:
            message = tr("{totals_path} is damaged ({error})", totals_path=self._totals_path, error=error)
            raise DshdError(message, fix=tr("delete it; older totals are then lost")) from error

    def _stat(self) -> tuple[int, int]:
        try:
            facts = os.stat(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return 0, 0
        return facts.st_ino, facts.st_size

    def _rotated(self) -> tuple[Tally, int]:
        """The tally of all rotated parts, and the number of the last."""
        totals = self.totals()
        tally, through = Tally(totals), totals.through
        for number, part in jsonl.segments(self.path).items():
            if number > through:
                through = number
                for line in jsonl.read(part):
                    tally.add(line)
        return tally, through

    def _read_on(self, tally: Tally) -> None:
        with suppress(FileNotFoundError, NotADirectoryError), open_regular(self.path) as file:
            self._inode = os.fstat(file.fileno()).st_ino
            file.seek(self._offset)
            whole, newline, _ = file.read().rpartition(b"\n")
            self._offset += len(whole) + len(newline)
            for line in jsonl.parse(whole.split(b"\n")):
                tally.add(line)
