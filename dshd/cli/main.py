"""The entry point: parse, run one command, and turn an error into a message and an exit status."""

import importlib
import os
import sys

from dshd.base.errors import DshdError, cause_of
from dshd.cli.model_shell import admit
from dshd.cli.naming import settle_names
from dshd.cli.parser import parse
from dshd.cli.run import Run, warn
from dshd.platform.terminal import is_closed_pipe, prepare_streams

INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    prepare_streams()
    args = parse(argv)
    # Each command imports only what it needs: start-up is most of the time that one takes.
    module, function = args.handler.split(":")
    run = Run(args)
    try:
        admit(run)
        settle_names(run)
        status: int | None = getattr(importlib.import_module(f"dshd.cli.{module}"), function)(run)
        print(end="", flush=True)
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if is_closed_pipe(error):  # `dshd turns latest | head` is not a failure.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        return _fail(DshdError(cause_of(error), fix="check the path, permissions and free space"))
    except DshdError as error:
        return _fail(error)
    return status or 0


def _fail(error: DshdError) -> int:
    warn(f"Error: {error.message}")
    if error.fix:
        warn(f"Try: {error.fix}")
    return 2 if error.code == "usage" else 1
