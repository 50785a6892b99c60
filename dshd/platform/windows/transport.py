"""The daemon's named pipe, from both ends.

Anyone can list pipes, and take a name that is free. So each daemon draws a new name, and clients check whose it is.
"""

import _winapi
import io
import json
import os
import re
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dshd.platform.files import read_regular, write_atomic
from dshd.platform.windows import api, files, security

if TYPE_CHECKING:
    import asyncio

assert sys.platform == "win32"

PIPE_NAME = re.compile(r"\\\\\.\\pipe\\dshd-[0-9a-f]{32}")
MAX_RECORD_BYTES = 4096
CHUNK_BYTES = 64 << 10
NO_IMPERSONATION = 0x11_0000  # The server may learn who we are, but not act as us.


class Pipe(io.RawIOBase):
    """The client's end, with as much of a socket's interface as a client uses."""

    def __init__(self, handle: int, timeout_s: float) -> None:
        self.handle, self._timeout_s = handle, timeout_s

    def settimeout(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self, CHUNK_BYTES)

    def sendall(self, data: bytes) -> None:
        self._finish(_winapi.WriteFile(self.handle, data, overlapped=True)[0])

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._finish(_winapi.ReadFile(self.handle, len(buffer), overlapped=True)[0])
        except BrokenPipeError:
            return 0
        buffer[: len(data)] = data
        return len(data)

    def _finish(self, operation: _winapi.Overlapped) -> bytes:
        is_done = False
        try:
            wait_ms = round(self._timeout_s * 1000)
            is_done = _winapi.WaitForMultipleObjects([operation.event], False, wait_ms) != _winapi.WAIT_TIMEOUT
        finally:
            if not is_done:
                operation.cancel()
            operation.GetOverlappedResult(True)
        if not is_done:
            raise TimeoutError("timed out")
        return operation.getbuffer() or b""

    def close(self) -> None:
        if not self.closed:
            _winapi.CloseHandle(self.handle)
        super().close()


def address_of(path: Path) -> Path:
    return path


def _name_in(path: Path) -> str:
    with suppress(ValueError, LookupError, TypeError):
        name = json.loads(read_regular(path, MAX_RECORD_BYTES))["pipe"]
        if PIPE_NAME.fullmatch(name):
            return str(name)
    raise ConnectionError(f"{path} names no pipe of dshd's")


def connect(path: Path, timeout_s: float) -> Pipe:
    name = _name_in(path)
    pipe = Pipe(_open(name, time.monotonic() + timeout_s), timeout_s)
    if security.access_to(pipe.handle).owner != security.own_sid():
        pipe.close()
        raise PermissionError(f"{name} belongs to another user")
    return pipe


def listener_of(path: Path) -> int | None:
    """The pid of the process that listens there. A hung one has no instance waiting, but its pipe is still known."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        try:
            connect(path, 0).close()
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        return int(json.loads(read_regular(path, MAX_RECORD_BYTES))["pid"])
    return None


def _open(name: str, deadline: float) -> int:
    """A pipe has no backlog: clients take turns at the one instance that is waiting."""
    access, flags = api.GENERIC_READ | api.GENERIC_WRITE, _winapi.FILE_FLAG_OVERLAPPED | NO_IMPERSONATION
    while True:
        try:
            return int(api.create_file(name, access, 0, None, api.OPEN_EXISTING, flags, None))
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY or (left_ms := int((deadline - time.monotonic()) * 1000)) < 1:
                raise
        _winapi.WaitNamedPipe(name, left_ms)


@asynccontextmanager
async def listening(path: Path, protocol: "Callable[[], asyncio.Protocol]") -> AsyncIterator[None]:
    from dshd.platform.windows.pipe_server import serve_privately

    name = rf"\\.\pipe\dshd-{os.urandom(16).hex()}"
    with closing(await serve_privately(name, protocol)):
        # Node cannot ask whose a pipe is, so the shim goes by whether this process still lives.
        write_atomic(path, json.dumps({"version": 1, "pipe": name, "pid": os.getpid()}).encode() + b"\n")
        files.keep_private(path)
        try:
            yield
        finally:
            _withdraw(path, name)


def _withdraw(path: Path, name: str) -> None:
    with suppress(OSError):
        if _name_in(path) == name:  # If the folder was deleted, a successor may have written it.
            path.unlink()
