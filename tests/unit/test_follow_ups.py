import json
import random
import subprocess
import sys

import pytest

from dshd.sessions.turns import MADE_CALL_PREFIX
from dshd.shell import syntax
from dshd.shell.quoting import CannotQuoteError, command_with
from tests.support.agent import numbered_file
from tests.support.follow_ups import AWKWARD_NAMES, EXAMPLES, after, write_graph

LINT = EXAMPLES[0]


def next_calls(agent):
    step = agent.daemon.call("nextStep", sessionId=agent.log.id)
    return [(call["name"], json.loads(call["arguments"])) for call in step.get("calls", [])]


def take_step(agent, result):
    """As the shim and DSH would."""
    log, step = agent.log, agent.daemon.call("nextStep", sessionId=agent.log.id)
    content = [{"type": "text", "text": step["text"]}, {"type": "tool-call", **step["calls"][0]}]
    log._append("assistant/message", log.message("assistant", "model", step["text"]) | {"content": content})
    log.result(step["calls"][0]["id"], result)


def awkward_values():
    rng = random.Random(1)
    return [
        *AWKWARD_NAMES,
        *("".join(rng.choices("a '\"\\$`();&|*?~#!\n{}‘“%", k=rng.randint(1, 6))) for _ in range(150)),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
@pytest.mark.parametrize("form", ["@", '"@"', "'@'", "--file=@.bak", '"it\'s @ here"', "\\'@"])
def test_a_value_stays_text_in_bash(form, tmp_path):
    before, behind = form.split("@")
    commands = [
        command_with("bash", [f"printf '%s\\0' {before}", behind], [value]) for value in ["@", *awkward_values()]
    ]
    shape, *printed, _ = subprocess.check_output(["bash"], input="\n".join(commands).encode(), cwd=tmp_path).split(
        b"\0"
    )
    assert printed == [shape.replace(b"@", value.encode()) for value in awkward_values()] and not any(
        tmp_path.iterdir()
    )


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_a_value_stays_one_word_in_powershell(quote):
    for value in (name for name in AWKWARD_NAMES if "‘" not in name):
        [[command]] = syntax.parse(command_with("pwsh", [f"ruff check {quote}", quote], [value]))
        assert [word.text for word in command.words] == ["ruff", "check", value]


@pytest.mark.parametrize(
    ("shell", "form", "value"),
    [
        *(
            ("bash", form, "a; b")
            for form in ('sh -c "cat @"', "echo $(cat @)", "cat <<E\n@\nE", "eval cat @", "# @", "x \\@")
        ),
        *(("pwsh", form, "a; b") for form in ('iex "gc @"', "gc @.bak", "cmd /c type @", 'echo "$(gc @)"')),
        ("pwsh", "npx eslint @", "a&calc.js"),
    ],
)
def test_where_quotes_would_not_hold_only_a_plain_value_goes_in(shell, form, value):
    assert command_with(shell, form.split("@"), ["a.py"]) == form.replace("@", "a.py")
    with pytest.raises(CannotQuoteError):
        command_with(shell, form.split("@"), [value])


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (after("edit", "bash", command="x", sandbox_permissions="danger-full-access"), "leave the sandbox"),
        (after("edit", "bash", command="x ${arg.file_path}"), "unknown template"),
        (after("edit", "bash", most=0), "next.max"),
        ({"id": "rule", "match": {}}, "does nothing"),
    ],
)
def test_a_bad_node_is_refused_with_its_cause(cli, dshd, node, cause):
    write_graph(dshd.home, [node])
    assert cause in cli("edg", "check", status=1, as_text=True)


def test_values_keep_their_type_and_a_missing_one_asks_the_model(agent, dshd):
    write_graph(dshd.home, [after("read", "x", n="${args.limit}", deep={"in": ["${cwd}/${args.file_path}"]})])
    agent.log.tool("read", {"file_path": "a b", "limit": 3}, "text")
    assert next_calls(agent) == [("x", {"n": 3, "deep": {"in": [f"{agent.workspace}/a b"]}})]
    agent.log.tool("read", {"file_path": "a"}, "text")
    assert next_calls(agent) == []


def test_code_for_another_tool_takes_only_plain_values(agent, dshd):
    write_graph(dshd.home, [after("read", "terminal_send", text="cat ${args.file_path}")])
    for name, expected in ("a.py", [("terminal_send", {"text": "cat a.py"})]), ("a; b", []):
        agent.log.tool("read", {"file_path": name}, "text")
        assert next_calls(agent) == expected


