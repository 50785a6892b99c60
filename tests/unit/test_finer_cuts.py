"""Items, work, summaries, sweeps and pins, by the command and what the next request then holds."""

import json
import shutil

import pytest

from tests.support.agent import as_sent, numbered_file, original_of
from tests.support.product import read_lines


@pytest.fixture
def agent(agent):
    """Four turns, each with a read, a write and an answer. A fifth is running."""
    for turn in range(1, 5):
        agent.read(f"in{turn}.py", numbered_file(60 + turn, f"in{turn}"))
        agent.tool("write", {"file_path": f"out{turn}.py", "content": numbered_file(30, f"out{turn}")}, "Created")
        agent.log.end_turn(f"ANSWER-{turn}")
        agent.log.start_turn(f"QUESTION-{turn + 1}")
    return agent


def request(agent, log=None):
    plan = agent.daemon.call("modelRequest", sessionId=(log := log or agent.log).id)["answer"]
    blocks = (block for message in as_sent(log, plan) for block in message["content"])
    return "\n".join(block.get("text") or block["arguments"] for block in blocks)


def item(cli, label):
    return next(row for row in cli("items", "s")["items"] if row["label"] == label and row["tokens"] > 99)


def files_in(text):
    return [f"{name}{turn}" for turn in range(1, 6) for name in ("in", "out") if f"{name}{turn}_9 =" in text]


def test_items_are_listed_largest_first_and_each_is_put_away_alone(agent, cli):
    rows = cli("items", "s", "--limit", 6)["items"]
    assert [row["label"] for row in rows[:4]] == ["in4.py", "in3.py", "in2.py", "in1.py"]
    assert [(row["kind"], row["tool"], row["state"]) for row in rows[3:5]] == [
        ("result", "read", "sent"),
        ("arguments", "write", "sent"),
    ]
    whole, ids = request(agent), [item(cli, "in2.py")["id"], item(cli, "out3.py")["id"]]
    dry = cli("drop", "s", "--item", *ids, "--dry")
    assert request(agent) == whole and dry["coldTokens"] > 0 and dry["coldCost"] > 0
    assert cli("drop", "s", "--item", ",".join(ids))["tokensAfter"] == cli("turns", "s")["sentTokens"]
    sent = request(agent)
    assert files_in(sent) == ["in1", "out1", "out2", "in3", "in4", "out4"]
    read, write = (line for line in sent.split("\n") if "put away" in line)
    assert "read in2.py" in read and "in2_9 =" in original_of(read).read_text("utf-8")
    assert numbered_file(30, "out3") in original_of(json.loads(write)["dshd"]).read_text("utf-8")
    assert item(cli, "in2.py")["state"] == "dropped" and "1 item put away" in cli("turns", "s", as_text=True)
    cli("undrop", "s", "--item", *ids)
    assert request(agent) == whole


def test_an_item_of_a_finished_step_goes_in_the_running_turn_and_one_of_an_open_step_does_not(agent, cli):
    agent.read("in5.py", numbered_file(60, "in5"))
    call = agent.log.call("write", {"file_path": "out5.py", "content": numbered_file(30, "out5")})
    assert "still running" in cli("drop", "s", "--item", item(cli, "out5.py")["id"], status=1)
    assert "no item" in cli("drop", "s", "--item", "00000000", status=1)
    cli("drop", "s", "--item", item(cli, "in5.py")["id"])
    agent.log.result(call, "Created")
    assert files_in(request(agent))[-2:] == ["out4", "out5"]


def test_an_attachment_gives_way_to_the_path_of_dshs_copy(agent, cli, dshd):
    message = agent.log.message("user", "user", "See this")
    facts = {"attachmentId": "sha256:" + "ab" * 32, "name": "shot.png", "width": 1280, "height": 720}
    message["content"].append({"type": "image", "attachment": facts})
    agent.log.add("user/message", message, surfaceOp="append")
    agent.log.flush()
    row = item(cli, "shot.png")
    assert row["kind"] == "attachment" and 500 < row["tokens"] < 550
    cli("drop", "s", "--item", row["id"])
    assert request(agent).endswith(f"shot.png. File: {dshd.home.attachments / 'objects/ab' / ('ab' * 32)}]")


