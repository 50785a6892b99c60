"""With dshd's own files damaged, it goes on where it can and says what it cannot do."""

import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from dshd.daemon.server import MAX_LONG_IN_FLIGHT, MAX_REQUEST_BYTES, SHORT_BYTES
from dshd.demo.samples import failing_test_run
from dshd.demo.synthetic import like_the_host
from tests.support.agent import Agent, numbered_file, original_of
from tests.support.logs import message_of
from tests.support.needs import program
from tests.support.product import wait_for
from tests.support.system import linux_only, posix_only

if sys.platform == "linux":
    import resource

MEMORY_CAP = (400 << 20,) * 2


def is_reported(dshd, words, session=None):
    assert words in dshd.run("status").stdout and words in dshd.problems()["work"]
    return session is None or any(words in line for line in dshd.call("turns", session=session)["warnings"])


@pytest.fixture
def pointing(daemon, new_log):
    """Turn 2 has a pointer to turn 1. Gives the pointer's message id and its text."""
    agent = Agent(new_log("s"), daemon)
    agent.shell("cat a", numbered_file())
    agent.next_turn()
    shown = agent.shell("cat a b", numbered_file() + "the end")
    agent.next_turn()
    assert "v_60" not in shown and "work" not in daemon.problems()
    return message_of([event for event in agent.log.events if event["type"] == "tool/result"][-1])["id"], shown


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b'{"vers')])
def test_no_pointer_dangles_when_its_record_is_lost(pointing, dshd, damage, restarts):
    for path in dshd.home.receipts.iterdir():
        damage(path)
    if restarts:
        dshd.run("restart")
    assert not dshd.call("modelRequest", sessionId="s")["answer"]["restore"]
    assert is_reported(dshd, "record of a shortened result is lost", "s")
    dshd.drop("s", 1)
    assert numbered_file() in dshd.call("modelRequest", sessionId="s")["answer"]["restore"][pointing[0]]


@pytest.mark.parametrize("record_too", [False, True])
def test_a_pointer_whose_original_is_lost_is_filled_from_the_log(pointing, dshd, record_too):
    for path in [original_of(pointing[1]), *(dshd.home.receipts.iterdir() if record_too else ())]:
        path.unlink()
    dshd.run("restart")
    dshd.drop("s", 1)
    sent = dshd.call("modelRequest", sessionId="s")["answer"]["restore"][pointing[0]]
    assert "same as" not in sent and f"{numbered_file()}the end" in sent


def test_torn_totals_are_reported_until_they_are_deleted(daemon, new_log):
    daemon.home.totals.mkdir(parents=True, mode=0o700)
    (totals := daemon.home.totals / "requests.json").write_text('{"version": 1, "thr')
    assert is_reported(daemon, "the ledger has stopped")
    daemon.run("restart")
    daemon.call("modelRequest", sessionId=new_log("s").chat(1).id)
    wait_for(lambda: "the ledger was not written" in str(daemon.call("turns", session="s")["warnings"]))
    totals.unlink()
    daemon.run("restart")
    assert "work" not in daemon.problems() and daemon.json("stats")["spent"]["requests"] == 1


@linux_only
@pytest.mark.usefixtures("balanced")
def test_a_daemon_that_cannot_write_says_so_before_and_after_it_tries(daemon, new_log):
    agent = Agent(new_log("s"), daemon)
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    assert any("cannot be written" in failure["message"] for failure in daemon.json("status")["failures"])
    assert agent.shell("pytest", failing_test_run()) == failing_test_run()
    assert any("a result was not shortened" in line for line in daemon.call("turns", session="s")["warnings"])
    assert "work" in daemon.problems() and daemon.call("cost")["warnings"]


def test_a_cut_whose_original_cannot_be_stored_is_refused_and_leaves_no_rule(dshd, new_log):
    log = new_log("s")
    log.start_turn("Look")
    log.tool("bash", {"command": "cat a"}, numbered_file())
    log.end_turn("Seen")
    dshd.home.own.mkdir(mode=0o700)
    dshd.home.outputs.write_text("a file in the way")
    assert "nothing was dropped" in dshd.run("drop", "s", 1, "--work", status=1).stderr
    assert dshd.json("rules")["sessions"] == {}


