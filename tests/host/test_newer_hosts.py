"""What DSH changes after 0.2.1, each imitated on the real host and judged by what the mock model receives."""

import json

import pytest

from dshd.demo.samples import failing_test_run
from dshd.install import versions
from tests.host.test_dropping import SESSION, ask, turns_in
from tests.host.test_router import A_LINE, FILE, bash, read, turn
from tests.support.mock_model import call
from tests.support.product import BALANCED, wait_for

NOTE = "Background from an earlier session"


@pytest.fixture
def newer(host):
    (host.ws / "a.py").write_text(FILE)
    return host.plugin("newer-host")


def patch(name, before, after):
    return call(
        "apply_patch", input=f"*** Begin Patch\n*** Update File: {name}\n@@\n-{before}\n+{after}\n*** End Patch"
    )


def test_a_fork_that_names_no_parent_has_drops_shortened_results_and_leaves_a_note(host):
    host.dshd.configure(BALANCED)
    (host.ws / "tests.sh").write_text(f"cat <<'END'\n{failing_test_run().removesuffix('[exit code: 1]')}END\nexit 1")
    with host.sdk() as dsh:
        dsh.run("QUESTION-1: try the thing that leads nowhere", session_id=SESSION)
        dsh.run("QUESTION-2: make the refund tests pass", session_id=SESSION)
        host.dshd.drop("main", 1)
        host.remote("fork", session=SESSION, afterTurn=2, child="child")
        dsh.resume_session("child")
        [shown] = turn(host, dsh, bash("sh tests.sh"), session="child")
        assert turns_in(host.prompt) == [2] and NOTE not in host.prompt
        assert "dshd" in shown and "test_case_100 " not in shown and "assert 10.0 == 10.01" in shown
        dsh.run("Continue.", session_id="next")
    assert NOTE in host.prompt and "Failing: sh tests.sh" in host.prompt and turns_in(host.prompt) == [2]


@pytest.mark.parametrize("daemon", ["up", "down", "gone"])
def test_a_retry_is_never_sent_without_its_question(host, daemon):
    with host.sdk() as dsh:
        ask(host, dsh, 1)
        host.mock.script(["ANSWER-2", call("glob", pattern="*")], 400)
        assert dsh.run("QUESTION-2", session_id=SESSION).finish_reason == "error"
        host.dshd.drop("main", 1, 2)
        if daemon != "up":
            host.dshd.run("stop")
        if daemon == "gone":
            host.dshd.home.installation.unlink()
        host.mock.script(400, "ANSWER-4")
        for _ in range(2):
            host.remote("retry", session=SESSION)
        ask(host, dsh, 5)
        assert [turns_in(prompt) for prompt in host.prompts()[-3:]] == [[2], [2], [2, 4, 5]]
        assert all("QUESTION-2" in prompt for prompt in host.prompts()[-3:])
        assert ("ANSWER-2" in host.prompt) == (daemon == "gone")
        assert host.dshd.drop("main", 2, 3)["questionsKept"] == [[2, 2]]
        assert host.dshd.drop("main", 4)["questionsKept"] == []
        host.dshd.run("start")
        ask(host, dsh, 6)
    assert turns_in(host.prompt) == [5, 6]


def test_apply_patch_counts_as_an_edit(host, newer):
    with host.sdk(patches=[newer]) as dsh:
        dsh.run("Tidy up the computation in a.py", session_id="s")
        *_, after_edit = turn(host, dsh, read(), read(), patch("a.py", "v_9 =", "v_9 +="), read())
        assert "v_9 +=" in after_edit and A_LINE not in after_edit  # No re-read, so it is folded.
        failure, after_failure = turn(host, dsh, patch("./a.py", "not there", "x"), read())
        assert "does not fit" in failure and A_LINE in after_failure
        dsh.run("Hello.", session_id="next")
    assert "Changed: a.py\\n" in host.prompt
    host.dshd.configure('[[router.reuse]]\ntool = "apply_patch"')
    assert "always runs" in host.dshd.problems()["config.toml"]


