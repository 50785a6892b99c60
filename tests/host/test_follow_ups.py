"""Follow-ups under the real DSH, judged by what the mock model receives."""

import json
import os
from itertools import pairwise

import pytest

from dshd.followups.choice import MAX_STEPS_A_TURN
from tests.support.follow_ups import AWKWARD_NAMES, EXAMPLES, after, write_graph
from tests.support.mock_model import call
from tests.support.needs import program
from tests.support.product import read_lines

READ_B = after("read", "read", file_path="b.txt") | {"match": {"tool": "read", "args": {"file_path": "a.txt"}}}


@pytest.fixture
def host(host):
    for name in "ab":
        (host.ws / f"{name}.txt").write_text(f"TEXT-{name}\n")
    return host


def run(host, dsh, *steps, session="s"):
    """One turn in which the model takes these steps, and is asked once more. Gives the results of the other steps."""
    before, known = len(host.prompts()), host.mock.requests[-1].tool_results() if host.mock.requests else {}
    host.mock.script(*steps, "done")
    assert dsh.run("Go on.", session_id=session).final_response == "done"
    assert len(host.prompts()) == before + len(steps) + 1
    results = host.mock.requests[-1].tool_results()
    return [text for key, text in results.items() if key.startswith("dshd_") and key not in known]


def read_a():
    return call("read", file_path="a.txt")


def test_each_example_runs_with_one_request_fewer_and_the_prompt_cache_stays_warm(host):
    program("bwrap")
    (tools := host.ws / "bin").mkdir()
    (host.ws / "app").mkdir()
    (tools / "ruff").write_text('#!/bin/sh\nprintf "LINTED <%s>" "$2"')
    (tools / "npm").write_text(
        '#!/bin/sh\n[ -e tried ] && echo "added in $PWD" && exit; touch tried; echo ECONNRESET; exit 1'
    )
    for path in tools.iterdir():
        path.chmod(0o755)
    write_graph(host.dshd.home, EXAMPLES)
    web_tools = host.patch({"id": "tool-web", "disabled": False})  # With no provider, so nothing is fetched.
    with host.sdk(patches=[web_tools], env={"PATH": f"{tools}{os.pathsep}{host.env['PATH']}"}) as dsh:
        linted = run(host, dsh, [call("write", file_path=name, content="x = 1\n") for name in AWKWARD_NAMES])
        assert [text.replace("./", "") for text in linted] == [f"LINTED <{name}>" for name in AWKWARD_NAMES]
        assert not (host.ws / "pwned").exists()
        reasoning, label, *_ = host.mock.requests[-1].body["messages"][-2]["content"]
        assert reasoning["type"] == "thinking" and reasoning["thinking"] and '"lint-after-edit"' in label["text"]
        assert run(host, dsh, call("edit", file_path="a b.py", old_string="absent", new_string="y")) == []

        install = call("bash", command="npm install left-pad", workdir="app", description="Install")
        assert run(host, dsh, install) == [f"added in {host.ws / 'app'}\n"]

        host.remote("failOnce", tool="web_fetch", message="web fetch failed: ECONNRESET")
        (fetched,) = run(host, dsh, call("web_fetch", url=host.mock.url))
        assert "provider" in fetched, "the real tool ran"

        def wait(request):
            job = list(request.tool_results().values())[-1].split()[3].strip(".;,")
            return call("job_output", job_id=job, wait=True, timeout_ms=1)

        # The job ends only once a second wait has been asked for.
        host.remote("writeOnCall", prefix="dshd_", file=str(host.ws / "go"))
        job = "until [ -e go ]; do sleep 0.05; done; echo FINISHED"
        (waited,) = run(host, dsh, call("bash", command=job, description="Build", run_in_background=True), wait)
        assert "FINISHED" in waited
    assert all(later.startswith(earlier) for earlier, later in pairwise(host.prompts()))

    made = [
        event["data"] for event in host.events("s") if event["type"] == "assistant/message" and "dshd_" in str(event)
    ]
    assert len(made) == 4 and not any("usage" in data for data in made)
    stats, requests = host.dshd.json("stats", "--session", "s"), len(host.prompts())
    assert stats["skipped"]["requests"] == 4 and stats["spent"]["requests"] == requests
    assert stats["money"]["skipped"] > 0 > stats["money"]["follow-up"]
    assert len(host.dshd.json("explain", "s")["requests"]) == requests


