"""The guard under the real DSH, judged by the requests that the mock model did and did not get."""

import json
from collections import Counter
from contextlib import nullcontext
from itertools import count, cycle

import pytest

from dshd.base.clock import now_ms
from dshd.platform.files import write_atomic
from tests.host.test_router import bash, read, turn
from tests.support import system
from tests.support.agent import numbered_file
from tests.support.mock_model import call
from tests.support.product import read_lines, wait_for

# Each reply of `work` costs about a dollar, and nothing else costs anything.
PRICES = '[[ledger.prices]]\nmodel = "deepseek-v4-flash"\ncacheHit = 0\ncacheMiss = 0\noutput = 1000\n'
LOOPING = "Wait, I should check the file again. Let me think about what it says. "
_numbers = count()


def work(_request=None):
    return [
        {"type": "thinking", "thinking": " ".join(f"{n:04}" for n in range(790))},
        call("glob", pattern=f"{next(_numbers)}"),
    ]


def endings(host, session="s"):
    return [event["data"]["reason"] for event in host.events(session) if event["type"] == "turn/end"]


def error_of(host, turn, session="s"):
    return wait_for(lambda: endings(host, session)[turn - 1 :])[0]["error"]


def audited(host):
    return [(line["guard"], line["action"]) for line in read_lines(host.dshd.home.audit) if "guard" in line]


def asked(host):
    [question] = wait_for(lambda: host.remote("questions"))
    return question


@pytest.fixture
def host(host):
    host.dshd.configure(PRICES)
    return host


def test_with_nobody_to_ask_the_turn_ends_with_the_figures_and_the_prompt_is_kept(host):
    host.dshd.run("limit", "session", "2.5")
    host.mock.default = work
    with host.sdk() as dsh:
        assert dsh.run("FIRST", session_id="s").finish_reason == "error" and len(host.mock.requests) == 3
        error = error_of(host, 1)
        assert error["code"] == "DSHD_LIMIT" and all(
            part in error["message"] for part in ("$3.0", "$2.50", "dshd allow s")
        )
        assert dsh.run("SECOND", session_id="s").finish_reason == "error" and len(host.mock.requests) == 3
        assert host.dshd.json("allow", "s", "1.5")["lifted"] == ["session"]
        dsh.run("THIRD", session_id="s")
        assert len(host.mock.requests) == 5 and all(word in host.prompt for word in ("FIRST", "SECOND", "THIRD"))
        host.mock.script("ok")
        assert dsh.run("Another session.", session_id="other").finish_reason == "completed"
    assert audited(host) == [("session", "stopped")] * 3 and "a request was stopped" in host.dshd.run("audit").stdout
    assert host.dshd.json("stats")["money"]["net"] <= 0 == host.dshd.json("stats")["drops"]["requests"]


@pytest.mark.parametrize("kind", ["hour", "day"])
def test_a_limit_covers_every_session_and_process_and_outlives_both_programs(host, kind):
    host.dshd.run("limit", kind, "3.5")
    host.mock.script(work, work, "done")
    with host.sdk() as one, host.sdk() as other:
        assert one.run("Go.", session_id="a").finish_reason == "completed"
        host.mock.default = work
        other.run("Go.", session_id="b")
        assert len(host.mock.requests) == 5
    host.dshd.run("restart")
    with host.sdk() as dsh:
        dsh.run("Go.", session_id="c")
    assert len(host.mock.requests) == 5 and "other sessions ~$4.0" in error_of(host, 1, "c")["message"]


@pytest.mark.parametrize("fault", ["dead", "hung"])
def test_a_limit_holds_while_the_daemon_is_away(host, fault):
    host.dshd.run("limit", "day", "2.5")
    host.mock.default = work
    if fault == "dead":
        host.dshd.kill()
    with host.sdk() as dsh, host.dshd.hung() if fault == "hung" else nullcontext():
        dsh.run("Go.", session_id="s")
    assert len(host.mock.requests) == 3 and error_of(host, 1)["code"] == "DSHD_LIMIT"


def test_a_turn_waits_for_the_card_for_a_terminal_or_for_dshs_stop_button(host):
    host.dshd.run("limit", "session", "1.5")
    with host.sdk() as dsh:
        dsh.run("Hello.", session_id="s")
        host.mock.default = work
        host.remote("beAsked")
        host.remote("send", session="s", text="Go.")
        card = asked(host)
        assert "its limit is $1.50" in card["question"] and len(host.mock.requests) == 3
        host.remote("answer", selected=[card["options"][0]["label"]])
        assert asked(host) and len(host.mock.requests) == 5
        host.remote("answer", custom="a lot")
        assert "not an amount" in asked(host)["question"]
        host.remote("answer", custom="0.5")
        assert asked(host) and len(host.mock.requests) == 6
        host.dshd.run("allow", "s", "0.5")
        wait_for(lambda: len(host.mock.requests) == 7)
        asked(host)
        host.remote("stop", session="s")
        wait_for(lambda: len(endings(host)) == 2 and not host.remote("questions"))
        host.remote("send", session="s", text="Again.")
        host.remote("answer", selected=[asked(host)["options"][1]["label"]])
        assert error_of(host, 3)["code"] == "DSHD_LIMIT" and len(host.mock.requests) == 7
    assert endings(host)[1]["kind"] == "aborted" and ("session", "released") in audited(host)


