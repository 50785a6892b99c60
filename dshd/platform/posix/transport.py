"""The daemon's Unix socket, from both ends."""

import os
import socket
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import asyncio

assert sys.platform != "win32"

MAX_SOCKET_PATH_BYTES = 103  # macOS; Linux allows 107.
BACKLOG = 512
SHORT_DIR_PREFIX = "dshd-"
CONNECT_TIMEOUT_S = 1.0
# On Linux the pid opens the credentials. macOS has LOCAL_PEERPID at SOL_LOCAL, for which Python has no names.
PEER_PID = (socket.SOL_SOCKET, socket.SO_PEERCRED) if hasattr(socket, "SO_PEERCRED") else (0, 2)


def address_of(path: Path) -> Path:
    return path.readlink() if path.is_symlink() else path


def connect(path: Path, timeout_s: float) -> socket.socket:
    address = address_of(path)
    if address.stat().st_uid != os.geteuid():
        raise PermissionError(f"{address} belongs to another user")
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(timeout_s)
        connection.connect(str(address))
    except OSError:
        connection.close()
        raise
    return connection


def listener_of(path: Path) -> int | None:
    """The pid of the process that listens there, even a hung one. None from inside another pid namespace."""
    with suppress(OSError), connect(path, CONNECT_TIMEOUT_S) as connection:
        return int.from_bytes(connection.getsockopt(*PEER_PID, 4), sys.byteorder) or None
    return None


@asynccontextmanager
async def listening(path: Path, protocol: "Callable[[], asyncio.Protocol]") -> AsyncIterator[None]:
    import asyncio

    with _bound_socket(path) as listener:
        server = await asyncio.get_running_loop().create_server(protocol, sock=listener, backlog=BACKLOG)
        with closing(server):
            yield


@contextmanager
def _bound_socket(path: Path) -> Iterator[socket.socket]:
    """Bind `path`, or where that is too long, a short private path that `path` links to."""
    _remove_socket(path)
    address = path
    if len(os.fsencode(path)) > MAX_SOCKET_PATH_BYTES:
        import tempfile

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
