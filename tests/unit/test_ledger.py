import json
import os
import re
import time
from datetime import UTC, datetime

import pytest

from dshd.base.clock import now_ms
from dshd.base.tokens import estimate
from dshd.costs import files
from dshd.demo.samples import failing_test_run
from dshd.sessions import recent
from dshd.store import jsonl
from tests.support.agent import Agent, numbered_file, original_of
from tests.support.product import BALANCED, read_lines

pytestmark = pytest.mark.usefixtures("balanced")

FLAT_PRICES = '[[ledger.prices]]\nmodel = "deepseek-flash"\ncacheHit = 1e6\ncacheMiss = 5e7\noutput = 2e8\n'


def goes_cold(agent):
    """The next request, which a cut has left with no hits."""
    agent.log.leave_out(0, warm_tokens=0)
    agent.log.tool("bash", {}, "ok")


def test_the_ledger_is_honest_each_saving_is_booked_once_across_restarts_and_forks(agent, service, dshd):
    shown = agent.shell("pytest -v", failing_test_run())
    agent.next_turn()
    service.restart()  # Before anything was booked.
    saved = estimate(failing_test_run()) - estimate(shown)
    others = dict.fromkeys(("dedupe", "edg", "reread", "inject", "summary", "follow-up"), 0)
    assert agent.stats()["accounts"] == {"trim": saved, **others}
    service.restart()
    before = agent.stats()
    fork = Agent(agent.log.fork("fork", 1), service)
    fork.log.end_turn("one call")
    assert fork.stats()["spent"]["requests"] == 1
    total = service.call("stats")
    assert total["net"] == saved and total["spent"]["requests"] == before["spent"]["requests"] + 1
    [line] = read_lines(dshd.home.metrics)
    assert (line["sessionId"], line["kind"], line["tokens"], line["version"]) == ("s", "trim", saved, 1)
    assert [[group[key] for group in total[by]] for by, key in (("bySession", "sessionId"), ("byTool", "tool"))] == [
        ["s"],
        ["bash"],
    ]
    assert total["byDay"][0]["net"] == saved


def test_the_credit_for_output_that_dsh_would_have_spilled_is_at_most_its_inline_limit(agent):
    shown = agent.shell("pytest", "\n".join(f"test_{n} PASSED" for n in range(40_000)))
    assert agent.stats()["net"] == 12_500 - estimate(shown)


def test_a_short_form_that_dsh_would_cut_is_not_made(agent):
    agent.shell("cat a", numbered_file())
    output = numbered_file() + numbered_file(1500, "w")
    assert agent.shell("cat a b", output) == output


def test_money_prices_misses_hits_and_the_extra_request_apart(agent, dshd):
    dshd.configure(BALANCED + FLAT_PRICES)
    shown = agent.shell("pytest -v", failing_test_run())
    for _ in range(3):
        agent.shell("true", "ok")
    stats = agent.stats()
    saved = stats["accounts"]["trim"]
    assert (stats["money"]["trim"], stats["money"]["carried"]) == (50 * saved, 2 * saved)

    agent.shell(f"cat {original_of(shown)}", failing_test_run())
    asked = [event["data"]["usage"] for event in agent.log.events if event["type"] == "assistant/message"][-1]
    stats = agent.stats()
    request = asked["inputTokens"] + asked["cacheReadTokens"] + 200 * asked["outputTokens"]
    assert stats["money"]["reread"] == -(50 * stats["accounts"]["reread"] + request)


def test_a_drop_is_charged_for_its_cold_prefix_once(agent, dshd, service):
    dshd.configure(BALANCED + FLAT_PRICES)
    agent.next_turn()
    agent.shell("cat a", numbered_file())
    agent.next_turn()
    dshd.write_rules({"s": {"dropTurns": [[1, 1]]}})
    for _ in range(2):
        agent.request()
        service.restart()
    goes_cold(agent)
    stats = agent.stats()
    assert stats["drops"]["coldTokens"] == pytest.approx(estimate(numbered_file()), rel=0.1)
    assert stats["money"]["drops"] == -49 * stats["drops"]["coldTokens"] and stats["net"] == 0


def test_a_drop_is_still_charged_after_the_clock_steps_back(agent, dshd, monkeypatch):
    for name in "ab":
        agent.next_turn()
        agent.shell(f"cat {name}", numbered_file(tag=name))
    agent.next_turn()
    charged = []
    for last, ahead_ms in ((1, 3_600_000), (2, 0)):
        monkeypatch.setattr("dshd.scalpel.planner.now_ms", lambda ahead_ms=ahead_ms: now_ms() + ahead_ms)
        dshd.write_rules({"s": {"dropTurns": [[1, last]]}})
        agent.request()
        goes_cold(agent)
        charged.append(agent.stats()["drops"]["coldTokens"])
    assert 0 < charged[0] < charged[1]


