import asyncio
import json
import random
import weakref

import pytest

from dshd.base.ranges import Ranges
from dshd.demo.synthetic import like_the_host
from dshd.scalpel.context import turn_rows
from dshd.scalpel.missed import Missed
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.rules import Rule
from dshd.sessions import live
from dshd.sessions.usage import Usage
from tests.support.logs import caught_up, follow, message_of, random_session


def described(session):
    rows = turn_rows(list(session.turns.values()), Rule(), Missed(), Plan())
    return rows, [(message.id, message.tokens) for message in session.surface], session.title


@pytest.mark.parametrize("seed", range(10))
def test_any_cut_of_a_log_gives_the_same_session_as_one_pass(new_log, seed):
    rng = random.Random(seed)
    log = random_session(new_log(), rng, 15)
    whole, data = log.fold(), log.path.read_bytes()
    assert [message.id for message in whole.surface] == [message_of(event)["id"] for event in log.surface]

    cuts = sorted(rng.sample(range(200, len(data)), 60))
    log.path.write_bytes(data[: cuts[0]])
    tail = follow(log.path)
    for start, end in zip(cuts, [*cuts[1:], len(data)], strict=True):
        with log.path.open("ab") as file:
            file.write(data[start:end])
        caught_up(tail)
    assert described(tail.fold) == described(whole) and tail.cursor.problem is None


@pytest.mark.parametrize("seed", range(10))
def test_every_request_is_valid_under_any_drop_set(new_log, seed):
    rng = random.Random(seed)
    log = random_session(new_log(), rng, 8)
    log.start_turn("still open")
    log.tool("bash", {}, "open result")
    session, surface = log.fold(), [message_of(event) for event in log.surface]
    for bits in range(2**9):
        plan = make_plan(session, Rule(drop=Ranges.of_numbers(n + 1 for n in range(9) if bits >> n & 1)))
        left_out = {entry.message.id for entry in plan.entries}
        sent = [message for message in surface if message["id"] not in left_out]
        calls = [block["id"] for message in sent for block in message["content"] if block["type"] == "tool-call"]
        assert sorted(calls) == sorted(message["toolCallId"] for message in sent if message["role"] == "tool")
        assert sent[-3:] == surface[-3:]
        assert all(m in sent for m in surface if m["source"]["kind"] not in ("user", "model", "tool"))
    assert len(sent) < len(surface) or session.turns[8].compacted


def test_a_frame_that_dsh_rolls_back_is_forgotten(new_log):
    log = new_log().chat(1)
    size, count = log.path.stat().st_size, len(log.events)
    log.turn("VANISHES", "x")
    tail = follow(log.path)
    assert caught_up(tail).turns[2].prompt == "VANISHES"
    with log.path.open("r+b") as file:
        file.truncate(size)
    del log.events[count:]
    log.turn_number, log._flushed = 1, count
    log.chat(2)  # Same inode, and longer than before.
    assert [turn.prompt for turn in caught_up(tail).turns.values()] == ["QUESTION-1", "QUESTION-2", "QUESTION-3"]


def test_a_malformed_event_costs_only_itself(new_log):
    log = new_log().chat(1)
    with log.path.open("ab") as file:
        file.write(like_the_host().compress(b'{"type":"user/message","seq":9,"data":7}\nnot json\n[]\n'))
    log.chat(1)
    tail = follow(log.path)
    assert len(caught_up(tail).turns) == 2 and "malformed" in tail.cursor.problem


def test_tokens_are_what_a_turn_adds_with_reasoning_and_not_the_sum_of_its_requests(new_log):
    log = new_log()
    log.turn("word " * 5000, "ok")
    log.start_turn("short")
    for _ in range(5):
        log.tool("bash", {}, "ok")
    reply = log.message("assistant", "model", "") | {"content": [{"type": "reasoning", "text": "think " * 300}]}
    log.add("assistant/message", {"turn": 2, "step": 0, "message": reply}, surfaceOp="append")
    log.end_turn(None)
    row = turn_rows([log.fold().turns[2]], Rule(), Missed(), Plan())[0].to_json()
    assert 300 < row["tokens"] < 700 and row["usage"]["cacheReadTokens"] > 20_000


def test_a_later_figure_for_a_step_replaces_the_earlier_unless_a_retry_came_between(new_log):
    log = new_log()
    log.start_turn("q")
    for tokens, retried in ((10, False), (20, True), (5, False)):
        stream = [{"type": "chunk", "chunk": {"type": "usage", "usage": {"inputTokens": tokens, "outputTokens": 1}}}]
        log.add("assistant/attempt", {"turn": 1, "step": 1, "stream": stream})
        if retried:
            log.add("llm/retry-started", {"turn": 1, "step": 1})
    log.end_turn(None, "error")
    assert log.fold().turns[1].usage == Usage(input=25, output=2)


def test_an_old_fork_is_told_by_its_seed_length(new_log, service):
    parent = new_log("parent").chat(2)
    child = new_log("child", parentSession="parent", seedLength=len(parent.events))
    child.events, child.turn_number = list(parent.events), 2
    session = child.chat(1).fold()
    assert session.lineage.inherited_turns == 2
    [row] = service.call("sessions", limit=1)["sessions"]
    assert row["ownUsage"] == session.turns[3].usage.to_json() != row["usage"]


def test_views_stay_within_their_bound_and_never_cost_a_hook_its_session(service, new_log, monkeypatch):
    for bound in ("MAX_VIEWED", "MAX_IN_USE"):
        monkeypatch.setattr(live, bound, 1)
    logs, sessions = [new_log(f"s{n}").chat(10) for n in range(14)], service.features.sessions
    in_use = [service.run(sessions.in_use(log.id)) for log in logs[:4]]
    viewed = weakref.ref(service.run(sessions.named("s4")))
    for log in logs:
        service.call("turns", session=log.id)
    service.call("sessions")
    assert [service.run(sessions.in_use(log.id)) for log in logs[:4]] == in_use
    assert len(sessions) == 5 and viewed() is None  # Freed at once, with no wait for the collector.
    for log in logs:
        service.call("modelRequest", sessionId=log.id)
    assert len(sessions) == live.ALWAYS_IN_USE


def test_a_migrated_session_is_read_from_its_newest_log(service, new_log):
    log = new_log("s").chat(2)
    log.path.with_name("session.v3.jsonl").write_text(json.dumps({"type": "session", "version": 3, "id": "s"}) + "\n")
    log.path.with_name(log.path.name + ".0a1b.tmp").write_text("not a log")
    session = service.run(service.features.sessions.in_use("s"))
    assert (
        [entry.path for entry in service.run(service.features.catalog.newest_first())]
        == [log.path]
        == [session.cursor.path]
    )


def test_overlapping_calls_share_one_reading_of_a_fork(service, new_log):
    new_log("parent").chat(400).fork("fork", 400)

    async def together():
        return await asyncio.gather(*(service.features.sessions.in_use("fork") for _ in range(5)))

    assert len(set(service.run(together()))) == 1


def test_a_fork_that_is_seen_before_its_log_is_whole_still_finds_its_parent(service, new_log):
    fork = new_log("parent").chat(2).fork("fork", 2)
    whole = fork.path.read_bytes()
    fork.path.write_bytes(whole[:-1])
    assert not service.run(service.features.sessions.in_use("fork")).ancestors
    fork.path.write_bytes(whole)
    assert service.run(service.features.sessions.in_use("fork")).ancestors == [("parent", 2)]
