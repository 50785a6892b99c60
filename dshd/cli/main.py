"""The entry point: parse, run one command, and turn an error into a message and an exit status."""

import importlib
import os
import sys

from dshd.base.errors import DshdError, cause_of
from dshd.base.language import Voice, sentence, tr, voice
from dshd.cli.model_shell import admit
from dshd.cli.naming import settle_names
from dshd.cli.parser import parse
from dshd.cli.run import Run, warn
from dshd.platform.terminal import is_closed_pipe, prepare_streams, reads_chinese

INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    prepare_streams()
    voice.set(Voice(reads_chinese(), os.environ.get("DSHD_IN_DSH") == "1"))
    try:
        status = perform(Run(parse(argv)))
        print(end="", flush=True)
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if is_closed_pipe(error):  # `dshd turns latest | head` is not a failure.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        return _fail(DshdError(cause_of(error), fix=tr("check the path, permissions and free space")))
    except DshdError as error:
        return _fail(error)
    return status


def perform(run: Run) -> int:
    admit(run)
    settle_names(run)
    # Each command imports only what it needs: start-up is most of the time that one takes.
    module, function = run.args.handler.split(":")
    status: int | None = getattr(importlib.import_module(f"dshd.cli.{module}"), function)(run)
    return status or 0


def _fail(error: DshdError) -> int:
    warn(sentence(error.message) if voice.get().in_dsh else tr("Error: {message}", message=error.message))
    if error.fix:
        warn(tr("Try: {fix}", fix=error.fix))
    return 2 if error.code == "usage" else 1
