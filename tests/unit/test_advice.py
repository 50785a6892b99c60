"""`advise`, the warnings before a dear moment, and why a request cost more, on made-up logs."""

import asyncio
import random

import pytest

from dshd.base.clock import HOUR_MS, MINUTE_MS, now_ms
from dshd.costs.caches import Lifetime, lifetime_of
from dshd.index.spending import Pause
from dshd.scalpel.plan import Plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.sweep import timing
from dshd.sessions.standing import pieces_of_text
from dshd.sessions.usage import Model
from tests.support.agent import numbered_file
from tests.support.logs import Log, caught_up, follow, random_session

PEAK_MS = 1_797_213_600_000  # Monday 14 December 2026, 02:00 UTC.
FLASH = Model("deepseek-official", "deepseek-flash")


class TimedLog(Log):
    """Each event comes a second after the last, unless the test moves `time_ms`."""

    time_ms = PEAK_MS

    def add(self, kind, data, **envelope):
        event = super().add(kind, data, **envelope)
        event["time"] = self.time_ms = self.time_ms + 1000
        return event

    def reads(self, *names, lines=600):
        for name in names:
            self.start_turn("Read it.")
            self.tool("read", {"file_path": f"{name}.py"}, numbered_file(lines, name))
            self.end_turn("Read.")
        return self

    def header(self, effort="high", tools=()):
        schemas = [{"name": name, "description": "Finds things. " * 2000} for name in tools]
        config = {"model": "deepseek-flash", "reasoningEffort": effort}
        self.add("request/header", {"header": {"config": config, "tools": schemas}})
        self.leave_out(-6000 * len(tools) if not self.turn_number else 0, 0)


def ago(dshd, name, time_ms):
    log = TimedLog(dshd.home.sessions, name)
    log.time_ms = now_ms() - time_ms
    return log


def kinds(result):
    return {one["kind"]: one["saving"] for one in result["advice"]}


def test_no_money_is_counted_twice(dshd, cli):
    """Every fault at once, in peak hours. What is left after all the savings is the work itself, at half price."""
    log, clean = TimedLog(dshd.home.sessions, "wasteful"), TimedLog(dshd.home.sessions, "clean")
    clean.time_ms -= 3 * HOUR_MS
    clean.header()
    log.header(tools=["mcp__tracker__find"])
    for one in (log, clean):
        one.reads("a", "b", "a").chat(3)
    log.header("max", ["mcp__tracker__find"])
    for one in (log, clean):
        one.chat(3).start_turn("Fix it.")
    for one, rounds in ((log, 60), (clean, 5)):
        for _ in range(rounds):
            one.tool("bash", {"command": "make"}, "failed")
        one.end_turn("No luck.")
    found = kinds(cli("advise"))
    wasteful, tidy = (cli("explain", name)["cost"] for name in ("wasteful", "clean"))
    assert set(found) == {"server", "effort", "loop", "peak"}
    assert sum(found.values()) == pytest.approx(wasteful - tidy, rel=0.03)


def test_a_period_small_findings_and_the_first_line(dshd, cli):
    old = TimedLog(dshd.home.sessions, "old").reads("a")
    assert set(kinds(cli("advise"))) == {"peak"} and not cli("advise", "--since", "2026-12-15")["advice"]
    assert cli("advise")["advice"][0]["text"] in cli(as_text=True)
    dshd.configure("ledger.currency = 'CNY'")
    assert kinds(cli("advise"))["peak"] == pytest.approx(cli("cost")["total"]["cost"] / 2)
    old.billed("2026-12-13T02:00Z", miss=10**7)
    assert not cli("advise")["advice"]


def test_what_subagents_spent_is_named_and_claims_no_saving(dshd, cli):
    TimedLog(dshd.home.sessions, "parent").reads("a")
    assert "subagents" not in kinds(cli("advise"))
    TimedLog(dshd.home.sessions, "child", origin="subagent", parentSession="parent").reads("b")
    [found] = [one for one in cli("advise")["advice"] if one["kind"] == "subagents"]
    assert found["saving"] == 0 and found["atStake"] == pytest.approx(cli("explain", "child")["cost"])
    assert cli(*found["action"].split("`")[1].split()[1:])["limits"]["session"]