@linux_only
def test_stop_restart_and_uninstall_on_a_disk_that_is_really_full(dshd, new_log):
    home = shlex.quote(str(dshd.home.root))
    script = f"""
        set -e
        fill() {{ cat /dev/zero >>{home}/filler 2>/dev/null || true; }}
        dshd setup --no-service; dshd cost; dshd search word
        until test -e {home}/dshd/state/record-begun; do sleep 0.02; done  # Or its scratch files would free some room.
        fill
        dshd doctor || echo DOCTOR-FAILED
        dshd stop; test -e {home}/dshd/stopped; dshd status || echo STOPPED
        fill; dshd restart; test ! -e {home}/dshd/stopped; dshd restart; dshd status
        fill; dshd uninstall; dshd status || echo UNINSTALLED
        grep -rl dshd-shim {home}/profiles || echo NO-SHIM
    """
    small = ["--dev-bind", "/", "/", "--size", str(8 << 20), "--tmpfs", dshd.home.root, "--die-with-parent"]
    command = [program("bwrap"), *small, "--unshare-pid", "--proc", "/proc", "sh", "-c", script]
    done = subprocess.run(command, env=dshd.env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(word in done.stdout for word in ("DOCTOR-FAILED", "STOPPED", "UNINSTALLED", "NO-SHIM"))
    assert "FAIL  work" in done.stdout and "No space left" in done.stdout and "still hold" not in done.stdout


def test_stop_restart_and_uninstall_with_a_torn_install_record(dshd):
    dshd.run("setup", "--no-service")
    first = dshd.pid
    dshd.home.installation.write_bytes(dshd.home.installation.read_bytes()[:50])
    assert "damaged" in dshd.problems()["service"]
    assert dshd.json("restart")["pid"] not in (None, first)
    dshd.run("stop")
    assert dshd.pid is None
    dshd.run("start")
    dshd.run("uninstall")
    assert dshd.pid is None and not any("dshd" in it.read_text() for it in dshd.home.profiles.glob("*/package.json"))


@linux_only
def test_with_a_torn_install_record_the_login_service_is_still_found_and_removed(dshd, manager_calls):
    dshd.run("setup")
    dshd.home.installation.write_text("")
    assert any("login service" in change for change in dshd.json("uninstall")["changes"]) and dshd.pid is None


@posix_only
@pytest.mark.parametrize("is_hung", [False, True])
def test_a_daemon_whose_lock_was_deleted_is_still_the_only_one(daemon, is_hung):
    pid = daemon.pid
    with ExitStack() as stack:
        if is_hung:
            stack.enter_context(daemon.hung())
        daemon.home.daemon_lock.unlink()
        assert f"(pid {pid})" in daemon.run("serve", status=1).stderr
        assert daemon.json("status", status=int(is_hung))["pid"] == pid
    assert daemon.json("restart")["pid"] not in (None, pid)
    daemon.home.daemon_lock.unlink()
    pid = daemon.pid
    assert f"Stopped dshd (pid {pid})" in daemon.run("stop").stdout and daemon.pid is None


def append_frame(log, chunks):
    with log.path.open("ab") as file, like_the_host().stream_writer(file) as frame:
        for chunk in chunks:
            frame.write(chunk)


@linux_only
@pytest.mark.parametrize("cap", ["RLIMIT_DATA", "RLIMIT_AS"])
def test_frames_of_100_mb_under_a_memory_cap(dshd, new_log, cap):
    new_log("fine").chat(1)
    append_frame(new_log("one-event").chat(1), [b'{"type":"user/message","data":"', *[b"x" * 10**6] * 100, b'"}\n'])
    many = new_log("many-events").chat(1)
    append_frame(many, [b'{"type":"other","data":"%b"}\n' % (b"x" * 10**5)] * 1000)
    many.chat(1)

    def capped(*args, **options):
        return dshd.run(*args, preexec_fn=lambda: resource.setrlimit(getattr(resource, cap), MEMORY_CAP), **options)

    rows = {row["id"]: row for row in json.loads(capped("sessions", "--json").stdout)["sessions"]}
    assert "longer than the limit of 16 MiB" in rows["one-event"]["problem"]
    assert [(rows[name]["turns"], rows[name]["problem"]) for name in ("fine", "many-events")] == [(1, None), (2, None)]
    assert "longer than the limit" in capped("doctor", status=1).stdout
    assert "fine" in capped("search", "QUESTION").stdout


@linux_only
def test_thirty_oversized_requests_at_once_under_a_memory_cap(daemon, new_log):
    def send(size):
        with daemon.connect() as connection:
            return connection.send(b'{"op": "ping", "pad": "%b"}\n' % (b"x" * size))

    resource.prlimit(pid := daemon.pid, resource.RLIMIT_DATA, MEMORY_CAP)
    with ThreadPoolExecutor(60) as pool:
        replies = list(pool.map(send, [3 * MAX_REQUEST_BYTES, MAX_REQUEST_BYTES - 100] * 30))
    assert [reply["ok"] or reply["error"]["code"] for reply in replies] == ["too-large", True] * 30
    assert daemon.pid == pid and "work" not in daemon.problems()


@posix_only
def test_clients_that_halt_in_long_requests_hold_up_no_short_one_and_lose_their_places(daemon):
    with ExitStack() as stack:
        for _ in range(MAX_LONG_IN_FLIGHT):
            stack.enter_context(daemon.connect()).socket.sendall(b" " * 5 * SHORT_BYTES)
        assert daemon.call("ping") and daemon.call("ping", pad="x" * 2 * SHORT_BYTES)
