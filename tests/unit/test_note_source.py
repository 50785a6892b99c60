"""Which session a note or a hand-over comes from, and which it reaches."""

import json
import os

import pytest

from dshd.base.clock import now_ms
from tests.support.logs import GOAL, work

pytestmark = pytest.mark.usefixtures("clock")
OTHER = "Move the invoices to the new schema"
DAY_MS = 86_400_000


def test_opening_a_session_does_not_make_it_the_last(new_log, say):
    first = work(new_log("a"))
    work(new_log("b"), OTHER)
    first.add("session/end-seed", {})
    first.flush()
    assert OTHER in say(new_log("c"))


def test_an_archived_session_is_never_carried(new_log, say, archive):
    work(new_log("a"))
    work(new_log("b"), OTHER)
    archive("b")
    assert GOAL in say(new_log("c"), "continue")
    archive("a", "b", "c")
    assert say(new_log("d"), "continue") is None


def test_a_quick_question_displaces_only_another_one(new_log, say):
    new_log("first").turn("What is a monad?", "A pattern.")
    new_log("second").turn("What is a functor?", "Another.")
    assert "functor" in say(new_log("asks"), "continue")
    worked = work(new_log("a"))
    reading = new_log("b")
    reading.start_turn("What does the README say of licences?")
    reading.tool("read", {"file_path": "README.md"}, "MIT")
    reading.end_turn("MIT.")
    assert GOAL in say(new_log("c"), "continue")
    work(new_log("d"), OTHER)
    worked.turn("How many retries was that?", "Three.")
    assert OTHER in say(new_log("e"))


@pytest.mark.parametrize("is_told", [True, False])
@pytest.mark.parametrize("opening", ["continue", "继续", "OK, keep going please"])
def test_the_task_follows_the_chain(new_log, say, opening, is_told):
    work(new_log("a"))
    for name in ("b", "c"):
        log = new_log(name)
        say(log, opening, ends=False) if is_told else log.start_turn(opening)
        log.tool("write", {"file_path": f"{name}.py"}, "ok")
        log.end_turn("More is done.")
    assert say(new_log("d")).split("\n")[1:3] == [f"Task: {GOAL}", "Changed: c.py"]


@pytest.mark.parametrize("request_", ["修复登录页", "fix CI"])
def test_a_short_request_is_the_task(new_log, say, request_):
    work(work(new_log("a")), request_)
    assert f"\nTask: {request_}\n" in say(new_log("b"))


@pytest.mark.parametrize(("opening", "is_told"), [("continue", True), ("继续", True), ("Write a haiku", False)])
def test_after_four_days_only_going_on_gets_the_note(new_log, say, clock, opening, is_told):
    clock.ms -= 4 * DAY_MS
    work(new_log("a"))
    clock.ms = now_ms()
    assert ("4 days ago" in (say(new_log("b"), opening) or "")) == is_told


def test_a_hand_over_that_missed_its_session_waits_for_that_one_alone(new_log, say, cli, clock):
    work(new_log("a"))
    cli("handoff", "a", "--next")
    clock.ms = now_ms()
    meant = new_log("meant").chat(1)
    assert "Hand-over" not in say(new_log("later"))
    assert "missed the start of meant" in cli("status", status=1)["handoffs"][0]
    assert "# Hand-over from a" in say(meant, "And now?")
    assert say(meant) is None and not cli("status", status=1)["handoffs"]


def test_a_hand_over_that_nobody_took_expires_and_says_so(new_log, say, cli, dshd):
    work(new_log("a"))
    assert "expires in 72 hours" in cli("handoff", "a", "--next", as_text=True)
    [path] = dshd.home.handoffs.iterdir()
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"savedMs": now_ms() - 4 * DAY_MS}))
    assert "expired unused" in cli("note", "a", as_text=True) and "expired unused" in cli(
        "status", status=1, as_text=True
    )
    assert "Hand-over" not in say(new_log("b"))


def test_here_is_this_workspaces_newest_and_latest_says_where_it_is(new_log, cli, tmp_path, monkeypatch):
    (folder := tmp_path / "ws" / "src").mkdir(parents=True)
    monkeypatch.chdir(folder)
    new_log("other", "/other").chat(1)
    assert "no session has" in cli("turns", "here", status=1, as_text=True)
    new_log("mine", str(folder.parent)).chat(1)
    assert "another project" not in cli("turns", "latest", as_text=True)
    new_log("newer", "/other").chat(1)
    assert cli("turns", "here")["sessionId"] == "mine" and cli("turns", "latest")["sessionId"] == "newer"
    assert "from another project: /other. `here` is" in cli("turns", "latest", as_text=True)