def test_subagents_share_the_limit_and_one_card_and_lose_nothing(host):
    host.dshd.run("limit", "session", "3.5")
    steps = Counter()

    def reply(request):
        steps[request.session_id] += 1
        if request.session_id != "s":
            return work() if steps[request.session_id] <= 4 else "FINDINGS"
        return [call("subagent", description="Look", prompt="Look.") for _ in range(2)] if steps["s"] == 2 else "ok"

    host.mock.default = reply
    with host.sdk() as dsh:
        dsh.run("Hello.", session_id="s")
        host.remote("beAsked")
        host.remote("send", session="s", text="Go.")
        card = asked(host)
        wait_for(lambda: len(audited(host)) >= 2)
        assert card["session"] == "s" and "its subagents" in card["question"] and len(host.remote("questions")) == 1
        assert 4 <= steps.total() - steps["s"] <= 5  # One may have been in flight.
        host.remote("answer", custom="20")
        host.remote("settled", session="s", prompt="Go.")
    assert [made for session, made in steps.items() if session != "s"] == [5, 5] and host.prompt.count("FINDINGS") == 2


def test_a_goal_does_not_spin_nor_does_a_provider_that_retries_every_error(host):
    host.dshd.run("limit", "session", "2.5")
    always = host.patch({"id": "llm-deepseek", "config": {"retryPolicy": {"mode": "always"}}})
    with host.sdk(patches=[always]) as dsh:
        dsh.run("Hello.", session_id="s")
        host.mock.default = lambda request: [work()[0], "Not done yet."]
        host.remote("command", session="s", text="/goal Make the tests pass")
        assert error_of(host, 5)["code"] == "DSHD_LIMIT"
        host.remote("idle", session="s")
        host.remote("command", session="s", text="/dshd status")  # Time enough for another round to have begun.
    assert len(host.mock.requests) == 4 and len(endings(host)) == 5 and audited(host) == [("session", "stopped")]


def test_a_compaction_does_not_go_out_at_a_limit_and_the_prompt_behind_it_is_kept(host):
    with host.sdk() as dsh:
        host.mock.script(work, work, "done")
        dsh.run("Go. " * 3000, session_id="s")
    host.dshd.run("limit", "session", "1")
    with host.sdk(patches=[host.compact_at(8000)]) as dsh:
        dsh.resume_session("s").run("KEEP-ME")
        assert len(host.mock.requests) == 3
        host.dshd.run("limit", "session", "off")
        dsh.run("Go on.", session_id="s")
    assert host.prompts("compaction") and "KEEP-ME" in host.prompt


def test_the_model_cannot_lift_a_limit_from_its_shell(host_in_sight):
    host = host_in_sight
    host.dshd.run("limit", "day", "5")
    before = host.dshd.home.limits.read_bytes()
    tries = ["dshd limit day off", "env -u DSH_SESSION_ID -u DSH_SHELL dshd limit day off", "dshd allow s 9"]
    with host.sdk() as dsh:
        refused, *_ = turn(host, dsh, *map(bash, tries))
    assert "does not run in the model's shell" in refused and host.dshd.home.limits.read_bytes() == before


def test_a_model_with_no_price_goes_on_and_the_user_is_told(host):
    host.dshd.run("limit", "day", "0.000001")
    with host.sdk(model="deepseek-next") as dsh:
        assert [dsh.run("Go.", session_id="s").finish_reason for _ in range(2)] == ["completed"] * 2
    assert audited(host) == [("unpriced", "uncounted")]
    assert "cannot count deepseek-next" in host.dshd.run("limit", "day", "1").stderr


@pytest.mark.parametrize("other_plugin", [False, True])
def test_a_failing_call_is_stopped_at_ten_after_dshs_reminders(host, other_plugin):
    host.mock.default = lambda request: read("missing.txt")
    with host.sdk(patches=[host.plugin("other-plugin", copies="messages", isFirst=True)] * other_plugin) as dsh:
        dsh.run("Go.", session_id="s")
        error = error_of(host, 1)
        assert len(host.mock.requests) == 10 and error["code"] == "DSHD_LOOP" and "read missing.txt" in error["message"]
        host.mock.script(read("missing.txt"), "I give up.")
        assert dsh.run("Try once more.", session_id="s").finish_reason == "completed"
    assert audited(host) == [("loop", "stopped")]
    [loop] = host.dshd.json("explain", "s")["loops"]
    assert (loop["times"], loop["requests"]) == (10, 9) and loop["cost"] > 0


