"""As much of a command as is safe to carry into another session. No I/O."""

import re

from dshd.continuity.secrets import SECRET_NAME, redact

LEFT_OUT = "…"
WORD = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^\s"';|&]|(?<=>)&)+|[;|&]+""")
FLAG = re.compile(r"--[a-z][\w-]*|-[b-oq-tv-z][a-z]{1,5}(?![^=])|-[A-Za-z]")  # `-phunter` is a flag and its value.
PATH = re.compile(r"(?:[A-Za-z]:(?=\\))?[\w.~*/\\-]*(?:[/\\][\w.*-]*|\.(?:[a-z]{1,5}|ps1|\w+proj))(?:::[\w:\[\]-]+)?")
NAME = re.compile(r"[\w./][\w.:/\\-]{0,60}")
CMDLET = re.compile(r"[A-Z][A-Za-z]+-[A-Z]\w+")
PARAMETER = re.compile(r"-[A-Z][A-Za-z]+")
SUBCOMMAND = re.compile(r"[a-z]+(?:[:-][a-z]+)*")
SELECTOR_FLAGS = frozenset({"-k", "-m", "-run", "--filter", "--test"})
TEST_RUNNER = re.compile(r"test|python|tox")
PRINTERS = frozenset({"echo", "printf", "write-host", "write-output", "convertto-securestring"})
MAX_SUBCOMMANDS = 2


def outline(command: str) -> str:
    """A command's programs, subcommands, flag names and paths.

    A password can be any word, so this lists what may stay instead of what has to go.
    """
    shown: list[str] = []
    current: list[str] = []
    for word in WORD.findall(command.strip().partition("\n")[0]):
        if word[0] in ";|&":
            shown, current = [*shown, word], []
        elif current or "=" not in word:  # Before the program, `NAME=value` sets a variable.
            shown.append(_safe_part(word, current))
            current.append(word)
    return redact(re.sub(f"{LEFT_OUT}(?: {LEFT_OUT})+", LEFT_OUT, " ".join(shown)))


def _safe_part(word: str, before: list[str]) -> str:
    if not before or (before[-1] in SELECTOR_FLAGS and TEST_RUNNER.search(" ".join(before[:3]))):
        return word if NAME.fullmatch(word) else LEFT_OUT
    if CMDLET.fullmatch(before[0]) and PARAMETER.fullmatch(word):
        return word
    if flag := FLAG.match(word):
        return word if flag[0] == word or word in SELECTOR_FLAGS else flag[0] + LEFT_OUT
    if before[0].lower() in PRINTERS or before[-1] in ("-p", "-a", "-u", "-k", "-P") or SECRET_NAME.search(before[-1]):
        return LEFT_OUT
    is_script = bool(re.search(r"[/\\]", before[0]) or CMDLET.fullmatch(before[0]))
    is_subcommand = len(before) <= MAX_SUBCOMMANDS and not before[-1].startswith("-") and not is_script
    return (
        word if word == "2>&1" or PATH.fullmatch(word) or (is_subcommand and SUBCOMMAND.fullmatch(word)) else LEFT_OUT
    )
