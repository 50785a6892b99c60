"""Locks that the system frees when their holder dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dshd.base.clock import wait_until
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.platform.files import make_private_dir, open_private, open_regular, try_lock

EDIT_WAIT_S = 30
DAEMON_WAIT_S = 0.3  # `holder_of` takes the lock for an instant.


@contextmanager
def edit_lock(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    make_private_dir(path.parent)
    try:
        with FileLock(path, timeout=EDIT_WAIT_S, mode=0o600):
            yield
    except Timeout as error:
        raise DshdError(
            tr("another dshd process holds {path}", path=path), fix=tr("let it finish, then retry")
        ) from error


@contextmanager
def daemon_lock(path: Path) -> Iterator[bool]:
    """Yields whether we got it. With filelock, two commands that only look would take each other for a daemon."""
    with open(open_private(path, os.O_RDWR), "r+b", buffering=0) as lock:
        if is_ours := wait_until(lambda: try_lock(lock.fileno(), exclusive=True), DAEMON_WAIT_S):
            try:
                lock.write(f"{os.getpid():<10}\n".encode())
            except OSError:
                lock.truncate(0)  # The disk is full. Another's pid must not pass for ours.
        yield is_ours


def holder_of(path: Path) -> int | None:
    """The pid of the daemon that has the lock, even a hung one. A pid in an unlocked file is stale."""
    try:
        with open_regular(path) as lock:
            return None if try_lock(lock.fileno(), exclusive=False) else int(lock.read())
    except (OSError, ValueError):
        return None
