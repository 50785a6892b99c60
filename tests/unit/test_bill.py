"""Every view has the same bill, and it holds all of the money, once."""

import json
import random
import shutil
from datetime import datetime

import pytest

from dshd.store import jsonl
from tests.support.agent import numbered_file

M = 1_000_000
PEAK = "2026-12-16T02:00Z"
MODELS = [
    ("deepseek-official", "deepseek-flash"),
    ("deepseek-account", "deepseek-v4-pro"),
    ("anthropic", "claude-sonnet-4-5"),
    ("relay", "deepseek-flash"),
]


def ms(when):
    return round(datetime.fromisoformat(when).timestamp() * 1000)


def by_session(cli):
    return {row["key"]: row["cost"] for row in cli("cost", "--by", "session")["rows"]}


def delete(log):
    shutil.rmtree(log.path.parent)


class Spender:
    """Writes random requests, and adds up their tokens without dshd's code."""

    def __init__(self, rng, clock, home):
        self.rng, self.clock, self.home, self.tokens = rng, clock, home, 0

    def usage(self, *, counts=True):
        names = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens")
        usage = {name: self.rng.randrange(1, 120_000) for name in names}
        self.tokens += sum(usage.values()) if counts else 0
        self.clock.ms += self.rng.choice([0, 0, 600_000, 3_600_000, 86_400_000 * 4])
        return usage

    def turn(self, log):
        rng, (provider, model) = self.rng, self.rng.choice(MODELS)
        log.start_turn("go")
        log.add("request/header", {"header": {"config": {"provider": provider, "model": model}}})
        step = {"turn": log.turn_number, "step": 1}
        for is_retried in rng.choice([[], [], [True], [True, True], [False], [True, False]]):
            chunk = {"type": "usage", "usage": self.usage(counts=is_retried)}
            log.add(
                *rng.choice(
                    [("assistant/attempt", step | {"stream": [chunk]}), ("assistant/chunk", step | {"chunk": chunk})]
                )
            )
            if is_retried:
                log.add("llm/retry-started", step)
        usage, reply = self.usage(), log.message("assistant", "model", "done")
        reply["source"] |= {"provider": provider, "model": model}
        log.add("assistant/message", step | {"message": reply, "usage": usage}, surfaceOp="append")
        log.end_turn(None)
        if rng.random() < 0.3:
            log.compact(log.turn_number)
            self.tokens += 970
        if rng.random() < 0.3:
            call = {
                "sessionId": log.id,
                "purpose": "title",
                "provider": provider,
                "model": model,
                "usage": self.usage(),
            }
            fee = {"sessionId": log.id, "purpose": "search-api", "provider": "deepseek-official", "model": "search"}
            jsonl.append(self.home.unlogged_calls, [line | {"time": self.clock.ms} for line in (call, fee)])


