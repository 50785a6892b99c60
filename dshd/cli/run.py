"""One run of a command: its arguments, its way to the operations, and its output."""

import argparse
import codecs
import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dshd import __version__
from dshd.base.paths import find_home
from dshd.base.text import printable
from dshd.platform.client import Client, UnreachableError

if TYPE_CHECKING:
    from dshd.daemon.state import State

SLOW_S = 1.0


class Run:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.home = find_home(args.home)
        self._try_daemon = not args.no_daemon

    def ask(self, op: str, **params: object) -> dict[str, Any]:
        with _saying_if_slow("Reading session logs ..."):
            result = self._ask(op, params)
        for warning in result.get("warnings", ()):
            warn(f"Warning: {warning}")
        return result

    def _ask(self, op: str, params: dict[str, object]) -> dict[str, Any]:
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
            print(json.dumps(result, ensure_ascii=not writes_utf8()), flush=True)
        return bool(self.args.json)


@contextmanager
def _saying_if_slow(message: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    import threading

    timer = threading.Timer(SLOW_S, warn, [message])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def writes_utf8() -> bool:
    return codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8"


def known_width() -> int:
    """The terminal's width or `$COLUMNS`; 0 in a plain pipe."""
    return shutil.get_terminal_size((0, 0)).columns


def say(line: str = "", *, flush: bool = False) -> None:
    text, width = printable(line), known_width()
    if width and len(text) * (1 if text.isascii() else 2) > width:
        from rich.console import Console
        from rich.text import Text

        text = "\n".join(part.plain.rstrip() for part in Text(text).wrap(Console(), width, overflow="fold"))
    print(text, flush=flush)


def warn(line: str) -> None:
    print(printable(line), file=sys.stderr)
