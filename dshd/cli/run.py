"""One run of a command: its arguments, its way to the operations, and its output."""

import argparse
import json
import sys
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dshd import __version__
from dshd.daemon.client import Client, UnreachableError
from dshd.paths import find_home
from dshd.text import printable

if TYPE_CHECKING:
    from dshd.daemon.state import State


class Run:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.home = find_home(args.home)
        self._try_daemon = not args.no_daemon

    def ask(self, op: str, **params: object) -> dict[str, Any]:
        """Perform an operation in the daemon, whose index is warm, or else here through the same code."""
        if self._try_daemon:
            try:
                with Client(self.home) as client:
                    if client.hello["version"] == __version__:
                        return client.call(op, **params)
            except UnreachableError:
                pass
            self.stay_local()
        import asyncio

        from dshd.daemon.operations import perform

        return asyncio.run(perform(self.state, {"op": op, **params}))

    def stay_local(self) -> None:
        """Do not wait for a daemon again."""
        self._try_daemon = False

    @cached_property
    def state(self) -> "State":
        from dshd.daemon.state import State

        return State(self.home)

    def emit_json(self, result: dict[str, Any]) -> bool:
        """Print the result if `--json` was given, and say whether it was."""
        if self.args.json:
            print(json.dumps(result, ensure_ascii=False), flush=True)
        return bool(self.args.json)


def say(line: str = "", *, flush: bool = False) -> None:
    print(printable(line), flush=flush)


def warn(line: str) -> None:
    print(printable(line), file=sys.stderr)
