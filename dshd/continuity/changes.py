"""The files that a session changed and read, and how much it did. No I/O."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum

from dshd.continuity.intent import is_question, names_work
from dshd.platform.spelling import from_workspace, identity, joined
from dshd.router.memory import OUTPUTS_FOLDER
from dshd.sessions.folders import Folders
from dshd.sessions.tools import is_shell, tool_named
from dshd.sessions.turns import Message, Turn
from dshd.shell.checks import is_only_a_look

MAX_FILES = 30
MANY_LOOKS = 4  # Commands in one turn. With more, it is an investigation and no quick question.
TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/(?:tmp|folders))/|.*\\AppData\\Local\\Temp\\", re.IGNORECASE)


class Effort(IntEnum):
    TALKED = 0
    LOOKED = 1
    WORKED = 2


def results_of(turn: Turn) -> list[Message]:
    return [deed for message in turn.messages if message.part == "tool" for deed in message.deeds if not deed.failed]


def effort_of(turn: Turn) -> Effort:
    """A task that was cut short is work, however little was done. A command that answers a question is not."""
    results, is_asking = results_of(turn), is_question(turn.prompt)
    commands = [result for result in results if is_shell(result.kind)]
    runs_something = not all(is_only_a_look(result.kind, result.subject) for result in commands)
    was_cut_short = turn.ending != "completed" and results and names_work(turn.prompt)
    if (
        len(commands) >= MANY_LOOKS
        or any(result.changed or tool_named(result.kind).delegates for result in results)
        or (not is_asking and (runs_something or was_cut_short))
    ):
        return Effort.WORKED
    return Effort.LOOKED if commands else Effort.TALKED


def files_of(turns: Sequence[Turn], folders: Folders) -> tuple[list[str], list[str]]:
    """Those changed, and those only read; the latest first. A file that was made and deleted again was scratch."""
    results = [result for turn in turns for result in results_of(turn)]
    is_new: dict[str, bool] = {}
    scratch = set()
    for result in results:
        tool = tool_named(result.kind)
        for path in [result.subject] if tool.is_read else result.changed:
            file, is_removed = identity(folders.first, path), path in result.removed
            is_new.setdefault(file, (tool.is_write or tool.role == "shell") and not is_removed)
            if is_removed and is_new[file]:
                scratch.add(file)
            elif result.changed:
                scratch.discard(file)
    changed = _named((path for result in reversed(results) for path in result.changed), folders, scratch)
    viewed = (result.subject for result in reversed(results) if tool_named(result.kind).is_read)
    return list(changed.values()), list(_named(viewed, folders, scratch | set(changed)).values())


def _named(paths: Iterable[str], folders: Folders, left_out: set[str]) -> dict[str, str]:
    """Each file once, however it was spelt, with its first spelling here.

    The note of a session that changed its workspace is given in both, so there a file is named in full.
    """
    named: dict[str, str] = {}
    for path in filter(None, paths):
        file, name = identity(folders.first, path), from_workspace(folders.first, path)
        is_temporary = TEMPORARY.match(name) and TEMPORARY.match(from_workspace(folders.workspace, path))
        if not (file in left_out or OUTPUTS_FOLDER.search(path) or is_temporary):
            named.setdefault(file, name if folders.workspace == folders.first else joined(folders.first, path))
        if len(named) == MAX_FILES:
            break
    return named
