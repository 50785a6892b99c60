"""Processes, by handles. `os.kill` has no place here: whatever the signal, it ends the process."""

import _winapi
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from dshd.platform.windows import api

assert sys.platform == "win32"

PROCESS_TERMINATE, EVENT_MODIFY_STATE = 1, 2


def find_program(name: str) -> str | None:
    """`shutil.which` would look in the working directory first, where the model can write."""
    folders = filter(os.path.isabs, os.get_exec_path())
    endings = os.environ.get("PATHEXT", ".EXE;.CMD").split(os.pathsep)
    return next(filter(os.path.isfile, (os.path.join(at, name + ending) for at in folders for ending in endings)), None)


def background_python() -> str:
    windowless = Path(sys.executable).with_name("pythonw.exe")
    return str(windowless) if windowless.exists() else sys.executable


def detached() -> dict[str, Any]:
    """As `multiprocessing` does, it goes past an environment's launcher, which an upgrade has to replace."""
    # Not DETACHED_PROCESS: with no console to inherit, a launcher's child would open a window.
    options: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    base = Path(vars(sys).get("_base_executable", sys.executable)).with_name("pythonw.exe")
    if sys.prefix != sys.base_prefix and base.exists():
        options |= {"executable": str(base), "env": os.environ | {"__PYVENV_LAUNCHER__": background_python()}}
    return options


def _stop_event(pid: int) -> str:
    """It stands in for SIGTERM. The pipe must not offer that, as it grants nothing."""
    return f"Local\\dshd-stop-{pid}"


def when_asked_to_stop(stop: Callable[[], object]) -> None:
    import asyncio

    loop, event = asyncio.get_running_loop(), api.create_event(None, True, False, _stop_event(os.getpid()))

    def wait() -> None:
        _winapi.WaitForSingleObject(event, _winapi.INFINITE)
        with suppress(RuntimeError):  # The loop has stopped already.
            loop.call_soon_threadsafe(stop)

    threading.Thread(target=wait, daemon=True).start()
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: api.set_event(event))


@contextmanager
def _closing(handle: int) -> Iterator[int]:
    try:
        yield handle
    finally:
        _winapi.CloseHandle(handle)


def ask_to_stop(pid: int) -> bool:
    """One that is still starting, or in another login session, cannot be asked."""
    with suppress(OSError), _closing(api.open_event(EVENT_MODIFY_STATE, False, _stop_event(pid))) as event:
        api.set_event(event)
        return True
    return False


def kill(pid: int) -> None:
    with suppress(OSError), _closing(_winapi.OpenProcess(PROCESS_TERMINATE, False, pid)) as process:
        _winapi.TerminateProcess(process, 1)


def is_alive(pid: int) -> bool:
    with suppress(OSError), _closing(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)) as process:
        return _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_TIMEOUT
    return False


holds_files = is_alive


def lower_priority() -> None:
    api.set_priority_class(_winapi.GetCurrentProcess(), subprocess.BELOW_NORMAL_PRIORITY_CLASS)