def test_note_shows_what_the_next_session_gets_and_what_this_one_got(new_log, say, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("note")["text"] == "" and cli("note")["from"] is None
    work(new_log("a", str(tmp_path)))
    promised, second = cli("note"), new_log("b", str(tmp_path))
    assert promised["from"] == "a" and say(second) == promised["text"]
    work(second, OTHER)
    after = cli("note", "b")
    assert (after["from"], after["given"]) == ("b", promised["text"]) and OTHER in after["text"]


def stopped_while_reading(log, goal=OTHER):
    log.start_turn(goal)
    log.tool("read", {"file_path": "invoices.py"}, "text")
    log.end_turn("Let me look", "aborted")


def finished(log, goal="Fix the typo in the README", file="README.md"):
    log.start_turn(goal)
    log.tool("write", {"file_path": file}, "Created")
    log.end_turn("Done.")


def test_work_that_was_cut_short_comes_first_and_the_other_is_named(new_log, say):
    stopped_while_reading(new_log("stopped"))
    finished(new_log("done"))
    quick = new_log("quick")
    quick.start_turn("Which python version do I have?")
    quick.tool("bash", {"command": "python3 --version"}, "3.11")
    quick.end_turn("3.11.")
    note = say(new_log("a"), "continue")
    assert f"Task: {OTHER}" in note and "may mean: session done (finished): Fix the typo" in note
    assert "typo" not in (say(new_log("b"), "Add a logo") or "")


def test_work_that_was_taken_up_or_left_for_days_no_longer_comes_first(new_log, say, clock):
    clock.ms -= 3 * DAY_MS
    stopped_while_reading(new_log("stopped"))
    finished(new_log("later"), "Split the invoices module", "invoices.py")
    assert OTHER not in say(new_log("a"), "continue")
    stopped_while_reading(new_log("given-up"))
    clock.ms += 3 * DAY_MS
    finished(new_log("done"))
    assert OTHER not in say(new_log("b"), "continue")


def test_a_small_last_step_or_a_stray_word_is_not_the_task(new_log, say):
    log = new_log("a")
    log.start_turn(OTHER)
    for number in range(24):
        log.tool("edit", {"file_path": f"{number}.py"}, "Updated")
    log.end_turn("Moved.")
    finished(log, "Update the changelog", "CHANGELOG.md")
    log.turn("ls", "I cannot tell.")
    assert f"Task: {OTHER}" in say(new_log("b"), "continue")


def test_every_view_has_one_idea_of_a_workspace(new_log, say, cli, tmp_path, monkeypatch):
    root, other = tmp_path / "shop", tmp_path / "other"
    for folder in (root / ".git", root / "api", other / ".git"):
        folder.mkdir(parents=True)
    work(new_log("above-both", cwd=str(tmp_path)), "Tidy the home folder")
    finished(new_log("top", cwd=str(root)), OTHER)
    assert say(new_log("elsewhere", cwd=str(other)), "continue") is None
    note = say(new_log("sub", cwd=str(root / "api")), "continue")
    monkeypatch.chdir(root / "api")
    assert OTHER in note and "Paths from: " in note and cli("note")["from"] == "top"
    assert [hit["session"] for hit in cli("search", "--here", "invoices")["hits"]] == ["top"]
    monkeypatch.setenv("DSH_SESSION_ID", "sub")
    assert cli("show", "top")["messages"] and cli("show", "above-both", status=1)


@pytest.mark.skipif(os.name == "nt", reason="a link needs a privilege on Windows")
def test_a_renamed_folder_that_a_link_reaches_is_the_same_workspace(new_log, say, cli, tmp_path, monkeypatch):
    old, new = tmp_path / "shop", tmp_path / "storefront"
    new.mkdir()
    old.symlink_to(new)
    work(new_log("before", cwd=str(old)))
    monkeypatch.chdir(new)
    assert (
        cli("turns", "here")["sessionId"] == cli("note")["from"] == "before"
        and cli("search", "--here", "retries")["hits"]
    )
    assert GOAL in say(new_log("after", cwd=str(new)), "continue")


@pytest.mark.parametrize(
    ("command", "output", "said"),
    [
        ("go build ./... 2>&1 | head -20", "# tax\ntax/rates.go:41:9: undefined: rate", "Failing"),
        ("go test ./... | head -2", "ok  shop/a 0.1s\nok  shop/b 0.1s", None),
        ("go test ./... | grep ok", "ok  shop/a 0.1s", None),
        ("make build | tail -3", "Leaving directory", None),
        ("go test ./... | tail -2", "ok  shop/a 0.1s\nok  shop/b 0.1s", "Passed"),
        ("pytest | head -50", "=== 3 passed in 0.02s ===", "Passed"),
    ],
)
def test_passed_is_said_only_on_evidence_that_a_pipe_cannot_hide(new_log, say, command, output, said):
    log = new_log("a")
    log.start_turn(OTHER)
    log.tool("bash", {"command": command}, output)
    log.end_turn("So far.")
    labels = {line.partition(":")[0] for line in say(new_log("b"), "continue").split("\n")}
    assert labels & {"Failing", "Passed"} == {said} - {None}
