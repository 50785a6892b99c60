"""Logs that the real DSH wrote, against their independently computed counts."""

import json
import shutil
from collections import Counter

import pytest

from tests.support.needs import shared
from tests.support.product import snapshot

NUMBERED = "00000000-0000-4000-8000-0000000000"


def copy_home(dshd, name):
    shutil.copytree(shared(f"data/host-logs/{name}/sessions"), dshd.home.sessions, copy_function=shutil.copyfile)


def renamed(usage):
    return {key.replace("uncachedInput", "input"): value for key, value in usage.items()}


@pytest.mark.parametrize("with_daemon", [False, True])
@pytest.mark.parametrize("home", ["main", "crashed", "uncompressed", "inner-magic"])
def test_sessions_and_turns_match_the_truth_and_the_log_is_dshs(dshd, home, with_daemon):
    truths = json.loads(shared("data/host-logs/TRUTH.json").read_bytes())
    truths = {truth["id"]: truth for path, truth in truths.items() if path.startswith(f"{home}/")}
    copy_home(dshd, home)
    before = snapshot(dshd.home.sessions)
    if with_daemon:
        dshd.run("start")

    listed = {session["id"]: session for session in dshd.json("sessions")["sessions"]}
    assert listed.keys() == truths.keys()
    for session_id, truth in truths.items():
        session, expected = listed[session_id], truth["fromLog"]
        assert (session["turns"], session["problem"]) == (expected["turns"], None)
        assert (session["usage"], session["ownUsage"]) == (renamed(expected["usage"]), renamed(expected["ownUsage"]))
        assert not truth["host"] or session["title"] == truth["host"]["title"]
        turns = dshd.json("turns", session_id)["turns"]
        assert [turn["ending"] for turn in turns if turn["state"] != "running"] == expected["turnEnds"]
        for key, total in session["usage"].items():
            assert sum(turn["usage"][key] for turn in turns if turn["usage"]) == total
    assert snapshot(dshd.home.sessions) == before


@pytest.mark.parametrize("home", ["main", "crashed", "uncompressed", "inner-magic"])
def test_cost_and_explain_match_the_truth(dshd, cli, home):
    copy_home(dshd, home)
    total = Counter()
    for path, truth in json.loads(shared("data/host-logs/TRUTH.json").read_bytes()).items():
        if path.startswith(f"{home}/"):
            own = Counter(renamed(truth["fromLog"]["ownUsage"])) + Counter(renamed(truth["fromLog"]["compactionUsage"]))
            explained = cli("explain", truth["id"])
            calls = [call["usage"] for call in explained["requests"] + explained["otherCalls"] if call["usage"]]
            assert sum(map(Counter, calls), Counter()) == own
            assert sum(explained["usage"].values()) == own.total() + sum(
                row["tokens"] for row in explained["subagents"]
            )
            total += own
    for by in ("day", "week", "project", "session", "model"):
        report = cli("cost", "--by", by)
        assert sum((Counter(row["usage"]) for row in report["rows"]), Counter()) == total
        assert Counter(report["total"]["usage"]) == total


def test_compacted_turns_are_shown_and_cannot_be_dropped(dshd):
    copy_home(dshd, "main")
    states = [turn["state"] for turn in dshd.json("turns", f"{NUMBERED}03")["turns"]]
    assert states == ["compacted"] * 3 + ["sent"] * 2
    assert "already compacted" in dshd.run("drop", f"{NUMBERED}03", "--from", 1, "--to", 2, status=1).stderr


@pytest.mark.parametrize("number", ["06", "10", "11"])
def test_a_tail_that_dsh_repairs_in_place_loses_nothing_and_counts_nothing_twice(dshd, number):
    copy_home(dshd, "crashed")
    dshd.run("start")
    dshd.json("turns", NUMBERED + number)
    [log] = dshd.home.sessions.glob(f"*/*{number}/*.zstd")
    log.write_bytes((shared("data/host-logs/main/sessions") / log.relative_to(dshd.home.sessions)).read_bytes())
    assert dshd.json("turns", NUMBERED + number) == dshd.json("turns", NUMBERED + number, "--no-daemon")
