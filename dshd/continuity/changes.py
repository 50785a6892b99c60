"""The files that a session changed and read, and how much it did. No I/O."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum

from dshd.continuity.checks import only_looks
from dshd.platform.spelling import from_workspace, identity
from dshd.router.calls import SHELLS
from dshd.router.memory import OUTPUTS_FOLDER
from dshd.sessions.turns import Message, Turn

MAX_FILES = 30
MANY_LOOKS = 4  # Commands in one turn. With more, it is an investigation and no quick question.
TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/(?:tmp|folders))/|.*\\AppData\\Local\\Temp\\", re.IGNORECASE)


class Effort(IntEnum):
    TALKED = 0
    LOOKED = 1
    WORKED = 2


def results_of(turn: Turn) -> list[Message]:
    return [message for message in turn.messages if message.part == "tool" and not message.failed]


def effort_of(turn: Turn) -> Effort:
    results = results_of(turn)
    commands = [result for result in results if result.kind in SHELLS]
    if (
        len(commands) >= MANY_LOOKS
        or any(result.changed or result.kind.startswith(("subagent", "workflow")) for result in results)
        or not all(only_looks(result.kind, result.subject) for result in commands)
    ):
        return Effort.WORKED
    return Effort.LOOKED if commands else Effort.TALKED


def files_of(turns: Sequence[Turn], cwd: str | None) -> tuple[list[str], list[str]]:
    """Those changed, and those only read; the latest first. A file that was made and deleted again was scratch."""
    results = [result for turn in turns for result in results_of(turn)]
    is_new: dict[str, bool] = {}
    scratch = set()
    for result in results:
        for path in result.changed or [result.subject] * (result.kind == "read"):
            file, is_removed = identity(cwd, path), path in result.removed
            is_new.setdefault(file, result.kind in ("write", *SHELLS) and not is_removed)
            if is_removed and is_new[file]:
                scratch.add(file)
            elif result.changed:
                scratch.discard(file)
    changed = _named((path for result in reversed(results) for path in result.changed), cwd, scratch)
    viewed = (result.subject for result in reversed(results) if result.kind == "read")
    return list(changed.values()), list(_named(viewed, cwd, scratch | set(changed)).values())


def _named(paths: Iterable[str], cwd: str | None, left_out: set[str]) -> dict[str, str]:
    """Each file once, however it was spelt, with its first spelling here."""
    named: dict[str, str] = {}
    for path in filter(None, paths):
        file, name = identity(cwd, path), from_workspace(cwd, path)
        if not (file in left_out or OUTPUTS_FOLDER.search(path) or TEMPORARY.match(name)):
            named.setdefault(file, name)
        if len(named) == MAX_FILES:
            break
    return named
