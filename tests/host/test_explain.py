"""Each cause of a cold request, brought about on the real DSH, against the usage that the mock reported."""

import json

import pytest

from tests.support.agent import numbered_file
from tests.support.host import read_records
from tests.support.mock_model import call

NEWLY_MISSED = 400  # Tokens of a new prompt and answer, at most.
PRO = "deepseek-v4-pro"


def work(host, dsh, name="a", lines=200):
    (host.ws / f"{name}.py").write_text(numbered_file(lines, name))
    host.mock.script([{"type": "thinking", "thinking": "Hm. " * 99}, call("read", file_path=f"{name}.py")], "Read.")
    assert dsh.run("Read it.", session_id="s").finish_reason == "completed"


def explained(host):
    """The cause and detail of each cold request. They are the very requests that the mock's cache failed."""
    asked, rows = [r for r in host.mock.requests if r.kind == "main"], host.dshd.json("explain", "s")["requests"]
    assert [row["usage"]["inputTokens"] for row in rows] == [request.usage["input_tokens"] for request in asked]
    for before, request, row in zip(asked, asked[1:], rows[1:], strict=False):
        size = min(map(host.mock.count, (before.prompt, request.prompt)))
        lost = size - request.usage["cache_read_input_tokens"]
        assert bool(row["cold"]) == (lost >= 64)
        if row["cold"]:
            assert row["cold"]["tokens"] == pytest.approx(lost, abs=NEWLY_MISSED) and row["cold"]["cost"] > 0
    return [f"{row['cold']['cause']}: {row['cold']['detail']}" for row in rows if row["cold"]]


def test_a_changed_system_prompt_and_a_tool_that_appears_or_goes(bare_host):
    host = bare_host
    with host.sdk(model=PRO) as dsh:  # deepseek-flash has a late tool or prompt appended, which keeps the cache.
        work(host, dsh)
        for action, arguments in (("section", {"text": "Be brief."}), ("addTool", {}), ("hideTool", {"name": "glob"})):
            host.remote(action, session="s", **arguments)
            dsh.run("Next.", session_id="s")
        dsh.run("Last.", session_id="s")
    prompt, added, gone = explained(host)
    assert prompt.startswith("system-prompt: ") and '"Be brief." was added at line' in prompt
    assert added == "tools: the tool late appeared" and gone.startswith("tools: the tool glob went")


def test_another_model_and_a_miss_that_the_log_does_not_explain(bare_host):
    host = bare_host
    with host.sdk() as dsh:
        work(host, dsh)
    with host.sdk(model=PRO) as dsh:
        dsh.resume_session("s").run("Next.")
        host.mock.forget()
        dsh.run("Last.", session_id="s")
    model, unknown = explained(host)
    assert model.startswith(f"model: the model changed from deepseek-v4-flash to {PRO}") and unknown.startswith(
        "unknown"
    )


def test_a_pause(bare_host):
    host = bare_host
    plain = host.patch(
        {"id": "session-persistence-jsonl", "config": {"root": str(host.home / "sessions"), "compression": "none"}}
    )
    with host.sdk(patches=[plain]) as dsh:
        work(host, dsh)
    [log] = host.home.glob("sessions/*/*/*.jsonl")
    header, *events = read_records(log)
    earlier = [header, *(event | {"time": event["time"] - 9 * 3_600_000} for event in events)]
    log.write_bytes("".join(json.dumps(record) + "\n" for record in earlier).encode())
    host.mock.forget()
    with host.sdk(patches=[plain]) as dsh:
        dsh.resume_session("s").run("Next morning.")
    assert explained(host) == ["idle: 9 hours had passed since the request before"]


def test_the_pruner_and_a_compaction(host):
    with host.sdk() as dsh:
        work(host, dsh, lines=700)
        dsh.run("More. " * 2000, session_id="s")
    with host.sdk(patches=[host.compact_at(host.mock.count(host.prompt) - 3000)]) as dsh:
        dsh.resume_session("s").run("Next.")
        host.remote("command", session="s", text="/compact")
        dsh.run("Last.", session_id="s")
    assert [line.split(":")[0] for line in explained(host)] == ["pruner", "compaction"]
    [summary] = [request.usage for request in host.mock.requests if request.kind == "compaction"]
    [logged] = host.dshd.json("explain", "s")["otherCalls"]
    assert (logged["purpose"], logged["usage"]["inputTokens"]) == ("compaction", summary["input_tokens"])


def test_a_drop_and_a_sweep_and_the_short_forms_inside_dsh(host):
    def typed(text):
        result = host.remote("command", session="s", text=text)["result"]
        assert result["kind"] == "success", result
        return result["text"]

    host.dshd.configure("[sweep]\nkeepRequests = 2")
    with host.sdk() as dsh:
        for name in "abcd":
            work(host, dsh, name)
        assert "No request went cold" in typed("/dshd explain")
        typed("/dshd drop 1")
        dsh.run("Next.", session_id="s")
        typed("/dshd sweep")
        dsh.run("Last.", session_id="s")
        assert "1 cold request (rule), ~$" in typed("/dshd explain")
        assert "for 10 requests" in typed("/dshd cost").splitlines()[0]
        assert "deepseek-v4-flash" in typed("/dshd cost --by model --since 7d")
    rule, sweep = explained(host)
    assert rule == "rule: you dropped turn 1" and sweep.startswith("sweep: a sweep put")

    parts, body = host.dshd.json("explain", "s")["requests"][7]["parts"], host.mock.requests[7].body
    results = "".join(host.mock.requests[7].tool_results().values())
    for name, text in (("tools", json.dumps(body["tools"])), ("results", results)):
        assert parts[name] == pytest.approx(host.mock.count(text), rel=0.5)
    assert all(parts.values())
