"""What a note and a hand-over say."""

import re

import pytest

from dshd.continuity.outcomes import Ran, outcomes_of
from tests.support.logs import GOAL, work


@pytest.fixture
def told(service):
    return lambda: service.call("note", session="old")["text"]


def ran(log, *commands, prompt="Make the payment tests pass", ending="completed"):
    log.start_turn(prompt)
    for command, output in commands:
        log.tool("bash", {"command": command}, output)
    log.end_turn("That is where it stands.", ending)
    return log


def test_the_task_is_the_current_one_and_a_reply_or_a_chore_does_not_replace_it(new_log, told):
    log = work(work(new_log("old"), "Set up the linter"))
    for prompt in ("also log each try", "yes", "commit and push"):
        work(log, prompt)
    assert f"Task: {GOAL}\nLast asked: also log each try\n" in told() and "linter" not in told()


def test_dshs_goal_and_summary_are_used(new_log, told, cli):
    log = work(new_log("old"), "Have a look around")
    summary = "## Primary Request and Intent\n- Port billing to Rust\n## Critical Context\n- Amounts are in cents"
    log.compact(1, summary)
    assert "Task: Port billing to Rust" in told() and "Amounts are in cents" in cli("handoff", "old")["markdown"]
    log.add("goal/change", {"goal": {"objective": "Get the build green", "phase": "active"}})
    work(log, "Look at the lock file")
    assert "Task: Get the build green" in told()


@pytest.mark.parametrize(
    ("failed", "again", "has_passed"),
    [
        ("pytest tests/test_pay.py -x", "cd /project && python -m pytest -q ./tests/test_pay.py 2>&1 | tail -5", True),
        ("pytest tests/test_pay.py::test_retry", "uv run pytest", True),
        ("npm test", "npm run test -- --silent", True),
        ("pytest tests/test_pay.py", "pytest tests/test_other.py", False),
        ("npm run lint", "npm run lint:fix", True),
        ("npm test", "npm run test:unit", False),
        ("pytest", "ruff check .", False),
    ],
)
def test_a_failure_has_its_error_line_until_that_check_passes(new_log, told, failed, again, has_passed):
    log = ran(new_log("old"), (failed, "collected 9 items\nE   KeyError: 'amount'\n1 failed\n[exit code: 1]"))
    assert re.search(r"Failing: .* \(exit 1\): .*KeyError: 'amount'", told())
    ran(log, (again, "9 passed"), prompt="try again")
    assert ("Failing" not in told()) == has_passed


def test_a_failure_that_a_pipe_hid_from_the_exit_code_counts(new_log, told):
    ran(
        new_log("old"),
        ("pytest | tail -3", "FAILED tests/test_pay.py::test_retry - KeyError\n1 failed, 8 passed in 1s"),
    )
    assert "Failing: pytest" in told()


@pytest.mark.parametrize(("ending", "said"), [("aborted", "by the user"), ("error", "by an error")])
def test_an_interrupted_turn_says_so(new_log, told, ending, said):
    ran(new_log("old"), ("make", ""), ending=ending)
    assert f"Last turn was interrupted {said}." in told() and "Last answer" not in told()


def test_files_that_the_shell_changed_are_named_whole(new_log, told):
    deep = [f"packages/billing/src/adapters/provider_{number}.ts" for number in range(12)]
    commands = [*(f"echo x > {path}" for path in deep), "sed -i s/a/b/ pay.py", "git mv old.py new.py"]
    ran(new_log("old"), *((command, "") for command in commands))
    *paths, rest = re.split(", | (?=[+])", re.search("Changed: (.*)", told())[1])
    assert {"pay.py", "new.py"} <= set(paths) <= {*deep, "pay.py", "new.py", "old.py"} and rest.startswith("+")


def test_nothing_is_cut_inside_a_word(new_log, told):
    words = [word for number in range(100) for word in (f"reconciliation-{number}", f"src/pay/client_v{number}.py")]
    work(new_log("old"), " ".join(words))
    assert set(re.search("Task: (.*)…", told())[1].split()) <= set(words)


def test_a_hand_over_of_some_turns_has_only_those(new_log, cli, say):
    log = new_log("old")
    for name in ("one", "two", "three", "four"):
        log.start_turn(f"Write part {name}")
        log.tool("write", {"file_path": f"{name}.py"}, "ok")
        log.end_turn(f"Part {name} is written.")
    assert "unknown turn 9" in cli("handoff", "old", "--turns", "2-9", status=1, as_text=True)
    cli("handoff", "old", "--turns", "2-3", "--next")
    assert set(re.findall(r"\b(?:one|two|three|four)\b", say(new_log("new")))) == {"two", "three"}


def test_a_powershell_script_is_named_as_it_can_be_run():
    ran = Ran("pwsh", r".\tests.ps1", "", 1, "E   assert 1 == 2\n1 failed")
    assert outcomes_of([ran], r"C:\ws", ()).failing == [r".\tests.ps1 (exit 1): assert 1 == 2"]
