"""`dshd explain` on made-up logs. tests/host/test_explain.py has each cause on the real DSH."""

import re
import shlex

import pytest

from dshd.explain.causes import system_prompt_change
from tests.support.agent import numbered_file

PEAK, OFF_PEAK = "2026-12-16T02:00Z", "2026-12-16T12:00Z"


def colds(report):
    return [row["cold"] and (row["cold"]["cause"], row["cold"]["tokens"]) for row in report["requests"]]


def test_the_parts_add_up_to_each_prompt_and_the_costliest_come_first(cli, new_log):
    log = new_log("s").chat(1)
    log.start_turn("Read it.")
    log.tool("read", {"file_path": "big.py"}, numbered_file(900))
    log.tool("write", {"file_path": "new.py", "content": numbered_file(90)}, "Created")
    log.end_turn("Done.")
    report = cli("explain", "s")
    for row in report["requests"]:
        assert sum(row["parts"].values()) == row["usage"]["inputTokens"] + row["usage"]["cacheReadTokens"]
    parts = report["requests"][-1]["parts"]
    assert parts["results"] == pytest.approx(10 * parts["arguments"], rel=0.25) and parts["reasoning"] == 0
    assert (report["turns"][0]["turn"], report["tools"][0]["tool"], colds(report)) == (2, "read", [None] * 4)
    assert report["cost"] == pytest.approx(cli("cost")["total"]["cost"], abs=1e-8)

    advice = report["advice"][0]
    assert re.match(r"One result \(read big.py, turn 2\) is (8|9)\d% of this context", advice["text"])
    cli(*shlex.split(advice["command"])[1:])
    assert "item" not in [advice["kind"] for advice in cli("explain", "s")["advice"]]


def test_a_cold_request_is_priced_above_what_hits_would_have_cost(cli, new_log):
    log = new_log("s").billed(OFF_PEAK, miss=100_000).billed(OFF_PEAK, hit=99_968, miss=100)
    log.billed(OFF_PEAK, "deepseek-v4-pro", miss=100_200)
    report = cli("explain", "s")
    assert colds(report) == [None, None, ("model", 100_068)]
    assert report["requests"][2]["cold"]["cost"] == pytest.approx(0.100068 * (1.32 - 0.044) / 2)
    [advice] = report["advice"]
    assert "cost ~$0.0638 in 1 cold request, 78% of the total" in advice["text"]
    shown = cli("explain", "s", as_text=True)
    assert "--------^---" in shown and "from deepseek-flash to deepseek-v4-pro" in shown


def test_advice_is_at_most_three_lines_and_may_be_none(cli, new_log):
    new_log("quiet").billed(OFF_PEAK, miss=100_000)
    assert cli("explain", "quiet")["advice"] == []
    log = new_log("busy")
    log.start_turn("Read it.")
    log.tool("read", {"file_path": "big.py"}, numbered_file(900))
    log.end_turn("Done.")
    log.billed(PEAK, miss=900_000).billed(PEAK, "deepseek-v4-pro", miss=900_000)
    log.billed("2026-12-17T02:00Z", "deepseek-v4-pro", miss=900_000)
    advice = cli("explain", "busy")["advice"]
    assert len(advice) == 3 and "(50%)" in next(line["text"] for line in advice if line["kind"] == "peak")


def test_a_model_without_a_price_is_explained_in_tokens(cli, new_log):
    new_log("s").billed(PEAK, "local", miss=9000).billed(PEAK, "local", miss=9100)
    report = cli("explain", "s")
    assert (report["cost"], report["unpricedModels"], colds(report)) == (None, ["local"], [None, ("unknown", 9000)])
    for flags in ([], ["--short"]):
        assert "no price for local" in (shown := cli("explain", "s", *flags, as_text=True)) and "$" not in shown


def test_a_fork_is_explained_from_where_it_begins(cli, new_log, names_parent):
    fork = new_log("s").billed(PEAK, miss=9000).fork("fork", 1, names_parent=names_parent)
    assert "no answer of its own" in cli("explain", "fork", as_text=True)
    fork.billed("2026-12-19T02:00Z", miss=9100)
    assert colds(report := cli("explain", "fork")) == [("idle", 9000)]
    assert report["requests"][0]["cold"]["detail"].startswith("3 days")


@pytest.mark.parametrize(
    ("new", "said"),
    [
        ("# Rules\nToday is 2.\nEnd", 'line 2 of the system prompt (under "Rules") changed from "Today is 1." to "To'),
        ("# Rules\nEnd", '"Today is 1." was removed at line 2'),
        ("Hi\n# Rules\nToday is 1.\nEnd", '"Hi" was added at line 1'),
        ("# Rules\nToday is 1.\n\nEnd", "the spacing changed at line 3"),
    ],
)
def test_the_first_difference_in_a_system_prompt_is_named(new, said):
    assert system_prompt_change("# Rules\nToday is 1.\nEnd", new).detail.startswith(said)
