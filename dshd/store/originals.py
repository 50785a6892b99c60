"""The originals of shortened results, and the receipts that tie them to a log."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from dshd.base import codec
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.platform.files import delete_scratch_of_others, literal, write_atomic
from dshd.sessions.ids import folder_name
from dshd.store.receipts import Receipt, original_name

BLOCK_BYTES = 4096
HEADROOM_BYTES = 128 << 10  # With less, a long result no longer fits.


class Originals:
    def __init__(self, home: Home) -> None:
        self.outputs = home.outputs
        self.receipts = home.receipts
        self.owners = literal(home.owners)
        self._used_bytes: int | None = None
        self._was_full = False

    @property
    def needs_measuring(self) -> bool:
        """At the cap, the user may have made room by hand."""
        return self._used_bytes is None or self._was_full

    def is_full(self, max_bytes: float) -> bool:
        """By the last measure. False before the first."""
        return self._used_bytes is not None and self._used_bytes + HEADROOM_BYTES > max_bytes

    def measure(self) -> int:
        self._used_bytes, self._was_full = _folder_bytes(self.outputs) + _folder_bytes(self.receipts), False
        return self._used_bytes

    def save(self, key: str, original: str, receipt: Receipt, max_bytes: float) -> bool:
        """False at the cap. Both files are in place when this returns, so that no reply names a missing file."""
        data, notes = codec.utf8(original), _encode(receipt)
        needed = _on_disk(len(data)) + _on_disk(len(notes))
        used_bytes = self.measure() if self._used_bytes is None else self._used_bytes
        if used_bytes + needed > max_bytes:
            self._was_full = True
            return False
        self.note_owner(receipt.session_id)
        write_atomic(self.outputs / receipt.original, data)
        if self.receipt(key) is None:  # The first proposal of a text stands: a later caller cannot change its links.
            write_atomic(self.receipts / key, notes)
        self._used_bytes = used_bytes + needed
        return True

    def put_back(self, session_id: str, name: str, text: str) -> None:
        """A file that went missing, as the model has its path."""
        self.note_owner(session_id)
        write_atomic(self.outputs / name, codec.utf8(text))

    def note_owner(self, session_id: str) -> None:
        self.note_owning_folder(folder_name(session_id))

    def note_owning_folder(self, name: str) -> None:
        marker = self.owners / name
        if not marker.exists():
            write_atomic(marker, b"")

    def release(self, is_gone: Callable[[str], bool], heirs: Mapping[str, str]) -> set[str]:
        """Delete the receipts of sessions that are gone, or pass them to a fork. Returns the originals left unused."""
        released, used = set(), set()
        for path in self.receipts.glob("[!.]*"):
            receipt = self.receipt(path.name)
            if receipt is None:
                continue
            if is_gone(receipt.session_id):
                if path.name not in heirs:
                    path.unlink()
                    released.add(receipt.original)
                    continue
                self.note_owner(heirs[path.name])
                write_atomic(path, _encode(msgspec.structs.replace(receipt, session_id=heirs[path.name])))
            used.add(receipt.original)
        return released - used

    def delete_originals(self, names: Iterable[str], unchanged_since: float) -> None:
        """One that another session has just stored again is in use."""
        for path in (self.outputs / name for name in names):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < unchanged_since - 1:
                    path.unlink()

    def delete_half_written(self) -> None:
        """For the daemon alone, whose lock makes it the only writer."""
        for folder in (self.outputs, self.receipts, self.owners):
            delete_scratch_of_others(folder)

    def receipt(self, key: str) -> Receipt | None:
        try:
            return msgspec.convert(codec.loads((self.receipts / key).read_bytes()), Receipt)
        except (OSError, ValueError):
            return None

    def lost_receipt(self) -> DshdError:
        fix = tr("bring the folder back from a backup, or carry on: folded text is taken from the session's log")
        return DshdError(tr("a file in {receipts} is missing or torn", receipts=self.receipts), fix=fix)

    def original(self, name: str) -> str | None:
        """None unless the file still matches the hash that is its name."""
        try:
            text = (self.outputs / name).read_bytes().decode()
        except (OSError, ValueError):
            return None
        return text if original_name(text) == name else None


class ScratchOriginals(Originals):
    """Reads what the home has, and keeps what is new in memory. A replay must change nothing."""

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._new: dict[str, Receipt] = {}

    def save(self, key: str, original: str, receipt: Receipt, max_bytes: float) -> bool:
        self._new[key] = receipt.without_text()
        return True

    def receipt(self, key: str) -> Receipt | None:
        return self._new.get(key) or super().receipt(key)


def _encode(receipt: Receipt) -> bytes:
    return codec.dumps(msgspec.to_builtins(receipt))


def _on_disk(size: int) -> int:
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES


def _folder_bytes(folder: Path) -> int:
    total = 0
    with suppress(OSError), os.scandir(folder) as files:
        for file in files:
            with suppress(FileNotFoundError):
                total += _on_disk(file.stat().st_size)
    return total
