"""Start, find and end processes."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dshd.base.clock import wait_until
from dshd.platform.files import open_private

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
STOP_TIMEOUT_S = 5.0
NICENESS = 10


def python_command(module: str = "dshd") -> list[str]:
    """`-P` keeps the working directory off the import path: it may be a workspace that the model writes to."""
    return [sys.executable, "-P", "-m", module]


def spawn_detached(command: list[str], output: Path) -> subprocess.Popen[bytes]:
    with open(open_private(output, os.O_WRONLY | os.O_TRUNC | os.O_APPEND), "wb") as file:
        return subprocess.Popen(
            command, cwd="/", stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True
        )


def end_process(pid: int, has_ended: Callable[[], bool]) -> bool:
    """Ask first, then insist."""
    for numbers in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        with suppress(ProcessLookupError):
            for number in numbers:
                os.kill(pid, number)
        if wait_until(has_ended, STOP_TIMEOUT_S):
            return True
    return False


def is_alive(pid: int) -> bool:
    with suppress(OSError):
        os.kill(pid, 0)
        return True
    return False


def lower_priority() -> None:
    os.nice(NICENESS)
