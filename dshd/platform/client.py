"""A blocking client for the socket. It imports little, as most commands spend their time starting Python."""

import json
from typing import Self

import msgspec

from dshd.base.errors import DshdError
from dshd.base.language import tr, voice
from dshd.base.messages import Hello, Ping, R, Request
from dshd.base.paths import Home
from dshd.platform.transport import connect

PING_TIMEOUT_S = 2.0
REPLY_TIMEOUT_S = 600.0
BARRED = tr("this shell may not connect to it, as in DSH's sandbox on Windows. Commands read the files instead")


class UnreachableError(Exception):
    """No daemon answered: there is none, or it is hung."""


class Client:
    def __init__(self, home: Home) -> None:
        """Connects and pings, so that a hung daemon is told from a long operation."""
        try:
            self._socket = connect(home.socket, PING_TIMEOUT_S)
        except OSError as error:
            raise UnreachableError(str(error)) from error
        self._replies = self._socket.makefile("rb")
        try:
            self.hello = self.ask(Ping())
        except UnreachableError:
            self.close()
            raise
        self._socket.settimeout(REPLY_TIMEOUT_S)

    def ask(self, request: Request[R]) -> R:
        """A reply of another shape is from another version, which is as good as none."""
        try:
            self._socket.sendall(json.dumps({"id": 1, **voice.get().to_json(), **request.to_json()}).encode() + b"\n")
            reply = json.loads(self._replies.readline())
            if not reply["ok"]:
                failure = reply["error"]
                raise DshdError(failure["message"], fix=failure.get("fix", ""), code=failure["code"])
            return msgspec.convert(reply, request.reply_type())
        except (OSError, ValueError) as error:
            raise UnreachableError(str(error)) from error

    def close(self) -> None:
        self._replies.close()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_barred(home: Home) -> bool:
    try:
        connect(home.socket, PING_TIMEOUT_S).close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def ping(home: Home) -> Hello | None:
    try:
        with Client(home) as client:
            return client.hello
    except UnreachableError:
        return None
