import json
import shutil
import subprocess
from unittest.mock import ANY

import pytest

from tests.support.product import DSHD, snapshot, wait_for


@pytest.fixture(params=["with a daemon", "without a daemon"])
def dshd(dshd, request):
    if request.param == "with a daemon":
        dshd.run("start")
    return dshd


def states(dshd, session="latest"):
    return "".join(turn["state"][0] for turn in dshd.json("turns", session)["turns"])


def test_ranges_merge_and_split(dshd, new_log):
    new_log().chat(8)
    dshd.drop("abc", 2, 3)
    assert dshd.drop("session-abc", 4, 6)["dropTurns"] == [[2, 6]]
    assert dshd.json("undrop", "ab", "--from", 4, "--to", 4)["dropTurns"] == [[2, 3], [5, 6]]
    assert states(dshd) == "sddsddss"
    in_file = json.loads(dshd.home.rules.read_text())["sessions"]
    assert in_file["session-abc"].pop("turnMarks").keys() == {"2", "3", "5", "6"}
    assert dshd.json("rules")["sessions"] == in_file
    assert dshd.json("undrop", "latest")["sessions"] == {}


def test_drop_says_how_to_undo_it_and_dry_writes_nothing(dshd, new_log):
    new_log().chat(2)
    dry = dshd.drop("abc", 1, 1, "--dry")
    assert dry["dropTurns"] == [[1, 1]] and dry["tokensAfter"] < dry["tokensBefore"] and not dshd.home.rules.exists()
    assert "`dshd undo SESSION`" in dshd.run("drop", "abc", "--from", 1).stdout


@pytest.mark.parametrize(
    ("args", "status", "cause"),
    [
        (["abc", "--from", 3, "--to", 2], 2, "reversed"),
        (["abc"], 2, "which turns"),
        (["abc", "--from", 0], 2, "count from 1"),
        (["nope", "--from", 2], 1, "unknown session"),
        (["a", "--from", 2], 1, "ambiguous"),
        (["abc", "--from", 2, "--to", 9], 1, "unknown turn 9"),
        (["abc", "--from", 3, "--to", 4], 1, "still running"),
        (["abc", "--from", 1], 1, "already compacted"),
    ],
)
def test_a_refusal_names_its_cause(dshd, new_log, args, status, cause):
    new_log("session-another")
    log = new_log().chat(3)
    log.compact(1)
    log.start_turn("open")
    assert cause in dshd.run("drop", *args, status=status).stderr
    assert not dshd.home.rules.exists()


def test_audit_only_writes_dry_run_and_never_undoes_a_real_drop(dshd, new_log):
    new_log().chat(3)
    assert dshd.drop("abc", 1, 1, "--audit-only")["dryRun"] is True and states(dshd) == "sss"
    assert dshd.drop("abc", 1)["dryRun"] is False and states(dshd) == "dss"
    assert "already drops" in dshd.run("drop", "abc", "--from", 2, "--audit-only", status=1).stderr


def test_rewriting_keeps_unknown_keys_and_saves_a_copy_of_comments(dshd, new_log):
    new_log().chat(3)
    text = '\ufeff{ // why\r\n"owner": "http://x", "sessions": {"abc": {"note": "备注", "dropTurns": [[1, 1],]},},}'
    dshd.home.rules.write_bytes(text.encode())
    assert "saved at" in dshd.run("drop", "abc", "--from", 3).stderr
    dshd.drop("abc", 2)
    entry = {"dropTurns": [[1, 3]], "dryRun": False, "note": "备注", "turnMarks": {"2": ANY, "3": ANY}}
    assert json.loads(dshd.home.rules.read_bytes()) == {"version": 1, "owner": "http://x", "sessions": {"abc": entry}}
    assert list(snapshot(dshd.home.backups).values()) == [text.encode()]


def test_while_the_file_is_broken_the_last_good_rules_hold(dshd, new_log):
    new_log().chat(3)
    dshd.drop("abc", 2)
    dshd.home.rules.write_text('{\n"sessions": {\n oops oops')
    assert states(dshd) == "sds"
    dshd.run("restart")
    assert states(dshd) == "sds"
    wait_for(lambda: dshd.logged("file.broken"))
    for command in (["status"], ["rules"], ["drop", "abc", "--from", 1], ["undrop", "abc"], ["turns", "abc"]):
        done = dshd.run(*command, status=None)
        assert f"{dshd.home.rules}, line 3: not valid JSON" in done.stdout + done.stderr
    assert dshd.home.rules.read_text().endswith("oops")
    dshd.write_rules({})
    assert states(dshd) == "sss" and dshd.json("status")["errors"] == []


def test_concurrent_drops_lose_no_update(dshd, new_log):
    new_log().chat(16)
    for process in [dshd.spawn("drop", "abc", "--from", turn) for turn in range(1, 17, 2)]:
        assert process.communicate()[1] == ""
    assert states(dshd) == "ds" * 8


