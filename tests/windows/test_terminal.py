"""Each command runs in a console of its own, set to the code page."""

import json
import subprocess
import sys

import pytest

from tests.support.needs import program
from tests.support.product import DSHD

QUESTION = "修复登录页 café"
IN_A_CONSOLE = """
import ctypes, msvcrt, os, subprocess, sys
page, mode, *command = sys.argv[1:]
kernel32 = ctypes.windll.kernel32
assert kernel32.SetConsoleOutputCP(int(page))
if mode == "pipe":
    sys.exit(subprocess.call(command))
with open(os.open("CONOUT$", os.O_RDWR), "wb", buffering=0) as screen:
    subprocess.run(command, stdout=screen, check=True)
    text, count, handle = ctypes.create_unicode_buffer(4000), ctypes.c_ulong(), msvcrt.get_osfhandle(screen.fileno())
    assert kernel32.ReadConsoleOutputCharacterW(handle, text, 3999, 0, ctypes.byref(count))
sys.stdout.buffer.write(text.value.encode())
"""


@pytest.fixture
def shown(dshd, new_log):
    def run(page, mode, *command):
        env = {name: value for name, value in dshd.env.items() if name != "PYTHONIOENCODING"}
        env["TERM"] = "dumb"  # Wine's console prints a colour's code instead of obeying it.
        return subprocess.check_output(
            [sys.executable, "-c", IN_A_CONSOLE, str(page), mode, *command],
            env=env,
            stdin=subprocess.DEVNULL,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )

    log = new_log("s")
    for answer in ("用缓存。", "不要用缓存。"):
        log.turn(QUESTION, answer)
    return run


@pytest.mark.parametrize("page", [1252, 936])
def test_a_console_shows_chinese_under_any_code_page(shown, page):
    screen = shown(page, "screen", DSHD, "turns", "s").decode()
    assert all(character in screen for character in QUESTION) and "?" not in screen


@pytest.mark.parametrize(("page", "encoding"), [(1252, "utf-8"), (936, "gbk"), (65001, "utf-8")])
def test_a_pipe_gets_every_character_and_tables_that_line_up(shown, page, encoding):
    table = shown(page, "pipe", DSHD, "compare", "s").decode(encoding)
    assert QUESTION in table and "\r" not in table and "\x1b" not in table and ("─" in table) == (page == 65001)
    assert json.loads(shown(page, "pipe", DSHD, "turns", "s", "--json"))["turns"][0]["prompt"] == QUESTION


def test_powershell_reads_the_pipe_and_may_close_it_early(shown):
    commands = (
        f"$found = & '{DSHD}' turns s | Select-String '^ *[12] .*登录';"
        f"$first = & '{DSHD}' turns s | Select-Object -First 1;"
        "$found.Count"
    )
    assert shown(936, "pipe", program("pwsh"), "-NoProfile", "-Command", commands).strip() == b"2"
