"""What keeps hooks quick must change no answer."""

import asyncio
import json
import random
import threading

import pytest

from dshd.api import features, replays
from dshd.base import tasks
from dshd.base.errors import DshdError
from dshd.demo.samples import failing_test_run
from dshd.explain import adviser
from dshd.platform import children
from dshd.sessions import apart
from dshd.store import lastgood
from tests.support.agent import InProcess, note_applied, numbered_file
from tests.support.logs import caught_up, follow, random_session
from tests.unit.test_advice import TimedLog


async def test_upkeep_waits_for_a_lull_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(tasks, "LULL_S", 3600)
    monkeypatch.setattr(tasks, "LONGEST_WAIT_S", 0.05)
    lull = tasks.Lull()
    await lull.wait()
    lull.interrupt()
    waiting = asyncio.create_task(lull.wait())
    await asyncio.sleep(0)
    assert not waiting.done()
    await waiting


def test_a_settled_file_is_not_read_again_and_no_edit_is_missed(tmp_path, monkeypatch):
    path, reads = tmp_path / "file", []
    file = lastgood.LastGood(path, tmp_path / "copies", str, "absent", None)
    monkeypatch.setattr(lastgood, "_stamp_of", lambda path: (path.stat().st_size,) if path.exists() else ())
    assert file.current() == "absent"
    for text in ("one", "two"):  # Two quick saves, with the same stamp.
        path.write_text(text)
        assert file.current() == text
    monkeypatch.setattr(lastgood, "SETTLED_S", -1)
    monkeypatch.setattr(lastgood, "read_bytes", lambda path: reads.append(path) or path.read_bytes())
    assert [file.current() for _ in range(5)] == ["two"] * 5 and len(reads) == 1
    path.write_text("three")
    assert file.current() == "three"


@pytest.mark.parametrize("raises", [False, True])
async def test_work_on_a_session_that_grew_meanwhile_is_done_again(new_log, monkeypatch, raises):
    monkeypatch.setattr(apart, "LONG_MESSAGES", 0)
    log = new_log().chat(1)
    tail, threads = follow(log.path), []
    session = caught_up(tail)

    def count_turns():
        turns = len(session.turns)
        threads.append(threading.current_thread())
        if len(threads) == 1:
            log.chat(1)
            caught_up(tail)
            if raises:
                raise RuntimeError("dictionary changed size during iteration")
        return turns

    assert await apart.worked_out(session, count_turns) == 2 and threading.current_thread() not in threads
    with pytest.raises(ZeroDivisionError):
        await apart.worked_out(session, lambda: 1 / 0)


def test_a_long_session_gets_the_same_views_from_a_thread(new_log, service, monkeypatch):
    random_session(new_log("s"), random.Random(3), 12).chat(3)
    asked = {"turns": {}, "items": {}, "explain": {}, "previewSweep": {}, "previewDrop": {"from": 14}}
    asked["previewBudget"] = {"budget": 100, "keep": 1, "gentle": True}
    on_the_loop = [service.call(op, session="s", **fields) for op, fields in asked.items()]
    monkeypatch.setattr(apart, "LONG_MESSAGES", 0)
    assert [service.call(op, session="s", **fields) for op, fields in asked.items()] == on_the_loop


@pytest.mark.parametrize("seed", range(2))
def test_an_explanation_that_goes_on_from_the_last_equals_a_fresh_one(dshd, new_log, service, seed):
    log, rng, traces = new_log("s"), random.Random(seed), set()
    for _ in range(15):
        random_session(log, rng, 1)
        if rng.random() < 0.4:
            dshd.write_rules({"s": {"dropTurns": [[log.turn_number] * 2]}})
            note_applied(dshd.home, log, service.call("modelRequest", sessionId="s")["answer"])
        fresh = InProcess(dshd.home)
        assert service.call("explain", session="s") == fresh.call("explain", session="s")
        fresh.close()
        traces.add(service.features.explainer.tracer._kept.tail)
    assert len(traces) == 1


def test_an_explanation_starts_afresh_for_other_prices_another_language_or_a_lost_journal(dshd, new_log, service):
    def explained(**more):
        return service.call("explain", session="s", **more)

    log = new_log("s").turn("word " * 3000, "ok").turn("other " * 200, "ok").turn("more " * 1000, "ok")
    dshd.write_rules({"s": {"dropTurns": [[2, 2]]}})
    note_applied(dshd.home, log, service.call("modelRequest", sessionId="s")["answer"])
    log.leave_out(10, log.prompt_tokens - 1500)
    log.chat(1)
    assert "dropped" in explained()["requests"][-1]["cold"]["detail"]
    assert not explained(language="zh")["requests"][-1]["cold"]["detail"].isascii()
    in_dollars = explained()["requests"][0]["cost"]
    dshd.configure("ledger.currency = 'CNY'")
    assert explained()["requests"][0]["cost"] > 3 * in_dollars
    (dshd.home.applied / "s").unlink()
    assert "dropped" not in explained()["requests"][-1]["cold"]["detail"]


def test_worker_processes_give_what_one_process_gives(dshd, cli, monkeypatch, tmp_path):
    for number in range(3):
        log = TimedLog(dshd.home.sessions, f"s{number}").reads("a", "a", lines=100 * (number + 1))
        log.start_turn("修复 \ud83d")
        for _ in range(12):
            log.tool("bash", {"command": "pytest"}, failing_test_run() + numbered_file(number))
        log.end_turn("No luck.")
    TimedLog(dshd.home.sessions, "torn").path.write_bytes(b"not zstd")

    def answers():
        emitted = tmp_path / "emitted"
        replayed = cli("ab", "--ceiling", "3K", "--emit", emitted, as_text=True)
        return replayed, emitted.read_bytes(), cli("ab"), cli("advise")

    alone, calls = answers(), []
    assert "Skipped" in alone[0] and alone[1] and alone[2]["guardStops"] and alone[3]["advice"]
    for module in (replays, adviser):
        monkeypatch.setattr(module, "WORTH_PROCESSES_BYTES", 0)
    call = children.call_in_process
    monkeypatch.setattr(children, "call_in_process", lambda *given: calls.append(given) or call(*given))
    assert answers() == alone and len(calls) >= 3


async def test_a_worker_gives_its_result_and_its_failure_is_named():
    assert await children.call_in_process(json.loads, '"值"') == "值"
    with pytest.raises(DshdError, match=r"ended with status 1: .*JSONDecodeError"):
        await children.call_in_process(json.loads, "{")


def test_a_secret_that_is_typed_after_a_search_is_hidden_from_the_model_in_the_next(new_log, service):
    def found():
        return json.dumps(service.call("search", query="staging", asker="asker")["hits"])

    new_log("asker").chat(1)
    log = new_log("s").turn("Use Qx7-walrus9 there", "Staging takes Qx7-walrus9, and later Zk4-otter22.")
    assert "walrus9" not in found() and "otter22" in found()
    log.turn("Now use Zk4-otter22", "ok")
    assert "otter22" not in found() and "Staging" in found()


def test_logs_that_come_while_many_are_indexed_stay_in_the_index(dshd, new_log, service, monkeypatch):
    async def index_while_another_comes(*_):
        new_log("late").turn("xylophone lessons", "ok")
        await service.perform("search", query="xylophone")

    new_log("early").chat(1)
    monkeypatch.setattr(features, "WORTH_A_PROCESS", 0)
    monkeypatch.setattr(features, "run_module", index_while_another_comes)
    service.run(service.features.follow_missed())
    service.call("ping")
    assert b"xylophone" in dshd.home.search_index.read_bytes()
