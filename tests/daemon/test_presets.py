import json

import pytest

from dshd.demo.samples import failing_test_run
from tests.support.agent import Agent
from tests.support.product import read_lines

FILES = {
    "absent": None,
    "commented": '# mine\n[router]  # how far\npreset = "lossless"  # careful\n\n[inject]\nmaxChars = 300\n',
    "windows": '\ufeff# 备注\r\n[router]\r\npreset = "lossless"\r\n',
    "dotted": 'router.preset = "lossless" # here\n',
    "inline": 'router = { preset = "lossless" } # here\n',
    "only a rule": '[[router.reuse]] # here\ntool = "bash"',
    "split": '[router] # a\nmaxStoreMb = 5\n[inject] # b\n[[router.reuse]] # c\ntool = "bash"\n',
}


@pytest.mark.parametrize("saved_as", FILES)
def test_switching_the_preset_keeps_the_rest_of_the_file(dshd, new_log, saved_as):
    new_log("session-abc")
    if text := FILES[saved_as]:
        dshd.home.own.mkdir()
        dshd.home.settings.write_bytes(text.encode())
    assert dshd.json("preset", "off", "--session", "ab")["preset"] == "off"
    assert dshd.json("preset", "lossless", "--session", "abc")["isOwn"]
    assert dshd.json("preset", "lean")["sessions"] == {"session-abc": "lossless"}
    assert dshd.json("preset", "default", "--session", "latest")["preset"] == "lean"
    after = dshd.home.settings.read_bytes().decode()
    for line in (text or "").replace("lossless", "lean").split("\n"):
        assert line in after or ("{" in line and "# here" in after)
    assert saved_as != "windows" or after.count("\n") == after.count("\r\n")


@pytest.mark.usefixtures("balanced")
def test_a_sessions_own_preset_holds_for_it_and_its_subagents_alone(daemon, new_log):
    logs = [new_log("mine"), new_log("helper", origin="subagent", parentSession="mine"), new_log("other")]
    assert "mine alone is now off" in daemon.run("preset", "off", "--session", "mine").stdout
    whole = [Agent(log, daemon).shell("pytest", failing_test_run()) == failing_test_run() for log in logs]
    assert whole == [True, True, False] and daemon.call("preset", session="mine")["preset"] == "off"


def test_bad_input_changes_nothing(dshd):
    assert "invalid choice" in dshd.run("preset", "leen", status=2).stderr
    assert "--session" in dshd.run("preset", "default", status=2).stderr
    assert "unknown session" in dshd.run("preset", "off", "--session", "nope", status=1).stderr
    assert not dshd.home.settings.exists()
    dshd.configure("[router]\npreset = ")
    for command in (["preset", "off"], ["ab"], ["ab", "--cases"]):
        assert "config.toml, line 2" in dshd.run(*command, status=1).stderr
    assert dshd.home.settings.read_text() == "[router]\npreset = "


@pytest.mark.parametrize("table", ["", "[inject]", "[router]"])
def test_inject_mode_is_accepted_and_said_once_to_have_no_effect(daemon, table):
    daemon.configure(f'{table}\ninjectMode = "context"\n[ledger]\ncurrency = "CNY"')
    stats = daemon.run("stats", "--json")
    assert json.loads(stats.stdout)["currency"] == "CNY" and stats.stderr == ""
    for command in ("status", "doctor"):
        assert daemon.run(command, status=None).stdout.count("injectMode has no effect") == 1


@pytest.mark.usefixtures("balanced")
def test_ab_takes_a_session_and_its_cases_are_the_same_in_every_run(dshd, new_log, tmp_path):
    for name in ("session-one", "session-two"):
        log = new_log(name)
        log.start_turn("go")
        log.tool("bash", {"command": "pytest"}, failing_test_run())
    dshd.run("ab", "tw", "--emit", tmp_path / "shown")
    assert [row["sessionId"] for row in read_lines(tmp_path / "shown")] == ["session-two"]
    assert "unknown session" in dshd.run("ab", "three", status=1).stderr
    runs = [(dshd.json("ab", "--cases", "--emit", tmp_path / "shown"), (tmp_path / "shown").read_bytes()) for _ in "ab"]
    assert runs[0] == runs[1]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "gbk"])
def test_no_command_needs_stdout_to_be_utf8(dshd, new_log, encoding):
    log = new_log("s", "/项目/é")
    for answer in ("用缓存 😀 café", "不用缓存 😀 café"):
        log.turn("为什么这个函数会超时？😀 é", answer)
    dshd.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": encoding}
    commands = ("sessions", "turns s", "compare s", "handoff s", "stats", "preset", "edg example", "ab --cases")
    for command in map(str.split, commands):
        assert dshd.run(*command, encoding=encoding).stdout
        assert "😀" in str(dshd.json(*command)) or command[0] not in ("sessions", "turns", "compare", "handoff")
    assert "--help" in dshd.run("--help", encoding=encoding).stdout


def test_a_fork_keeps_its_parents_own_preset(cli, new_log, names_parent):
    parent = new_log("parent").chat(2)
    cli("preset", "off", "--session", "parent")
    parent.fork("branch", 1, names_parent=names_parent).fork("twig", 1)
    assert [cli("preset", "--session", name)["preset"] for name in ("branch", "twig")] == ["off", "off"]
    assert cli("preset")["preset"] == "lossless"
