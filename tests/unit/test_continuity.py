import json
import os
from functools import partial

import pytest

from dshd.base.ranges import Ranges
from dshd.base.tokens import estimate
from dshd.continuity.intent import classify
from dshd.continuity.work import derive
from dshd.scalpel.rules import Rule
from dshd.sessions.tail import read_contents
from tests.support.logs import GOAL, work
from tests.support.product import snapshot


@pytest.mark.parametrize(
    ("intent", "messages"),
    [
        (
            "state",
            [
                "where were we?",
                "Hi! Where did we leave off yesterday?",
                "What’s the status?",
                "catch me up please",
                "what's left to do",
            ],
        ),
        (
            "state",
            [
                "上次做到哪了",
                "我们上次做到哪儿了？",
                "进度如何？",
                "之前在做什么来着",
                "还剩什么没做",
                "你好，请问现在进展怎么样了",
            ],
        ),
        (
            "mixed",
            ["Where were we? Then fix the login test.", "remind me where we left off and add a README", "continue"],
        ),
        ("mixed", ["上次做到哪了？顺便把登录页的 bug 修了", "继续上次的工作", "看看进度如何然后写单元测试"]),
        (
            "task",
            [
                "Add a progress bar",
                "What's the status code of this route?",
                "where is the config loaded?",
                "",
                "fix the state machine",
            ],
        ),
        ("task", ["给上传加一个进度条", "修复登录页的报错", "这个函数在哪里定义的？", "把状态机改成异步的"]),
    ],
)
def test_intent(intent, messages):
    assert {message: classify(message) for message in messages} == dict.fromkeys(messages, intent)


def test_the_note_says_where_the_work_stands_in_about_130_tokens(new_log, say):
    work(new_log("old"))
    note = say(new_log("new"))
    head, *lines = note.split("\n")
    assert "earlier session" in head and "not an instruction" in head
    assert lines[:4] == [
        f"Task: {GOAL}",
        "Changed: pay/client.py",
        "To do: Add jitter",
        "Failing: pytest tests/test_pay.py (exit 1): 1 failed",
    ]
    assert lines[4].startswith("Last answer: The loop is in.") and lines[4].endswith("Next comes the timeout test.")
    assert lines[5] == "More: `dshd search --here WORDS`, `dshd show old --brief`"
    assert len(note) <= 500 and estimate(note) <= 140


@pytest.mark.parametrize("limit", [0, 100, 150, 300, 500])
def test_the_note_keeps_to_its_limit_and_chinese_costs_no_more(new_log, say, dshd, limit):
    log = work(new_log("old"), "给支付客户端加上带退避的重试，" * 50)
    log.turn("再把超时时间改成可以配置的，" * 50, "已经改好了配置项。" * 80)
    dshd.configure(f"[inject]\nmaxChars = {limit}\nledgerSummary = true")
    note = say(new_log("new")) or ""
    assert len(note) <= limit and estimate(note) <= limit / 3 and (note or limit < 300)


def test_a_command_that_passed_since_is_not_failing_and_dropped_turns_are_left_out(new_log, say, dshd):
    log = work(new_log("old"))
    log.start_turn("A dead end that should be forgotten")
    log.tool("write", {"file_path": "dead_end.py"}, "ok")
    log.end_turn("DEAD END")
    log.start_turn("yes")
    log.tool("bash", {"command": "pytest tests/test_pay.py"}, "ok")
    log.end_turn("All green.")
    dshd.drop("old", 2)
    note = say(new_log("new"))
    assert "dead" not in note.lower() and "Failing" not in note and "All green." in note
    assert b"dead" not in b"".join(snapshot(dshd.home.workspaces).values()).lower()


def test_state_never_crosses_workspaces_and_comes_only_from_the_users_other_sessions(new_log, say):
    work(new_log("elsewhere", "/a/b"))
    work(new_log("helper", "/a-b", origin="subagent"))
    own = new_log("own", "/a-b")
    assert say(own, GOAL) is None and say(own, "where were we?") is None


def test_a_session_that_only_asked_does_not_hide_the_one_before(new_log, say):
    work(new_log("old"))
    say(new_log("asked"), "where were we?")
    assert GOAL in say(new_log("new"))


def test_forks_subagents_and_resumed_sessions_get_none(new_log, say, dshd):
    dshd.configure("[inject]\nfirstTurns = 0")
    old, resumed = work(new_log("old")), new_log("resumed").chat(1)
    resumed.add("session/end-seed", {})
    for log in (old.fork("fork", 1), new_log("sub", origin="subagent"), resumed):
        assert say(log, "where were we?") is None


STATE, MIXED, TASK = "where were we?", "where were we? then fix the build", "fix the build"