def test_an_unexpected_failure_is_counted_and_points_to_the_log_without_its_message(service, dshd):
    for _ in range(2):
        service.features.on_failure("upkeep.failed", KeyError("what the user typed"))
    [failure] = service.call("status")["failures"]
    assert failure["message"].endswith("upkeep.failed (2x): KeyError")
    assert dshd.home.daemon_log.relative_to(dshd.home.root).as_posix() in failure["fix"]


def test_compaction_calls_are_in_the_cost(agent):
    agent.next_turn()
    before = agent.stats()["spent"]["tokens"]
    agent.log.compact(1)
    assert agent.stats()["spent"]["tokens"] == before + 970


def test_each_line_is_priced_at_its_own_time(dshd, service):
    def cost(when, model="deepseek-v4-pro"):
        time = datetime(*when, tzinfo=UTC).isoformat()
        jsonl.append(
            dshd.home.metrics, [{"time": time, "sessionId": time, "kind": "trim", "tokens": 10**6, "model": model}]
        )
        return service.call("stats", session=time)["money"]["trim"]

    dshd.configure(
        '[[ledger.prices]]\nmodel = "deepseek-v4-pro"\nsince = 2027-02-01\ncacheHit = 1\ncacheMiss = 7\noutput = 9'
    )
    assert [cost(when) for when in ((2026, 12, 21, 2), (2026, 12, 21, 12), (2026, 12, 26, 2), (2027, 3, 1, 12))] == [
        1.32,
        0.66,
        0.66,
        7,
    ]
    assert cost((2026, 12, 22, 2), "other") == 0 and service.call("stats")["unpricedModels"] == ["other"]
    dshd.configure('[ledger]\ncurrency = "CNY"')
    assert cost((2026, 12, 23, 2)) == 9


def test_totals_survive_rotation_and_nothing_is_booked_again(agent, service, dshd, monkeypatch):
    monkeypatch.setattr(files, "MAX_PART_BYTES", 300)
    saved = 0
    for n in range(16):
        output = failing_test_run().replace("case", f"case{n}")
        saved += estimate(output) - estimate(agent.shell(f"pytest {n}", output))
        agent.request()
        service.restart()
    assert len(jsonl.segments(dshd.home.metrics)) == files.KEPT_PARTS and min(jsonl.segments(dshd.home.metrics)) > 1
    assert agent.stats()["net"] == dshd.json("stats")["net"] == saved


def test_lines_that_are_not_ours_are_passed_over(agent, dshd):
    dshd.home.metrics.parent.mkdir()
    dshd.home.metrics.write_text(json.dumps({"ts": 1, "type": "trim", "saved": 99}) + '\n[]\n{"torn')
    agent.shell("pytest -v", failing_test_run())
    assert agent.stats()["counts"]["trim"] == 1
    assert "Noise and long output cut" in dshd.run("stats").stdout


def history_with_a_drop_and_an_undrop(agent, dshd, between_steps):
    """Returns the figures. Only the journal is written on the way, as by the shim while no daemon runs."""
    agent.shell("pytest -v", failing_test_run())
    agent.read("a.py", numbered_file())
    agent.next_turn()
    agent.read("a.py", numbered_file())
    for turns in ([], [[1, 1]], [[1, 1]], [], []):
        dshd.write_rules({agent.log.id: {"dropTurns": turns}})
        applied = {"time": now_ms(), "seq": len(agent.log.events), "revision": str(turns), "dropTurns": turns}
        jsonl.append(dshd.home.applied / agent.log.id, [applied])
        agent.log.leave_out(0, warm_tokens=0)
        for _ in range(2):
            agent.log.tool("bash", {}, "ok")
            between_steps()
    stats = agent.stats()
    return stats["carriedTokens"], stats["drops"]["coldTokens"], stats["accounts"]