def test_a_server_that_any_session_calls_is_not_unused(dshd, cli):
    for name in ("one", "two"):
        log = TimedLog(dshd.home.sessions, name)
        log.header(tools=["mcp__tracker__find"])
        log.chat(3)
    assert "server" in kinds(cli("advise"))
    log.start_turn("Find it.")
    log.tool("mcp__tracker__find", {}, "Found.")
    assert "server" not in kinds(cli("advise"))


def test_work_that_comes_back_to_an_earlier_file_is_not_unrelated(dshd, cli):
    log = TimedLog(dshd.home.sessions, "s").reads("a", lines=3000).reads("b").reads("c", "d", lines=9).chat(30)
    assert "unrelated" in kinds(cli("advise"))
    log.reads("a", lines=9)
    assert "unrelated" not in kinds(cli("advise"))


def test_reasoning_explains_a_dear_request_and_claims_no_saving(dshd, cli):
    log = TimedLog(dshd.home.sessions, "s").chat(4)
    log.start_turn("Think.")
    log.tool("bash", {"command": "ls"}, "a")
    log.time_ms += 60_000
    log._reply(
        [{"type": "reasoning", "text": "Hm, well. " * 9000}, {"type": "text", "text": "Yes."}], "Hm, well. " * 9000
    )
    log.end_turn(None)
    explained = cli("explain", log.chat(3).id)
    [dear] = [row for row in explained["requests"] if "reasoning" in (row["reason"] or "")]
    assert dear["turn"] == 5 and sum(dear["split"].values()) == pytest.approx(dear["cost"]) == 2 * dear["peakAdded"]
    assert (explained["turns"][0]["modelMs"], explained["turns"][0]["toolsMs"]) == (62_000, 2000)
    assert (
        "tokens of reasoning" in cli("explain", "s", "--money", as_text=True) and kinds(cli("advise"))["reasoning"] == 0
    )


@pytest.mark.parametrize(("idle_ms", "is_cold"), [(10 * MINUTE_MS, False), (30 * HOUR_MS, True)])
def test_a_cut_is_free_and_advised_only_once_the_cache_has_expired(dshd, cli, idle_ms, is_cold):
    ago(dshd, "s", idle_ms).reads("a", lines=900).reads(*"bcd")
    preview, explained = cli("drop", "s", "1", "--dry"), cli("explain", "s")
    assert (preview["paybackRequests"] == 0) == (preview["coldCost"] == 0) == explained["outlook"]["isCold"] == is_cold
    assert ("item" in {advice["kind"] for advice in explained["advice"]}) == is_cold
    assert ("The next message will cost" in cli("turns", "s", as_text=True)) == is_cold
    assert ("earned back" in cli("drop", "s", "1", "--dry", as_text=True)) != is_cold


def test_the_lifetime_of_the_cache_is_learnt_from_the_logs(dshd, cli):
    dshd.home.own.mkdir(parents=True)
    ago(dshd, "s", 50 * MINUTE_MS).reads("a", "b")
    assert not cli("turns", "s")["outlook"]["isCold"]
    past = TimedLog(dshd.home.sessions, "past").reads("a")
    for minutes in (10, 40, 20, 45, 90):
        past.time_ms += minutes * MINUTE_MS
        past.leave_out(0, past.prompt_tokens if minutes < 30 else 0)
        past.chat(2)
    dshd.run("cost")
    assert "in your logs it lasts less than 40 minutes" in cli("turns", "s")["outlook"]["cache"]


