import json
import subprocess
import sys
import time

import pytest

from dshd.costs import files as ledger_files
from dshd.demo.samples import failing_test_run
from dshd.platform.files import write_atomic
from dshd.platform.processes import has_run_since
from dshd.store import jsonl
from tests.support.agent import Agent, original_of
from tests.support.logs import Log
from tests.support.product import Dshd, read_lines, wait_for

pytestmark = pytest.mark.usefixtures("balanced")


def test_bytes_stay_bytes(tmp_path):
    data = b"a\nb\r\n\x1a" + "中".encode()
    write_atomic(tmp_path / "whole", data)
    jsonl.append(tmp_path / "lines", [{"a": 1}, {"b": 2}])
    assert (tmp_path / "whole").read_bytes() == data and (tmp_path / "lines").read_bytes() == b'{"a":1}\n{"b":2}\n'


@pytest.mark.parametrize("name", ["con", "NUL.x", "com1", "dot."])
def test_a_session_named_like_a_device(daemon, name):
    agent = Agent(Log(daemon.home.sessions, name, "C:\\项 目").chat(2), daemon)
    assert original_of(agent.shell("pytest", failing_test_run())).read_bytes().decode() == failing_test_run()
    daemon.drop(name, 1)
    assert daemon.call("modelRequest", sessionId=name)["answer"]["drop"]
    assert [row["id"] for row in daemon.call("sessions")["sessions"]] == [name] and agent.stats()["net"] > 0
    assert {line["level"] for line in read_lines(daemon.home.daemon_log)} == {"info"}


def test_one_home_has_one_daemon_however_it_is_spelt(dshd, tmp_path):
    odd = Dshd(tmp_path / "张 三's 100%" / ".dsh", dshd.env)
    try:
        pid = odd.json("start")["pid"]
        assert dshd.json("start", "--home", odd.home.root.as_posix().upper())["pid"] == pid
    finally:
        odd.kill()


def test_the_rule_file_is_written_while_a_viewer_has_it_open(daemon, new_log):
    new_log("s").chat(3)
    daemon.drop("s", 1)
    with daemon.home.rules.open("rb"), (daemon.home.plans / "s").open("rb"):
        daemon.drop("s", 3)
        assert len(daemon.call("modelRequest", sessionId="s")["answer"]["drop"]) == 4
    assert json.loads(daemon.home.rules.read_bytes())["sessions"]["s"]["dropTurns"] == [[1, 1], [3, 3]]
    wait_for(lambda: not list(daemon.home.root.rglob("*.tmp")), "the daemon to finish its own write")


def test_the_ledger_rotates_once_a_viewer_lets_go_and_loses_nothing(agent, dshd, monkeypatch):
    def work():
        agent.shell("pytest", failing_test_run().replace("case", f"case_{len(agent.log.events)}"))
        return agent.stats()["counts"]["trim"]

    monkeypatch.setattr(ledger_files, "MAX_PART_BYTES", 10)
    dshd.home.metrics.parent.mkdir(exist_ok=True)
    with dshd.home.metrics.open("ab"):
        assert [work(), work()] == [1, 2] and not jsonl.segments(dshd.home.metrics)
    assert work() == 3 and jsonl.segments(dshd.home.metrics)


def test_a_file_that_dshd_follows_can_be_renamed(dshd):
    home = dshd.home
    jsonl.append(home.audit, [{"sessionId": "a"}])
    with dshd.spawn("audit", "--follow", "--json") as follower:
        try:
            assert '"a"' in follower.stdout.readline()
            home.audit.rename(f"{home.audit}.1")
            jsonl.append(home.audit, [{"sessionId": "b"}])
            assert '"b"' in follower.stdout.readline()
        finally:
            follower.kill()


def test_asking_whether_a_process_lives_does_not_end_it():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        assert has_run_since(child.pid, time.time() + 1) and has_run_since(child.pid, time.time() + 1)
        child.communicate(b"\n")
        assert child.returncode == 0
        wait_for(lambda: not has_run_since(child.pid, time.time() + 1))