def test_a_rule_that_matches_its_own_result_stops_at_its_cap_and_the_session_resumes_in_plain_dsh(host):
    with host.sdk() as dsh:
        for most, made in (1, 1), (3, 3), (1000, MAX_STEPS_A_TURN):
            # DSH has its own word for the model after a few equal calls, so these differ.
            write_graph(host.dshd.home, [after("glob", "glob", most, pattern="${args.pattern}x")])
            assert len(run(host, dsh, call("glob", pattern=str(most)))) == made
    host.dshd.run("uninstall")
    with host.sdk() as dsh:
        host.mock.script(call("glob", pattern="x"))
        assert dsh.resume_session("s").run("Go on.").finish_reason == "completed"
    assert host.prompt.count("made this step") == 1 + 3 + MAX_STEPS_A_TURN
    assert all(later.startswith(earlier) for earlier, later in pairwise(host.prompts()))


@pytest.mark.parametrize("outcome", ["allowed-once", "rejected", "cancelled", None])
def test_an_approval_is_asked_for_and_a_denial_ends_the_chain(host, outcome):
    again = after("write", "read", guard={"regex": ""}, name="again", file_path="b.txt")
    write_graph(host.dshd.home, [after("glob", "write", file_path="made.txt", content="x"), again])
    with host.sdk() as dsh:
        dsh.run("Hello.", session_id="s")
        host.remote("gate", tool="write", outcome=outcome)
        results = run(host, dsh, call("glob", pattern="*"))
    asked = [event["data"] for event in host.events("s") if event["type"] == "approval/asked"]
    assert [(data["toolName"], data["callId"][:5]) for data in asked] == [("write", "dshd_")] * bool(outcome)
    is_allowed = outcome == "allowed-once"
    assert (host.ws / "made.txt").exists() == is_allowed and len(results) == 1 + is_allowed


def test_the_sandbox_holds_and_its_denial_ends_the_chain(host_in_sight):
    host = host_in_sight
    outside = host.root / "outside.txt"
    again = after("write", "read", guard={"regex": ""}, name="again", file_path="b.txt")
    write_graph(host.dshd.home, [after("glob", "write", file_path=str(outside), content="x"), again])
    with host.sdk() as dsh:
        (result,) = run(host, dsh, call("glob", pattern="*"))
    assert "denied" in result and not outside.exists()


def test_the_model_is_asked_in_any_doubt(host):
    (host.ws / "memory-router").mkdir()
    (host.ws / "memory-router/edg.json").write_text(json.dumps([READ_B]))
    with host.sdk() as dsh:
        assert run(host, dsh, read_a()) == [], "a workspace has no say"
        write_graph(host.dshd.home, [READ_B])
        assert "TEXT-b" in run(host, dsh, read_a())[0]

        host.remote("interject", how="steer", text="STOP THAT")
        assert run(host, dsh, read_a()) == [] and "STOP THAT" in host.prompt
        host.remote("interject", how="followup", text="AND THEN")
        host.mock.script(read_a())
        dsh.run("Go on.", session_id="s")
        host.remote("idle", session="s")
        assert host.prompt.count("made this step") == 1 and "AND THEN" in host.prompt

        host.remote("command", session="s", text="/plan")
        assert run(host, dsh, read_a()) == []
        host.remote("command", session="s", text="/plan off")
        with host.dshd.hung():
            assert run(host, dsh, read_a()) == []
        assert any(line["code"] == "timeout" for line in read_lines(host.dshd.home.shim_trace))
