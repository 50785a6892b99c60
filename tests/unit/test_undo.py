"""An undo takes back one rule, at any time, and a rule holds only for the turns that it meant."""

import json
import os
import shutil

import pytest

from dshd.store.lastgood import MAX_FILE_BYTES
from tests.support.agent import as_sent, note_applied, numbered_file, original_of


@pytest.fixture
def log(new_log):
    log = new_log("s")
    for turn in range(1, 8):
        log.start_turn(f"QUESTION-{turn}")
        log.tool("bash", {"command": f"make step{turn}"}, f"OUTPUT-{turn} " * 300)
        log.end_turn(f"ANSWER-{turn}")
    return log


@pytest.fixture
def request_of(service):
    """The next request's text. Like the shim, it notes the plan in the journal."""

    def send(log):
        plan = service.call("modelRequest", sessionId=log.id)["answer"]
        note_applied(service.home, log, plan)
        blocks = (block for message in as_sent(log, plan) for block in message["content"])
        return "\n".join(block.get("text") or block["arguments"] for block in blocks)

    return send


def turns_in(text, word="QUESTION"):
    return [turn for turn in range(1, 12) if f"{word}-{turn}" in text]


def item_of(cli, turn):
    return next(row for row in cli("items", "s")["items"] if row["turn"] == turn)


@pytest.mark.parametrize("undo", [["undrop", "s", "1-5"], ["undrop", "s", "1-5", "--only", "turns"], ["undo", "s"]])
def test_undoing_a_budget_leaves_the_summary_that_was_edited_before_it(log, cli, request_of, undo):
    cli("drop", "s", "2-3", "--summary", "FIRST")
    cli("drop", "s", "2-3", "--summary", "EDITED")
    before = request_of(log)
    size = cli("drop", "s", "1-5", "--dry")["tokensAfter"]
    assert cli("drop", "s", "--budget", size)["added"]["dropTurns"] == [[1, 5]]
    cli(*undo)
    assert request_of(log) == before and "EDITED" in before


@pytest.mark.parametrize("dropped", ["3", "2-4"])
@pytest.mark.parametrize("undo", [["undrop", "s", "2-4"], ["undrop", "s", "2-4", "--only", "summary"]])
def test_undoing_a_summary_leaves_the_drop_that_was_there_before_it(log, cli, request_of, dropped, undo):
    cli("drop", "s", dropped)
    before = request_of(log)
    cli("drop", "s", "2-4", "--summary", "FIRST")
    cli("drop", "s", "2-4", "--summary", "EDITED")
    said = cli(*undo, as_text=True)
    assert request_of(log) == before and "Other rules still leave out turn" in said


def test_each_turn_loses_the_one_rule_that_shows(log, cli, request_of):
    cli("drop", "s", "2-3", "--work")
    cli("drop", "s", "2")
    cli("undrop", "s", "1-4")
    sent = request_of(log)
    assert turns_in(sent) == [1, 2, 3, 4, 5, 6, 7] and turns_in(sent, "OUTPUT") == [1, 3, 4, 5, 6, 7]


def test_undo_walks_back_through_every_kind_of_change_removing_everything_included(log, cli, request_of, dshd):
    item, states = item_of(cli, 6)["id"], []
    changes = [("drop", "1"), ("drop", "2-3", "--summary", "SHORT"), ("pin", "4"), ("drop", "--item", item)]
    for command, *rest in [*changes, ("undrop", "1"), ("drop", "5", "--work"), ("undrop",), ("drop", "7")]:
        states.append((cli("rules")["sessions"], request_of(log)))
        cli(command, "s", *rest)
    for state in reversed(states):
        assert cli("undo", "s", "--dry")["written"] is False
        cli("undo", "s")
        assert (cli("rules")["sessions"], request_of(log)) == state
    assert "no earlier change" in cli("undo", "s", status=1)


def test_every_drop_prints_how_its_prompts_open(log, cli):
    assert turns_in(cli("drop", "s", "2,4", as_text=True)) == [2, 4]
    assert turns_in(cli("drop", "s", "5", "--work", as_text=True)) == [5]
    assert turns_in(cli("drop", "s", "--budget", cli("drop", "s", "1-3", "--dry")["tokensAfter"], as_text=True)) == [
        1,
        3,
    ]


def test_a_rule_holds_only_for_the_turns_that_it_meant(log, new_log, cli, request_of, dshd):
    cli("drop", "s", "2-3")
    cli("drop", "s", "4", "--summary", "SHORT")
    rules = json.loads(dshd.home.rules.read_text())
    rules["sessions"]["s"]["dropTurns"].append([5, 5])  # By hand, with its number alone.
    dshd.write_rules(rules["sessions"])
    kept = next(
        at for at, event in enumerate(log.events) if (event["type"], event["data"].get("turn")) == ("turn/start", 3)
    )
    shutil.rmtree(log.path.parent)
    restored = new_log("s")
    restored.events, restored.turn_number = log.events[:kept], 2
    restored.chat(4)
    assert turns_in(request_of(restored)) == [1, 3, 4, 6]
    assert "turns 3-4 is not applied" in cli("turns", "s", as_text=True)
    cli("drop", "s", "3")
    assert turns_in(request_of(restored)) == [1, 4, 6] and not cli("turns", "s")["warnings"]