@pytest.mark.parametrize(
    ("settings", "messages", "notes"),
    [
        ("", [TASK, STATE], [1, 0]),
        ("enabled = false", [STATE], [0]),
        ("firstMessage = false", [TASK, STATE], [0, 1]),
        ("firstMessage = false", [TASK, MIXED, STATE], [0, 0, 0]),
        ("firstMessage = false\nstrictState = false", [TASK, MIXED], [0, 1]),
        ("firstMessage = false\nfirstTurns = 0", [TASK, TASK, TASK, STATE], [0, 0, 0, 1]),
        ("oncePerSession = false\nfirstTurns = 0", [STATE] * 3, [1, 0, 0]),
        ("oncePerSession = false\nrepeatAfterMinutes = 0", [STATE] * 3, [1, 1, 0]),
    ],
)
def test_the_gate_holds_across_restarts_and_books_every_note(new_log, say, dshd, service, settings, messages, notes):
    work(new_log("old"))
    dshd.configure(f"[inject]\n{settings}")
    log, given = new_log("new"), []
    for message in messages:
        given.append(say(log, message))
        service.restart()
    assert [int(bool(note)) for note in given] == notes
    stats = service.call("stats", session="new")
    assert stats["counts"]["inject"] == sum(notes) and stats["net"] == -stats["accounts"]["inject"] <= -50 * sum(notes)


def test_a_changed_note_is_sent_again_within_the_ttl(new_log, say, dshd):
    old, log = work(new_log("old")), new_log("new")
    dshd.configure("[inject]\noncePerSession = false")
    say(log, STATE)
    old.turn("Now make the delay configurable", "Done.")
    assert "configurable" in say(log, STATE)


def test_an_old_session_is_mentioned_only_when_asked_for(new_log, say):
    old, log = work(new_log("old")), new_log("new")
    os.utime(old.path, (old.path.stat().st_mtime - 10 * 86400,) * 2)
    assert say(log, TASK) is None and "10 days ago" in say(log, STATE)


def test_the_ledger_line_is_rate_limited_across_sessions(new_log, say, dshd, service):
    work(new_log("old"))
    dshd.configure("[inject]\nledgerSummary = true")
    assert "\nLedger: " in say(new_log("first"))
    service.call("stats", session="first")
    service.restart()
    assert "Ledger" not in say(new_log("second"))


def test_the_saved_state_spares_reading_the_log(new_log, say, service):
    old = work(new_log("old"))
    service.run(service.features.follow(old.path))
    service.restart()
    assert GOAL in say(new_log("new")) and len(service.features.sessions) == 1


def test_a_hand_over_quotes_the_user_and_is_spent_only_when_a_log_shows_it(new_log, say, dshd, service):
    old = work(new_log("old"))
    old.turn("Looks fine. Don't add a dependency for this. 超时必须可以配置。Should we use httpx?", "Understood.")
    printed = dshd.run("handoff", "old").stdout
    assert "- Turn 2: “Looks fine. Don't add a dependency for this. 超时必须可以配置。" in printed
    assert (
        all(part in printed for part in (GOAL, "pay/client.py", "Add jitter", "Failing: pytest"))
        and "hunter2" not in printed
    )
    assert not dshd.home.handoffs.exists()

    dshd.configure("[inject]\nhandoffMaxChars = 520")
    saved = json.loads(dshd.run("handoff", "old", "--next", "--json").stdout)["forNextSession"]
    assert len(saved) <= 520 < len(printed) and "## Open items" in saved
    assert say(new_log("elsewhere", "/other")) is None
    new_log("probed")
    assert service.call("stepStart", sessionId="probed", text="")["text"] == saved
    assert say(new_log("next")) == saved
    assert "Hand-over" not in say(new_log("after")) and not list(dshd.home.handoffs.iterdir())


def test_a_turn_dropped_after_a_hand_over_was_saved_is_not_in_it(new_log, say, dshd):
    work(new_log("old")).turn("Always use the DEAD-END approach here.", "Fine.")
    dshd.run("handoff", "old", "--next")
    dshd.drop("old", 2)
    given = say(new_log("next"))
    assert "Hand-over" in given and "DEAD-END" not in given and "Hand-over" not in say(new_log("after"))


def test_a_note_names_every_file_of_a_patch_and_the_question_of_a_retry(new_log):
    log = new_log()
    log.start_turn("Split the billing module in two")
    log.end_turn(None, "error")
    log.turn_number += 1
    log.add("turn/start", {"turn": 2})
    log.say("retry", "")
    headers = ("Add File: new.py", "Update File: old name.py\r", "Move to: /project/moved.py", "Delete File: gone.py")
    log.tool("apply_patch", {"input": "".join(f"*** {line}\n+*** Add File: text.py\n" for line in headers)}, "Done.")
    log.end_turn("Split.")
    session = log.fold()
    work = derive(session, Rule(drop=Ranges.span(1, 1)), partial(read_contents, session))
    assert work.goal == "Split the billing module in two"
    assert work.changed == ["new.py", "old name.py", "moved.py", "gone.py"]


@pytest.mark.parametrize(
    ("marker", "said"),
    [
        ("[killed by signal: SIGKILL]", "killed by signal"),
        ("[timed out after 5ms]\n[killed by signal: SIGTERM]", "timed out"),
        ("[still running after 5ms; moved to background job b-1]\nStop it with job_kill.", "still running"),
    ],
)
def test_a_command_that_was_killed_or_still_runs_has_not_passed(new_log, marker, said):
    log = new_log()
    log.start_turn("Make the billing tests pass again")
    for ending in ("[exit code: 1]", marker):
        log.tool("bash", {"command": "pytest"}, f"...\n{ending}")
    session = log.fold()
    assert derive(session, Rule(), partial(read_contents, session)).failing == f"pytest ({said})"
