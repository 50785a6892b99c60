"""The router under the real DSH, judged by what the mock model receives."""

import json
import os
import re
from contextlib import ExitStack
from itertools import pairwise

import pytest

from dshd.demo.samples import failing_test_run
from tests.support.agent import numbered_file, original_of
from tests.support.mock_model import call
from tests.support.needs import program
from tests.support.outputs import around, lines
from tests.support.product import BALANCED, read_lines, wait_for
from tests.support.system import WINE, freeze

FILE = numbered_file()
A_LINE = "v_60 = compute_the_value(60"


def read(path="a.py"):
    return call("read", file_path=str(path))


def bash(command):
    program("bwrap")
    return call("bash", command=command, description="Run it")


def turn(host, dsh, *steps, session="s"):
    """Run one turn, and return what the model was shown for each of its calls."""
    host.mock.script(*steps, "done")
    assert dsh.run("Go on.", session_id=session).finish_reason == "completed"
    results = host.mock.requests[-1].tool_results()
    return [results[one["id"]] for step in steps for one in (step if isinstance(step, list) else [step])]


@pytest.fixture
def host(host):
    (host.ws / "a.py").write_text(FILE)
    (host.ws / "run.txt").write_text(failing_test_run().removesuffix("[exit code: 1]"))
    (host.ws / "tests.sh").write_text("cat run.txt; exit 1")
    return host


def test_a_repeat_is_folded_an_edit_still_works_and_nothing_is_stale(host):
    path = host.ws / "a.py"
    with host.sdk() as dsh:
        first, parallel = turn(host, dsh, [read(), read()])
        assert A_LINE in first and A_LINE not in parallel and "same as in earlier read of this file" in parallel
        [edited] = turn(host, dsh, call("edit", file_path="a.py", old_string="v_60 =", new_string="v_60 +="))
        assert "updated successfully" in edited
        facts = path.stat()
        path.write_text(path.read_text().replace("(90,", "(91,"))
        os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
        [fresh] = turn(host, dsh, read())
    assert "60:     v_60 += " in fresh and "90:     v_90 = compute_the_value(91," in fresh and "v_30 =" not in fresh
    assert host.dshd.json("stats")["counts"]["dedupe"] == 2


def test_nothing_lost_a_trimmed_result_can_be_read_with_the_daemon_dead_and_that_is_booked(host):
    host.dshd.configure(BALANCED)
    with host.sdk() as dsh:
        [shown] = turn(host, dsh, bash("sh tests.sh"))
        assert len(shown) < 1500 and "E       assert 10.0 == 10.01" in shown and shown.endswith("[exit code: 1]")
        host.dshd.kill()
        assert original_of(shown).read_text("utf-8") == failing_test_run()
        [opened] = turn(host, dsh, read(original_of(shown)))
        host.dshd.run("start")
        opened_again, asked_again = turn(host, dsh, read(original_of(shown)), bash("sh tests.sh"))
    assert "test_case_200 PASSED" in opened and opened_again == opened and asked_again == failing_test_run()
    stats = host.dshd.json("stats", "--session", "s")
    assert [stats["counts"][kind] for kind in ("trim", "reread", "asked-again")] == [1, 2, 1]
    assert stats["net"] < 0 and stats["money"]["net"] < 0


def test_the_graph_applies_and_reloads(host):
    (host.ws / "t.json").write_text(json.dumps([{"code": n, "noise": "x" * 30} for n in range(200)], indent=1))
    node = {
        "id": "table",
        "match": {"tool": "read"},
        "then": [{"act": "readJson", "path": "${args.file_path}", "limit": 1, "pick": ["code"]}],
    }
    with host.sdk() as dsh:
        turn(host, dsh)
        host.dshd.home.graph.parent.mkdir(exist_ok=True)
        host.dshd.home.graph.write_text(json.dumps([node]))
        [shown] = turn(host, dsh, read("t.json"))
    assert '"total":200' in shown and '"sample":[{"code":0}]' in shown


def test_a_short_result_is_not_offered_unless_a_graph_may_want_it(host):
    def is_asked_about(dsh, session):
        """The daemon hangs from the model's first reply to its second request, so a question leaves a trace."""
        host.dshd.home.shim_trace.unlink(missing_ok=True)
        host.mock.script(lambda _: freeze(pid) or read("short.txt"), lambda _: freeze(pid, False) or "done")
        dsh.run("Go on.", session_id=session)
        assert 200 < len(*host.mock.requests[-1].tool_results().values()) < 400
        return "toolResult" in {line["hook"] for line in read_lines(host.dshd.home.shim_trace)}

    (host.ws / "short.txt").write_text("word " * 25)
    with host.sdk() as dsh:
        turn(host, dsh)
        pid = host.dshd.pid
        assert not is_asked_about(dsh, "without")
        host.dshd.run("edg", "example", "--install")
        assert is_asked_about(dsh, "with")


