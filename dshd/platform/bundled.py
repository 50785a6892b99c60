"""Whether this dshd runs on the Python that the plugin carries, and the command that it then offers."""

import shlex
import sys
from pathlib import Path

from dshd.base.paths import Home

WINDOWS = sys.platform == "win32"


def runtime() -> Path | None:
    """The folder that the plugin unpacked this Python into."""
    prefix = Path(sys.prefix)
    return prefix if prefix.parts[-3:-1] == ("dshd", "runtime") else None


def launcher_in(home: Home) -> Path:
    """Its path stays the same from one version to the next, so notes can name it."""
    return home.launchers / ("dshd.cmd" if WINDOWS else "dshd")


def launcher_text(folder: Path) -> str:
    """`-I` keeps the user's own packages and PYTHON variables out. cmd would misread a path that is not ASCII."""
    if WINDOWS:
        return f'@"%~dp0..\\runtime\\{folder.name}\\python.exe" -I -m dshd %*\r\n'
    return f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -I -m dshd "$@"\n'
