"""Recovery under a real systemd user manager."""

from pathlib import Path

import pytest

from dshd.platform.client import ping
from tests.support import system
from tests.support.product import wait_for
from tests.support.user_manager import user_manager

pytestmark = system.linux_only


@pytest.fixture
def manager(dshd):
    with user_manager(dshd.env) as manager:
        assert dshd.json("setup")["service"] == "systemd"
        [manager.unit] = Path(dshd.env["HOME"], ".config/systemd/user").glob("dshd-*.service")
        yield manager


def successor_of(dshd, pid):
    return wait_for(lambda: (hello := ping(dshd.home)) and hello.pid != pid and hello.pid, "a new daemon")


def test_it_comes_back_after_a_kill_a_hang_a_deleted_socket_and_a_login(dshd, manager, new_log):
    new_log("s").chat(2)
    dshd.drop("s", 1)
    assert set(dshd.problems()) <= {"shim heard from"}
    system.kill(pid := dshd.pid)
    pid = successor_of(dshd, pid)
    dshd.home.socket.unlink()
    pid = successor_of(dshd, pid)

    (overrides := Path(f"{manager.unit}.d")).mkdir()
    (overrides / "quick.conf").write_text("[Service]\nWatchdogSec=4\nTimeoutAbortSec=1\nLimitCORE=0\n")
    manager.systemctl("daemon-reload")
    system.freeze(pid := dshd.json("restart")["pid"])
    pid = successor_of(dshd, pid)

    manager.log_out()
    assert dshd.pid is None
    manager.log_in()
    pid = successor_of(dshd, pid)
    assert manager.systemctl("show", "--property=MainPID", "--value", manager.unit.name).stdout == f"{pid}\n"
    assert dshd.call("modelRequest", sessionId="s")["answer"]["drop"]


def test_stop_holds_and_uninstall_leaves_nothing_even_with_a_torn_install_record(dshd, manager):
    dshd.home.installation.write_text("{")
    dshd.run("stop")
    assert manager.systemctl("is-active", manager.unit.name).stdout == "inactive\n" and dshd.pid is None
    dshd.run("start")
    assert manager.systemctl("is-active", manager.unit.name).stdout == "active\n"
    dshd.run("uninstall")
    assert dshd.pid is None and not list(manager.unit.parent.rglob("dshd*"))
    assert "dshd" not in manager.systemctl("list-units", "--all", "--type=service").stdout
