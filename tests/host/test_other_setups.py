"""The real DSH in its other presets, beside another plugin, and with another provider."""

import pytest

from tests.host.test_dropping import ask, turns_in
from tests.host.test_router import A_LINE, FILE, read, turn
from tests.support.follow_ups import after, write_graph
from tests.support.mock_model import call
from tests.support.product import read_lines
from tests.support.system import posix_only

FAILING = 'echo "FAILED tests/test_a.py::test_x - AssertionError: 1 != 2"; echo "1 failed, 3 passed"; exit 1\n'


def note_after(host, dsh):
    dsh.run("continue", session_id="next")
    return host.mock.requests[-1].parts[-1]


@pytest.mark.parametrize(("copies", "is_first"), [("request", False), ("request", True), ("messages", False)])
def test_beside_a_plugin_that_sends_copies_a_request_is_filtered_and_audited_once(host, copies, is_first):
    (host.ws / "a.py").write_text(FILE)
    with host.sdk(patches=[host.plugin("other-plugin", copies=copies, isFirst=is_first)]) as dsh:
        ask(host, dsh, 1, session="s")
        turn(host, dsh, read())
        host.dshd.drop("s", 1, 1, "--audit-only")
        ask(host, dsh, 3, session="s")
        host.dshd.drop("s", 1)
        host.dshd.run("drop", "s", "--item", host.dshd.json("items", "s")["items"][0]["id"])
        ask(host, dsh, 4, session="s")
    assert turns_in(host.prompt) == [3, 4] and A_LINE not in host.prompt
    assert [line["dryRun"] for line in read_lines(host.dshd.home.audit)] == [True, False]
    assert read_lines(host.dshd.home.applied / "s")[-1]["dropTurns"] == [[1, 1]] and host.dshd.problems() == {}


def test_a_plugin_that_puts_the_history_back_ends_no_turn_and_doctor_says_so(host):
    with host.sdk(patches=[host.plugin("other-plugin", copies="history", isFirst=False)]) as dsh:
        ask(host, dsh, 1, session="s")
        host.dshd.drop("s", 1)
        assert dsh.run("QUESTION-2", session_id="s").finish_reason == "completed"
    assert "undone-by-another-plugin" in host.dshd.problems()["hooks"]


def claude(host, model="claude-opus-5-5"):
    gateway = {"opencode": {"apiKeyEnv": "DEEPSEEK_API_KEY", "baseURL": host.mock.url, "reasoning": "high"}}
    patch = host.patch({"id": "llm-pi-ai", "config": {"providers": gateway}})
    return host.sdk(patches=[patch], provider="opencode", model=model)


def thinking_in(host):
    """For each of the model's messages in the last request, whether it has its signed thinking."""
    replies = [message for message in host.mock.requests[-1].body["messages"] if message["role"] == "assistant"]
    return [any(block["type"] == "thinking" for block in reply["content"]) for reply in replies]


def test_every_request_is_valid_for_a_model_that_binds_its_thinking_to_the_history(host):
    """The `host` fixture fails on any request that the mock refuses."""
    with claude(host) as dsh:
        ask(host, dsh, 1, 2, 3, session="s")
        host.dshd.drop("s", 2)
        ask(host, dsh, 4, 5, session="s")
        assert turns_in(host.prompt) == [1, 3, 4, 5] and thinking_in(host) == [True, False, True]
        assert host.prompt.startswith(host.prompts()[-2])
        host.remote("fork", session="s", afterTurn=5, child="child")
    sent = host.prompt
    host.dshd.run("stop")
    with claude(host) as dsh:
        dsh.resume_session("child")
        ask(host, dsh, 6, session="child")
        assert host.prompt.startswith(sent) and thinking_in(host) == [True, False, True, True]
        host.dshd.run("undrop", "s")
        dsh.resume_session("s")
        ask(host, dsh, 6, 7, session="s")
        assert thinking_in(host) == [True, True, True, False, False, True]
    host.dshd.run("uninstall")
    with claude(host) as dsh:
        dsh.resume_session("s")
        ask(host, dsh, 8, session="s")
    assert turns_in(host.prompt) == [1, 2, 3, 4, 5, 6, 7, 8]


def test_an_older_claude_keeps_all_its_thinking(bare_host, monkeypatch):
    monkeypatch.setattr("tests.support.mock_model.binding_error", lambda body: None)
    bare_host.dshd.run("setup", "--no-service")
    with claude(bare_host, "claude-sonnet-4-5") as dsh:
        ask(bare_host, dsh, 1, 2, session="s")
        bare_host.dshd.drop("s", 1)
        ask(bare_host, dsh, 3, 4, session="s")
    assert thinking_in(bare_host) == [True, True]


