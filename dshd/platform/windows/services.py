"""The user's Run key. It needs no administrator, and does no more than run a command at login."""

import subprocess
import sys
import winreg
from contextlib import suppress

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.platform.manager import Manager
from dshd.platform.processes import python_command

assert sys.platform == "win32"

RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
# Task Manager's switch for a startup app. An odd first byte is off.
APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
MAX_COMMAND_CHARS = 260  # Windows runs no longer one from this key.


class RunKey(Manager):
    kind = "Windows"

    @property
    def place(self) -> str:
        return rf"HKCU\{RUN}\{self.name}"

    def is_available(self) -> bool:
        return True

    def is_enabled(self) -> bool:
        switch = self._value(APPROVED)
        return self._value(RUN) is not None and not (isinstance(switch, bytes) and switch and switch[0] % 2)

    def install(self) -> bool:
        """`start`, unlike `serve`, keeps the daemon's stderr, and lets the shim start it again after a failure."""
        command = subprocess.list2cmdline([*python_command(), "start", "--home", str(self.home.root)])
        if len(command) > MAX_COMMAND_CHARS:
            raise DshdError(
                tr(
                    "Windows runs at most {max_command_chars} characters at login, and this is longer: {command}",
                    max_command_chars=MAX_COMMAND_CHARS,
                    command=command,
                ),
                fix=tr("install dshd in a shorter folder, or run `dshd setup --no-service`"),
            )
        if self._value(RUN) == command and self.is_enabled():
            return False
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN) as key:
            winreg.SetValueEx(key, self.name, 0, winreg.REG_SZ, command)
        self._delete(APPROVED)
        return True

    def remove(self) -> None:
        for path in (RUN, APPROVED):
            self._delete(path)

    def _value(self, path: str) -> object:
        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
            return winreg.QueryValueEx(key, self.name)[0]
        return None

    def _delete(self, path: str) -> None:
        with (
            suppress(FileNotFoundError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, 0, winreg.KEY_SET_VALUE) as key,
        ):
            winreg.DeleteValue(key, self.name)


MANAGERS: tuple[type[Manager], ...] = (RunKey,)
