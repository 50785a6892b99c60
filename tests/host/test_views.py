"""Previews and the slash command under the real DSH."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.host import DSH, QUIET
from tests.support.mock_model import call
from tests.support.needs import real_tokens
from tests.unit.test_tokens import CHINESE, ENGLISH


def as_the_model_reads(prompt):
    """The mock's prompt is JSON. A provider tokenizes the text inside it, not the escapes."""
    return real_tokens(prompt.replace("\\n", "\n").replace('\\"', '"'))


@pytest.mark.parametrize("anchored", [True, False])
@pytest.mark.parametrize("prose", [ENGLISH, CHINESE], ids=["English", "Chinese"])
def test_the_preview_is_within_a_tenth_of_what_the_model_then_receives(host, prose, anchored):
    host.mock.count = as_the_model_reads if anchored else lambda _: 0
    (host.ws / "a.txt").write_text(
        Path(json.decoder.__file__).read_text() if prose.isascii() else f"{prose}\n" * 60, "utf-8"
    )
    with host.sdk() as dsh:
        for number in range(1, 7):
            thinking = {"type": "thinking", "thinking": prose * 4}
            host.mock.script(*[[thinking, call("read", file_path="a.txt")]] * (number in (2, 4)), prose * 10)
            dsh.run(f"{number} {prose * 5}", session_id="s")
        before = as_the_model_reads(host.prompt) + real_tokens(prose * 10)
        preview = host.dshd.drop("s", 2, 3)
        host.mock.count = as_the_model_reads
        dsh.run("Next.", session_id="s")
    assert preview["tokensBefore"] == pytest.approx(before, rel=0.1)
    assert preview["tokensAfter"] == pytest.approx(as_the_model_reads(host.prompt), rel=0.1)
    assert preview["coldTokens"] == pytest.approx(host.mock.requests[-1].usage["input_tokens"], rel=0.1)


def test_the_slash_command_works_without_a_model_turn(host):
    def command(text):
        return host.remote("command", session="s", text=f"/dshd {text}")["result"]

    with host.sdk() as dsh:
        for number in (1, 2, 3):
            dsh.run(f"QUESTION-{number}", session_id="s")
        assert "QUESTION-3" in command("turns")["text"] and "This session spent" in command("stats")["text"]
        assert "Dropped turns 1-2" in command("drop 1-2")["text"]
        assert "Restored turn 2" in command("undrop 2")["text"]
        assert "already fits" in command("drop --budget 1M --keep 1")["text"]
        assert command("drop 9") == {
            "kind": "error",
            "text": "Unknown turn 9: this session has turns 1-3. Try: `/dshd turns`",
        }
        assert [command(text)["kind"] for text in ("drop 1 --home /", "uninstall", "drop 3; ls")] == ["error"] * 3
        for typed in ("2 3 --dry", "2,3 --dry", "2..3 --dry", "--dry 2-3", "turns 2 – 3 —dry"):
            assert command(f"drop {typed}")["text"].startswith("Would drop turns 2-3: ~")
        assert command("drop 20K")["text"] == "“20K” is a size, not turns. Try: `/dshd help drop`"
        assert command("drop 3-2")["text"] == "The range 3-2 is reversed; write 2-3. Try: `/dshd help drop`"
        assert all(command(name)["text"].startswith("The next request holds") for name in ("", "turns"))
        assert len(host.mock.requests) == 3
        dsh.run("Next.", session_id="s")
    assert "QUESTION-1" not in host.prompt and "QUESTION-2" in host.prompt and "Dropped" not in host.prompt


def test_a_profile_with_no_web_server_works_as_before(host):
    host.mock.script("HEADLESS-ANSWER")
    command = [DSH, "--profile", "headless", "--patch", QUIET, "Say something."]
    done = subprocess.run(
        command, cwd=host.ws, env=host.env, capture_output=True, text=True, check=True, stdin=subprocess.DEVNULL
    )
    assert "HEADLESS-ANSWER" in done.stdout and "dshd" not in done.stderr
    assert list(host.dshd.home.heartbeats.glob("headless.*.json"))