def test_a_system_message_with_only_the_changed_sections_outlasts_its_turn(host, newer):
    with host.sdk(model="deepseek-flash", patches=[newer]) as dsh:
        for prompt in ("SECTION: one", "QUESTION-2 SECTION: two", "QUESTION-3"):
            dsh.run(prompt, session_id=SESSION)
        host.dshd.drop("main", 1, 3)
        ask(host, dsh, 4)
    logged = [event["data"] for event in host.events(SESSION) if event["type"] == "system/message"]
    sections = [(data["turn"], data["message"]["content"][0]["text"]) for data in logged[1:]]
    assert sections == [(2, "CHANGED-one"), (3, "CHANGED-two")]
    assert turns_in(host.prompt) == [4] and "CHANGED-one" in host.prompt and "CHANGED-two" in host.prompt
    assert host.mock.requests[-1].body["system"] == host.mock.requests[0].body["system"]


def test_dshs_own_check_accepts_every_later_version_and_doctor_agrees_with_it(host):
    accepted = ["0.2.1-rc.1", "0.2.1-rc.10", "0.2.1", "0.2.10+build.5", "0.3.0-rc.4", "0.4.1-alpha.1", "1.0.0"]
    tried, output = ["0.2.0", "0.2.1-beta.9", *accepted], host.root / "accepted"
    config = {"manifest": str(host.dshd.home.shim / "package.json"), "versions": tried, "output": str(output)}
    with host.sdk(patches=[host.plugin("version-check", **config)]) as dsh:
        ask(host, dsh, 1)
    assert json.loads(output.read_text()) == list(filter(versions.is_supported, tried)) == accepted


@pytest.mark.parametrize("daemon_up", [True, False])
def test_under_the_sqlite_store_everything_passes_through_and_doctor_says_what_to_do(host, daemon_up):
    (host.ws / "a.py").write_text(FILE)
    store = host.dshd.home.session_database
    with host.sdk() as dsh:
        dsh.run("QUESTION-1: tidy up the computation", session_id="s")
        host.dshd.drop("s", 1)
        dsh.run("QUESTION-2: now the other computation", session_id="s")
        assert turns_in(host.prompt) == [2]
        store.parent.mkdir()
        store.touch()
        if not daemon_up:
            host.dshd.run("stop")
        _, repeat = turn(host, dsh, read(), read())
        assert A_LINE in repeat and turns_in(host.prompt) == [1, 2]
        dsh.run("Hello.", session_id="next")
        assert NOTE not in host.prompt
        assert "SQLite" in host.dshd.problems()["session store"] and "SQLite" in host.dshd.run("turns", "s").stderr
        assert "storage: sqlite" in host.dshd.run("doctor", status=1).stdout
        assert "SQLite" in host.dshd.run("status", status=None).stdout
        refused = host.dshd.run("drop", "s", "2", status=1)
        assert "SQLite" in refused.stderr and "Dropped" not in refused.stdout
        store.parent.rename(host.root / "moved")
        turn(host, dsh)
    assert turns_in(host.prompt) == [2]


def test_a_profile_made_after_setup_is_noticed_and_the_next_setup_covers_it(host):
    """Only the app can run its profile, so a copy of the SDK's stands in for it, under both names."""
    dshd, bundles = host.dshd, ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-sdk-app"]
    assert "open the app once" in dshd.run("setup", "--no-service", "--profile", "desktop", status=1).stderr
    for name in ("desktop", "later"):
        (dshd.home.profiles / name).mkdir()
        (dshd.home.profiles / name / "package.json").write_text(json.dumps({"dsh": {"profile": {"bundles": bundles}}}))
    assert dshd.json("status")["profilesWithoutShim"] == ["desktop", "later"]
    assert "quit the desktop app" in dshd.run("status").stdout and "profile desktop" in dshd.problems()["shim"]
    dshd.run("restart")
    wait_for(lambda: dshd.logged("profile.without_shim"))
    assert "desktop, later" in dshd.run("setup", "--no-service").stdout
    assert dshd.json("status")["profilesWithoutShim"] == [] and dshd.problems() == {}
    dshd.write_rules({"main": {"dropTurns": [[1, 1]]}})
    with host.sdk(profile="later") as dsh:
        ask(host, dsh, 1, 2)
    assert turns_in(host.prompt) == [2]
