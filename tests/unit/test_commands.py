"""What a command is taken to be for, however it is wrapped."""

import pytest

from dshd.sessions.results import command_status
from dshd.shell.checks import is_only_a_look
from dshd.shell.programs import folders_entered
from dshd.shell.purpose import file_viewed_by, patterns_sought_by, purpose_of

WRAPPERS = [
    *("{}", "timeout 5 {}", "timeout 5s {}", "timeout -s KILL 1.5m {}", "timeout --signal=TERM -k 2 9 {}"),
    *("time -p {}", "nice -n 5 {}", "sudo -u app {}", "env -i A=1 {}", "LC_ALL=C {}", "stdbuf -oL {}", "uv run {}"),
    *("(cd api && {})", "if true; then {}; fi", "for n in 1 2; do {}; done", "bash -lc '{}'", 'echo "$({})"'),
    *("ssh build '{}'", "docker exec web {}", "make && {} 2>&1"),
]


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("view", ["git show HEAD:expected.txt", "git -C api --no-pager diff", "cat expected.txt"])
def test_a_view_is_one_behind_any_wrapper(wrapper, view):
    assert purpose_of(wrapper.format(view)).kind == "view"


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_test_run_is_no_view_behind_any_wrapper(wrapper):
    assert purpose_of(wrapper.format("pytest -v")).kind == "other"


def test_notes_and_shortening_see_through_the_same_wrappers():
    assert is_only_a_look("bash", "timeout 5s git -C api show HEAD") and not is_only_a_look("bash", "timeout 5s make")
    assert file_viewed_by("cd api && timeout 5s sed -n 3,9p 'a b.py'") == (("api", "a b.py"), (3, 9))
    assert patterns_sought_by("timeout 5s rg -C 3 -g '*.py' 'a|b' src | grep -e c") == ["a|b", "c"]


@pytest.mark.parametrize(
    ("shell", "command", "output", "entered"),
    [
        ("bash", "cd api && make; cd ../web", "", ["api", "../web"]),
        ("bash", "(cd api && make); ls", "", []),
        ("bash", "cd $DIR", "", ["?"]),
        ("bash", "cd nope", "bash: cd: nope: No such file or directory", []),
        ("pwsh", "Set-Location -Path api; dir", "", ["api"]),
    ],
)
def test_where_a_command_leaves_a_lasting_shell(shell, command, output, entered):
    assert folders_entered(shell, command, output) == entered


RESET = "\nThe persistent bash shell was reset; the next bash call starts from the workspace."


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("boom\n[Command finished with exit code 3]", 3),
        ("[exit code: 1]\n[Command finished with exit code 0]", 0),
        (f"slow\n[Command timed out or OOM]{RESET}", "timed out"),
        (f"[shell exited: code 7]{RESET}", 7),
        (f"[shell killed by signal: SIGKILL]{RESET}", "killed by signal"),
        ("boom\n[exit code: 2]", 2),
        ("[exit code: 2]\nwas in the file", 0),
    ],
)
def test_each_presets_way_to_end_a_command_is_known(text, status):
    assert command_status(text) == status
