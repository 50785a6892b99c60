"""Dropping under the real DSH, judged by what the mock model receives."""

import asyncio
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from dshd.platform.transport import listening
from tests.support.mock_model import call
from tests.support.needs import real_prompt_tokens
from tests.support.product import read_lines, wait_for

SESSION = "session-main"
FILLER = "x" * 4  # One token, by DSH's own count.


# The two differ on the wire: one appends prompt changes, the other rewrites the system prompt.
on_both_models = pytest.mark.parametrize("model", ["deepseek-flash", "deepseek-v4-flash"])


def ask(host, dsh, *numbers, session=SESSION, tokens=0):
    for number in numbers:
        host.mock.script(f"ANSWER-{number}")
        assert dsh.run(f"QUESTION-{number} {FILLER * tokens}", session_id=session).finish_reason == "completed"


def turns_in(prompt):
    return sorted({int(number) for number in re.findall(r"(?:QUESTION|ANSWER)-(\d+)", prompt)})


@on_both_models
def test_drop_and_undrop_hold_from_the_very_next_request(host, model):
    (host.ws / "a.txt").write_text("TOOL-OUTPUT\n")
    with host.sdk(model=model) as dsh:
        ask(host, dsh, 1)
        thinking = {"type": "thinking", "thinking": "REASONING"}
        host.mock.script([thinking, call("read", file_path="a.txt"), call("glob", pattern="*")])
        ask(host, dsh, 2, 3)
        host.dshd.drop("latest", 2)
        ask(host, dsh, 4)
        assert (
            turns_in(host.prompt) == [1, 3, 4] and "TOOL-OUTPUT" not in host.prompt and "REASONING" not in host.prompt
        )
        host.dshd.run("undrop", "latest")
        ask(host, dsh, 5)
        assert turns_in(host.prompt) == [1, 2, 3, 4, 5] and host.prompt.startswith(host.prompts()[-3])
    [line] = host.dshd.json("audit")["entries"]
    assert (line["sessionId"], line["turn"], line["droppedTurns"], line["dryRun"]) == (SESSION, 4, [2], False)
    assert line["droppedMessages"] == 5 and line["savedChars"] > 100
    assert "ANSWER-2" in json.dumps(host.events(SESSION))


@on_both_models
def test_every_request_is_valid_as_turn_1_goes_but_standing_context_and_the_open_turn_stay(host, model):
    (host.ws / "AGENTS.md").write_text("HOUSE-RULE")
    host.dshd.write_rules({"main": {"dropTurns": [[1, 99]]}})
    with host.sdk(model=model) as dsh:
        host.mock.script(call("glob", pattern="*"))
        ask(host, dsh, 1)
        assert turns_in(host.prompt) == [1]
        host.mock.script(400)
        assert dsh.run("QUESTION-2", session_id=SESSION).finish_reason == "error"
        ask(host, dsh, 3)
    first, last = host.mock.requests[0], host.mock.requests[-1]
    assert turns_in(last.prompt) == [3] and "HOUSE-RULE" in last.prompt and host.root.parent.name in last.prompt
    assert last.body["system"] == first.body["system"]


def test_an_editors_change_holds_at_once_and_dry_run_only_audits(host):
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2)
        host.dshd.write_rules({"main": {"dropTurns": [[1, 1]], "dryRun": True}})
        ask(host, dsh, 3)
        assert turns_in(host.prompt) == [1, 2, 3]
        host.dshd.home.rules.write_bytes(b'\xef\xbb\xbf{"sessions": { // no\r\n"main": {"dropTurns": [[2, 2]],}}}')
        ask(host, dsh, 4)
        assert turns_in(host.prompt) == [1, 3, 4]
        host.dshd.home.rules.write_text("{broken")
        host.dshd.run("restart")
        ask(host, dsh, 5)
        assert turns_in(host.prompt) == [1, 3, 4, 5]
    audited = [(line["droppedTurns"], line["dryRun"]) for line in read_lines(host.dshd.home.audit)]
    assert audited == [([1], True), ([2], False), ([2], False)]


def test_a_drop_holds_after_a_resume_and_the_log_is_dshs_after_uninstalling(host):
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2)
    host.dshd.drop("main", 1)
    with host.sdk() as dsh:
        dsh.resume_session(SESSION)
        ask(host, dsh, 3)
    assert turns_in(host.prompt) == [2, 3]
    host.dshd.run("uninstall")
    with host.sdk() as dsh:
        dsh.resume_session(SESSION)
        ask(host, dsh, 4)
    assert turns_in(host.prompt) == [1, 2, 3, 4]


