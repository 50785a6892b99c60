"""`dshd cost`, on logs whose times and usage are given."""

import csv
import io
import shutil

import pytest

from tests.support.product import snapshot
from tests.support.system import WINDOWS

M = 1_000_000
PEAK, OFF_PEAK = "2026-12-16T02:00Z", "2026-12-16T12:00Z"  # A Wednesday.


def costs(report):
    return {row["key"]: row["cost"] for row in report["rows"]}


def test_the_split_the_hit_rate_and_what_peak_hours_added(dshd, cli, new_log):
    new_log().billed(PEAK, hit=3 * M, miss=M, output=M).billed(OFF_PEAK, hit=3 * M, miss=M, output=M)
    before = snapshot(dshd.home.root)
    total = cli("cost")["total"]
    assert total["split"] == pytest.approx({"cacheHit": 0.027, "cacheMiss": 0.45, "output": 1.8, "fees": 0})
    assert (total["cost"], total["peakAdded"], total["hitRate"]) == pytest.approx((2.277, 0.759, 0.75))
    shown = cli("cost", as_text=True)
    assert all(part in shown for part in ("75.0%", "$2.28", "output ~$1.80 (79%)", "Peak hours added ~$0.76"))
    assert snapshot(dshd.home.root) == before
    dshd.configure("[ledger]\ncurrency = 'CNY'")
    assert (cli("cost")["currency"], cli("cost")["total"]["cost"]) == ("CNY", pytest.approx(15.18))


@pytest.mark.skipif(WINDOWS, reason="the time zone is the system's there")
@pytest.mark.parametrize(
    ("zone", "day", "week"),
    [("UTC0", "2026-12-20", "2026-12-14"), ("NPT-5:45", "2026-12-21", "2026-12-21")],
)
def test_days_and_weeks_are_the_users_whatever_zone_the_daemon_has(daemon, new_log, zone, day, week):
    new_log().billed("2026-12-20T18:14:59Z", miss=1).billed("2026-12-20T18:15Z", miss=2)
    daemon.env["TZ"] = zone
    assert [daemon.json("cost", "--by", by)["rows"][-1]["key"] for by in ("day", "week")] == [day, week]
    assert daemon.json("cost", "--since", "2026-12-21")["total"]["usage"]["inputTokens"] == 2 * (day == week)
    assert daemon.json("cost", "--until", "2026-12-20")["total"]["requests"] == 2 - (day == week)
    assert daemon.call("cost", by="model")["rows"] == daemon.json("cost", "--by", "model")["rows"]


def test_subagents_roll_up_and_a_fork_pays_only_for_its_own(cli, new_log, names_parent):
    parent = new_log("parent", "/a").billed(PEAK, miss=M)
    new_log("child", "/elsewhere", parentSession="parent", origin="subagent").billed(PEAK, miss=2 * M)
    new_log("grandchild", "/a", parentSession="child", origin="subagent").billed(PEAK, miss=4 * M)
    parent.fork("fork", 1, names_parent=names_parent).billed(PEAK, miss=8 * M)
    parent.fork("unused", 1, names_parent=names_parent)
    new_log("other", "/b").billed(PEAK, miss=16 * M)
    assert list(costs(cli("cost", "--by", "session")).items()) == [("other", 4.8), ("fork", 2.4), ("parent", 2.1)]
    assert costs(cli("cost", "--by", "project")) == {"/a": 4.5, "/b": 4.8}
    assert cli("cost", "--session", "par")["total"]["requests"] == 3


def test_a_workspace_on_windows_is_one_project_however_it_is_spelt(cli, new_log):
    for name, cwd in (("a", "C:\\Work\\App"), ("b", "c:/work/app")):
        new_log(name, cwd).billed(PEAK, miss=M)
    assert list(costs(cli("cost", "--by", "project")).values()) == [0.6]


def test_side_calls_count_where_the_log_has_their_usage_and_are_named_where_it_has_not(cli, new_log):
    log = new_log().billed(PEAK, miss=1)
    log.add("compaction/summary", {"model": "deepseek-v4-pro", "usage": {"inputTokens": 10}})
    log.add("session/title-llm-request", {})
    log.add("session/title", {"title": "T", "usage": {"inputTokens": 100}})
    log.add("web/deepseek-search-llm-request", {"usage": {"inputTokens": 1000}})
    log.add("web/deepseek-search-llm-request", {})
    log.flush()
    report = cli("cost", "--by", "model")
    assert {row["key"]: row["usage"]["inputTokens"] for row in report["rows"]} == {
        "deepseek-flash": 1101,
        "deepseek-v4-pro": 10,
    }
    assert report["withoutUsage"] == {"search": 1} and "1 web search." in cli("cost", as_text=True)


def test_a_model_without_a_price_shows_its_tokens_until_it_is_given_one(dshd, cli, new_log):
    new_log().billed(PEAK, "deepseek-flash-2", miss=M).billed(PEAK, miss=M)
    assert costs(cli("cost", "--by", "model")) == {"deepseek-flash": 0.3, "deepseek-flash-2": None}
    rows = cli("cost", "--by", "model", as_text=True).splitlines()
    assert "1.0M" in rows[3] and rows[3].endswith("no price") and rows[4].endswith("*~$0.30")
    assert "no price" in cli("cost", "--by", "model", "--csv", as_text=True).splitlines()[2]
    dshd.configure("[[ledger.prices]]\nmodel = 'deepseek-flash-2'\ncacheHit = 0\ncacheMiss = 5\noutput = 0")
    assert cli("cost")["total"]["cost"] == 5.3


@pytest.mark.parametrize("title", ["=1+1", "+1", "-1", "@SUM(A1)", '=A("a","b")'])
def test_a_title_stays_text_in_a_spreadsheet(cli, new_log, title):
    log = new_log().billed(PEAK, miss=M)
    log.add("session/title", {"title": title})
    log.flush()
    [row] = csv.DictReader(io.StringIO(cli("cost", "--by", "session", "--csv", as_text=True)))
    assert (row["title"], float(row["cost"]), row["inputTokens"]) == (f"'{title}", 0.3, str(M))


def test_a_title_with_half_an_emoji_is_counted(cli, new_log):
    new_log().turn("up to \ud83d here", "ok")
    assert "up to \\ud83d here" in cli("cost", "--by", "session", as_text=True)


def test_the_index_follows_logs_that_grow_go_or_break_and_can_be_damaged(dshd, cli, new_log):
    dshd.configure("")
    kept, gone = new_log("kept").billed(PEAK, miss=M), new_log("gone").billed(PEAK, miss=M)
    assert cli("cost")["total"]["cost"] == 0.6
    kept.billed(PEAK, miss=2 * M)
    shutil.rmtree(gone.path.parent)
    new_log("broken").path.write_bytes(b"not a log")
    for _ in range(2):
        report = cli("cost", "--by", "session")
        assert costs(report) == {"kept": 0.9, "gone": 0.3} and ["broken" in line for line in report["warnings"]] == [
            True
        ]
        dshd.home.index.write_bytes(b"damaged" * 999)


def test_an_empty_home_and_wrong_flags_say_so(dshd, cli):
    assert "No model request is logged" in cli("cost", as_text=True)
    assert "swap" in cli("cost", "--since", "today", "--until", "7d", status=2)
    assert "try 2026-12-01" in dshd.run("cost", "--since", "12/01", status=2).stderr
