"""Each command of the guide, in each language, after some work on the real DSH."""

import re
import shlex

import pytest

from tests.support.mock_model import call
from tests.support.needs import REPOSITORY


@pytest.mark.parametrize(("page", "language"), [("guide.md", "en"), ("guide.zh.md", "zh_CN")])
def test_every_command_of_the_guide_works(host, page, language):
    with host.sdk() as dsh:
        answer = "The Redis timeout is now 500 ms. 缓存的超时改成了 500 毫秒。"
        host.mock.script(call("write", file_path="cache.py", content="TIMEOUT = 500\n"), answer)
        for prompt in ("Speed up the checkout page", "Try something else", "Thanks"):
            dsh.run(prompt, session_id="s")
    host.dshd.env["LC_ALL"] = f"{language}.UTF-8"
    commands = re.findall(r"^dshd (.+)", (REPOSITORY / "docs" / page).read_text("utf-8"), re.MULTILINE)
    shown = {command: host.dshd.run(*shlex.split(command), cwd=host.ws).stdout for command in commands}
    print(*(f"$ dshd {command}\n{text}" for command, text in shown.items()), sep="\n")
    searches = [text for command, text in shown.items() if command.startswith("search")]
    assert len(searches) == 3 and all("dshd show s 1" in text for text in searches) and all(shown.values())
    assert "Speed up the checkout page" in shown["note"] and "pnpm" in (host.ws / "AGENTS.local.md").read_text("utf-8")
