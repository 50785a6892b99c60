import json
import os
import select
import subprocess
import sys

import pytest

from dshd.demo.samples import failing_test_run
from tests.support.agent import numbered_file
from tests.support.needs import score_corpus, shared
from tests.support.product import read_lines, snapshot


@pytest.mark.usefixtures("balanced")
def test_a_replay_gives_what_the_live_router_gives_and_changes_nothing(dshd, new_log, agent, tmp_path):
    plain = new_log("plain", agent.log.cwd)
    plain.start_turn("go")
    live = []
    for command, output in (("pytest", failing_test_run()), ("cat a", numbered_file()), ("cat b", numbered_file())):
        plain.tool("bash", {"command": command}, output)
        live.append(agent.shell(command, output))
    plain.end_turn("done")
    plain.fork("fork", 1)
    before = snapshot(dshd.home.root)
    result = dshd.json("ab", "--emit", tmp_path / "shown.jsonl")
    assert snapshot(dshd.home.root) == before
    assert [(row["sessionId"], row["text"]) for row in read_lines(tmp_path / "shown.jsonl")] == [
        ("plain", live[0]),
        ("plain", live[2]),
    ]
    assert result["alreadyShortened"] == 2 and result["tokensBefore"] - result["tokensAfter"] == agent.stats()["net"]


def test_the_built_in_cases_match_where_they_should_and_say_that_they_are_chosen(dshd):
    result = dshd.json("ab", "--cases")
    assert len(result["cases"]) == 10 and 0 < result["hitRate"] < 1
    assert all(case["hit"] == case["expected"] for case in result["cases"])
    assert "chosen examples" in dshd.run("ab", "--cases").stdout


def test_progress_shows_on_a_terminal_and_not_in_a_pipe(dshd, new_log):
    new_log("plain").chat(1)
    dshd.env |= {"TERM": "xterm"}
    assert dshd.run("ab").stderr == ""
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stderr:
        with dshd.spawn("ab", "--json", stderr=stderr) as replay:
            assert json.load(replay.stdout)["alreadyShortened"] == 0
        drawn = b""
        while b"Replaying" not in drawn:
            assert select.select([shown], [], [], 10)[0], drawn
            drawn += shown.read(4096)


@pytest.mark.usefixtures("balanced")
def test_every_preset_and_a_ceiling_are_priced_against_the_bill_that_cost_shows(cli, new_log):
    log = new_log("plain")
    log.start_turn("go")
    for n in range(60):
        log.tool("bash", {"command": f"pytest {n}"}, failing_test_run() if n == 5 else numbered_file(99, f"f{n}"))
    log.end_turn("done")
    result = cli("ab", "--ceiling", "60K")
    after = {(row["preset"], row["ceiling"]): row["costAfter"] for row in result["policies"]}
    assert result["costBefore"] == pytest.approx(cli("cost")["total"]["cost"], abs=1e-7)
    assert after["balanced", None] < after["lossless", None] <= result["costBefore"] < after["balanced", 60_000]
    assert "balanced, ceiling 60,000" in cli("ab", "--ceiling", "60K", as_text=True)


def test_a_folder_without_logs_is_an_error(dshd, tmp_path):
    assert "no session log" in dshd.run("ab", tmp_path, status=1).stderr


@pytest.mark.parametrize("preset", ["lossless", "balanced", "lean"])
def test_no_preset_loses_an_edit_a_file_line_or_an_error_line_of_the_corpus(dshd, tmp_path, preset):
    claimed, score = score_corpus(dshd, preset, tmp_path / "shown.jsonl")
    assert score["edits_hurt"] == score["file_lines_lost"] == score["error_lines_lost"] == 0 < score["changed"]
    assert 100 * (1 - claimed["tokensAfter"] / claimed["tokensBefore"]) == pytest.approx(score["saved_percent"], abs=1)


# With no facts to miss, the scorer finds no hurt call to charge for.
UNCHARGED_BILL = (
    "import bill, sys; bill.facts = lambda text: set(); print(bill.score(*sys.argv[1:])['bill_saved_percent'])"
)


@pytest.mark.parametrize("policy", [["--preset", "lean"], ["--ceiling", "100K"]], ids=["lean", "ceiling"])
def test_the_money_saved_on_the_corpus_is_within_two_points_of_the_scorers(dshd, tmp_path, policy):
    sessions, shown, swept = shared("data/corpus/sessions"), tmp_path / "shown", tmp_path / "swept"
    claimed = dshd.json("ab", sessions, *policy, "--emit", shown, "--emit-sweeps", swept)
    scored = subprocess.check_output(
        [sys.executable, "-Bc", UNCHARGED_BILL, sessions, shown, swept], cwd=shared("bench")
    )
    assert 100 * (1 - claimed["costAfter"] / claimed["costBefore"]) == pytest.approx(float(scored), abs=2)
