"""Drops under the real DSH while the daemon is away, and the clock or dshd's own files fail too."""

import json
import shutil

import pytest

from tests.host.test_dropping import SESSION, ask, turns_in
from tests.host.test_router import A_LINE, FILE, read, turn
from tests.support.mock_model import call


@pytest.mark.parametrize("restarts", [False, True])
def test_a_rule_for_the_running_turn_holds_if_the_daemon_stops_before_the_turn_ends(host, restarts):
    def name_this_turn(_request):
        host.dshd.write_rules({"main": {"dropTurns": [[2, 2]]}})
        return call("glob", pattern="*")

    def stop(_request):
        host.dshd.run("stop")
        return "ANSWER-2"

    with host.sdk() as dsh:
        ask(host, dsh, 1)
        host.mock.script(name_this_turn, stop)
        dsh.run("QUESTION-2", session_id=SESSION)
        if not restarts:
            ask(host, dsh, 3)
    with host.sdk() as dsh:
        dsh.resume_session(SESSION)
        ask(host, dsh, *[3] * restarts, 4)
        host.dshd.run("start")
        ask(host, dsh, 5)
    third, fourth, fifth = host.prompts()[-3:]
    assert turns_in(third) == [1, 3] and fourth.startswith(third) and fifth.startswith(fourth)


def test_a_drop_in_an_outage_holds_after_the_clock_steps_back(host):
    """What was saved and seen before the step is dated in what is now the future."""
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2, 3)
        host.dshd.drop("main", 1)
        host.dshd.run("stop")
        saved = host.dshd.home.plans / SESSION
        saved.write_text(json.dumps(json.loads(saved.read_bytes()) | {"time": 2**42}))
        host.remote("shiftClock", ms=3_600_000)
        ask(host, dsh, 4)
        host.remote("shiftClock", ms=-3_600_000)
        host.dshd.drop("main", 2)
        ask(host, dsh, 5)
        assert turns_in(host.prompt) == [3, 4, 5]
        host.dshd.write_rules({"main": {"dropTurns": [[1, 3]]}})
        ask(host, dsh, 6)
        assert turns_in(host.prompt) == [4, 5, 6]


def test_a_drop_holds_through_a_restart_of_dsh_when_no_plan_can_be_saved(host):
    """Permissions would not stop root, but a file where a folder belongs stops anyone."""
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2)
    host.dshd.home.plans.write_text("")
    assert "the plan was not saved" in host.dshd.run("drop", "main", 1).stderr
    assert "work" in host.dshd.problems()
    stopped = host.dshd.run("stop")
    assert "still hold" not in stopped.stdout and "cannot be written" in stopped.stderr
    with host.sdk() as dsh:
        dsh.resume_session(SESSION)
        ask(host, dsh, 3)
    assert turns_in(host.prompt) == [2, 3]


def test_no_pointer_dangles_with_the_records_deleted(host):
    (host.ws / "a.py").write_text(FILE)
    with host.sdk() as dsh:
        turn(host, dsh, read())
        assert A_LINE not in turn(host, dsh, pointer := read())[0]
        host.dshd.run("stop")
        shutil.rmtree(host.dshd.home.receipts)
        host.dshd.drop("s", 1)
        turn(host, dsh)
    assert A_LINE in host.mock.requests[-1].tool_results()[pointer["id"]]
