"""The daemon's Unix socket, from both ends."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MAX_SOCKET_PATH_BYTES = 103  # macOS; Linux allows 107.
BACKLOG = 512
SHORT_DIR_PREFIX = "dshd-"


def address_of(path: Path) -> Path:
    return path.readlink() if path.is_symlink() else path


def connect(path: Path, timeout_s: float) -> socket.socket:
    if (address := address_of(path)).stat().st_uid != os.geteuid():
        raise PermissionError(f"{address} belongs to another user")
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(timeout_s)
        connection.connect(str(address))
    except OSError:
        connection.close()
        raise
    return connection


@contextmanager
def bound_socket(path: Path) -> Iterator[socket.socket]:
    """Bind `path`, or where that is too long, a short private path that `path` links to. Hold the lock first."""
    _remove_socket(path)
    address = path
    if len(os.fsencode(path)) > MAX_SOCKET_PATH_BYTES:
        import tempfile  # Clients import this module too, and their start-up time counts.

        address = Path(tempfile.mkdtemp(prefix=SHORT_DIR_PREFIX, dir="/tmp")) / path.name
        path.symlink_to(address)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        address.chmod(0o600)
        listener.listen(BACKLOG)
        ours = address.stat()
        try:
            yield listener
        finally:
            with suppress(OSError):
                if os.path.samestat(ours, path.stat()):  # If the folder was deleted, a successor may have bound it.
                    _remove_socket(path)


def _remove_socket(path: Path) -> None:
    if path.is_symlink() and path.is_socket():
        address = path.readlink()
        if address.parent.name.startswith(SHORT_DIR_PREFIX):
            with suppress(OSError):
                address.unlink()
                address.parent.rmdir()
    path.unlink(missing_ok=True)
