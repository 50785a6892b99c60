import json
import shutil
import stat
import subprocess
import sys

import pytest

from dshd.install import service
from dshd.platform.client import ping
from tests.support.logs import Log
from tests.support.product import Dshd, wait_for
from tests.support.system import WINDOWS, freeze, posix_only


def test_start_status_restart_stop(dshd):
    assert dshd.json("status", status=1)["running"] is False
    first = dshd.json("start")["pid"]
    assert dshd.json("start")["pid"] == first == dshd.json("status")["pid"] == dshd.call("ping")["pid"]
    assert dshd.json("restart")["pid"] not in (first, None)
    dshd.run("stop")
    assert dshd.pid is None and not dshd.home.socket.exists()
    assert "not running" in dshd.run("stop").stdout


@posix_only
def test_sigterm_ends_it_cleanly_with_a_client_connected(dshd):
    with dshd.spawn("serve") as process:
        wait_for(dshd.home.socket.exists)
        with dshd.connect() as idle:
            assert idle.call("ping")["ok"]
            process.terminate()
            assert process.communicate() == ("", "") and process.returncode == 0
    assert not dshd.home.socket.exists()


def test_a_stale_socket_does_not_block_a_restart(daemon):
    daemon.kill()
    assert daemon.home.socket.exists()
    daemon.run("start")
    assert daemon.call("ping")["protocol"] == 1


def test_ten_starts_at_once_leave_one_owner(dshd):
    starts = [dshd.spawn("start", "--json") for _ in range(10)]
    assert {json.loads(start.communicate()[0])["pid"] for start in starts} == {dshd.pid}
    assert len(dshd.logged("daemon.started")) == 1


def test_a_daemon_that_is_only_busy_keeps_its_socket(daemon):
    pid = daemon.pid
    with daemon.hung():
        assert "already running" in daemon.run("serve", status=1).stderr
        status = daemon.json("status", status=1)
        assert (status["running"], status["responding"], status["pid"]) == (True, False, pid)
    assert daemon.call("ping")["pid"] == pid


def test_a_stopped_process_can_still_be_stopped(daemon):
    freeze(daemon.pid)
    daemon.run("stop")
    assert daemon.pid is None


@posix_only
def test_what_dshd_creates_is_private(dshd, new_log):
    new_log().chat(2)
    dshd.home.own.mkdir(mode=0o755)
    dshd.run("start", umask=0)
    dshd.run("drop", "latest", "--from", 1, umask=0)
    for path in (dshd.home.rules, dshd.home.own, *dshd.home.own.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


@posix_only
def test_a_home_too_long_for_a_socket_gets_a_short_private_one(dshd, tmp_path):
    deep = Dshd(tmp_path / ("long" * 30), dshd.env)
    deep.run("start")
    address = deep.home.socket.readlink()
    try:
        assert stat.S_IMODE(address.parent.stat().st_mode) == 0o700 and deep.json("status")["responding"]
    finally:
        deep.run("stop")
    assert not address.parent.exists()


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"\xff\x00garbage", "bad-request"),
        (b"[1]", "bad-request"),
        (b"[" * 100_000, "bad-request"),
        (b'{"id": 1, "op": "drop"}', "unknown-op"),
        (b'{"id": 1, "op": "turns", "session": 5}', "bad-request"),
        (b'{"id": 1, "op": "turns", "session": "../../\\u0000\\ud83d"}', "unknown-session"),
    ],
    ids=range(6),
)
def test_a_bad_request_gets_an_error_and_the_connection_lives(daemon, line, code):
    with daemon.connect() as connection:
        reply = connection.send(line + b"\n")
        assert (reply["ok"], reply["error"]["code"]) == (False, code)
        assert connection.send(b'{"id": "x", "op": "ping"}\n')["id"] == "x"


def test_one_bad_log_harms_no_other_and_a_newer_format_is_named(daemon, new_log):
    new_log("good").chat(1)
    new_log("newer", version=5)
    new_log("garbage").path.write_bytes(b"not zstd at all")
    listed = daemon.run("sessions", "--json")
    assert [session["id"] for session in json.loads(listed.stdout)["sessions"]] == ["good"]
    assert "v5 is newer" in listed.stderr and "garbage" in listed.stderr
    assert daemon.json("turns", "latest")["sessionId"] == "good"
    assert "v5 is newer" in daemon.run("turns", "newer", status=1).stderr


