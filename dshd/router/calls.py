"""What a tool call is for, judged from its name and arguments. No I/O.

Shell commands are matched loosely on purpose: taking a log for a file view only costs some savings, while the
opposite mistake would cut lines that the model is about to edit.
"""

import re
from dataclasses import dataclass
from typing import Literal

from dshd.base import codec
from dshd.platform.spelling import identity
from dshd.sessions.turns import Call
from dshd.shell.posix_form import posix_form

SHELLS = frozenset({"bash", "pwsh"})
VIEWERS = frozenset({"read", "str_replace_editor"})
SEARCHERS = frozenset({"grep", "glob"})
# Instructions, and what a person or another agent chose to say. Every word of these is meant.
VERBATIM_TOOLS = re.compile(
    r"skill|ask_user|subagent|agent$|send_message|todo_|plan$|\w*goal$|task$|workflow", re.IGNORECASE
)

WRAPPERS = (
    r"(?:(?:sudo|xargs|env|time|command|timeout|rtk|do|then|else|-\S{1,80}|\d{1,9}|\w{1,80}=\S{0,200})[ \t]+){0,6}"
)
COMMAND_START = rf"""(?:^|[;&\n({{`]|\|\||-exec|-l?c[ \t]+["'])[ \t]*{WRAPPERS}(?:/usr)?(?:/bin/)?"""
GIT = r"git(?:[ \t]+(?:-[Cc][ \t]+\S{1,400}|--\S{1,80})){0,4}[ \t]+"
VIEW_COMMAND = re.compile(
    rf"{COMMAND_START}(?:cat|tac|nl|head|tail|sed(?![ \t]+-i)|awk|bat|less|more|diff|Get-Content|gh[ \t]+pr[ \t]+diff"
    rf"|{GIT}(?:diff|show|blame|cat-file|stash[ \t]+show|log[^;&|\n]{{0,200}}[ \t](?:-p|--patch)))\b"
    rf"|xargs[ \t]+{WRAPPERS}(?:cat|head|tail|sed|nl)\b"
    r"""|[\s"']cat[ \t]+[\w./~$]"""  # Behind any wrapper, such as `docker exec` or `ssh`.
)
SLICE_COMMAND = re.compile(
    r"\|\s*(?:head|tail|sed\s+-n|awk\s+['\"]?NR)\b|\b(?:head|tail)[ \t]+-|\bsed[ \t]+-n"
    r"|\b(?:rg|grep)\b[^;&|\n]{0,400}\s-\w{0,9}[ABCm]\s*\d"
)
SEARCH_COMMAND = re.compile(rf"{COMMAND_START}(?:rg|[ef]?grep|ag|{GIT}(?:grep|ls-files)|find|fd|ls|tree)\b")
FILTER_COMMAND = re.compile(r"\|[ \t]*(?:[ef]?grep|rg)\b(?![ \t]+-\w*v)")
LISTING_COMMAND = re.compile(rf"{COMMAND_START}(?:ls|tree|{GIT}ls-files)\b")
QUOTED = re.compile(r"""'[^']*+'|"(?:[^"\\]|\\.)*+\"""")
QUIET_STEP = re.compile(r"\s*(?:(?:cd|echo|printf|pwd|wc|true)\b|git (?:status|fetch|log|branch)\b|#|$)")
HELP_COMMAND = re.compile(rf"\s--help\b|{COMMAND_START}man\s")  # Asked for in order to be read whole.
DSHD_VIEW = re.compile(r"""\bdshd(?:\.exe)?["']? +(?:search|show)\b""")
PATH = r"""['"]?((?<=['"])[^'"]+|[^\s'"]+)['"]?"""
ONE_FILE_SLICE = re.compile(rf"""(?:^|&& )sed -n ['"]?(\d+),(\d+)p['"]? {PATH}$""")
ONE_FILE_VIEW = re.compile(rf"(?:^|&& )(?:cat(?: -n)?|nl -ba) {PATH}$")
QUOTED_HEREDOC = re.compile(r"\$\(cat <<")  # The usual way to pass a commit message. It shows no file.
LEADING_CD = re.compile(rf"^(?:cd|(?i:(?:Set|Push)-Location(?: -\w*Path)?)) {PATH} *(?:&&|;) *")

Kind = Literal["view", "search", "verbatim", "other"]


@dataclass(frozen=True, slots=True)
class Purpose:
    kind: Kind
    is_slice: bool = False  # The model chose these lines itself.
    runs_more: bool = False  # The command searches, and does something else as well.


def command_of(call: Call) -> str:
    command = call.arguments.get("command") if call.tool in SHELLS else None
    return command if isinstance(command, str) else ""


def judged_command(call: Call) -> str:
    return in_posix_terms(call.tool, command_of(call))


def in_posix_terms(tool: str, command: str) -> str:
    return posix_form(command) if tool == "pwsh" else command


def purpose_of(call: Call) -> Purpose:
    if call.tool in VIEWERS:
        return Purpose("view", any(call.arguments.get(name) for name in ("offset", "limit", "view_range")))
    if call.tool in SEARCHERS:
        return Purpose("search")
    if call.changes_files or VERBATIM_TOOLS.match(call.tool):
        return Purpose("verbatim")
    command = QUOTED_HEREDOC.sub("", judged_command(call))
    is_slice = bool(SLICE_COMMAND.search(command)) or bool(call.arguments.get("offset"))
    if HELP_COMMAND.search(command) or DSHD_VIEW.search(command):
        return Purpose("view")
    if view := VIEW_COMMAND.search(command):
        return Purpose("view", is_slice or view[0].endswith(("head", "tail", "sed", "awk")))
    if not SEARCH_COMMAND.search(command):
        return Purpose("search" if FILTER_COMMAND.search(command) else "other", is_slice)
    steps = re.split(r"&&|\|\||[;\n]", QUOTED.sub("", command))
    return Purpose("search", is_slice, not all(SEARCH_COMMAND.match(step) or QUIET_STEP.match(step) for step in steps))


def call_key(call: Call) -> str:
    """Equal for calls that do the same. `description` is only the model's caption."""
    arguments = sorted((name, value) for name, value in call.arguments.items() if name != "description")
    return codec.digest(call.tool, codec.dumps(arguments).decode())


def files_changed(call: Call, cwd: str | None) -> list[str]:
    return [identity(cwd, path) for path in call.changed_paths]


def file_of(call: Call, cwd: str | None) -> str | None:
    """The one file that a call reads, in a form that is equal for all its spellings."""
    folders, path = [], call.arguments.get("file_path") or call.arguments.get("path")
    if command := judged_command(call):
        found = ONE_FILE_SLICE.search(command) or ONE_FILE_VIEW.search(command)
        moved = LEADING_CD.match(command)
        folders = [call.folder, moved[1] if moved else ""]
        path = found and found.groups()[-1]
    elif call.tool not in VIEWERS:
        return None
    return identity(cwd, *folders, path) if isinstance(path, str) else None


def lines_asked(call: Call) -> tuple[int, int] | None:
    """The range of a file that a call asks for, if it names both ends."""
    if found := ONE_FILE_SLICE.search(judged_command(call)):
        return int(found[1][:15]), int(found[2][:15])
    first, count = call.arguments.get("offset") or 1, call.arguments.get("limit")
    return (first, first + count - 1) if isinstance(first, int) and isinstance(count, int) else None
