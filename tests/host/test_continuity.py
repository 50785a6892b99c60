"""Carrying work over under the real DSH, judged by what the mock model receives."""

from itertools import count, pairwise

import pytest

from dshd.sessions.workspace_list import archived_ids
from tests.support.mock_model import call
from tests.support.product import snapshot, wait_for
from tests.support.system import WINDOWS, freeze

NOTE = "Background from an earlier session"


@pytest.fixture
def dsh(host):
    """A harness in which one session has already done some work."""
    (host.ws / "billing.py").write_text("rate = 1\n")
    todo = call("todo_write", todos=[{"content": "Update the docs", "status": "pending"}])
    edit = call("edit", file_path="billing.py", old_string="1", new_string="2")
    host.mock.script(call("read", file_path="billing.py"), edit, todo, "Rendered {{x}} up to \ud83d here.")
    with host.sdk() as dsh:
        dsh.run("Double the {{rate}} that billing uses", session_id="first")
        assert NOTE not in host.prompt
        host.mock.requests.clear()
        yield dsh


def test_the_next_sessions_first_request_has_the_note_and_it_resumes_after_uninstalling(host, dsh):
    if not WINDOWS:  # Wine reports no change in a folder that is older than the watch on its tree.
        wait_for(lambda: b"Rendered" in b"".join(snapshot(host.dshd.home.workspaces).values()), "the live state")
    assert dsh.run("Continue. Then write a haiku.", session_id="second").finish_reason == "completed"
    [request] = host.mock.requests
    note = request.body["messages"][-1]["content"][-1]["text"]
    assert NOTE in note and "Changed: billing.py" in note and "To do: Update the docs" in note
    assert "{{x}} up to \ufffd here." in note and "{{rate}}" in note
    stats = host.dshd.json("stats", "--session", "second")
    assert stats["net"] == -stats["accounts"]["inject"] < 0
    assert stats["money"]["inject"] < 0 and not stats["unpricedModels"]
    dsh.close()
    host.dshd.run("uninstall")
    with host.sdk() as plain:
        assert plain.resume_session("second").run("Again.").finish_reason == "completed"
    assert host.prompt.startswith(request.prompt)


def test_87_progress_questions_cause_one_injection_and_each_prompt_extends_the_last(host, dsh):
    for number in range(87):
        if number == 1:
            host.dshd.run("restart")
        if number % 20 == 1:  # The live state moves on underneath.
            dsh.run(f"Now change the rate once more, to {number}", session_id="first")
        dsh.run("上次做到哪了" if number % 2 else "Where were we?", session_id="second")
    prompts = [request.prompt for request in host.mock.requests if request.session_id == "second"]
    assert [prompt.count(NOTE) for prompt in prompts] == [1] * 87
    assert all(later.startswith(earlier) for earlier, later in pairwise(prompts))
    assert host.dshd.json("stats")["counts"]["inject"] == 1


def test_without_first_message_only_a_plain_question_gets_the_note(host, dsh):
    host.dshd.configure("[inject]\nfirstMessage = false")
    dsh.run("Where were we? Also fix the build.", session_id="second")
    assert NOTE not in host.prompt
    dsh.run("Where were we?", session_id="second")
    assert "billing.py" in host.prompt


def test_resumed_sessions_forks_and_subagents_get_none(host, dsh):
    host.dshd.configure("[inject]\nfirstMessage = false")
    dsh.run("Start on something else entirely.", session_id="second")
    host.dshd.configure("[inject]\nfirstTurns = 0")
    host.remote("fork", session="second", afterTurn=1, child="fork")
    dsh.resume_session("fork").run("Where were we?")
    host.mock.script(call("subagent", description="Ask", prompt="Where were we?"))
    dsh.run("Delegate.", session_id="second")
    wait_for(lambda: {request.session_id for request in host.mock.requests} - {"second", "fork"})
    dsh.close()
    with host.sdk() as restarted:
        restarted.resume_session("second").run("Where were we?")
    assert not any(NOTE in request.prompt for request in host.mock.requests)


def test_a_hand_over_takes_the_notes_place_once_and_outlasts_dropping_turn_1(host, dsh):
    host.dshd.run("handoff", "first", "--next")
    dsh.run("QUESTION-1, a new piece of work", session_id="second")
    host.dshd.drop("second", 1)
    dsh.run("Carry on with the second piece.", session_id="second")
    assert host.prompt.count(NOTE) == 1 and "# Hand-over from first" in host.prompt and "QUESTION-1" not in host.prompt
    dsh.run("Hello.", session_id="third")
    assert NOTE in host.prompt and "Hand-over" not in host.prompt


def more_work(host, dsh, prompt, session_id):
    host.mock.script(call("write", file_path=f"{session_id}.py", content="x = 1\n"), "Written.")
    dsh.run(prompt, session_id=session_id)


def test_the_note_is_from_the_last_session_that_worked_and_its_task_follows_the_chain(host, dsh):
    more_work(host, dsh, "修复登录页", "second")
    dsh.run("What is a monad?", session_id="question")
    more_work(host, dsh, "继续", "third")
    dsh.close()
    with host.sdk() as restarted:
        restarted.resume_session("first")
        restarted.run("继续", session_id="fourth")
        assert "Task: 修复登录页\\nChanged: third.py" in host.prompt
        shown = host.remote("command", session="fourth", text="/dshd note")["result"]["text"]
    assert shown.count("Task: 修复登录页") == 2 and "This session was told this" in shown


def test_a_session_that_the_web_ui_archived_is_not_carried(host, dsh):
    more_work(host, dsh, "Try the abandoned approach", "second")
    dsh.close()
    with host.web(patches=[host.with_remote()]):
        host.remote("archive", session="second")
        wait_for(lambda: archived_ids(host.dshd.home) == {"second"})
    with host.sdk() as restarted:
        restarted.run("continue", session_id="third")
    assert "billing.py" in host.prompt and "abandoned" not in host.prompt


def test_a_hand_over_that_missed_its_deadline_reaches_that_session_and_no_other(host, dsh):
    host.dshd.run("handoff", "first", "--next")
    freeze(host.dshd.pid)
    dsh.run("Take over.", session_id="meant")
    freeze(host.dshd.pid, frozen=False)
    assert NOTE not in host.prompt and "missed the start of meant" in host.dshd.run("status").stdout

    def gets_a_note(session_id):
        dsh.run("Go on.", session_id=session_id)
        return NOTE in host.prompt

    others = count()
    wait_for(lambda: gets_a_note(f"unrelated-{next(others)}"), "the shim to ask again")
    assert "Hand-over" not in host.prompt
    assert gets_a_note("meant") and "# Hand-over from first" in host.prompt


def test_a_correction_reaches_this_session_and_the_next_and_the_cache_stays_warm(host):
    rule = "Never use npm here, always pnpm"
    with host.sdk() as dsh:
        dsh.run("Install it.", session_id="s")
        said = host.remote("command", session="s", text=f"/dshd remember {rule}")["result"]["text"]
        assert "AGENTS.local.md" in said and "Git may see" in said
        dsh.run("Go on.", session_id="s")
        before, after = host.prompts()
        assert rule in after and after.startswith(before)
        dsh.run("Hello.", session_id="next")
        assert rule in host.prompt
