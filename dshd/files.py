"""Private folders, bounded reads, whole-or-nothing writes and locks."""

import fcntl
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dshd.errors import DshdError

LOCK_POLL_S = 0.01


def make_private_dir(path: Path) -> None:
    """Like `mkdir -p`, but the parents that it makes are private too."""
    if not path.is_dir():
        make_private_dir(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def open_private(path: Path, flags: int) -> int:
    try:
        return os.open(path, flags | os.O_CREAT, 0o600)
    except FileNotFoundError:
        make_private_dir(path.parent)
        return os.open(path, flags | os.O_CREAT, 0o600)


def _open_without_links(path: Path, flags: int) -> int:
    """Walk an absolute path a name at a time, so that a link swapped in after it was checked is refused."""
    folder = os.open("/", os.O_RDONLY)
    try:
        for name in path.parts[1:-1]:
            child = os.open(name, getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
            os.close(folder)
            folder = child
        return os.open(path.name, flags | os.O_NOFOLLOW, dir_fd=folder)
    finally:
        os.close(folder)


def read_regular(path: Path, max_bytes: int, *, resolved: bool = False) -> bytes:
    """The bytes of a regular file. A pipe or a device in its place must not hang the reader."""
    descriptor = (_open_without_links if resolved else os.open)(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        facts = os.fstat(descriptor)
        if not stat.S_ISREG(facts.st_mode):
            raise OSError(0, "not a regular file", str(path))
        if facts.st_size > max_bytes:
            raise OSError(0, f"larger than the limit of {max_bytes:,} bytes", str(path))
        return os.read(descriptor, facts.st_size)
    finally:
        os.close(descriptor)


def write_atomic(path: Path, data: bytes, *, durable: bool = False, mode: int | None = None) -> None:
    """Readers see the old file or the new one. `durable` also survives a power cut, at the price of two fsyncs."""
    scratch = path.with_name(f".{path.name[:200]}.{os.getpid()}.tmp")
    try:
        with open(open_private(scratch, os.O_WRONLY | os.O_TRUNC), "wb") as file:
            file.write(data)
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(scratch, path)
    except OSError as error:
        if scratch.exists():
            scratch.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error
    if durable:
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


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


@contextmanager
def exclusive_lock(path: Path, wait_s: float) -> Iterator[int]:
    """Hold a lock that the kernel frees if we die. Yields its descriptor."""
    descriptor = open_private(path, os.O_RDWR)
    try:
        deadline = time.monotonic() + wait_s
        while not try_lock(descriptor, fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                raise DshdError(f"another dshd process holds {path}", fix="let it finish, then retry", code="locked")
            time.sleep(LOCK_POLL_S)
        yield descriptor
    finally:
        os.close(descriptor)


def try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
