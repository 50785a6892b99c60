"""Private folders, bounded reads and whole-or-nothing writes."""

import os
import shlex
import stat
from pathlib import Path
from typing import BinaryIO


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


def open_regular(path: Path, *, resolved: bool = False) -> BinaryIO:
    """For reading. A pipe or a device in a file's place must not hang the reader."""
    descriptor = (_open_without_links if resolved else os.open)(path, os.O_RDONLY | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(0, "not a regular file", str(path))
    return open(descriptor, "rb", buffering=0)


def read_regular(path: Path, max_bytes: int, *, resolved: bool = False) -> bytes:
    with open_regular(path, resolved=resolved) as file:
        if (size := os.fstat(file.fileno()).st_size) > max_bytes:
            raise OSError(0, f"larger than the limit of {max_bytes:,} bytes", str(path))
        return file.read(size)


def read_at(descriptor: int, offset: int, length: int) -> bytes:
    return os.pread(descriptor, length, offset)


def claim_folder(path: Path) -> None:
    """Make it private, with all that this process creates. The user may have made it, to hold config.toml."""
    os.umask(0o077)
    make_private_dir(path)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)


def exposure(path: Path) -> tuple[str, str] | None:
    """How other users can reach this path, if they can, and the command that ends that."""
    facts = path.stat()
    if facts.st_uid != os.geteuid():
        return f"{path} belongs to another user", f"sudo chown $USER {shlex.quote(str(path))}"
    if facts.st_mode & 0o077:
        return f"{path} has mode {stat.S_IMODE(facts.st_mode):o}", f"chmod go-rwx {shlex.quote(str(path))}"
    return None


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