@pytest.mark.parametrize("seed", range(12))
def test_the_figures_are_honest_every_view_has_the_same_sum(seed, clock, dshd, cli, new_log, service):
    rng, clock.ms = random.Random(seed), ms("2026-08-10T00:00Z")
    spender, logs = Spender(rng, clock, dshd.home), [new_log("s0")]
    spender.turn(logs[0])
    for number in range(1, 14):
        log, deed = rng.choice(logs), rng.choice(["turn", "turn", "new", "fork", "subagent"])
        if deed == "fork":
            logs.append(log.fork(f"s{number}", rng.randint(1, log.turn_number), names_parent=rng.random() < 0.5))
        elif deed != "turn":
            logs.append(
                new_log(f"s{number}", **{"origin": "subagent", "parentSession": log.id} if deed == "subagent" else {})
            )
        spender.turn(log if deed == "turn" else logs[-1])

    total, listed = cli("cost")["total"], service.call("sessions")["sessions"]
    same = pytest.approx(total["cost"], abs=1e-6)
    assert sum(total["usage"].values()) == spender.tokens == service.call("stats")["spent"]["tokens"]
    assert service.call("stats")["money"]["spent"] == same == service.call("cost")["total"]["cost"]  # As in the panel.
    assert sum(row["cost"] or 0 for row in listed if not row["subagent"]) == same
    for by in ("day", "week", "project", "session", "model"):
        assert sum(row["cost"] or 0 for row in cli("cost", "--by", by)["rows"]) == same
    for row in listed:
        why, same = service.call("explain", session=row["id"]), pytest.approx(row["cost"] or 0, abs=1e-6)
        assert (why["cost"] or 0) == same == (cli("cost", "--session", row["id"])["total"]["cost"] or 0)
        assert service.call("stats", session=row["id"])["money"]["spent"] == same
        assert sum(part["cost"] or 0 for part in why["requests"] + why["otherCalls"] + why["subagents"]) == same
        assert why["subagentsCost"] == pytest.approx(row["subagentsCost"])

    for log in rng.sample(logs, (len(logs) + 1) // 2):
        delete(log)
    dshd.home.index.unlink()
    for after in (cli("cost")["total"], service.call("cost")["total"]):
        assert (after["usage"], after["cost"]) == (total["usage"], pytest.approx(total["cost"], abs=1e-6))


def test_the_share_of_subagents_is_in_every_view(cli, new_log):
    new_log("boss").billed(PEAK, miss=M)
    new_log("helper", origin="subagent", parentSession="boss").billed(PEAK, miss=3 * M)
    views = ("cost", "cost --short --session boss", "explain boss", "sessions", "stats --session boss")
    assert [view for view in views if "75%" not in cli(*view.split(), as_text=True)] == []


def test_a_deleted_session_stays_on_record_without_its_text_until_the_user_clears_it(dshd, cli, new_log):
    dshd.configure("")
    new_log("kept").billed(PEAK, miss=M)
    gone = new_log("session-gone1234", "/shop").billed(PEAK, miss=2 * M)
    call = {"time": ms(PEAK), "sessionId": gone.id, "purpose": "title", "model": "deepseek-flash"}
    jsonl.append(dshd.home.unlogged_calls, [call | {"usage": {"inputTokens": M}}])
    cli("cost")
    for path in dshd.home.spending.glob("*.json"):
        assert "QUESTION" not in path.read_text()
        path.unlink()
    cli("cost")  # It writes the files again, though no log has changed.
    delete(gone)
    cli("uninstall")
    assert by_session(cli) == {gone.id: 0.9, "kept": 0.3} and cli("cost", "--session", "gone")["total"]["cost"] == 0.9
    assert "gone1234 (deleted) /shop" in cli("cost", "--by", "session", as_text=True)
    assert cli("cost", "--forget-deleted") == {"forgotten": 1} and by_session(cli) == {"kept": 0.3}


def test_the_daemon_records_a_turn_when_it_ends(service, cli, new_log):
    log = new_log("s").billed(PEAK, miss=M)
    service.run(service.features.follow(log.path))
    service.call("ping")  # Lets the background work end.
    delete(log)
    assert by_session(cli) == {"s": 0.3}


def test_a_log_that_is_damaged_or_begun_again_takes_nothing_off_the_record(dshd, cli, new_log, clock):
    dshd.configure("")
    log = new_log("s").billed(PEAK, miss=M)
    size = log.path.stat().st_size
    log.billed(PEAK, miss=M)
    cli("cost")
    for data in (log.path.read_bytes()[:size], b"not a log"):
        log.path.write_bytes(data)
        assert by_session(cli) == {"s": 0.6}
    delete(log)
    new_log("s").billed(PEAK, miss=M)
    assert by_session(cli) == {"s": 0.9}


@pytest.mark.parametrize("turns_seen", [0, 1, 3])
def test_an_inheritance_counts_once_however_much_of_its_parent_was_seen(dshd, cli, new_log, names_parent, turns_seen):
    dshd.configure("")
    parent = new_log("parent")
    for turn in (1, 2, 3):
        parent.billed(PEAK, miss=M)
        if turn == turns_seen:
            cli("cost")
    parent.fork("short", 2, names_parent=names_parent).billed(PEAK, miss=M)
    parent.fork("long", 3, names_parent=names_parent).billed(PEAK, miss=M).fork("nested", 4, names_parent=names_parent)
    delete(parent)
    costs = by_session(cli)
    assert (costs.pop("short"), costs.pop("long"), list(costs.values())) == (0.3, 0.3, [0.9])


@pytest.mark.parametrize(
    "place", ["{project} copy/{name}", "{project}/{name} - 副本", "{project}/{name}.bak", "{project}/Copy of {name}"]
)
def test_a_copied_session_counts_once_and_its_id_names_the_original(dshd, cli, new_log, service, place):
    log = new_log("session-aaaa0000").billed(PEAK, miss=M)
    folder = log.path.parent
    shutil.copytree(
        folder,
        folder.parent.parent / place.format(project=folder.parent.name, name=folder.name),
        copy_function=shutil.copy,
    )
    assert service.features.catalog.find(log.id).path == log.path
    assert by_session(cli) == {log.id: 0.3} and len(cli("sessions")["sessions"]) == 1
    assert len(cli("search", "QUESTION")["hits"]) == 1 and cli("explain", "aaaa")["cost"] == 0.3


def test_sessions_whose_ids_begin_alike_are_no_copies(cli, new_log):
    for name in ("s1", "s10", "s1-copy"):
        new_log(name).billed(PEAK, miss=M)
    assert cli("cost")["total"]["cost"] == 0.9


def test_a_call_that_dsh_logs_too_counts_once_and_a_stopped_answer_is_named(dshd, cli, new_log):
    log, used = new_log().billed(PEAK, miss=1), {"usage": {"inputTokens": 100}}
    title = log.add("session/title", {"title": "T"} | used)
    log.add(
        "assistant/message",
        {"message": log.message("assistant", "model", "So"), "interrupted": True},
        surfaceOp="append",
    )
    log.flush()
    line = {"time": title["time"], "sessionId": log.id, "purpose": "title", "model": "deepseek-flash"} | used
    dshd.home.spending.mkdir(parents=True)
    dshd.home.unlogged_calls.write_text(f'{json.dumps(line)}\n{{"time": "x"}}\n[]\n{{"torn')
    report = cli("cost")
    assert report["total"]["usage"]["inputTokens"] == 101 and "1 stopped answer" in cli("cost", as_text=True)


@pytest.mark.parametrize("has_cache", [True, False])
def test_sizes_follow_the_providers_figure_however_far_it_is_from_the_estimate(cli, new_log, has_cache):
    log, sizes = new_log("s"), [3000, 1200, 2000, 1100, 3100, 1500]  # The estimate is about 2,000.
    prompt = 20
    for size in [0, *sizes]:
        log.start_turn(numbered_file() if size else "hello")
        reply, hit = log.message("assistant", "model", ""), prompt if has_cache and size else 0
        prompt += size
        usage = {"cacheReadTokens": hit, "inputTokens": prompt - hit}
        log.add("assistant/message", {"message": reply, "usage": usage}, surfaceOp="append")
        log.end_turn(None)
    assert [turn["tokens"] for turn in cli("turns", "s")["turns"][1:]] == pytest.approx(sizes, abs=10)
