"""dshd as a user meets it: the command, the daemon's process and its socket."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from dshd.base.paths import Home
from dshd.install.control import running_pid
from dshd.platform.transport import connect
from tests.support import system

DSHD = Path(os.environ.get("DSHD_TEST_COMMAND") or system.script("dshd"))
WAIT_S = 30
BALANCED = '[router]\npreset = "balanced"\n'
# On Windows, only what it prints: files are to be read rightly under the system's own code page.
IN_UTF8 = {"PYTHONIOENCODING": "utf-8"} if system.WINDOWS else {"PYTHONUTF8": "1"}


def wait_for(condition, what="the condition"):
    deadline = time.monotonic() + WAIT_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return result


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []


def snapshot(folder):
    """Every file's bytes and every link's target."""
    return {
        path.relative_to(folder): path.readlink() if path.is_symlink() else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }


class Connection:
    def __init__(self, path):
        self.socket = connect(path, WAIT_S)
        self.replies = self.socket.makefile("rb")

    def send(self, data):
        self.socket.sendall(data)
        return json.loads(self.replies.readline())

    def call(self, op, **params):
        return self.send(json.dumps({"id": 1, "op": op, **params}).encode() + b"\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.replies.close()
        self.socket.close()


class Dshd:
    def __init__(self, root, env):
        self.home, self.program = Home(root), DSHD
        self.env = {**env, "DSH_HOME": str(root), **IN_UTF8}

    def run(self, *args, status=0, **options):
        options = {"capture_output": True, "encoding": "utf-8", **options}
        done = subprocess.run([self.program, *map(str, args)], env=self.env, check=False, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, (done.returncode, done.stdout, done.stderr)
        return done

    def spawn(self, *args, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([self.program, *map(str, args)], env=self.env, **{**pipes, **options})

    def json(self, *args, status=0):
        return json.loads(self.run(*args, "--json", status=status).stdout)

    def problems(self):
        """What `doctor` complains of, by check."""
        done = self.run("doctor", "--json", status=None)
        report = json.loads(done.stdout)
        failed = [check for check in report["checks"] if not check["ok"]]
        assert done.returncode == bool(failed) != report["ok"] and all(check["fix"] for check in failed)
        return {check["name"]: check["detail"] for check in failed}

    def drop(self, session, first, last=None, *flags):
        return self.json("drop", session, "--from", first, "--to", last or first, *flags)

    def write_rules(self, sessions):
        self.home.rules.write_text(json.dumps({"version": 1, "sessions": sessions}))

    def configure(self, text):
        self.home.own.mkdir(mode=0o700, exist_ok=True)
        self.home.settings.write_text(text)

    def connect(self):
        return Connection(self.home.socket)

    def call(self, op, **params):
        with self.connect() as connection:
            reply = connection.call(op, **params)
        assert reply["ok"], reply
        return reply

    def logged(self, event):
        return [line for line in read_lines(self.home.daemon_log) if line["event"] == event]

    @property
    def pid(self):
        return running_pid(self.home)

    def kill(self, *, for_good=True):
        """SIGKILL. With `for_good`, the shim is also kept from starting another."""
        if for_good and self.home.installation.exists():
            self.home.installation.write_text(
                self.home.installation.read_text().replace('"autostart": true', '"autostart": false')
            )
        if pid := self.pid:
            system.kill(pid)
            wait_for(lambda: self.pid != pid, "the daemon to die")

    @contextmanager
    def hung(self):
        system.freeze(pid := self.pid)
        try:
            yield
        finally:
            system.freeze(pid, False)


def put_on_path(dshd, name, script):
    path = (
        Path(dshd.env["USERPROFILE"], "bin", f"{name}.cmd") if system.WINDOWS else Path(dshd.env["HOME"], "bin", name)
    )
    (folder := path.parent).mkdir(exist_ok=True)
    path.write_text(f"@{script}\n" if system.WINDOWS else f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    dshd.env["PATH"] = f"{folder}{os.pathsep}{dshd.env['PATH']}"