def saved_turns(dshd, session_id):
    """The turns in the answer that the daemon has saved, which it does unasked only if its watcher works."""
    path = dshd.home.plans / session_id
    return sorted({sizes[0] for sizes in json.loads(path.read_bytes())["drop"].values()}) if path.exists() else []


def test_sessions_are_picked_up_when_their_folder_comes_and_comes_again(daemon):
    daemon.write_rules({"first": {"dropTurns": [[1, 9]]}, "second": {"dropTurns": [[1, 9]]}})
    for name in ("first", "second"):
        log = Log(daemon.home.sessions, name).chat(1)
        wait_for(lambda name=name: saved_turns(daemon, name) == [1])
        log.chat(1)
        wait_for(lambda name=name: saved_turns(daemon, name) == [1, 2])
        shutil.rmtree(daemon.home.sessions)


def test_the_rule_file_is_followed_through_renames_links_and_deletion(daemon, new_log, tmp_path):
    new_log("s").chat(5)
    rules, elsewhere = daemon.home.rules, tmp_path / "dotfiles" / "rules.json"
    elsewhere.parent.mkdir()

    def save(path, turn):
        scratch = path.with_suffix(".new")
        scratch.write_text(json.dumps({"sessions": {"s": {"dropTurns": [[turn, turn]]}}}))
        scratch.replace(path)

    for turn in (1, 2):
        save(rules, turn)
        wait_for(lambda turn=turn: saved_turns(daemon, "s") == [turn])
    rules.unlink()
    wait_for(lambda: saved_turns(daemon, "s") == [])
    if WINDOWS:  # A link takes privileges.
        return
    save(elsewhere, 3)
    rules.symlink_to(elsewhere)
    wait_for(lambda: saved_turns(daemon, "s") == [3])
    save(elsewhere, 4)
    wait_for(lambda: saved_turns(daemon, "s") == [4])
    daemon.drop("s", 5)
    assert rules.is_symlink() and json.loads(elsewhere.read_text())["sessions"]["s"]["dropTurns"] == [[4, 5]]


def test_a_broken_settings_file_is_noticed_unasked(daemon):
    daemon.configure('[daemon]\nlogLevl = "debug"\n')
    [entry] = wait_for(lambda: daemon.logged("file.broken"))
    assert (entry["file"], entry["line"]) == (str(daemon.home.settings), 2) and "logLevl" in entry["cause"]


@posix_only
def test_it_ends_when_its_own_folder_is_deleted(dshd):
    with dshd.spawn("serve") as process:
        wait_for(lambda: dshd.logged("daemon.started"))
        shutil.rmtree(dshd.home.own)
        assert "was deleted" in process.communicate()[1] and process.returncode == 1


SERVE_ONCE_A_FILE_APPEARS = """
import pathlib, sys, time
from dshd.cli.main import main
from dshd.daemon import lifecycle
def wait():
    while not pathlib.Path(sys.argv[1]).exists():
        time.sleep(0.02)
lifecycle.tune_interpreter = wait  # By then it has the lock, and no socket yet.
main(["serve"])
"""


def test_start_waits_for_a_daemon_that_the_shim_has_just_started_after_a_kill(daemon, tmp_path, monkeypatch):
    daemon.kill()
    may_listen, pings = tmp_path / "listen", []

    def ping_and_let_it_listen_after_a_while(home):
        pings.append(answer := ping(home))
        if len(pings) == 5:
            may_listen.touch()
        return answer

    monkeypatch.setattr(service, "BUSY_GRACE_S", 0)
    monkeypatch.setattr(service, "ping", ping_and_let_it_listen_after_a_while)
    with subprocess.Popen([sys.executable, "-c", SERVE_ONCE_A_FILE_APPEARS, may_listen], env=daemon.env):
        try:
            pid = wait_for(lambda: daemon.pid)
            assert service.start(daemon.home) is False and pings[0] is None and pings[-1].pid == pid
        finally:
            daemon.kill()
