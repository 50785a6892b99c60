"""One run of a command: its arguments, its way to the operations, and its output."""

import argparse
import json
import shutil
import sys
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dshd import __version__
from dshd.base.language import tr, voice
from dshd.base.messages import R, Request, Shape
from dshd.base.paths import find_home
from dshd.base.text import printable
from dshd.platform.terminal import shows_unicode

if TYPE_CHECKING:
    from dshd.api.operations import Operations

PIPE_WIDTH = 120
DSH_WIDTH = 78  # What fits the box in which DSH shows a command's answer.


class Run:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.home = find_home(args.home)
        self.asker: str | None = None  # The session whose model runs the command.
        self._try_daemon = not args.no_daemon

    def ask(self, request: Request[R]) -> R:
        if sys.stderr.isatty():
            from dshd.cli.waiting import showing_progress

            with showing_progress(self._ask):
                reply = self._ask(request)
        else:
            reply = self._ask(request)
        for warning in getattr(reply, "warnings", ()):
            warn(tr("Warning: {warning}", warning=warning))
        return reply

    def _ask(self, request: Request[R]) -> R:
        """Perform an operation in the daemon, whose sessions are warm, or else here through the same code."""
        if self._try_daemon:
            from dshd.platform.client import Client, UnreachableError

            with suppress(UnreachableError), Client(self.home) as client:
                if client.hello.version == __version__:
                    return client.ask(request)
            self.stay_local()
        import asyncio

        reply: R = asyncio.run(self.local.perform(self.local.parse(voice.get().to_json() | request.to_json())))
        return reply

    def stay_local(self) -> None:
        """Do not wait for a daemon again."""
        self._try_daemon = False

    @cached_property
    def local(self) -> "Operations":
        from dshd.api.features import Features
        from dshd.api.operations import Operations

        return Operations(Features(self.home))

    def emit_json(self, reply: Shape | dict[str, Any], **more: object) -> bool:
        """Print it if `--json` was given, and say whether it was."""
        if self.args.json:
            fields = reply.to_json() if isinstance(reply, Shape) else reply
            print(json.dumps(fields | more, ensure_ascii=not shows_unicode()), flush=True)
        return bool(self.args.json)


def known_width() -> int:
    """The terminal's width or `$COLUMNS`; 0 in a plain pipe."""
    return shutil.get_terminal_size((0, 0)).columns


def table_width() -> int:
    return DSH_WIDTH if voice.get().in_dsh else known_width() or PIPE_WIDTH


def say(line: str = "", *, flush: bool = False) -> None:
    text, width = printable(line), known_width()
    if width and len(text) * (1 if text.isascii() else 2) > width:
        from rich.console import Console
        from rich.text import Text

        text = "\n".join(part.plain.rstrip() for part in Text(text).wrap(Console(), width, overflow="fold"))
    print(text, flush=flush)


def warn(line: str) -> None:
    print(printable(line), file=sys.stderr)