def test_the_ledger_is_honest_its_figures_do_not_depend_on_when_they_are_booked(new_log, service, dshd, tmp_path):
    def book():
        service.call("stats")

    def restart_and_book():
        service.restart()
        book()

    ways = {"a": book, "b": restart_and_book, "c": lambda: None}
    agents = {name: Agent(new_log(name, str(tmp_path)), service) for name in ways}
    figures = [history_with_a_drop_and_an_undrop(agents[name], dshd, way) for name, way in ways.items()]
    assert figures[0] == figures[1] == figures[2] and min(*figures[0][:2], figures[0][2]["reread"]) > 1000
    dshd.write_rules({"c": {"dropTurns": [[1, 1]]}})  # Not applied, so it counts for nothing.
    for path in (dshd.home.metrics, dshd.home.requests):
        path.unlink()
    again = dshd.json("stats", "--session", "c", "--no-daemon")
    assert (again["carriedTokens"], again["drops"]["coldTokens"], again["accounts"]) == figures[2]


def test_looking_at_one_session_does_not_change_the_total(agent, new_log, service):
    old = new_log("old").chat(5)
    os.utime(old.path, (1, 1))
    agent.shell("pytest -v", failing_test_run())
    before = service.call("stats")
    assert service.call("stats", session="old")["spent"]["requests"] == 5
    assert service.call("stats") == before and before["spent"]["requests"] == 6
    assert 0 < before["money"]["followed"] < before["money"]["spent"]


def test_lines_that_could_not_be_written_are_booked_once_they_can(new_log, service, dshd, monkeypatch):
    monkeypatch.setattr(recent, "CLOCK_SLACK_NS", 0)
    dshd.home.requests.mkdir()
    log = new_log("s").chat(3)
    os.utime(log.path, ns=(time.time_ns(),) * 2)
    service.run(service.features.follow_missed())
    service.call("ping")  # Lets the background work end.
    assert service.failures.pop()[0] == "ledger.not_written"
    dshd.home.requests.rmdir()
    service.restart()
    assert service.call("stats")["spent"]["requests"] == len(read_lines(dshd.home.requests)) == 3


def test_stats_leads_with_money_and_uses_no_names_of_accounts(agent, cli):
    agent.shell("pytest", failing_test_run())
    agent.log.end_turn("done")
    agent.stats()
    money, shown = cli("stats")["money"], cli("stats", as_text=True)
    share = money["net"] / (money["spent"] + money["net"])
    assert re.match(rf"Your sessions spent ~\$\S+ on 2 requests, and dshd saved ~\$\S+, {share:.1%} ", shown)
    assert share > 0 and not re.search("edg|inject|trim|dedupe", shown)


@pytest.mark.parametrize(("dropped", "hours", "is_charged"), [(2, 0, False), (1, 9, False), (1, 0, True)])
def test_a_cut_is_charged_and_blamed_only_for_what_would_have_hit(
    clock, agent, dshd, service, dropped, hours, is_charged
):
    """With turn 1 left in place, a miss on it shows an expired cache. Without it, only a pause does."""
    clock.ms = now_ms() + 60_000  # A journal is written before the events that follow it.
    for name in "abc":
        agent.shell(f"cat {name}", numbered_file(tag=name))
        agent.next_turn()
    clock.ms += hours * 3_600_000
    dshd.write_rules({"s": {"dropTurns": [[dropped, dropped]]}})
    agent.request()
    goes_cold(agent)
    stats, cold = agent.stats(), service.call("explain", session="s")["requests"][-1]["cold"]
    assert (stats["drops"]["coldTokens"] > 0, cold["cause"] == "rule") == (is_charged, is_charged)
    assert stats["money"]["drops"] < 0 if is_charged else stats["money"]["drops"] > 0


def test_many_logs_that_were_just_copied_in_are_not_read_for_the_ledger(agent, new_log, service):
    agent.shell("pytest -v", failing_test_run())
    service.restart()
    for number in range(20):
        new_log(f"copied-{number}").chat(1)
    stats = service.call("stats")
    assert stats["spent"]["requests"] == 21 and stats["counts"]["trim"] == 1
    assert [session.id for session in service.features.sessions.in_memory] == ["s"]


def test_what_only_an_earlier_releases_ledger_knows_of_a_deleted_session_goes_on_record_once(dshd, service, cli):
    key = ["gone", "2026-12-16", True, "deepseek-flash", "", "spent"]
    totals = {"version": 1, "through": 0, "rows": [[key, [2, 10**6, 0, 10**6, 0]]], "marks": {}}
    dshd.home.totals.mkdir(parents=True)
    (dshd.home.totals / "requests.json").write_text(json.dumps(totals))
    service.restart()
    service.run(service.features.ledger.begin_record(dshd.home))
    assert cli("cost")["total"]["cost"] == service.call("stats")["money"]["spent"] == 0.3
    cli("cost", "--forget-deleted")
    service.run(service.features.ledger.begin_record(dshd.home))
    assert cli("cost")["rows"] == []
