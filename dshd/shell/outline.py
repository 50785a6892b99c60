"""As much of a command as is safe to carry into another session. No I/O."""

import re

from dshd.shell.checks import SELECTORS, runs_tests
from dshd.shell.programs import name_of
from dshd.shell.purpose import PRINTERS

LEFT_OUT = "…"
WORD = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^\s"';|&]|(?<=>)&)+|[;|&]+""")
FLAG = re.compile(r"--[a-z][\w-]*|-[b-oq-tv-z][a-z]{1,5}(?![^=])|-[A-Za-z]")  # `-phunter` is a flag and its value.
PATH = re.compile(r"(?:[A-Za-z]:(?=\\))?[\w.~*/\\-]*(?:[/\\][\w.*-]*|\.(?:[a-z]{1,5}|ps1|\w+proj))(?:::[\w:\[\]-]+)?")
NAME = re.compile(r"[\w./][\w.:/\\-]{0,60}")
CMDLET = re.compile(r"[A-Z][A-Za-z]+-[A-Z]\w+")
PARAMETER = re.compile(r"-[A-Z][A-Za-z]+")
SUBCOMMAND = re.compile(r"[a-z]+(?:[:-][a-z]+)*")
MAX_SUBCOMMANDS = 2


def outline(command: str, secret_name: re.Pattern[str]) -> str:
    """A command's programs, subcommands, flag names and paths.

    A password can be any word, so this lists what may stay instead of what has to go. What follows a flag that
    `secret_name` finds never stays.
    """
    shown: list[str] = []
    current: list[str] = []
    for word in WORD.findall(command.strip().partition("\n")[0]):
        if word[0] in ";|&":
            shown, current = [*shown, word], []
        elif current or "=" not in word:  # Before the program, `NAME=value` sets a variable.
            shown.append(_safe_part(word, current, secret_name))
            current.append(word)
    return re.sub(f"{LEFT_OUT}(?: {LEFT_OUT})+", LEFT_OUT, " ".join(shown))


def _safe_part(word: str, before: list[str], secret_name: re.Pattern[str]) -> str:
    if not before or (before[-1] in SELECTORS and any(runs_tests(name_of(earlier)) for earlier in before[:3])):
        return word if NAME.fullmatch(word) else LEFT_OUT
    if CMDLET.fullmatch(before[0]) and PARAMETER.fullmatch(word):
        return word
    if flag := FLAG.match(word):
        return word if flag[0] == word or word in SELECTORS else flag[0] + LEFT_OUT
    takes_any_text = before[0].lower() in (*PRINTERS, "convertto-securestring")
    if takes_any_text or before[-1] in ("-p", "-a", "-u", "-k", "-P") or secret_name.search(before[-1]):
        return LEFT_OUT
    is_script = bool(re.search(r"[/\\]", before[0]) or CMDLET.fullmatch(before[0]))
    is_subcommand = len(before) <= MAX_SUBCOMMANDS and not before[-1].startswith("-") and not is_script
    return (
        word if word == "2>&1" or PATH.fullmatch(word) or (is_subcommand and SUBCOMMAND.fullmatch(word)) else LEFT_OUT
    )