@pytest.mark.parametrize("cut", [["--item"], ["1", "--work"], ["1", "--summary"]], ids=str)
def test_no_pointer_dangles_whatever_takes_its_target(agent, cli, cut):
    target = item(cli, "in1.py")["id"]
    assert "same as" in agent.read("in1.py", numbered_file(61, "in1"))
    cli("drop", "s", *cut, *[target] * (cut == ["--item"]))
    assert request(agent).count("in1_9 =") == 1


def test_work_goes_and_each_prompt_and_final_answer_stays(agent, cli):
    cli("drop", "s", "2-3", "--work")
    sent = request(agent)
    assert files_in(sent) == ["in1", "out1", "in4", "out4"]
    question, line, answer = sent[sent.index("QUESTION-2") :].split("\n")[:3]
    assert (question, answer) == ("QUESTION-2", "ANSWER-2") and "2 steps" in line and "changed out2.py" in line
    assert files_in(original_of(line).read_text("utf-8")) == ["in2", "out2"]
    assert [row["cut"] for row in cli("turns", "s")["turns"]] == [None, "work", "work", None, None]
    assert "drops the work in turns 2-3" in cli("rules", as_text=True)


def test_a_summary_is_sent_in_place_of_its_turns_and_can_be_edited_and_undone(agent, cli):
    whole = request(agent)
    digest = cli("drop", "s", "2-3", "--summary")["summary"]
    assert all(part in digest for part in ("QUESTION-2", "out2.py", "ANSWER-3")) and digest in request(agent)
    cli("drop", "s", "2-3", "--summary", "两次都失败了。")
    assert "ANSWER-1\n[dshd" in (sent := request(agent)) and "]\n两次都失败了。\nQUESTION-4" in sent
    assert "ANSWER-2" not in sent and "ANSWER-2" in original_of(sent).read_text("utf-8")
    assert "only part of that" in cli("drop", "s", "3-4", "--summary", "x", status=1)
    cli("undrop", "s", "--last")
    assert digest in request(agent)
    cli("undrop", "s", 3)
    assert request(agent) == whole


@pytest.mark.parametrize("typed", [["1-2,4"], ["1 - 2,", "4"], ["4，1–2"], ["--dry", "1..2", "4"]], ids=range(4))
def test_turns_are_taken_as_people_type_them(agent, cli, typed):
    assert cli("drop", "s", *typed)["dropTurns"] == [[1, 2], [4, 4]]


def test_each_action_is_undone_alone(agent, cli):
    cli("drop", "s", 2)
    cli("drop", "s", 4)
    assert cli("drop", "s", "--budget", 200, "--keep", 1)["dropTurns"] == [[1, 4]]
    assert [row["turns"] for row in cli("turns", "s")["cuts"] if row["kind"] == "turns"] == [
        [[n, n]] for n in (1, 2, 3, 4)
    ]
    assert [cli("undrop", "s", "--last")["dropTurns"] for _ in range(3)] == [[[2, 2], [4, 4]], [[2, 2]], []]
    assert "left to undo" in cli("undrop", "s", "--last", status=1)


def test_a_sweep_starts_with_what_is_stale_and_spares_pins_the_latest_steps_and_files_in_use(agent, cli, dshd):
    dshd.configure("[sweep]\nkeepRequests = 2")
    agent.edit("in3.py")
    agent.log.tool("glob", {"pattern": "*"}, "a")
    agent.edit("in2.py")
    agent.read("in5.py", numbered_file(60, "in5"))
    assert cli("pin", "s", 4)["pinned"] == [[4, 4]]
    before = cli("turns", "s")["sentTokens"]
    assert cli("sweep", "s", "--to", before - 100)["fits"] and set(files_in(request(agent))) >= {"in1", "out1"}
    assert "in3" not in files_in(request(agent))
    assert not cli("sweep", "s", "--to", 100)["fits"]
    assert files_in(request(agent)) == ["in2", "in4", "out4", "in5"]
    assert "Nothing is put away" in cli("sweep", "s", as_text=True)
    assert cli("undrop", "s", "--swept")["tokensAfter"] == before and cli("unpin", "s")["pinned"] == []


