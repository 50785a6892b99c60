"""Private folders, bounded reads and whole-or-nothing writes."""

import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dshd.base.language import tr

if sys.platform == "win32":
    from dshd.platform.windows import files as native
else:
    from dshd.platform.posix import files as native

SHARING_VIOLATION = 32
CAN_LINK: bool = native.CAN_LINK
read_at = native.read_at
try_lock = native.try_lock


def literal(folder: Path) -> Path:
    """An absolute folder, spelt so that a path inside may be of any length, and a name may be `con` or end in a dot."""
    return native.literal(folder)


def inode_of(facts: os.stat_result) -> int:
    """In the 64 bits that JSON readers keep whole. ReFS has more."""
    return facts.st_ino % 2**64


def make_private_dir(path: Path) -> None:
    """Like `mkdir -p`, but the parents that it makes are private too."""
    if not path.is_dir():
        if path.parent != path:  # A drive may be missing.
            make_private_dir(path.parent)
        native.make_private_folder(path)


def open_private(path: Path, flags: int) -> int:
    try:
        return native.open_or_create(path, flags)
    except FileNotFoundError:
        make_private_dir(path.parent)
        return native.open_or_create(path, flags)


def regular_descriptor(path: Path, *, resolved: bool = False) -> tuple[int, os.stat_result]:
    """For reading, and in nobody's way. A pipe or a device in a file's place must not hang the reader."""
    descriptor = (native.open_without_links if resolved else native.open_to_read)(path)
    facts = os.fstat(descriptor)
    if not stat.S_ISREG(facts.st_mode):
        os.close(descriptor)
        raise OSError(0, tr("not a regular file"), str(path))
    return descriptor, facts


def open_regular(path: Path, *, resolved: bool = False, buffering: int = 0) -> BinaryIO:
    return open(regular_descriptor(path, resolved=resolved)[0], "rb", buffering=buffering)


def read_regular(path: Path, max_bytes: int, *, resolved: bool = False) -> bytes:
    with open_regular(path, resolved=resolved) as file:
        if (size := os.fstat(file.fileno()).st_size) > max_bytes:
            raise OSError(0, tr("larger than the limit of {max_bytes:,} bytes", max_bytes=max_bytes), str(path))
        return file.read(size)


def claim_folder(path: Path) -> None:
    """Make it private, with all that this process creates. The user may have made it, to hold config.toml."""
    make_private_dir(path)
    native.keep_private(path)


def exposure(path: Path) -> tuple[str, str] | None:
    """How other users can reach this path, if they can, and the command that ends that."""
    return native.exposure(path)


def write_atomic(path: Path, data: bytes, *, durable: bool = False, mode: int | None = None) -> None:
    """Readers see the old file or the new one. `durable` also survives a power cut, at the price of two fsyncs."""
    scratch = path.with_name(f".{path.name[:200]}.{threading.get_native_id()}.{os.getpid()}.tmp")
    try:
        with open(open_private(scratch, os.O_WRONLY | os.O_TRUNC), "wb") as file:
            file.write(data)
            if mode is not None:
                native.set_mode(file.fileno(), mode)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        native.replace(scratch, path)
    except OSError as error:
        if scratch.exists():
            scratch.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error
    if durable:
        native.sync_folder(path.parent)


@contextmanager
def unless_held_open() -> Iterator[None]:
    """Around a rename or a deletion that can wait. Windows refuses both while a viewer has the file open."""
    try:
        yield
    except PermissionError as error:
        if getattr(error, "winerror", None) != SHARING_VIOLATION:
            raise


def delete_scratch_of_others(folder: Path) -> None:
    """Remove what a killed `write_atomic` left behind. Only for a folder that no other live process writes to."""
    for scratch in folder.glob(".*.tmp"):
        if not scratch.name.endswith(f".{os.getpid()}.tmp"):
            scratch.unlink(missing_ok=True)


def rewrite(path: Path, data: bytes) -> None:
    """Replace a file that the user owns, keeping its mode and any symlink that leads to it."""
    target = path.resolve()
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    write_atomic(target, data, durable=True, mode=mode)