def test_a_turn_that_was_out_when_dsh_compacted_follows_the_summary_and_can_go_again(log, cli, request_of):
    cli("drop", "s", "2")
    request_of(log)
    log.compact(4)
    without = request_of(log)
    assert [row["state"] for row in cli("turns", "s")["turns"][:3]] == ["compacted", "dropped", "compacted"]
    assert cli("undrop", "s", "2")["broughtBack"] == [[2, 2]]
    sent = request_of(log)
    assert sent.index("SUMMARY") < sent.index("QUESTION-2") < sent.index("ANSWER-2") < sent.index("QUESTION-5")
    assert "OUTPUT-2" not in sent and "OUTPUT-2" in original_of(sent).read_text("utf-8")
    assert cli("turns", "s")["turns"][1]["state"] == "sent" and "ANSWER-2" in cli(
        "show", "s", "--as-sent", as_text=True
    )
    cli("drop", "s", "2")
    assert request_of(log) == without
    assert "already compacted" in cli("drop", "s", "3", status=1)


def test_an_item_work_and_a_summary_come_back_too_however_often_dsh_compacted(log, cli, request_of):
    item = item_of(cli, 1)["id"]
    cli("drop", "s", "--item", item)
    cli("drop", "s", "2", "--work")
    cli("drop", "s", "3", "--summary", "SHORT")
    cli("drop", "s", "3")
    for through in (4, 5):
        request_of(log)
        log.compact(through)
    assert item_of(cli, 1)["state"] == "dropped"
    cli("undrop", "s", "--item", item)
    assert turns_in(request_of(log), "OUTPUT") == [1, 6, 7] and item_of(cli, 1)["state"] == "sent"
    cli("undrop", "s", "2")
    assert "OUTPUT-2" in original_of(request_of(log)).read_text("utf-8")
    cli("undrop", "s", "3")
    assert "SHORT" in request_of(log) and "QUESTION-3" not in request_of(log)
    cli("undrop", "s", "3")
    assert turns_in(request_of(log)) == [3, 6, 7]


def test_what_had_come_back_is_in_the_next_summary_and_what_had_not_still_can(log, cli, request_of):
    cli("drop", "s", "2-3")
    request_of(log)
    log.compact(4)
    cli("undrop", "s", "2")
    assert turns_in(request_of(log)) == [2, 5, 6, 7]
    log.compact(5)
    assert turns_in(request_of(log)) == [6, 7]
    cli("undrop", "s")
    assert turns_in(request_of(log)) == [3, 6, 7]


def test_more_than_fits_comes_back_as_a_file(log, cli, request_of, monkeypatch):
    monkeypatch.setattr("dshd.scalpel.missed.QUOTED_CHARS", 180)
    cli("drop", "s", "1-3")
    request_of(log)
    log.compact(4)
    cli("undrop", "s")
    sent = request_of(log)
    assert turns_in(sent) == [3, 5, 6, 7] and turns_in(original_of(sent).read_text("utf-8")) == [1, 2]


def test_dropping_a_partly_compacted_turn_says_that_a_part_lives_on(log, cli):
    last = next(e for e in log.surface if e["type"] == "tool/result" and e["data"]["turn"] == 2)
    span = {"op": "replace", "startSeq": log.surface[1]["seq"], "endSeq": last["seq"]}
    log.add("user/message", log.message("user", "compact-checkpoint", "SUMMARY"), surfaceOp=span)
    log.flush()
    assert "part of turn 2, and that part lives on in its summary" in cli("drop", "s", "2", as_text=True)


@pytest.mark.parametrize("lost", [["outputs"], ["outputs", "receipts"]], ids=" and ".join)
@pytest.mark.parametrize("first", ["read", "write"])
def test_a_lost_original_is_worked_out_from_the_log(agent, cli, dshd, lost, first):
    content = numbered_file()
    if first == "read":
        agent.read("a.py", content)
    else:
        agent.tool("write", {"file_path": "a.py", "content": content}, "Created")
    agent.next_turn()
    shown = agent.read("a.py", content)
    agent.next_turn()
    for folder in lost:
        shutil.rmtree(getattr(dshd.home, folder))
    agent.daemon.restart()
    cli("drop", "s", "1")
    assert "\n60:     v_60 = " in agent.request()[-1] and "v_60 = " not in shown
    agent.daemon.run(agent.daemon.features.follow(agent.log.path))
    assert original_of(shown).read_text("utf-8") == agent.last_output
    agent.daemon.failures.clear()


def test_a_rule_file_is_never_written_past_its_limit(log, cli, dshd):
    cli("drop", "s", "1")
    rules = json.loads(dshd.home.rules.read_text())
    dshd.home.rules.write_text(json.dumps(rules | {"note": "x" * (MAX_FILE_BYTES - 2000)}))
    before = dshd.home.rules.read_bytes()
    assert "Dropped" not in cli("drop", "s", "2", "--summary", "long " * 1000, status=1, as_text=True)
    assert dshd.home.rules.read_bytes() == before and cli("rules")["error"] is None


@pytest.mark.parametrize("command", ["drop latest 1", "undrop latest", "pin latest 1", "preset off --session latest"])
def test_a_change_refuses_a_latest_from_another_project(new_log, cli, dshd, tmp_path, monkeypatch, command):
    (shop := tmp_path / "shop").mkdir()
    os.utime(new_log("session-here", str(shop)).chat(2).path, (1e9, 1e9))
    new_log("session-there", "/srv/billing").chat(2)
    monkeypatch.chdir(shop)
    refusal = cli(*command.split(), status=1)
    assert "session-here" in refusal and "session-there" in refusal
    assert not dshd.home.rules.exists() and not dshd.home.settings.exists()
    assert cli("turns", "latest")["sessionId"] == "session-there"


def test_dropping_one_of_several_summarised_turns_says_that_the_summary_stays(new_log, cli):
    new_log("s").chat(4)
    cli("drop", "s", "1-2", "--summary", "Both of them.")
    assert "still sent, and may speak of turn 2" in cli("drop", "s", "2-3", as_text=True)
    assert not cli("drop", "s", "1")["stillSummarized"]
