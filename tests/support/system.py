"""What tests have to do differently on Windows."""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
SCRIPTS = Path(sys.executable).parent
PROCESS_SUSPEND_RESUME = 0x800

windows_only = pytest.mark.skipif(not WINDOWS, reason="is about Windows")
posix_only = pytest.mark.skipif(WINDOWS, reason="needs modes, links, signals or a POSIX shell")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="is about Linux")
# Wine cannot make DSH's sandbox. The only commands that run without it are fixed ones of the tests' own.
UNCONFINED = {"DSH_PERMISSION_MODE": "danger-full-access"} if WINE else {}


def script(name):
    return SCRIPTS / (f"{name}.exe" if WINDOWS else name)


def user_environment(folder, *path):
    """The least that a user whose home is this folder has."""
    folder.mkdir(parents=True, exist_ok=True)
    if not WINDOWS:
        return {"HOME": str(folder), "PATH": os.pathsep.join(map(str, [*path, os.defpath]))}
    names = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "PROGRAMFILES", "TEMP", "TMP")
    return {name: os.environ[name] for name in names if name in os.environ} | {
        "USERPROFILE": str(folder),
        "LOCALAPPDATA": str(folder / "AppData" / "Local"),
        "PATH": os.pathsep.join(map(str, [*path, os.environ["PATH"]])),
    }


def kill(pid):
    with suppress(OSError):
        os.kill(pid, signal.SIGTERM if WINDOWS else signal.SIGKILL)  # On Windows, nothing can catch that either.


def freeze(pid, frozen=True):
    if not WINDOWS:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGSTOP if frozen else signal.SIGCONT)
    elif process := ctypes.windll.kernel32.OpenProcess(PROCESS_SUSPEND_RESUME, False, pid):
        (ctypes.windll.ntdll.NtSuspendProcess if frozen else ctypes.windll.ntdll.NtResumeProcess)(process)
        ctypes.windll.kernel32.CloseHandle(process)