def test_a_gentle_budget_sweeps_then_drops_work_and_only_then_turns_and_any_budget_spares_pins(agent, cli, dshd):
    dshd.configure("[sweep]\nkeepRequests = 1")

    def cuts(budget):
        result = cli("drop", "s", "--budget", budget, "--gentle", "--keep", 1, "--dry")
        assert result["fits"] and result["tokensAfter"] <= budget
        return [name for name in ("sweptItems", "dropWork", "dropTurns") if result.get(name)]

    assert [cuts(3000), cuts(600), cuts(150)] == [["sweptItems"], ["sweptItems", "dropWork"], ["dropWork", "dropTurns"]]
    cli("pin", "s", 2)
    assert cli("drop", "s", "--budget", 3000, "--keep", 1)["dropTurns"] == [[1, 1], [3, 4]]


def test_the_ceilings_sweep_holds_through_a_restart_a_fork_and_its_removal_until_it_is_undone(agent, cli, dshd):
    whole = request(agent)
    dshd.configure("[sweep]\nceiling = '4K'\nkeepRequests = 4")
    assert files_in(swept := request(agent))[-2:] == ["in4", "out4"]
    assert "in1" not in files_in(swept) and "the ceiling has swept" in cli("rules", as_text=True)
    agent.log.end_turn("ANSWER-5")
    dshd.configure("")
    agent.daemon.restart()
    fork = agent.log.fork("fork", 5)
    assert request(agent) == request(agent, fork) == f"{swept}\nANSWER-5"
    dshd.configure("[sweep]\nceiling = '4K'\nkeepRequests = 4")
    cli("undrop", "s", "--swept")
    assert request(agent) == f"{whole}\nANSWER-5" and len(read_lines(dshd.home.sweeps / "s")) == 2


def test_a_sweep_that_cannot_free_much_does_not_run_and_says_so_once(agent, cli, dshd):
    whole = request(agent)
    dshd.configure("[sweep]\nceiling = 4000")
    assert request(agent) == request(agent) == whole and len(read_lines(dshd.home.sweeps / "s")) == 1
    assert "could not free much" in cli("turns", "s")["notices"][0]


def test_a_fork_inherits_each_cut_that_it_has_whole_and_can_opt_out(agent, cli):
    cli("drop", "s", "--item", item(cli, "in1.py")["id"])
    cli("drop", "s", 2, "--work")
    cli("drop", "s", "3-4", "--summary", "BOTH")
    short, long = agent.log.fork("short", 3), agent.log.fork("long", 4)
    assert files_in(request(agent, short)) == ["out1", "in3", "out3"] and "BOTH" not in request(agent, short)
    assert files_in(request(agent, long)) == ["out1"] and "BOTH" in request(agent, long)
    cli("undrop", "long")
    assert len(files_in(request(agent, long))) == 8 and files_in(request(agent)) == ["out1"]


def test_what_has_no_original_in_place_is_sent_as_it_is(agent, cli, dshd):
    whole = request(agent)
    shutil.rmtree(dshd.home.outputs, ignore_errors=True)
    dshd.home.outputs.write_text("in the way")
    dshd.write_rules({"s": {"dropWork": [[1, 1]]}})
    assert "its text is still sent" in cli("call", '{"op": "sync", "session": "s"}', as_text=True, status=1)
    assert request(agent) == whole and agent.daemon.failures.pop()[0] == "original.not_stored"
    agent.daemon.failures.clear()


def test_opening_a_swept_original_is_a_reread(agent, cli):
    cli("drop", "s", "--item", item(cli, "in1.py")["id"])
    path = original_of(request(agent))
    assert agent.tool("read", {"file_path": str(path)}, text := path.read_text()) == text
    assert agent.stats()["counts"]["reread"] == 1


def test_a_rewritten_system_prompt_is_no_compaction_to_the_ledger(agent):
    def carried_by_a_request():
        before = agent.stats()["carriedTokens"]
        agent.log.tool("glob", {"pattern": "*"}, "a")
        return agent.stats()["carriedTokens"] - before

    agent.read("in1.py", numbered_file(61, "in1"))
    usual, first = [carried_by_a_request() for _ in range(2)][-1], agent.log.surface[0]
    message, span = (
        agent.log.message("system", "system-prompt", "New."),
        dict.fromkeys(("startSeq", "endSeq"), first["seq"]),
    )
    agent.log.add("system/message", {"message": message}, surfaceOp={"op": "replace", **span})
    assert carried_by_a_request() == usual > 0