@pytest.mark.parametrize("daemon_up", [True, False])
def test_a_fork_follows_its_ancestors_for_inherited_turns_only(host, daemon_up, names_parent):
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2, 3)
        host.dshd.drop("main", 2, 3)
        if not daemon_up:
            host.dshd.run("stop")
        host.remote("fork", session=SESSION, afterTurn=2, child="child", namesParent=names_parent)
        dsh.resume_session("child")
        ask(host, dsh, 13, 14, session="child")
        assert turns_in(host.prompt) == [1, 13, 14]
        host.remote("fork", session="child", afterTurn=3, child="grandchild", namesParent=names_parent)
        dsh.resume_session("grandchild")
        ask(host, dsh, 24, session="grandchild")
        assert turns_in(host.prompt) == [1, 13, 24]
        host.dshd.run("undrop", "child")
        ask(host, dsh, 15, session="child")
        assert turns_in(host.prompt) == [1, 2, 13, 14, 15]


def test_a_new_fork_uses_its_parents_saved_answer_when_dshd_cannot_run_at_all(host, names_parent):
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2)
        host.dshd.drop("main", 1)
        host.dshd.run("stop")
        host.dshd.home.installation.unlink()
        host.remote("fork", session=SESSION, afterTurn=2, child="child", namesParent=names_parent)
        dsh.resume_session("child")
        ask(host, dsh, 3, session="child")
    assert turns_in(host.prompt) == [2, 3]


@pytest.mark.parametrize("daemon_up", [True, False])
def test_a_fork_of_a_fork_follows_ancestors_that_were_deleted_before_dshd_saw_it(host, daemon_up, names_parent):
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2)
        host.dshd.drop("main", 1)
        host.remote("fork", session=SESSION, afterTurn=2, child="child", namesParent=names_parent)
        dsh.resume_session("child")
        ask(host, dsh, 3, 4, session="child")
        host.dshd.drop("child", 3)
        host.dshd.run("stop")
        host.remote("fork", session="child", afterTurn=4, child="grandchild", namesParent=names_parent)
    for name in (SESSION, "child"):
        shutil.rmtree(next(host.home.glob(f"sessions/*/{name}")))
    if daemon_up:
        host.dshd.run("start")
    with host.sdk() as dsh:
        dsh.resume_session("grandchild")
        ask(host, dsh, 5, session="grandchild")
    assert turns_in(host.prompt) == [2, 4, 5]


def test_a_forked_subagent_does_not_see_a_dropped_turn(host):
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2)
        host.dshd.drop("main", 1)
        host.mock.script(call("subagent_fork", description="check", prompt="CHILD-TASK"))
        dsh.run("Delegate.", session_id=SESSION)
        [child, *_] = wait_for(lambda: [request for request in host.mock.requests if request.session_id != SESSION])
    assert "CHILD-TASK" in child.prompt and turns_in(child.prompt) == [2]


@pytest.mark.parametrize("daemon_up", [True, False])
@on_both_models
def test_a_dropped_turn_does_not_come_back_in_a_summary(host, model, daemon_up):
    with host.sdk(model=model) as dsh:
        ask(host, dsh, 1, 2, 3, tokens=3000)
    host.dshd.drop("main", 2)
    if not daemon_up:
        host.dshd.run("stop")
    with host.sdk(model=model, patches=[host.compact_at(18_000)]) as dsh:
        dsh.resume_session(SESSION)
        ask(host, dsh, 4, 5, 6, 7, tokens=3000)
    assert turns_in(host.prompts("compaction")[0])[:2] == [1, 3]
    assert not any(2 in turns_in(request.prompt) for request in host.mock.requests[3:])
    assert "MOCK SUMMARY" in host.prompt
    assert "compaction" in [line["purpose"] for line in read_lines(host.dshd.home.audit)]
    assert "follows that summary" in host.dshd.run("undrop", "main").stdout


def test_a_manual_compaction_straight_after_a_drop_succeeds_without_the_turn(host):
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2, 3, tokens=1000)
        host.dshd.drop("main", 2)
        assert host.remote("command", session=SESSION, text="/compact")["result"]["kind"] == "success"
    assert [turns_in(prompt) for prompt in host.prompts("compaction")] == [[1, 3]]


@pytest.mark.parametrize("state", ["kept", "dropped", "dropped, daemon down"])
def test_a_resume_compacts_by_what_is_sent_and_not_by_the_log(host, state):
    with host.sdk() as dsh:
        ask(host, dsh, 1)
        ask(host, dsh, 2, tokens=40_000)
        ask(host, dsh, 3)
    if state != "kept":
        host.dshd.drop("main", 2)
    if state.endswith("down"):
        host.dshd.kill()
    with host.sdk(patches=[host.compact_at(30_000, retain=10)]) as dsh:
        dsh.resume_session(SESSION)
        ask(host, dsh, 4, 5)
    assert bool(host.prompts("compaction")) == (state == "kept")


def test_the_meter_still_believes_the_provider_when_its_own_count_is_too_low(host):
    """DSH counts Chinese at less than half. A discount must not hide that the real prompt is over the threshold."""
    host.mock.count = real_prompt_tokens
    with host.sdk(patches=[host.compact_at(20_000, retain=10)]) as dsh:
        ask(host, dsh, 1, tokens=1)
        host.dshd.write_rules({"main": {"dropTurns": [[2, 2]]}})
        ask(host, dsh, 2, tokens=30_000)
        dsh.run("这个函数为什么会超时？" * 3000, session_id=SESSION)
        assert not host.prompts("compaction")
        ask(host, dsh, 4)
    assert host.prompts("compaction")


