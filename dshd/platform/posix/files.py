"""Files by POSIX's rules: modes, links, and a rename that always works."""

import fcntl
import os
import shlex
import stat
import sys
from pathlib import Path

from dshd.base.language import tr

assert sys.platform != "win32"

CAN_LINK = True
replace = os.replace


def literal(path: Path) -> Path:
    return path


def make_private_folder(path: Path) -> None:
    path.mkdir(mode=0o700, exist_ok=True)


def open_or_create(path: Path, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)


def open_to_read(path: Path) -> int:
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK)


def open_without_links(path: Path) -> int:
    """Walk an absolute path a name at a time, so that a link swapped in after it was checked is refused."""
    folder = os.open("/", os.O_RDONLY)
    try:
        for name in path.parts[1:-1]:
            child = os.open(name, getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
            os.close(folder)
            folder = child
        return os.open(path.name, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW, dir_fd=folder)
    finally:
        os.close(folder)


def read_at(descriptor: int, offset: int, length: int) -> bytes:
    return os.pread(descriptor, length, offset)


def set_mode(descriptor: int, mode: int) -> None:
    os.fchmod(descriptor, mode)


def sync_folder(path: Path) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def keep_private(folder: Path) -> None:
    os.umask(0o077)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


def exposure(path: Path) -> tuple[str, str] | None:
    facts = path.stat()
    if facts.st_uid != os.geteuid():
        return tr("{path} belongs to another user", path=path), f"sudo chown $USER {shlex.quote(str(path))}"
    if facts.st_mode & 0o077:
        return tr(
            "{path} has mode {S_IMODE:o}", path=path, S_IMODE=stat.S_IMODE(facts.st_mode)
        ), f"chmod go-rwx {shlex.quote(str(path))}"
    return None


def try_lock(descriptor: int, *, exclusive: bool) -> bool:
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
