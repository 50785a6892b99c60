"""A blocking client for the socket. It imports little, as most commands spend their time starting Python."""

import json
from typing import Any, Self

from dshd.base.errors import DshdError
from dshd.base.paths import Home
from dshd.platform.transport import connect

PING_TIMEOUT_S = 2.0
REPLY_TIMEOUT_S = 600.0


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
            self.hello = self.call("ping")
        except UnreachableError:
            self.close()
            raise
        self._socket.settimeout(REPLY_TIMEOUT_S)

    def call(self, op: str, **params: object) -> dict[str, Any]:
        try:
            self._socket.sendall(json.dumps({"id": 1, "op": op, **params}).encode() + b"\n")
            reply: dict[str, Any] = json.loads(self._replies.readline())
        except (OSError, ValueError) as error:
            raise UnreachableError(str(error)) from error
        if not reply.pop("ok"):
            failure = reply["error"]
            raise DshdError(failure["message"], fix=failure.get("fix", ""), code=failure["code"])
        del reply["id"]
        return reply

    def close(self) -> None:
        self._replies.close()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def ping(home: Home) -> dict[str, Any] | None:
    try:
        with Client(home) as client:
            return client.hello
    except UnreachableError:
        return None
