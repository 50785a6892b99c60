"""Items, work, summaries and the ceiling under the real DSH, judged by what the mock model receives."""

import base64
import json
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support.agent import ORIGINAL, numbered_file, original_of
from tests.support.mock_model import call
from tests.support.product import read_lines

THINKING = {"type": "thinking", "thinking": "REASONING"}


def work(host, dsh, *numbers, lines=100):
    for n in numbers:
        (host.ws / f"in{n}.py").write_text(numbered_file(lines, f"in{n}"))
        write = call("write", file_path=f"out{n}.py", content=numbered_file(40, f"out{n}"))
        host.mock.script([THINKING, call("read", file_path=f"in{n}.py")], [THINKING, write], f"ANSWER-{n}")
        assert dsh.run(f"QUESTION-{n}", session_id="s").finish_reason == "completed"


def typed(host, text, kind="success"):
    result = host.remote("command", session="s", text=text)["result"]
    assert result["kind"] == kind, result
    return result["text"]


def files_in(prompt):
    return [f"{name}{n}" for n in range(1, 6) for name in ("in", "out") if f"{name}{n}_9 =" in prompt]


def item(host, label):
    return next(row["id"] for row in host.dshd.json("items", "s")["items"] if row["label"] == label)


def test_every_cut_holds_through_an_outage_a_resume_and_a_fork_and_is_undone(host):
    with host.sdk() as dsh:
        work(host, dsh, 1, 2, 3, 4)
        whole = host.prompt
        name = item(host, "in1.py")
        assert name in typed(host, "/dshd items")
        typed(host, f"/dshd drop --item {name} {item(host, 'out4.py')}")
        typed(host, "/dshd drop 2 --work")
        assert "Nothing was written" in typed(host, "/dshd drop 3 --summary other --dry")
        typed(host, '/dshd drop 3 --summary "It was a --dead end; $HOME."')
        assert "turns 1, 4" in typed(host, "/dshd pin 1, 4")
        dsh.run("Five.", session_id="s")
    assert files_in(sent := host.prompt) == ["out1", "in4"] and sent.count("REASONING") == 4
    assert all(part in sent for part in ("QUESTION-2", "changed out2.py", "ANSWER-2", "\\nIt was a --dead end; $HOME."))
    assert "QUESTION-3" not in sent
    assert "in1_9 =" in original_of(next(iter(host.mock.requests[-1].tool_results().values()))).read_text("utf-8")

    host.dshd.run("stop")
    with host.sdk() as dsh:
        dsh.resume_session("s").run("Six.")
        assert host.prompt.startswith(sent)
        host.remote("fork", session="s", afterTurn=5, child="fork")
        dsh.resume_session("fork").run("Fork.")
        assert host.prompt.startswith(sent)
        host.dshd.run("start")
        typed(host, "/dshd undrop --last")
        dsh.run("Seven.", session_id="s")
        assert files_in(host.prompt) == ["out1", "in3", "out3", "in4"]
        typed(host, "/dshd undrop")
        dsh.run("Eight.", session_id="s")
    assert host.prompt.startswith(whole)
    first = read_lines(host.dshd.home.audit)[0]
    assert (first["workTurns"], first["summarizedTurns"], first["droppedItems"]) == ([2], [3], 2)
    assert first["savedChars"] == pytest.approx(len(whole) - len(sent), rel=0.15)
    assert "the work in turn 2, 2 items" in host.dshd.run("audit").stdout
    drops = host.dshd.json("stats", "--session", "s")["drops"]
    assert drops["requests"] == 3 and drops["tokens"] > 0 and drops["coldTokens"] > 0


def test_one_turn_of_sixty_reads_stays_under_its_ceiling_and_dsh_does_not_compact(host):
    host.dshd.configure("[sweep]\nceiling = '40K'\nkeepRequests = 5")
    for n in range(60):
        (host.ws / f"{n}.py").write_text(numbered_file(120, f"f{n}"))
    host.mock.script(*([THINKING, call("read", file_path=f"{n}.py")] for n in range(60)), "done")
    with host.sdk(patches=[host.compact_at(50_000)]) as dsh:
        assert dsh.run("Read them all.", session_id="s").finish_reason == "completed"
    prompts = host.prompts()
    cold = sum(not later.startswith(earlier) for earlier, later in pairwise(prompts))
    assert len(prompts) == 61 and max(map(host.mock.count, prompts)) <= 40_000 and 1 <= cold <= 5
    assert not host.prompts("compaction") and all(f"f{n}_9 =" in prompts[-1] for n in range(55, 60))
    assert len(host.dshd.logged("sweep.ran")) == cold and read_lines(host.dshd.home.audit)[-1]["sweptItems"] > 30


def test_an_item_goes_in_the_middle_of_its_turn_and_stays_out_of_a_compaction(host):
    def drop_and_go_on(_request):
        host.dshd.run("drop", "s", "--item", item(host, "big.py"))
        return call("glob", pattern="*")

    (host.ws / "big.py").write_text(numbered_file(300, "in1"))
    host.mock.script(call("read", file_path="big.py"), drop_and_go_on, "done")
    with host.sdk() as dsh:
        dsh.run("Look. " * 500, session_id="s")
        typed(host, "/compact")
    assert [files_in(request.prompt) for request in host.mock.requests] == [[], ["in1"], [], []]