def test_a_call_that_left_the_sandbox_is_not_repeated(agent, dshd):
    write_graph(dshd.home, EXAMPLES)
    arguments = {"command": "npm install", "description": "Install", "timeoutMs": 9}
    agent.log.tool("bash", arguments, "ECONNRESET\n[exit code: 1]")
    assert next_calls(agent) == [("bash", arguments)]
    agent.log.tool("bash", arguments | {"sandbox_permissions": "danger-full-access"}, "ECONNRESET\n[exit code: 1]")
    assert next_calls(agent) == []


def test_a_guard_sees_a_result_that_was_folded(agent, dshd):
    write_graph(dshd.home, [after("bash", "x", guard={"regex": "needle"})])
    text = numbered_file().replace("v_40", "needle")
    agent.shell("./look", text)
    assert "needle" not in agent.shell("./look again", text) and next_calls(agent) == [("x", {})]


def test_two_rules_that_set_each_other_off_stop_too(agent, dshd):
    write_graph(dshd.home, [after("a", "b", name="to b"), after("b", "a", name="to a")])
    agent.log.tool("a", {}, "ok")
    take_step(agent, "ok")
    take_step(agent, "ok")
    assert next_calls(agent) == []
    agent.log.tool("a", {}, "ok")
    assert next_calls(agent) == [("b", {})]


def test_a_broken_graph_and_the_preset_off_run_nothing(agent, dshd):
    write_graph(dshd.home, [LINT])
    agent.edit("a.py")
    assert next_calls(agent) == [("bash", {"command": "ruff check a.py", "description": "Lint"})]
    dshd.configure('[router]\npreset = "off"')
    assert next_calls(agent) == []
    dshd.configure("")
    dshd.home.graph.write_text("[{")
    assert next_calls(agent) == []


def test_the_ledger_is_honest_about_a_skipped_request(agent, dshd):
    write_graph(dshd.home, [LINT])
    agent.read("a.py", numbered_file(400))
    agent.edit("a.py")
    prompt = agent.log.prompt_tokens
    assert next_calls(agent) and agent.stats()["skipped"]["requests"] == 0, "an offer books nothing"
    take_step(agent, "All checks passed!")
    agent.log.end_turn(None, "aborted")
    stats = agent.stats()
    assert stats["skipped"] == {"requests": 1, "tokens": pytest.approx(prompt, rel=0.02)}
    assert 30 < stats["accounts"]["follow-up"] == -stats["net"] < 100
    money = stats["money"]
    assert money["skipped"] / stats["skipped"]["tokens"] * 50 == pytest.approx(
        money["follow-up"] / stats["net"], rel=0.01
    )
    assert money["net"] == pytest.approx(money["skipped"] + money["follow-up"], abs=1e-7)
    assert not agent.daemon.call("search", query="follow-up rule")["hits"]
    agent.daemon.restart()
    assert agent.stats() == stats


def test_the_models_copy_of_the_label_books_nothing(agent):
    agent.log.end_turn(f'[dshd: follow-up rule "x" made this step, not the model] {MADE_CALL_PREFIX}')
    assert agent.stats()["skipped"]["requests"] == 0


def test_suggest_finds_a_habit_that_can_be_pasted_and_ab_replays_it(cli, dshd, new_log):
    assert cli("edg", "suggest")["nodes"] == []
    log = new_log()
    for number in range(10):
        log.start_turn("go")
        log.tool("edit", {"file_path": f"m {number}.py"}, "updated")
        if number:
            log.tool("bash", {"command": f"ruff check 'm {number}.py'", "description": str(number)}, "ok")
        log.tool("edit", {"file_path": f"{number}.md"}, "updated")
        log.tool("bash", {"command": "git status" if number % 2 else "git diff"}, "ok")
        log.end_turn("done")
    log.fork("child", 10)
    [node] = [node for node in cli("edg", "suggest")["nodes"] if node["match"]["tool"] == "edit"]
    assert (node["seen"], node["followed"], node["next"]["args"]) == (
        10,
        9,
        {"command": "ruff check ${args.file_path}"},
    )
    assert not dshd.home.graph.exists()

    write_graph(dshd.home, [node])
    assert cli("edg", "check")["nodes"] == [node["id"]]
    dshd.home.graph.write_text("[" + cli("edg", "suggest", as_text=True).partition("\n\n")[2] + "]")
    replayed = cli("ab")["followUps"]
    assert (replayed["requestsSkipped"], replayed["extraCalls"]) == (9, 1) and replayed["costSaved"] > 0
    assert "skipped 9 requests" in cli("ab", as_text=True)
