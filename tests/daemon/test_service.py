import os
import plistlib
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from dshd.base.paths import Home
from dshd.install import service
from dshd.platform import units
from tests.support.needs import program
from tests.support.product import Dshd, put_on_path
from tests.support.system import linux_only, posix_only

# What the manual allows a user unit without a user namespace. `systemd-analyze verify` does not check that.
ALLOWED_KEYS = {
    *("Description", "StartLimitIntervalSec", "StartLimitBurst", "Type", "ExecStart", "Restart", "RestartSec"),
    *("WatchdogSec", "TimeoutStopSec", "WantedBy", "UMask", "NoNewPrivileges", "LockPersonality"),
    *(
        "RestrictAddressFamilies",
        "RestrictNamespaces",
        "RestrictRealtime",
        "RestrictSUIDSGID",
        "SystemCallArchitectures",
    ),
}


@linux_only
@pytest.mark.parametrize(
    "name", ["plain", "with space 100% 中文", "a\"b'$HOME\\x", "line\nExecStartPost=/bin/false"], ids=range(4)
)
def test_systemd_accepts_the_unit_and_reads_its_paths_as_they_are(tmp_path, name):
    python = tmp_path / name / "python"
    python.parent.mkdir(parents=True)
    python.symlink_to(sys.executable)
    unit = tmp_path / "dshd.service"
    unit.write_bytes(units.systemd_unit([str(python), "serve", "--home", str(python.parent)]))
    env = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    verify = [program("systemd-analyze"), "--user", "verify", unit]
    done = subprocess.run(verify, env=env, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")

    lines = [line for line in unit.read_text().split("\n") if line and line[0] not in "#["]
    assert {line.partition("=")[0] for line in lines} <= ALLOWED_KEYS
    assert {"Type=notify", "Restart=on-failure"} <= set(lines)
    dump = subprocess.run(verify, env=env | {"SYSTEMD_LOG_LEVEL": "debug"}, capture_output=True, text=True, check=False)
    [parsed] = [line.partition("Command Line: ")[2] for line in dump.stdout.split("\n") if "Command Line: " in line]
    echoed = subprocess.check_output(["sh", "-c", f'set -- {parsed}; shift $(($# - 1)); printf %s "$1"'], text=True)
    assert echoed.replace("$$", "$").replace("\\n", "\n") == str(python.parent)  # `$$` is undone only at the start.


@linux_only
@pytest.mark.parametrize("abstract", [False, True])
def test_readiness_is_sent_once_the_socket_answers_and_the_watchdog_is_fed(dshd, tmp_path, monkeypatch, abstract):
    monkeypatch.chdir(tmp_path)
    address = f"@dshd-test-{os.getpid()}" if abstract else "notify"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(address.replace("@", "\0"))
        manager.settimeout(30)
        dshd.env |= {"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "150000"}
        with dshd.spawn("serve") as daemon:
            try:
                assert manager.recv(100) == b"READY=1" and dshd.call("ping")["pid"] == daemon.pid
                assert [manager.recv(100) for _ in range(3)] == [b"WATCHDOG=1"] * 3
            finally:
                daemon.terminate()


@linux_only
def test_systemd_owns_the_daemon_from_setup_to_uninstall(dshd, manager_calls, tmp_path):
    odd = Dshd(tmp_path / "my 100% home", dshd.env | {"XDG_CONFIG_HOME": str(tmp_path / "this shell's")})
    try:
        detached = odd.json("setup", "--no-service")["pid"]
        result = odd.json("setup")
        [unit] = (tmp_path / "user/.config/systemd/user").iterdir()
        assert result["service"] == "systemd" and not result["restartDsh"] and result["pid"] != detached
        assert {f"enable {unit.name}", f"start {unit.name}"} <= set(manager_calls())
        assert odd.json("setup")["changes"] == [] and '"autostart": false' in odd.home.installation.read_text()

        manager_calls()
        odd.run("restart")
        assert [call for call in manager_calls() if call.startswith("st")] == [
            f"stop {unit.name}",
            f"start {unit.name}",
        ]
        odd.run("uninstall")
        assert f"disable {unit.name}" in manager_calls() and not unit.exists() and odd.pid is None
    finally:
        odd.kill()


@posix_only
def test_launchd_owns_the_daemon_on_macos(dshd, manager_calls, tmp_path, monkeypatch):
    for name, value in dshd.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "platform", "darwin")
    home, domain = Home(tmp_path / "user/.dsh"), f"gui/{os.getuid()}"
    try:
        service.install(home, login_service=True, must_restart=False)
        path = tmp_path / "user/Library/LaunchAgents/local.dshd.plist"
        agent = plistlib.loads(path.read_bytes())
        assert (agent["Label"], agent["KeepAlive"], agent["Umask"]) == (path.stem, {"SuccessfulExit": False}, 0o77)
        assert Path(agent["ProgramArguments"][0]).is_absolute() and agent["ProgramArguments"][-1] == str(home.root)
        assert f"bootstrap {domain} {path}" in manager_calls() and path.stat().st_mode & 0o022 == 0
    finally:
        service.remove(home)
    assert f"bootout {domain}/local.dshd" in manager_calls() and not path.exists()


def test_a_plist_keeps_odd_paths_as_text():
    command = ["/a b/<python>&", "--home", "/100% </string>"]
    assert plistlib.loads(units.launch_agent("local.dshd", command, Path("/e")))["ProgramArguments"] == command


@posix_only
def test_with_no_manager_the_daemon_starts_detached(dshd):
    for name in ("systemctl", "launchctl"):
        put_on_path(dshd, name, "echo 'Failed to connect to bus' >&2; exit 1")
    assert "no service manager" in dshd.run("setup").stdout and dshd.json("status")["running"]


def test_setup_after_an_upgrade_renews_the_shim(dshd):
    dshd.run("setup", "--no-service")
    (dshd.home.shim / "host/index.js").write_text("// an older shim")
    (dshd.home.shim / "host/retired.js").write_text("")
    assert dshd.json("setup", "--no-service")["restartDsh"] and dshd.json("doctor")["ok"]