def test_the_sessions_own_model_summarizes_from_the_warm_cache_and_a_failure_changes_nothing(host):
    with host.sdk() as dsh:
        work(host, dsh, 1, 2, 3, 4)
        host.dshd.drop("s", 1)
        dsh.run("QUESTION-5", session_id="s")
        before, rules, count = host.prompt, host.dshd.home.rules.read_bytes(), len(host.mock.requests)
        assert "Unknown turn 9" in typed(host, "/dshd summarize 2-9", "error")
        assert "no model was asked" in typed(host, "/dshd summarize 2-3 --dry") and len(host.mock.requests) == count
        host.mock.script(400)
        assert "nothing has changed" in typed(host, "/dshd summarize 2-3", "error")
        assert host.dshd.home.rules.read_bytes() == rules

        host.mock.script([THINKING, "Both files were written."])
        assert "Both files were written." in typed(host, "/dshd summarize 2-3")
        asked = host.mock.requests[-1]
        assert asked.prompt.startswith(before) and "QUESTION-4" in asked.body["messages"][-1]["content"][-1]["text"]
        dsh.run("Go on.", session_id="s")
    assert files_in(host.prompt) == ["in4", "out4"] and host.prompt.count("Both files were written.") == 1
    for _ in range(2):
        stats = host.dshd.json("stats")
        assert stats["accounts"]["summary"] == asked.usage["input_tokens"] + asked.usage["output_tokens"]
        assert stats["counts"]["summary"] == 1 and stats["money"]["summary"] < 0
        host.dshd.run("restart")


def test_the_ring_is_right_after_a_compaction_and_what_was_out_then_can_come_back(host):
    with host.sdk() as dsh:
        work(host, dsh, 1)
        work(host, dsh, 2, lines=900)
        host.dshd.drop("s", 2)
        dsh.run("QUESTION-3", session_id="s")
        host.mock.script("ANSWER-4")
        dsh.run("QUESTION-4", session_id="s")
        host.dshd.drop("s", 4)
        typed(host, "/compact")
        ring = host.remote("ring", session="s")
        dsh.run("Next.", session_id="s")
        assert "ANSWER-4" not in host.prompt and ring == pytest.approx(host.mock.count(host.prompt), rel=0.2)
        without = host.prompt
        assert "follows that summary" in typed(host, "/dshd undrop")
        dsh.run("And now?", session_id="s")
        back = host.prompt
        assert [back.count(text) for text in ("QUESTION-2", "ANSWER-2", "QUESTION-4", "ANSWER-4")] == [1, 1, 1, 1]
        assert files_in(back) == files_in(without) and "in2" in files_in(original_of(back).read_text("utf-8"))
        host.dshd.run("stop")
        dsh.run("With no daemon.", session_id="s")
        assert host.prompt.startswith(back)
        assert "Left out again: turns 2, 4" in typed(host, "/dshd undo")
        dsh.run("Once more.", session_id="s")
        assert host.prompt.startswith(without)


def test_an_item_that_was_put_away_when_dsh_compacted_comes_back_until_a_summary_has_it(host):
    with host.sdk() as dsh:
        work(host, dsh, 1, 2, 3)
        host.dshd.run("drop", "s", "--item", first_read := item(host, "in1.py"))
        typed(host, "/compact")
        typed(host, f"/dshd undo {first_read}")
        work(host, dsh, 4)
        assert "in1" in files_in(host.prompt)
        typed(host, "/compact")
        assert "in1" in files_in(host.prompts("compaction")[-1])
        dsh.run("Next.", session_id="s")
    assert "in1" not in files_in(host.prompt)


def test_after_the_home_is_moved_every_path_that_the_model_gets_works(host):
    with host.sdk() as dsh:
        work(host, dsh, 1, 2)
        host.mock.script(call("read", file_path="in2.py"), "Read again.")
        dsh.run("Read it again.", session_id="s")
    host.dshd.drop("s", 1, 1, "--work")
    host.dshd.run("stop")
    host.move_home(host.dshd.home.root.with_name("新 home"))
    host.dshd.run("setup", "--no-service")
    with host.sdk() as dsh:
        dsh.resume_session("s").run("Go on.")
    paths = [Path(path.replace("\\\\", "\\")) for path in ORIGINAL.findall(host.prompt)]
    assert len(paths) == 2 and all(path.parent == host.dshd.home.outputs and path.exists() for path in paths)


@pytest.mark.parametrize("daemon_up", [True, False])
def test_a_mention_gets_a_session_as_its_own_model_does(host, daemon_up):
    resolver = host.patch({"insert": [{"id": "session-reference", "name": "@deepseek-ai/dsh-session-reference"}]})
    with host.sdk() as dsh:
        work(host, dsh, 1, 2, 3)
    host.dshd.configure("[inject]\nenabled = false")
    host.dshd.run("start" if daemon_up else "stop")
    host.dshd.write_rules({"s": {"dropTurns": [[1, 1]], "summaries": [{"turns": [[2, 2]], "text": "IN-SHORT"}]}})
    address = base64.urlsafe_b64encode(json.dumps("s").encode()).decode().rstrip("=")
    with host.sdk(patches=[resolver]) as dsh:
        dsh.run(f"See @[it](dsh-session:{address})", session_id="other")
    assert "<referenced-sessions>" in host.prompt and "IN-SHORT" in host.prompt and "ANSWER-3" in host.prompt
    assert not any(f"{word}-{n}" in host.prompt for word in ("QUESTION", "ANSWER") for n in (1, 2))
