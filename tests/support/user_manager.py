"""A real `systemd --user` of a test's own, which sees only its own part of the cgroup tree."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.needs import program
from tests.support.product import wait_for

# A user manager starts only on a system that systemd booted, and knows one by /run/systemd/system.
START = """echo $$ >"$0/cgroup.procs" && exec unshare --cgroup --mount sh -ec '
    mount -t cgroup2 none /sys/fs/cgroup
    mount -t tmpfs none /run
    mkdir -p /run/systemd/system
    exec /usr/lib/systemd/systemd --user'"""


def _new_cgroup():
    mounts = (line.split() for line in Path("/proc/mounts").read_text().splitlines())
    root = next((place for _, place, kind, *_ in mounts if kind == "cgroup2"), None)
    own = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip()
    if root is None or os.geteuid() or not os.access(root + own, os.W_OK):
        pytest.skip("a systemd of its own needs root and a writable cgroup v2")
    return Path(tempfile.mkdtemp(prefix="dshd-test-", dir=root + own))


class UserManager:
    def __init__(self, env, cgroup):
        self._env, self._cgroup, self._process = env, cgroup, None

    def systemctl(self, *words):
        command = [program("systemctl"), "--user", *words]
        return subprocess.run(command, env=self._env, capture_output=True, text=True, check=False)

    def log_in(self):
        self._process = subprocess.Popen(["sh", "-c", START, self._cgroup], env=self._env, stdin=subprocess.DEVNULL)
        wait_for(lambda: self.systemctl("show-environment").returncode == 0, "the manager")

    def log_out(self):
        self._process.terminate()
        self._process.wait(60)
        for folder, _, _ in os.walk(self._cgroup, topdown=False):
            os.rmdir(folder)
        self._cgroup.mkdir()


@contextmanager
def user_manager(env):
    """Adds to `env` what leads `systemctl --user` to it."""
    cgroup = _new_cgroup()
    with tempfile.TemporaryDirectory() as runtime:
        env |= {"XDG_RUNTIME_DIR": runtime, "PATH": f"{env['PATH']}:/usr/sbin:/sbin"}
        manager = UserManager(env, cgroup)
        try:
            manager.log_in()
            yield manager
        finally:
            manager.log_out()
            cgroup.rmdir()