def test_forks_inherit_rules_and_can_opt_out(dshd, new_log, names_parent):
    parent = new_log("parent").chat(4)
    child = parent.fork("child", 2, names_parent=names_parent).chat(3)
    child.fork("grandchild", 4, names_parent=names_parent).chat(1)
    parent.fork("early", 1, names_parent=names_parent)
    assert dshd.drop("parent", 2, 3)["forks"] == ["child", "grandchild"]
    dshd.drop("child", 4, 5)
    assert (states(dshd, "child"), states(dshd, "grandchild")) == ("sdsdd", "sdsds")
    inherited = dshd.json("rules")["sessions"]["grandchild"]["inherited"]
    assert [(rule["owner"], rule["dropTurns"]) for rule in inherited] == [("child", [[4, 4]]), ("parent", [[2, 2]])]

    assert dshd.json("undrop", "child", "--from", 2)["keepTurns"] == [[2, 2]]
    assert [states(dshd, name) for name in ("parent", "child", "grandchild")] == ["sdds", "sssdd", "sssds"]


def test_latest_passes_over_subagents(dshd, new_log):
    new_log("main").chat(1)
    new_log("helper", origin="subagent", parentSession="main").chat(1)
    assert dshd.json("turns", "latest")["sessionId"] == "main"


def test_a_rule_whose_session_is_gone_can_be_removed(dshd):
    dshd.write_rules({"gone": {"dropTurns": [[1, 2]]}})
    assert "no such session" in dshd.run("rules").stdout
    assert dshd.json("undrop", "gone")["sessions"] == {}


def test_scalpel_is_a_second_name(dshd):
    done = subprocess.run([DSHD.with_name("scalpel"), "rules"], env=dshd.env, capture_output=True, check=True)
    assert b"No rules" in done.stdout


def test_audit_follows_the_file_from_before_it_exists_and_through_rotation(dshd):
    def append(turn):
        with dshd.home.audit.open("a") as file:
            file.write(json.dumps({"turn": turn}) + "\n")

    with dshd.spawn("audit", "--follow", "--json") as follower:
        try:
            append(1)
            assert json.loads(follower.stdout.readline()) == {"turn": 1}
            append(2)
            dshd.home.audit.rename(f"{dshd.home.audit}.1")
            append(3)
            assert [json.loads(follower.stdout.readline())["turn"] for _ in range(2)] == [2, 3]
        finally:
            follower.terminate()
    assert dshd.json("audit", "--limit", 2)["entries"] == [{"turn": 2}, {"turn": 3}]


def test_a_real_drop_does_not_make_an_audit_only_range_real(dshd, new_log):
    new_log().chat(3)
    dshd.drop("abc", 1, 1, "--audit-only")
    assert "replaces the audit-only rule for turn 1" in dshd.run("drop", "abc", "--from", 2).stdout
    assert states(dshd) == "sds" and dshd.json("undrop", "abc")["coldTokens"] == 0


def test_a_fork_keeps_its_inherited_drops_when_a_session_in_between_is_deleted(dshd, new_log, names_parent):
    middle = new_log("root").chat(2).fork("middle", 2, names_parent=names_parent)
    middle.fork("leaf", 2, names_parent=names_parent)
    dshd.drop("root", 1)
    shutil.rmtree(middle.path.parent)
    dshd.run("restart")
    assert states(dshd, "leaf") == "ds"


def test_a_fork_follows_neither_a_sibling_nor_a_session_that_only_says_the_same(dshd, new_log):
    parent = new_log("parent").chat(2)
    new_log("lookalike").chat(2)
    parent.fork("elder", 2).chat(1)
    parent.fork("younger", 2).chat(1).fork("niece", 3)
    assert dshd.drop("lookalike", 1)["forks"] == dshd.drop("elder", 1, 3)["forks"] == []
    assert [states(dshd, name) for name in ("parent", "younger", "niece")] == ["ss", "sss", "sss"]
    parents = {row["id"]: row["parent"] for row in dshd.json("sessions")["sessions"] if row["fork"]}
    assert parents == {"elder": "parent", "younger": "parent", "niece": "younger"}


def test_forks_of_both_shapes_in_one_line(dshd, new_log):
    old = new_log("root").chat(2).fork("old", 2, names_parent=True).chat(1)
    old.fork("new", 3).chat(1).fork("helper", 4, names_parent=True)
    for name, turn in (("root", 1), ("old", 3), ("new", 4)):
        dshd.drop(name, turn)
    assert states(dshd, "helper") == "dsdd"


def test_a_deleted_parents_rule_holds_for_its_fork_until_it_is_removed(dshd, new_log):
    parent = new_log("session-parent").chat(2)
    dshd.drop("parent", 1)
    dshd.run("stop")
    parent.fork("fork", 2)
    shutil.rmtree(parent.path.parent)
    assert states(dshd, "fork") == "ds"
    dshd.run("undrop", "parent")
    assert states(dshd, "fork") == "ss"


def test_sync_does_not_say_saved_when_the_write_failed(dshd, new_log):
    new_log().chat(2)
    dshd.home.state.mkdir(parents=True, exist_ok=True)
    dshd.home.plans.write_text("a file in the way")
    assert "the rule is written and holds, but the plan was not saved" in dshd.run("drop", "abc", "--from", 1).stderr
    sync = ("call", '{"op": "sync", "session": "abc"}')
    assert "not saved" in dshd.json(*sync, status=1)["error"]["message"]
    dshd.home.plans.unlink()
    assert dshd.json(*sync)["ok"] and (dshd.home.plans / "session-abc").exists()
