"""systemd and launchd, behind the few things that dshd asks of them."""

import os
import shlex
import subprocess
import sys
from abc import abstractmethod
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from dshd.base.clock import wait_until
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.platform import units
from dshd.platform.files import make_private_dir, write_atomic
from dshd.platform.manager import Manager, Supervisor
from dshd.platform.processes import python_command

assert sys.platform != "win32"

TIMEOUT_S = 100  # systemd gives a start 90 seconds.
STOP_TIMEOUT_S = 15


def _attempt(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))


def _require(*command: str) -> None:
    done = _attempt(*command)
    if done.returncode:
        message = tr("`{command}` failed: {said}", command=shlex.join(command), said=done.stderr.strip())
        raise DshdError(
            message, fix=tr("`dshd serve` shows any error of dshd's own; `dshd setup --no-service` needs no manager")
        )


class FileService(Supervisor):
    """A service that a file describes."""

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @abstractmethod
    def content(self) -> bytes: ...

    @abstractmethod
    def enable(self) -> None: ...

    @property
    def place(self) -> str:
        return str(self.path)

    @property
    def command(self) -> list[str]:
        return [*python_command(), "serve", "--home", str(self.home.root)]

    def install(self) -> bool:
        content = self.content()
        if self.path.exists() and self.path.read_bytes() == content and self.is_enabled():
            return False
        write_atomic(self.path, content, durable=True, mode=0o644)
        self.enable()
        return True

    def remove(self) -> None:
        if self.is_available():
            self.stop()
        self.path.unlink(missing_ok=True)


class Systemd(FileService):
    kind = "systemd"

    @property
    def path(self) -> Path:
        return self._folder / f"{self.name}.service"

    @cached_property
    def _folder(self) -> Path:
        """The manager need not share this shell's XDG_CONFIG_HOME. Its search path starts in its own."""
        with suppress(ValueError):
            for folder in shlex.split(_attempt("systemctl", "--user", "show", "--property=UnitPath", "--value").stdout):
                if folder.endswith("/systemd/user.control"):
                    return Path(folder).with_suffix("")
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")

    def content(self) -> bytes:
        return units.systemd_unit(self.command)

    def is_available(self) -> bool:
        """A container may well have `systemctl` and no manager for it to talk to."""
        return _attempt("systemctl", "--user", "show-environment").returncode == 0

    def is_enabled(self) -> bool:
        return _attempt("systemctl", "--user", "is-enabled", self.path.name).returncode == 0

    def enable(self) -> None:
        _require("systemctl", "--user", "daemon-reload")
        _require("systemctl", "--user", "enable", self.path.name)

    def start(self) -> None:
        _attempt("systemctl", "--user", "reset-failed", self.path.name)  # Past its start limit, it would refuse.
        _require("systemctl", "--user", "start", self.path.name)

    def stop(self) -> None:
        if self.path.exists():
            _require("systemctl", "--user", "stop", self.path.name)

    def remove(self) -> None:
        _attempt("systemctl", "--user", "disable", self.path.name)
        super().remove()
        _attempt("systemctl", "--user", "daemon-reload")


class Launchd(FileService):
    kind = "launchd"

    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"local.{self.name}.plist"

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    @property
    def _target(self) -> str:
        return f"{self._domain}/{self.path.stem}"

    def content(self) -> bytes:
        return units.launch_agent(self.path.stem, self.command, self.home.daemon_stderr)

    def is_available(self) -> bool:
        return sys.platform == "darwin" and _attempt("launchctl", "print", self._domain).returncode == 0

    def is_enabled(self) -> bool:
        listed = _attempt("launchctl", "print-disabled", self._domain).stdout
        return self.path.exists() and not any(
            f'"{self.path.stem}" => {word}' in listed for word in ("disabled", "true")
        )

    def enable(self) -> None:
        _require("launchctl", "enable", self._target)

    def _is_loaded(self) -> bool:
        return _attempt("launchctl", "print", self._target).returncode == 0

    def start(self) -> None:
        make_private_dir(self.home.daemon_stderr.parent)
        if self._is_loaded():
            _require("launchctl", "kickstart", self._target)
        else:
            _require("launchctl", "bootstrap", self._domain, str(self.path))

    def stop(self) -> None:
        """Unloading also makes the next start read the file afresh. The agent is loaded again at the next login."""
        if self._is_loaded():
            _attempt("launchctl", "bootout", self._target)  # It reports an error while the job is still ending.
            if not wait_until(lambda: not self._is_loaded(), STOP_TIMEOUT_S):
                raise DshdError(
                    tr("launchd does not unload {target}", target=self._target),
                    fix=shlex.join(["launchctl", "bootout", self._target]),
                )


MANAGERS: tuple[type[Manager], ...] = (Launchd, Systemd)
