"""Search under the real DSH: by the model from its sandboxed shell, and by the user with `/dshd`."""

import re

import pytest

from tests.support.mock_model import call
from tests.support.system import UNCONFINED, WINDOWS


@pytest.fixture
def host(host_in_sight):
    return host_in_sight


@pytest.fixture
def dsh(host):
    with host.sdk(env=UNCONFINED) as dsh:
        host.mock.script(call("write", file_path="pool.py", content="size = 4\n"), "连接池 has 4 slots.", "Dead end.")
        dsh.run("Size the pool; its password is marmalade", session_id="first")
        dsh.run("Try a pool of 400", session_id="first")
        host.dshd.drop("first", 2)
        yield dsh


@pytest.mark.parametrize("daemon", ["up", "down"])
def test_the_model_runs_what_the_note_says_and_gets_no_dropped_turn_or_secret(host, dsh, daemon):
    dsh.run("Hello.", session_id="second")
    search, show = re.search(r"More: `(.+?)`, `(.+?)`", host.prompt).groups()
    if daemon == "down":
        host.dshd.run("stop")
    commands = search.replace("WORDS", "pool"), show
    steps = [call("pwsh" if WINDOWS else "bash", command=command, description="Look back") for command in commands]
    host.mock.script(*steps, "I see.")
    tools = host.mock.requests[-1].body["tools"]
    dsh.run("What was decided?", session_id="second")
    found, shown = (host.mock.requests[-1].tool_results()[step["id"]] for step in steps)
    assert "first\n  turn 1  prompt" in found and "pool.py" in found and "has 4 slots." in shown
    assert not re.search(r"marmalade|pool of 400|Dead end", host.prompt) and "dshd" not in str(tools)


def test_a_turn_that_just_ended_is_found_from_inside_dsh_and_shown_as_the_model_got_it(host, dsh):
    def command(text):
        return host.remote("command", session="first", text=f"/dshd {text}")["result"]["text"]

    assert "turn 2  prompt (dropped)" in command('search "pool of" --here')
    host.mock.script("It is a xylophone.")
    dsh.run("And now?", session_id="first")
    assert "`/dshd show first 3`" in command("search XYLO --limit 1") and "连接池 has" in command("search 连接")
    assert "Nothing has --home=/" in command("search --home=/")
    assert "Dead end." in command("show 2") and "xylophone" in command("show first 3 --brief")
    sent = [message["text"] for message in host.dshd.json("show", "first", "1-2", "--as-sent")["messages"]]
    assert len(sent) == 4 and sent[2] in host.mock.requests[-1].tool_results().values() and sent[3] in host.prompt
