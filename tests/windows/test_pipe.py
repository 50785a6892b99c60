"""Wine keeps a pipe's access list without enforcing it, so who is kept out can only be read from the list."""

import _winapi
import asyncio
import ctypes
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from dshd.platform.transport import connect, listening
from dshd.platform.windows import security
from tests.support.system import WINE

PIPE_REJECT_REMOTE_CLIENTS = 8


def record_of(dshd):
    return json.loads(dshd.home.socket.read_bytes())


def test_each_daemon_draws_a_pipe_that_is_for_its_user_alone(daemon):
    first = record_of(daemon)
    with ExitStack() as stack:
        for connection in [stack.enter_context(daemon.connect()) for _ in range(3)]:
            assert security.access_to(connection.socket.handle) == (security.own_sid(), {security.own_sid()})
    daemon.run("restart")
    assert record_of(daemon)["pipe"] != first["pipe"] and record_of(daemon)["pid"] == daemon.pid
    assert "permissions" not in daemon.problems()
    daemon.run("stop")
    assert not daemon.home.socket.exists()


async def test_remote_clients_are_refused(tmp_path, monkeypatch):
    modes, create = [], _winapi.CreateNamedPipe
    monkeypatch.setattr(_winapi, "CreateNamedPipe", lambda *args: modes.append(args[2]) or create(*args))
    async with listening(tmp_path / "dshd.sock", asyncio.Protocol):
        await asyncio.sleep(0)
    assert len(modes) > 1 and set(modes) == {PIPE_REJECT_REMOTE_CLIENTS}


def test_a_client_gives_up_on_a_hung_daemon(daemon):
    with daemon.hung(), connect(daemon.home.socket, 0.2) as pipe:
        with pytest.raises(TimeoutError):
            pipe.read(1)
        with pytest.raises(TimeoutError):
            pipe.sendall(bytes(1 << 22))
        assert daemon.json("status", status=1)["responding"] is False
    assert daemon.call("ping")["ok"]


def test_many_clients_with_long_lines_and_one_that_never_reads(daemon):
    def ask(number):
        with daemon.connect() as connection:
            return connection.send(b'{"id": %d, "op": "ping"%s}\n' % (number, b" " * (1 << 20)))["id"]

    with daemon.connect() as deaf, ThreadPoolExecutor(12) as pool:
        deaf.socket.sendall(b'{"op": "ping"}\n' * 2000)
        assert list(pool.map(ask, range(24))) == list(range(24))
        daemon.run("stop")
    assert daemon.logged("daemon.stopped") and not daemon.home.daemon_stderr.read_text()


@pytest.mark.parametrize("name", [r"\\server\pipe\dshd-" + "0" * 32, "C:\\secret.txt", None])
def test_only_a_local_pipe_of_dshds_is_opened(tmp_path, name):
    (tmp_path / "dshd.sock").write_text(json.dumps({"pipe": name}))
    with pytest.raises(ConnectionError, match="names no pipe"):
        connect(tmp_path / "dshd.sock", 1)


def test_a_shell_that_may_not_open_the_pipe_works_from_the_files(daemon, new_log):
    """A pipe that takes no writers stands in for DSH's sandbox."""
    new_log("s").chat(3)
    name = rf"\\.\pipe\dshd-{os.urandom(16).hex()}"
    barred = _winapi.CreateNamedPipe(name, 2, 0, 255, 4096, 4096, 0, _winapi.NULL)
    try:
        daemon.home.socket.write_text(json.dumps(record_of(daemon) | {"pipe": name}))
        assert len(daemon.json("turns", "latest")["turns"]) == 3 and daemon.json("stats")["spent"]["requests"] == 3
        assert "read the files instead" in daemon.run("status", status=None).stdout
        assert "daemon" not in daemon.problems()
    finally:
        _winapi.CloseHandle(barred)


@pytest.mark.skipif(WINE, reason="Wine lets anyone in")
def test_an_anonymous_client_is_refused(daemon):
    name = record_of(daemon)["pipe"]
    assert ctypes.windll.advapi32.ImpersonateAnonymousToken(ctypes.c_void_p(-2))  # This thread.
    try:
        with pytest.raises(PermissionError):
            open(name, "r+b", buffering=0).close()
    finally:
        ctypes.windll.advapi32.RevertToSelf()