def test_errors_pass_untouched_and_output_that_dsh_would_spill_is_credited_at_its_limit(host):
    host.dshd.configure(BALANCED)
    with host.sdk() as dsh:
        missing, huge = turn(host, dsh, read("missing" * 30), bash("seq -f 'test_%g PASSED' 500000"))
    assert missing.startswith("Error") and huge.startswith("[dshd") and "test_500000 PASSED" in huge
    assert 0 < host.dshd.json("stats")["net"] <= 12_500


@pytest.mark.skipif(WINE, reason="needs DSH's sandbox")
def test_a_programs_sub_calls_get_the_real_values(host):
    read_only = {"DSH_PERMISSION_MODE": "read-only"}  # The usual sandbox hides /tmp, where DSH itself may be installed.
    code = "await tools.read({file_path: 'a.py'}); return (await tools.read({file_path: 'a.py'})).lines.length"
    with host.sdk(patches=[host.patch({"id": "tools", "config": {"mode": "ptc"}})], env=read_only) as dsh:
        [result] = turn(host, dsh, call("run_code", code=code, description="Count"))
    assert "120" in result and "[dshd" not in json.dumps(host.events("s"))


@pytest.mark.parametrize("outage", ["restart", "down"])
def test_no_pointer_dangles_after_a_drop(host, outage):
    with host.sdk() as dsh:
        turn(host, dsh, read())
        assert A_LINE not in turn(host, dsh, read())[0]
    host.dshd.drop("s", 1)
    host.dshd.run("restart" if outage == "restart" else "stop")
    with host.sdk() as dsh:
        dsh.resume_session("s")
        turn(host, dsh)
        assert host.prompt.count(A_LINE) == 1
        host.dshd.run("start")
        turn(host, dsh, call("glob", pattern="*"))
    assert host.prompt.startswith(host.prompts()[-3])
    stats = host.dshd.json("stats")
    assert stats["counts"]["reread"] == 1 and stats["drops"]["requests"] == 3 and stats["drops"]["coldTokens"] > 0


@pytest.mark.parametrize("daemon_up", [True, False])
@pytest.mark.parametrize("by", ["pruner", "compaction"])
def test_no_pointer_dangles_after_dsh_takes_its_target(host, by, daemon_up):
    (host.ws / "a.py").write_text(numbered_file(700 if by == "pruner" else 120))
    with host.sdk() as dsh:
        turn(host, dsh, read())
        dsh.run("x" * (4 if by == "pruner" else 32_000), session_id="s")
        host.mock.script(pointer := read(), "y" * 4000)
        dsh.run("Again.", session_id="s")
    assert "v_110 =" not in host.mock.requests[-1].tool_results()[pointer["id"]]
    if not daemon_up:
        host.dshd.run("stop")
    with host.sdk(patches=[host.compact_at(host.mock.count(host.prompt) - 3000, retain=1500)]) as dsh:
        dsh.resume_session("s")
        turn(host, dsh)
    assert bool(host.prompts("compaction")) == (by == "compaction") and ("middle pruned" in host.prompt) == (
        by == "pruner"
    )
    assert "v_110 =" in host.mock.requests[-1].tool_results()[pointer["id"]]


def test_restored_text_counts_in_the_token_meter(host):
    (host.ws / "a.py").write_text(numbered_file(900))
    with host.sdk() as dsh:
        turn(host, dsh, read())
        turn(host, dsh, read())
        turn(host, dsh)
    host.dshd.drop("s", 1)
    with host.sdk(patches=[host.compact_at(12_000, retain=10)]) as dsh:
        dsh.resume_session("s")
        turn(host, dsh)
    assert A_LINE in host.prompts("compaction")[0]


def test_a_subagent_gets_the_text_that_only_its_parent_has_seen(host):
    childs_read = read()

    def reply(request):
        return childs_read if request.session_id != "s" and not request.tool_results() else "done"

    with host.sdk() as dsh:
        turn(host, dsh, read())
        host.mock.script(call("subagent", description="Look", prompt="Read a.py"), *[reply] * 6)
        dsh.run("Delegate.", session_id="s")
        [shown, *_] = wait_for(
            lambda: [text for r in host.mock.requests if (text := r.tool_results().get(childs_read["id"]))]
        )
    assert A_LINE in shown


def test_a_late_answer_is_neither_applied_nor_booked(host):
    with host.sdk() as dsh, ExitStack() as outage:

        def hang_then_run_tests(_request):
            outage.enter_context(host.dshd.hung())
            return tests

        tests = bash("sh tests.sh")
        host.mock.script(hang_then_run_tests, "done")
        dsh.run("Test.", session_id="s")
        outage.close()
        assert host.mock.requests[-1].tool_results()[tests["id"]] == failing_test_run()
        turn(host, dsh)
    assert host.dshd.json("stats", "--session", "s")["net"] == 0
    assert ("toolResult", "timeout") in [(line["hook"], line["code"]) for line in read_lines(host.dshd.home.shim_trace)]


