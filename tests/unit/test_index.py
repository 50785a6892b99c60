import json
import random

import pytest

from dshd.base.ranges import Ranges
from dshd.daemon import index
from dshd.daemon.state import State
from dshd.demo.synthetic import like_the_host
from dshd.scalpel.context import messages_to_leave_out, turn_row
from dshd.sessions.events import Usage
from dshd.sessions.tail import Tail
from dshd.sessions.turns import Session
from tests.support.logs import message_of, random_session


def described(session):
    rows = [turn_row(turn, Ranges(), {}) for turn in session.turns.values()]
    return rows, [(message.id, message.tokens) for message in session.surface], session.usage, session.title


@pytest.mark.parametrize("seed", range(10))
def test_any_cut_of_a_log_gives_the_same_index_as_one_pass(new_log, seed):
    rng = random.Random(seed)
    log = random_session(new_log(), rng, 15)
    whole, data = log.fold(), log.path.read_bytes()
    assert [message.id for message in whole.surface] == [message_of(event)["id"] for event in log.surface]

    cuts = sorted(rng.sample(range(200, len(data)), 60))
    log.path.write_bytes(data[: cuts[0]])
    tail = Tail(log.path, Session)
    for start, end in zip(cuts, [*cuts[1:], len(data)], strict=True):
        with log.path.open("ab") as file:
            file.write(data[start:end])
        tail.read_to_end()
    assert described(tail.state) == described(whole) and tail.problem is None


@pytest.mark.parametrize("seed", range(10))
def test_every_request_is_valid_under_any_drop_set(new_log, seed):
    rng = random.Random(seed)
    log = random_session(new_log(), rng, 8)
    log.start_turn("still open")
    log.tool("bash", {}, "open result")
    session, surface = log.fold(), [message_of(event) for event in log.surface]
    for bits in range(2**9):
        left_out = messages_to_leave_out(session, Ranges.of_numbers(n + 1 for n in range(9) if bits >> n & 1))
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
    tail = Tail(log.path, Session)
    assert tail.read_to_end().turns[2].prompt == "VANISHES"
    with log.path.open("r+b") as file:
        file.truncate(size)
    del log.events[count:]
    log.turn_number, log._flushed = 1, count
    log.chat(2)  # Same inode, and longer than before.
    assert [turn.prompt for turn in tail.read_to_end().turns.values()] == ["QUESTION-1", "QUESTION-2", "QUESTION-3"]


def test_a_malformed_event_costs_only_itself(new_log):
    log = new_log().chat(1)
    with log.path.open("ab") as file:
        file.write(like_the_host().compress(b'{"type":"user/message","seq":9,"data":7}\nnot json\n[]\n'))
    log.chat(1)
    tail = Tail(log.path, Session)
    assert len(tail.read_to_end().turns) == 2 and "malformed" in tail.problem


def test_tokens_are_what_a_turn_adds_with_reasoning_and_not_the_sum_of_its_requests(new_log):
    log = new_log()
    log.turn("word " * 5000, "ok")
    log.start_turn("short")
    for _ in range(5):
        log.tool("bash", {}, "ok")
    reply = log.message("assistant", "model", "") | {"content": [{"type": "reasoning", "text": "think " * 300}]}
    log.add("assistant/message", {"turn": 2, "step": 0, "message": reply}, surfaceOp="append")
    log.end_turn(None)
    row = turn_row(log.fold().turns[2], Ranges(), {})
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
    assert log.fold().usage == Usage(input=25, output=2)


def test_an_old_fork_is_told_by_its_seed_length(new_log):
    parent = new_log("parent").chat(2)
    child = new_log("child", parentSession="parent", seedLength=len(parent.events))
    child.events, child.turn_number = list(parent.events), 2
    session = child.chat(1).fold()
    assert session.lineage.inherited_turns == 2 and session.own_usage == session.turns[3].usage


async def test_the_index_stays_within_its_bound(dshd, new_log, monkeypatch):
    monkeypatch.setattr(index, "MAX_BYTES", 50_000)
    state = State(dshd.home)
    logs = [new_log(f"s{n}").chat(10) for n in range(10)]
    for log in [*logs, logs[0]]:
        assert len((await state.index.by_id(log.id)).state.session.turns) == 10
    assert 1 <= len(state.index) <= 3


async def test_a_migrated_session_is_read_from_its_newest_log(dshd, new_log):
    log = new_log("s").chat(2)
    log.path.with_name("session.v3.jsonl").write_text(json.dumps({"type": "session", "version": 3, "id": "s"}) + "\n")
    log.path.with_name(log.path.name + ".0a1b.tmp").write_text("not a log")
    state = State(dshd.home)
    assert [entry.path for entry in state.catalog.scan()] == [log.path] == [(await state.index.by_id("s")).path]