def test_no_step_is_made_for_gemini_which_refuses_a_call_that_it_did_not_sign(host, monkeypatch):
    monkeypatch.setattr("tests.support.mock_model.reasoning_error", lambda body: None)  # That rule is DeepSeek's.
    (host.ws / "a.py").write_text(FILE)
    write_graph(host.dshd.home, [after("read", "glob", pattern="*")])
    models = [{"id": "gemini-3-pro"}, {"id": "other"}]
    route = {"api": "anthropic-messages", "apiKeyEnv": "DEEPSEEK_API_KEY", "baseURL": host.mock.url, "models": models}
    patch = host.patch({"id": "llm-pi-ai", "config": {"providers": {"gateway": route}}})
    made = {}
    for model in ("gemini-3-pro", "other"):
        with host.sdk(patches=[patch], provider="gateway", model=model) as dsh:
            turn(host, dsh, read(), session=model)
        made[model] = "made this step" in host.prompt
    assert made == {"gemini-3-pro": False, "other": True}


@posix_only
def test_in_the_minimal_preset_a_failure_is_seen_and_the_shell_keeps_its_folder(host):
    names = ("terminal", "terminal-bash", "tool-bash-persistent")
    rows = [{"id": f"minimal-{name}", "name": f"@deepseek-ai/dsh-{name}"} for name in names]
    (host.ws / "api").mkdir()
    (host.ws / "api/run_tests.sh").write_text(FAILING)
    write_graph(host.dshd.home, [after("bash", "glob", guard={"exitCode": 1}, pattern="*")])
    with host.sdk(patches=[host.patch({"id": "tool-bash", "disabled": True}, {"insert": rows})]) as dsh:
        host.mock.script(*(call("bash", command=text) for text in ("cd api", "echo x > a.py", "sh run_tests.sh")))
        dsh.run("Fix the bug in a.py and run the tests", session_id="s")
        assert host.prompt.count("made this step") == 1
        note = note_after(host, dsh)
    assert "Changed: api/a.py" in note and "(exit 1)" in note and "1 != 2" in note and "Passed" not in note


@posix_only
def test_in_the_ptc_preset_a_programs_calls_count_and_what_it_returns_stays_whole(host_in_sight):
    host = host_in_sight
    (host.ws / "run_tests.sh").write_text(FAILING)
    (host.ws / "expected.txt").write_text("".join(f"tests/test_mod.py::test_case_{n} PASSED\n" for n in range(80)))
    view = 'const r = await tools.read({file_path: "expected.txt"}); return r.lines.map(l => l.text).join("\\n")'
    work = (
        'await tools.write({file_path: "rounding.py", content: "x = 1"});'
        'await tools.bash({command: "sh run_tests.sh", description: "test"}); return "done"'
    )
    host.dshd.run("preset", "lean")
    with host.sdk(patches=[host.patch({"id": "tools", "config": {"mode": "ptc"}})]) as dsh:
        dsh.run("Fix the invoice total and run the tests", session_id="s")
        shown, _ = turn(host, dsh, *(call("run_code", code=code, description="Run") for code in (view, work)))
        note = note_after(host, dsh)
        host.dshd.run("drop", "s", "2", "--work")
        turn(host, dsh)
    assert "test_case_41 " in shown and "changed rounding.py" in host.prompt
    assert "Changed: rounding.py" in note and "Failing: sh run_tests.sh" in note and "1 != 2" in note
    assert [hit["tool"] for hit in host.dshd.json("search", "AssertionError")["hits"]] == ["bash"]


def test_after_a_change_of_folder_files_of_one_name_are_told_apart(host):
    for folder in (host.ws, host.ws / "api", host.ws / "web"):
        folder.mkdir(exist_ok=True)
        (folder / "a.py").write_text(f"NAME = {folder.name!r}\n{FILE}")
    write_graph(host.dshd.home, [after("edit", "glob", guard={"fileExists": "a.py"}, pattern="*", path="${cwd}")])
    edit = call("edit", file_path="a.py", old_string="'api'", new_string="'service'")
    with host.sdk() as dsh:
        dsh.run("Rename the first service, then look at the second", session_id="s")
        to_api, to_web = call("working_directory", cd="api"), call("working_directory", cd="../web")
        _, _, in_api, _, _, in_web = turn(host, dsh, read(), to_api, read(), edit, to_web, read())
        messages = host.mock.requests[-1].body["messages"]
        note = note_after(host, dsh)
    assert f"read of {host.ws / 'a.py'}" in in_api and A_LINE not in in_web and "this file" not in in_web
    [made] = [block for message in messages for block in message["content"] if block.get("name") == "glob"]
    assert made["input"]["path"] == str(host.ws / "api") and "Changed: api/a.py" in note.replace("\\\\", "/")
