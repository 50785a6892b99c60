"""Start and stop a daemon that no service manager owns."""

import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from dshd.daemon.client import ping
from dshd.errors import DshdError
from dshd.files import open_private, try_lock
from dshd.paths import Home

START_TIMEOUT_S = 30.0
STOP_TIMEOUT_S = 5.0
POLL_S = 0.02


def dshd_command() -> list[str]:
    """`-P` keeps the working directory off the import path: it may be a workspace that the model writes to."""
    return [sys.executable, "-P", "-m", "dshd"]


def running_pid(home: Home) -> int | None:
    """The lock says whether a daemon lives, even a hung one. A pid in an unlocked file is stale."""
    try:
        with home.daemon_lock.open("rb") as lock:
            if try_lock(lock.fileno(), fcntl.LOCK_SH):
                return None
            return int(lock.read())
    except (OSError, ValueError):
        return None


def wait_until(condition: Callable[[], object], timeout_s: float) -> bool:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_S)
    return True


def start_detached(home: Home) -> None:
    """Returns once a daemon answers, be it ours or one that won the race."""
    with open(open_private(home.daemon_stderr, os.O_WRONLY | os.O_TRUNC | os.O_APPEND), "wb") as output:
        command = [*dshd_command(), "serve", "--home", str(home.root)]
        child = subprocess.Popen(
            command, cwd="/", stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    wait_until(lambda: ping(home) or (child.poll() is not None and not running_pid(home)), START_TIMEOUT_S)
    if not ping(home):
        said = home.daemon_stderr.read_text(errors="replace").strip()[-600:]
        raise DshdError(f"the daemon did not start: {said or 'no answer'}", fix="run `dshd serve` to watch it try")
    if running_pid(home) != child.pid:
        child.kill()  # Left alone, the loser could take over after the user's next `stop`.
        child.wait()


def stop_detached(home: Home) -> int | None:
    """Returns the pid that was stopped."""
    pid = running_pid(home)
    if pid is None:
        return None
    for numbers in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        with suppress(ProcessLookupError):
            for number in numbers:
                os.kill(pid, number)
        if wait_until(lambda: running_pid(home) != pid, STOP_TIMEOUT_S):
            return pid
    raise DshdError(f"the daemon (pid {pid}) does not end, even on SIGKILL", fix="check for a hung file system")
