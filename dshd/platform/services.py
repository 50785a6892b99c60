"""This system's ways to start the daemon at login, the preferred one first."""

import sys

from dshd.base.paths import Home
from dshd.platform.manager import Manager

if sys.platform == "win32":
    from dshd.platform.windows.services import MANAGERS
else:
    from dshd.platform.posix.services import MANAGERS


def available(home: Home) -> Manager | None:
    return next((manager for kind in MANAGERS if (manager := kind(home)).is_available()), None)


def named(home: Home, name: str | None) -> Manager | None:
    return next((kind(home) for kind in MANAGERS if kind.kind == name), None)
