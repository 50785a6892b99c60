"""Processes, by signals."""

import os
import shutil
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

assert sys.platform != "win32"

NICENESS = 10
find_program = shutil.which


def detached() -> dict[str, Any]:
    return {"start_new_session": True}


def background_python() -> str:
    return sys.executable


def when_asked_to_stop(stop: Callable[[], object]) -> None:
    import asyncio

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)


def ask_to_stop(pid: int) -> bool:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)
    return True


def kill(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def is_alive(pid: int) -> bool:
    with suppress(OSError):
        os.kill(pid, 0)
        return True
    return False


def holds_files(pid: int) -> bool:
    """An open file is in nobody's way here."""
    return False


def lower_priority() -> None:
    os.nice(NICENESS)