def test_a_lifetime_needs_enough_pauses_of_the_same_provider():
    def pauses(model, *hours, warm):
        return [Pause(model, length * HOUR_MS, warm) for length in hours]

    usual = Lifetime(12 * HOUR_MS)
    assert lifetime_of(FLASH, pauses(FLASH, 1, 2, warm=False)) == usual
    assert lifetime_of(FLASH, pauses(Model("other", "deepseek-flash"), 1, 2, 3, warm=False)) == usual
    assert lifetime_of(FLASH, pauses(FLASH, 20, 30, 70, warm=True)).gone_ms > 70 * HOUR_MS
    stray = pauses(FLASH, 1, 4, 5, 6, warm=False) + pauses(FLASH, 2, 2, 3, warm=True)
    assert lifetime_of(FLASH, stray).gone_ms == 4 * HOUR_MS


@pytest.mark.parametrize(("idle_ms", "sweeps"), [(10 * MINUTE_MS, False), (30 * HOUR_MS, True)])
def test_a_ceiling_sweeps_early_when_the_cache_is_cold_anyway(dshd, service, idle_ms, sweeps):
    log = ago(dshd, "s", idle_ms).reads(*"abcdef")
    dshd.configure(f"[sweep]\nceiling = {log.prompt_tokens * 3 // 2}\nkeepRequests = 2")
    assert ("cuts" in service.call("modelRequest", sessionId="s")["answer"]) == sweeps
    assert not service.call("turns", session="s")["notices"]


@pytest.mark.parametrize(("pause_ms", "sweeps"), [(10 * MINUTE_MS, 0), (30 * HOUR_MS, 1)])
def test_a_replay_sweeps_early_after_the_same_pause(dshd, cli, pause_ms, sweeps):
    log = TimedLog(dshd.home.sessions, "s").reads(*"abcdef")
    log.time_ms += pause_ms
    dshd.configure(f"[sweep]\nceiling = {log.chat(1).prompt_tokens * 3 // 2}\nkeepRequests = 2")
    assert cli("ab", "--preset", "lossless")["sweeps"] == sweeps


def test_a_session_that_stays_above_its_ceiling_is_searched_ever_more_rarely(dshd, monkeypatch):
    log, searched = Log(dshd.home.sessions, "s").chat(1), []
    monkeypatch.setattr(timing, "under_ceiling", lambda session, *_, **__: searched.append(len(session.surface)))
    tail, clock, plan = follow(log.path), timing.Timing(), Plan()
    for _ in range(1000):
        log.chat(1)
        clock.due(caught_up(tail), Rule(), plan, 10, 30, is_cold=False)
    assert searched and sum(searched) < 60 * len(tail.fold.surface)


def test_a_plan_that_counts_on_agrees_with_a_fresh_one(dshd):
    log, rng, plan = Log(dshd.home.sessions, "s"), random.Random(1), Plan()
    tail = follow(log.path)
    for _ in range(60):
        random_session(log, rng, 1)
        session = caught_up(tail)
        assert plan.sent_tokens(session) == session.schema_tokens + sum(message.tokens for message in session.surface)


@pytest.mark.parametrize("kind", ["system-prompt", "agent-instructions", "skill-catalog"])
def test_the_pieces_of_a_text_add_up_to_it(kind):
    lines = ["### MCP server: a", "## Next", "Instructions from: 文档/AGENTS.md", "- `x`: y", "text", ""]
    rng = random.Random(2)
    for _ in range(200):
        text = "\n".join(rng.choices(lines, k=rng.randint(0, 9)))
        assert "".join(piece for _, piece in pieces_of_text(kind, text)) == text


def test_what_there_was_no_time_for_is_read_after_the_answer(dshd, service, monkeypatch):
    TimedLog(dshd.home.sessions, "s").reads("a")
    trace, may_read = service.features.adviser._trace, asyncio.Event()

    async def slowly(entry):
        await may_read.wait()
        return await trace(entry)

    async def ask_twice():
        first = await service.perform("advise", waitMs=1)
        may_read.set()
        return first["pending"], (await service.perform("advise"))["pending"]

    monkeypatch.setattr(service.features.adviser, "_trace", slowly)
    assert asyncio.run(ask_twice()) == (1, 0) and dshd.home.surveys.exists()