@on_both_models
def test_dsh_never_suffers_and_the_prompt_cache_stays_warm_when_the_daemon_is_killed_or_hung(host, model):
    with host.sdk(model=model) as dsh:
        ask(host, dsh, 1, 2)
        host.dshd.drop("main", 1)
        host.dshd.kill()
        ask(host, dsh, 3)
        host.dshd.run("start")
        ask(host, dsh, 4)
        with host.dshd.hung():
            ask(host, dsh, 5)
        ask(host, dsh, 6)
        assert turns_in(host.prompt) == [2, 3, 4, 5, 6]
        prompts = host.prompts()[2:]
        assert all(later.startswith(earlier) for earlier, later in pairwise(prompts))

        host.dshd.home.rules.unlink()  # Only a shim that has connected again learns of this.
        ask(host, dsh, 7)
        assert 1 in turns_in(host.prompt)
    assert [line["turn"] for line in read_lines(host.dshd.home.audit)] == [3, 4, 5, 6]
    assert {"down", "timeout"} <= {line["code"] for line in read_lines(host.dshd.home.shim_trace)}


@pytest.mark.parametrize("wrong", ["garbage", "shape", "unpaired", "system prompt"])
async def test_dsh_never_suffers_from_a_wrong_daemon(host, wrong):
    async def serve(requests, replies):
        async for line in requests:
            reply = "<html>" if wrong == "garbage" else json.dumps({"id": json.loads(line)["id"], **body})
            replies.write(reply.encode() + b"\n")

    with host.sdk() as dsh:
        host.mock.script(call("glob", pattern="*"))
        ask(host, dsh, 1)
    host.dshd.run("stop")
    kind = "tool/result" if wrong == "unpaired" else "system/message"
    [victim] = [event["data"]["message"]["id"] for event in host.events(SESSION) if event["type"] == kind]
    answer = {"version": 1, "revision": "r", "drop": {victim: [1, 1, 1]}, "dryRun": {}, "restore": {}}
    body = {"ok": True, "answer": 7 if wrong == "shape" else answer}
    async with listening(host.dshd.home.socket, lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader(), serve)):
        with host.sdk() as dsh:
            await asyncio.to_thread(lambda: (dsh.resume_session(SESSION), ask(host, dsh, 2)))
    assert host.prompt.startswith(host.prompts()[-2]) and not host.dshd.home.audit.exists()
    assert {"garbled", "invalid-answer"} & {line["code"] for line in read_lines(host.dshd.home.shim_trace)}


def test_two_dsh_processes_share_one_home(host):
    host.dshd.write_rules({name: {"dropTurns": [[1, 1]]} for name in ("a", "b")})

    def converse(name):
        with host.sdk() as dsh:
            for number in range(1, 11):
                dsh.run(f"QUESTION-{number}", session_id=name)

    with ThreadPoolExecutor() as pool:
        list(pool.map(converse, "ab"))
    audit = read_lines(host.dshd.home.audit)
    for name in "ab":
        last = [request for request in host.mock.requests if request.session_id == name][-1]
        assert "QUESTION-10" in last.prompt and not re.search(r'"QUESTION-1"', last.prompt)
        assert [line["turn"] for line in audit if line["sessionId"] == name] == list(range(2, 11))
    stats = host.dshd.json("stats")
    assert (stats["spent"]["requests"], stats["drops"]["requests"]) == (20, 18)


def test_an_editors_change_holds_even_with_the_daemon_down(host):
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2)
        host.dshd.run("stop")
        host.dshd.write_rules({"main": {"dropTurns": [[1, 1]]}})
        ask(host, dsh, 3)
    assert turns_in(host.prompt) == [2, 3]


def test_a_drop_in_the_middle_of_a_turn_holds_from_its_next_step(host):
    def drop_and_go_on(_request):
        host.dshd.drop("main", 1)
        return call("glob", pattern="*")

    with host.sdk() as dsh:
        ask(host, dsh, 1)
        host.mock.script(drop_and_go_on)
        ask(host, dsh, 2)
    assert [turns_in(prompt) for prompt in host.prompts()[1:]] == [[1, 2], [2]]


def test_the_ledger_is_honest_about_a_drop_that_came_and_went_while_the_daemon_was_down(host):
    figures = []
    for session, daemon_up in (("up", True), ("no", False)):
        host.dshd.configure("[inject]\nenabled = false")
        host.mock.forget()
        with host.sdk() as dsh:
            ask(host, dsh, 1, 2, session=session, tokens=2000)
            host.dshd.run("start" if daemon_up else "stop")
            host.dshd.drop(session, 1)
            ask(host, dsh, 3, session=session)
            host.dshd.run("undrop", session)
            ask(host, dsh, 4, session=session)
        host.dshd.run("start")
        figures.append(host.dshd.json("stats", "--session", session)["drops"])
    assert figures[0] == figures[1] and figures[0]["coldTokens"] > 2000
