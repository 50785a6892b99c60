"""Start, find and end processes."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

from dshd.base.clock import wait_until
from dshd.base.paths import Home
from dshd.platform import bundled
from dshd.platform.files import open_private

if sys.platform == "win32":
    from dshd.platform.windows import processes as native
else:
    from dshd.platform.posix import processes as native

STOP_TIMEOUT_S = 5.0

find_program: Callable[[str], str | None] = native.find_program
lower_priority = native.lower_priority
when_asked_to_stop = native.when_asked_to_stop


def has_run_since(pid: int, time: float) -> bool:
    """Whether the process that had this id at that time still runs. Windows soon gives an id to another."""
    if pid <= 0 or not native.is_alive(pid):
        return False
    import psutil

    try:
        return psutil.Process(pid).create_time() <= time
    except psutil.Error:
        return False


def python_command(module: str = "dshd") -> list[str]:
    """`-P` keeps the working directory off the import path: it may be a workspace that the model writes to.

    The plugin's Python is also kept from the user's own packages and PYTHON variables.
    """
    isolation = ["-I", "-X", "utf8"] if bundled.runtime() else ["-P"]
    return [native.background_python(), *isolation, "-m", module]


def typed_command(home: Home) -> str:
    """What starts dshd in the model's shell, whatever its PATH."""
    script = os.path.join(sysconfig.get_path("scripts"), "dshd.exe" if sys.platform == "win32" else "dshd")
    if bundled.runtime():
        script = str(bundled.launcher_in(home))
    words = [script] if os.path.exists(script) else [sys.executable, "-P", "-m", "dshd"]
    if sys.platform == "win32":
        return " ".join(["& '{}'".format(re.sub("(['‘’‚‛])", r"\1\1", words[0])), *words[1:]])
    return shlex.join(words)


def spawn_detached(arguments: list[str], output: Path) -> subprocess.Popen[bytes]:
    """dshd with these arguments."""
    with open(open_private(output, os.O_WRONLY | os.O_TRUNC | os.O_APPEND), "wb") as file:
        return subprocess.Popen(
            [*python_command(), *arguments],
            cwd=Path(sys.executable).anchor,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            **native.detached(),
        )


def end_process(pid: int, has_ended: Callable[[], bool]) -> bool:
    """Ask first, then insist."""

    def is_gone() -> bool:
        return has_ended() and not native.holds_files(pid)

    if not (native.ask_to_stop(pid) and wait_until(is_gone, STOP_TIMEOUT_S)):
        native.kill(pid)
    return wait_until(is_gone, STOP_TIMEOUT_S)
