"""asyncio's pipe server, for this user on this machine. With no option for that, a private method is replaced."""

import _winapi
import asyncio
import sys
from asyncio import windows_events, windows_utils
from collections.abc import Callable
from typing import Any

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.platform.windows import security

assert sys.platform == "win32"

LOCAL_BYTE_STREAM = 8  # PIPE_REJECT_REMOTE_CLIENTS, with neither of the flags for messages.
BUFFER_BYTES = 64 << 10


class PrivateServer(windows_events.PipeServer):
    _address: str
    _free_instances: Any
    is_private = False

    def _server_pipe_handle(self, first: bool) -> windows_utils.PipeHandle | None:
        if self.closed():
            return None
        handle = _winapi.CreateNamedPipe(
            self._address,
            _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE * first,
            LOCAL_BYTE_STREAM,
            _winapi.PIPE_UNLIMITED_INSTANCES,
            BUFFER_BYTES,
            BUFFER_BYTES,
            0,
            security.for_user_alone(),
        )
        pipe = windows_utils.PipeHandle(handle)
        self._free_instances.add(pipe)
        self.is_private = True
        return pipe


async def serve_privately(name: str, protocol: Callable[[], asyncio.Protocol]) -> windows_events.PipeServer:
    loop: Any = asyncio.get_running_loop()
    vars(windows_events)["PipeServer"] = PrivateServer
    server: windows_events.PipeServer = (await loop.start_serving_pipe(protocol, name))[0]
    if not getattr(server, "is_private", False):
        server.close()
        raise DshdError(
            tr("this Python's asyncio cannot make a private pipe"), fix=tr("upgrade dshd, or use an older Python")
        )
    return server
