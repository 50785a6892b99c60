"""Start and stop a daemon that no service manager owns."""

from dshd.base.clock import wait_until
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.platform.client import ping
from dshd.platform.locks import edit_lock, holder_of
from dshd.platform.processes import end_process, spawn_detached
from dshd.platform.transport import listener_of

START_TIMEOUT_S = 30.0


def running_pid(home: Home) -> int | None:
    """The lock's file may have been deleted under a daemon."""
    return holder_of(home.daemon_lock) or listener_of(home.socket)


def start_detached(home: Home) -> None:
    """Returns once a daemon answers. Starts take turns, as a spare daemon could take over after the next `stop`."""
    with edit_lock(home.start_lock):
        if ping(home):
            return
        child = spawn_detached(["serve", "--home", str(home.root)], home.daemon_stderr)
        wait_until(lambda: ping(home) or (child.poll() is not None and not running_pid(home)), START_TIMEOUT_S)
        if not ping(home):
            said = home.daemon_stderr.read_text("utf-8", errors="replace").strip()[-600:]
            raise DshdError(
                tr("the daemon did not start: {said}", said=said or tr("no answer")),
                fix=tr("run `dshd serve` to watch it try"),
            )


def stop_detached(home: Home) -> None:
    if (pid := running_pid(home)) and not end_process(pid, lambda: running_pid(home) != pid):
        raise DshdError(
            tr("the daemon (pid {pid}) does not end, even when killed", pid=pid), fix=tr("check for a hung file system")
        )