def test_a_cycle_whose_results_are_folded_and_timed_is_a_loop_and_the_card_takes_an_instruction(host):
    (host.ws / "a.py").write_text(numbered_file())
    steps = cycle([read, lambda: bash("cat a.py; date +%T.%N; echo took ${RANDOM}ms")])
    with host.sdk() as dsh:
        dsh.run("Hello.", session_id="s")
        host.mock.default = lambda request: "ok" if "INSTEAD" in request.prompt else next(steps)()
        host.remote("beAsked")
        host.remote("send", session="s", text="Go.")
        card = asked(host)
        assert len(host.mock.requests) == 21 and "read a.py -> bash cat a.py" in card["question"]
        host.remote("answer", selected=[card["options"][0]["label"]])
        assert "20 times" in asked(host)["question"] and len(host.mock.requests) == 41
        host.remote("answer", custom="Do this INSTEAD.")
        assert wait_for(lambda: endings(host)[2:]) == [{"kind": "completed"}]


@pytest.mark.parametrize("repeats_again", [False, True])
def test_reasoning_that_repeats_is_cut_and_tried_once_more(host, repeats_again):
    stuck = [{"type": "thinking", "thinking": "Let me plan. " + LOOPING * 2000}, "NEVER"]
    host.mock.pause_s = 0.002
    host.mock.script(stuck, stuck if repeats_again else "ANSWER")
    with host.sdk() as dsh:
        assert dsh.run("Go.", session_id="s").finish_reason == ("error" if repeats_again else "completed")
        first, _ = host.mock.requests
        assert first.delivered_bytes < first.reply_bytes / 20
        dsh.run("Next.", session_id="s")
    assert (
        LOOPING not in host.prompt and audited(host) == [("text", "retried"), ("text", "stopped")][: 1 + repeats_again]
    )
    if repeats_again:
        assert error_of(host, 1)["code"] == "DSHD_LOOP" and "only repeated itself" in error_of(host, 1)["message"]
    cut = [call for call in host.dshd.json("explain", "s")["otherCalls"] if call["purpose"] == "repeating"]
    assert len(cut) == 1 + repeats_again and 200 < cut[0]["usage"]["outputTokens"] < 2000
    assert cut[0]["usage"]["inputTokens"] == pytest.approx(host.mock.count(first.prompt), rel=0.3)


def test_a_repetitive_answer_passes_and_so_does_everything_with_the_guard_off(host):
    host.mock.pause_s = 0.0001
    with host.sdk() as dsh:
        host.mock.script("| 0 | none | none |\n" * 500)
        assert dsh.run("Go.", session_id="s").finish_reason == "completed"
        host.dshd.configure("[guard]\nrepeatedCalls = 0\nrepeatedText = false")
        host.mock.script(
            *(read("missing.txt") for _ in range(14)), [{"type": "thinking", "thinking": LOOPING * 60}, "ok"]
        )
        assert dsh.run("Go.", session_id="s").finish_reason == "completed"
    assert len(host.mock.requests) == 16 and not audited(host)


def hold(host, for_ms):
    """As `later` does in peak hours, which a test cannot wait for."""
    host.dshd.configure("")
    write_atomic(host.dshd.home.limits, json.dumps({"later": {"s": now_ms() + for_ms}}).encode())


def test_a_hold_ends_at_its_time_or_on_demand_and_a_restart_keeps_the_prompt(host):
    with host.sdk() as dsh:
        dsh.run("Hello.", session_id="s")
        hold(host, 3_600_000)
        host.remote("send", session="s", text="SECOND")
        wait_for(lambda: audited(host))
        assert len(host.mock.requests) == 1
        assert "no longer held" in host.remote("command", session="s", text="/dshd later --off")["result"]["text"]
        wait_for(lambda: len(endings(host)) == 2)
        hold(host, 3_600_000)
        host.remote("send", session="s", text="THIRD")
        wait_for(lambda: len(audited(host)) == 3)
        system.kill(host.remote("pid"))
    with host.sdk() as dsh:
        session = dsh.resume_session("s")
        hold(host, 3000)
        until = json.loads(host.dshd.home.limits.read_bytes())["later"]["s"]
        assert session.run("FOURTH").finish_reason == "completed" and now_ms() >= until
    assert len(host.mock.requests) == 3 and "THIRD" in host.prompt
