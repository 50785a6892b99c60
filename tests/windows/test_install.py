"""These write to the real user's registry: a Run value named for a scratch home, and an entry in Path."""

import os
import shutil
import subprocess
import sys
import tempfile
import winreg
from contextlib import suppress
from pathlib import Path

import pytest

from dshd.platform.windows.services import APPROVED, RUN, RunKey
from tests.support.needs import REPOSITORY, program
from tests.support.product import Dshd, snapshot, wait_for
from tests.support.system import WINE, script, user_environment


def registry(path, name):
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
        return winreg.QueryValueEx(key, name)[0]
    return None


@pytest.fixture
def dshd():
    """pytest's own folders are too long for the Run key."""
    with tempfile.TemporaryDirectory(prefix="张 三") as user:
        dshd = Dshd(Path(user, "dsh"), user_environment(Path(user)))
        yield dshd
        dshd.kill()
        RunKey(dshd.home).remove()


def test_the_run_key_starts_it_at_login_without_a_console_and_uninstall_leaves_nothing(dshd):
    service = RunKey(dshd.home)
    assert dshd.json("setup")["service"] == "Windows" and dshd.json("setup")["changes"] == []
    assert not any(path.is_symlink() for path in dshd.home.root.rglob("*"))
    dshd.kill(for_good=False)
    command = registry(RUN, service.name)
    assert "pythonw.exe" in command
    subprocess.run(["wineboot"] if WINE else command, check=True)  # A plain `wineboot` does what a login does.
    wait_for(lambda: dshd.json("status", status=None)["responding"])

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, APPROVED) as key:  # As Task Manager's switch does.
        winreg.SetValueEx(key, service.name, 0, winreg.REG_BINARY, b"\3" + bytes(11))
    assert "not enabled" in dshd.problems()["service"]
    dshd.run("uninstall")
    assert (dshd.pid, registry(RUN, service.name), registry(APPROVED, service.name)) == (None, None, None)
    assert not any("shim" in str(name) or b"dshd" in data for name, data in snapshot(dshd.home.profiles).items())
    assert not dshd.home.shim.exists()
    shutil.rmtree(dshd.home.root)  # Nothing holds a file open.


def run(dshd, *command):
    done = subprocess.run(command, env=dshd.env, capture_output=True, encoding="utf-8", errors="replace", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def installing(dshd):
    """With whatever tells pip and uv where packages are."""
    dshd.env |= {name: value for name, value in os.environ.items() if name.startswith(("PIP_", "UV_"))}
    dshd.env["PYTHON"] = sys._base_executable
    return dshd


@pytest.mark.timeout(900)
def test_install_ps1_installs_upgrades_a_running_daemon_and_removes_all(installing):
    dshd, user, path_before = installing, Path(installing.env["USERPROFILE"]), registry("Environment", "Path")
    shell = shutil.which("powershell") if not WINE else program("pwsh")
    install = [shell, "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", REPOSITORY / "install.ps1"]
    try:
        assert "Started the daemon" in run(dshd, *install)
        assert str(user / ".local/bin") in registry("Environment", "Path")
        first = dshd.pid
        run(dshd, *install)
        assert dshd.pid not in (first, None) and "No problems" in run(dshd, user / ".local/bin/dshd.exe", "doctor")
    finally:
        run(dshd, *install, "-Uninstall")
    assert dshd.pid is None and not (user / ".local").exists()
    assert registry("Environment", "Path") == path_before and registry(RUN, RunKey(dshd.home).name) is None


@pytest.mark.timeout(900)
@pytest.mark.parametrize("tool", ["pipx", "uv"])
def test_pipx_and_uv_install_and_upgrade_a_running_daemon(installing, tmp_path_factory, tool):
    # pipx cannot install under a name that the code page lacks.
    dshd, tools, commands = installing, tmp_path_factory.mktemp("t"), installing.home.root.with_name("bin")
    dshd.env |= {"PIPX_HOME": str(tools), "UV_TOOL_DIR": str(tools)}
    dshd.env |= {"PIPX_BIN_DIR": str(commands), "UV_TOOL_BIN_DIR": str(commands), "PIPX_DEFAULT_BACKEND": "pip"}
    install, again = {
        "pipx": ([script("pipx"), "install", REPOSITORY], ["--force"]),
        "uv": (
            [program("uv"), "tool", "install", "--python", sys._base_executable, REPOSITORY],
            ["--reinstall-package", "dshd"],
        ),
    }[tool]
    run(dshd, *install)
    if WINE and tool == "pipx":  # Wine says that it made pipx's links, and makes none.
        commands = tools / "venvs/dshd/Scripts"
    assert "Started the daemon" in run(dshd, commands / "dshd.exe", "setup")
    run(dshd, *install, *again)
    assert "Restarted the daemon" in run(dshd, commands / "dshd.exe", "setup")
    assert "No problems" in run(dshd, commands / "dshd.exe", "doctor")
