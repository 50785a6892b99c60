"""Start and stop the daemon through whatever owns it: a service manager, or the shim on demand."""

import time
from contextlib import suppress
from pathlib import Path

import dshd
from dshd.base.clock import wait_until
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.install import control, record
from dshd.platform import bundled, services
from dshd.platform.client import ping
from dshd.platform.manager import Manager, Supervisor
from dshd.platform.processes import has_run_since

BUSY_GRACE_S = 3


def owner(home: Home) -> Manager | None:
    installation = record.salvage(home)
    return services.named(home, installation.service) if installation else None


def _supervisor(home: Home) -> Supervisor | None:
    """The plugin takes over only from an older dshd, and that is what the login service would start."""
    if bundled.runtime():
        return None
    manager = owner(home)
    return manager if isinstance(manager, Supervisor) else None


def _allow_autostart(home: Home, allowed: bool) -> None:
    """Nothing that goes wrong here may keep the daemon from stopping or starting."""
    with suppress(OSError, DshdError):
        if allowed:
            home.stopped.unlink(missing_ok=True)
        installation = record.load(home)
        wanted = allowed and not _supervisor(home)
        if installation and installation.autostart != wanted:
            installation.autostart = wanted
            try:
                record.save(home, installation)
            except OSError:
                if not allowed:
                    home.stopped.touch(0o600)  # An empty file fits on a full disk.


def start(home: Home) -> bool:
    """Returns whether it had to be started."""
    _allow_autostart(home, True)
    if pid := control.running_pid(home):
        # The shim may have just started one, and one that was just killed may still hold its lock.
        is_young = not has_run_since(pid, time.time() - control.START_TIMEOUT_S)
        wait_until(
            lambda: ping(home) or not control.running_pid(home), control.START_TIMEOUT_S if is_young else BUSY_GRACE_S
        )
        if ping(home):
            return False
    if pid and control.running_pid(home) == pid:
        raise DshdError(
            tr("a daemon is running (pid {pid}) but does not answer", pid=pid), fix=tr("run `{dshd} restart`")
        )
    if manager := _supervisor(home):
        manager.start()
        if not wait_until(lambda: ping(home), control.START_TIMEOUT_S):
            raise DshdError(
                tr("{kind} started dshd, but it does not answer", kind=manager.kind),
                fix=tr("run `dshd serve` to watch it try"),
            )
    else:
        control.start_detached(home)
    return True


def stop(home: Home) -> int | None:
    """Returns the pid that was stopped."""
    _allow_autostart(home, False)
    pid = control.running_pid(home)
    manager = owner(home)
    if isinstance(manager, Supervisor) and manager.is_available():
        manager.stop()
    control.stop_detached(home)  # Someone may have run `dshd serve` by hand.
    return pid


def install(home: Home, *, login_service: bool, must_restart: bool) -> list[str]:
    """Leave a daemon of this very version running. Returns what changed, in words."""
    changes = []
    before, manager = owner(home), services.available(home) if login_service else None
    if before and type(before) is not type(manager):
        changes += _remove_service(home)
    installation = record.load(home) or record.Installation()
    installed = manager is not None and manager.install()
    if manager and installed:
        changes.append(tr("installed the {kind} login service {place}", kind=manager.kind, place=manager.place))
    installation.service = manager.kind if manager else None
    record.save(home, installation)

    was_running = control.running_pid(home) is not None
    if was_running and (installed or must_restart or not _runs_this_code(home)):
        stop(home)
    if start(home):
        changes.append(tr("restarted the daemon") if was_running else tr("started the daemon"))
    return changes


def _runs_this_code(home: Home) -> bool:
    """An upgrade from a git checkout need not change the version, but it does rewrite the files."""
    hello = ping(home)
    facts = Path(dshd.__file__).stat()
    installed_ms = max(facts.st_ctime, facts.st_mtime) * 1000  # On Windows, a file that is replaced keeps the first.
    return hello is not None and hello.version == dshd.__version__ and hello.started_at >= installed_ms


def _remove_service(home: Home) -> list[str]:
    manager = owner(home)
    if manager is None:
        return []
    manager.remove()
    return [tr("removed the {kind} login service {place}", kind=manager.kind, place=manager.place)]


def remove(home: Home) -> list[str]:
    return ([tr("stopped the daemon")] if stop(home) else []) + _remove_service(home)