def test_the_prompt_cache_stays_warm_over_fifty_steps_with_a_restart_and_an_outage(host):
    program("bwrap")
    events = {12: "restart", 25: "stop", 35: "start"}

    def step(number):
        def reply(_request):
            if number in events:
                host.dshd.run(events[number])
            (host.ws / f"{number}.py").write_text(FILE + f"# {number}\n")
            return read(f"{number}.py") if number % 3 else bash(f"sh tests.sh {number}")

        return reply

    with host.sdk() as dsh:
        host.mock.script(*map(step, range(50)), "done")
        dsh.run("Work.", session_id="s")
    assert len(host.prompts()) == 51 and all(later.startswith(earlier) for earlier, later in pairwise(host.prompts()))
    shortened = ["[dshd shortened" in text for text in host.mock.requests[-1].tool_results().values()]
    assert any(shortened[13:25]) and not any(shortened[25:35]) and any(shortened[36:])
    booked = {line["seq"] for line in host.dshd.json("stats") and read_lines(host.dshd.home.metrics) if line["tokens"]}
    assert len(booked) == sum(shortened)


def test_a_web_search_is_reused_within_its_ttl_marked_with_its_age(host):
    def search(query="dshd"):
        return call("web_search", queries=[query])

    web = host.patch(*({"id": row, "disabled": False} for row in ("tool-web", "web-search-deepseek")))
    with host.sdk(patches=[web]) as dsh:
        host.dshd.configure('[[router.reuse]]\ntool = "web_search"')
        first, again, other = turn(host, dsh, search(), search(), search("else"))
        assert "SEARCH-1" in first and "SEARCH-1" in again and "SEARCH-2" in other and "seconds ago" in again
        assert "SEARCH-3" in turn(host, dsh, search(), session="another")[0]
        host.dshd.configure('[[router.reuse]]\ntool = "web_search"\nttlSeconds = 0')
        [expired] = turn(host, dsh, search())
        host.dshd.configure("")
        assert "SEARCH-5" in turn(host, dsh, search())[0]
    assert "SEARCH-4" in expired and "seconds ago" not in expired


def test_only_commands_that_match_a_rule_and_succeed_are_skipped(host):
    commands = [
        bash(text) for text in ("echo >> slow", "echo >> other", "echo >> slow-failing; exit 1") for _ in range(2)
    ]
    with host.sdk() as dsh:
        turn(host, dsh, *(bash("echo >> default") for _ in range(2)))
        host.dshd.configure('[[router.reuse]]\ntool = "bash"\nargs = { command = { "$re" = "slow" } }')
        turn(host, dsh, *commands)
    assert [(host.ws / name).stat().st_size for name in ("default", "slow", "other", "slow-failing")] == [2, 1, 2, 2]


def test_a_noisy_failing_run_arrives_short_with_its_failure_whole_until_the_preset_is_switched(host):
    host.dshd.configure(BALANCED)
    failure = "tests/test_late.py::test_fee FAILED\n" + "\n".join(f"E   row {n}: expected 2, got 3" for n in range(60))
    build = "\n".join(lines("   Compiling {pkg} v{version}"))
    (host.ws / "run.txt").write_text(build + "\n" + around("tests/test_a.py::test_{name} PASSED", failure))
    with host.sdk() as dsh:
        [shown] = turn(host, dsh, bash("sh tests.sh"))
        assert failure in shown and shown.endswith("\n[exit code: 1]") and len(shown) < len(failure) + 800
        assert "build steps" in shown and "passing tests" in shown
        assert (
            "this session alone is now off"
            in host.remote("command", session="s", text="/dshd preset off")["result"]["text"]
        )
        assert "[dshd" not in turn(host, dsh, bash("sh ./tests.sh"))[0]
        assert host.dshd.json("preset")["preset"] == "balanced"
        host.remote("command", session="s", text="/dshd preset lean --all")
        assert "is now lean" in host.remote("command", session="s", text="/dshd preset default")["result"]["text"]


def test_a_command_that_hangs_still_says_so(host):
    host.dshd.configure(BALANCED)
    (host.ws / "hang.sh").write_text("cat run.txt; sleep 60")
    program("bwrap")
    with host.sdk() as dsh:
        [hung] = turn(host, dsh, call("bash", command="sh hang.sh", description="Run it", timeoutMs=3000))
        assert "passing tests" in hung and re.search(
            r"\[still running after 3000ms; moved to background job \S+\]", hung
        )
        dsh.run("Now get the refund tests to pass", session_id="s")
        dsh.run("Hello.", session_id="next")
    assert "Failing: sh hang.sh (still running)" in host.prompt
