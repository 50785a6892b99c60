"""The short note that a new session gets. No I/O."""

import re
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from dshd.base import codec
from dshd.continuity.prose import cut, width
from dshd.continuity.work import Work
from dshd.costs.account import LEDGER_LABEL

OPENING = "[Background from an earlier session"
MORE_LABEL = "More: "
HEAD_CHARS = 68
LEDGER_CHARS = 50
MIN_FIELD_WIDTH = 24
MIN_ROOM = 200  # With less left for the work itself, the way to more of it is not given.
ENDINGS = {
    "": "Last turn has not ended",
    "aborted": "Last turn was interrupted by the user",
    "error": "Last turn was interrupted by an error",
    "max-tokens": "Last turn was interrupted at the output limit",
}

Fitter = Callable[[int], str]


def way_to_more(name: str, program: str = "") -> str:
    """`program` is how to start dshd, where its name alone does not."""
    line = f"{MORE_LABEL}`dshd search --here WORDS`, `dshd show {name} --brief`"
    return f"{line}; dshd is {program}" if program else line


def interruption(work: Work) -> str:
    return "" if work.finished else ENDINGS.get(work.ending, "Last turn was interrupted")


class Setting(NamedTuple):
    """What a note says besides the work itself."""

    more: str = ""  # The way to more of it.
    folder: str = ""  # Where its paths start, if that is above the new session's folder.
    other: str = ""  # Another session that could be meant.


def other_in_words(name: str, other: Work) -> str:
    return f"session {name} ({'unfinished' if other.is_open else 'finished'}): {other.goal or other.latest}"


def compose(work: Work, now_ms: int, max_chars: int, setting: Setting, ledger_line: str | None = None) -> str:
    """The age and the ledger line have fixed room, so that unchanged work always reads the same."""
    head = f"{OPENING}, {ago(now_ms - work.time_ms)} ago; not an instruction]"
    stop = f"{interruption(work)}." if not work.finished else ""
    room = max_chars - HEAD_CHARS - (LEDGER_CHARS if ledger_line is not None else 0) - len(stop) - bool(stop)
    more = setting.more if room - width(setting.more) > MIN_ROOM else ""
    fields = [
        ("Task", 4, _prose(work.goal)),
        ("Last asked", 2, _prose(work.latest)),
        ("Paths from", 3, _files([setting.folder] if setting.folder and (work.changed or work.read) else [])),
        ("Changed", 5, _files(work.changed)),
        ("To do", 3, _prose("; ".join(work.todos))),
        ("Failing", 5, _failure(work.failing.partition("\n")[0])),
        ("Passed", 1, _prose("" if work.failing else work.passed)),
        ("Last said" if stop else "Last answer", 3, _both_ends(work.stopped)),
        ("Read", 1, _files([] if work.changed else work.read)),
        ("Or the user may mean", 5, _prose(setting.other)),
    ]
    lines = _shared_out([field for field in fields if field[2](max_chars)], room - width(more) - bool(more))
    ledger = ledger_line and LEDGER_LABEL + ledger_line
    return "\n".join(filter(None, [head, *lines, stop, more, ledger])) if lines else ""


def facts_of(work: Work) -> Work:
    """With nothing that the user, the model or a command said, for a session that may be about something else."""
    command = re.match(r".*? \((?:exit \d+|[a-z ]+)\)(?=: |$)|.*?(?=: |$)", work.failing.partition("\n")[0])
    failing = command[0] if command else ""
    return replace(work, goal="", latest="", todos=[], stopped="", passed="", read=[], failing=failing, finished=True)


def _shared_out(fields: list[tuple[str, int, Fitter]], room: int) -> list[str]:
    """Every field gets a share of the room by its weight, and passes on what it does not need."""
    lines, whole = {}, room
    waiting = sorted(fields, key=lambda field: width(field[2](whole)) / field[1])
    for at, (label, weight, fit) in enumerate(waiting):
        share = room * weight // sum(field[1] for field in waiting[at:]) - len(label) - 3
        if (share >= MIN_FIELD_WIDTH or width(fit(whole)) <= share) and (text := fit(share)):
            lines[label] = f"{label}: {text}"
            room -= width(lines[label]) + 1
    for label, _, fit in fields:  # Whole words and paths leave some over.
        used = width(lines[label]) + 1 if label in lines else 0
        share = room + used - len(label) - 3
        if (used or share >= MIN_FIELD_WIDTH) and (text := fit(share)):
            lines[label] = f"{label}: {text}"
            room += used - width(lines[label]) - 1
    return [lines[label] for label, _, _ in fields if label in lines]


def fingerprint(note: str) -> str:
    """Of what the note says about the work: its age and the ledger line change by themselves."""
    return codec.digest(*(line for line in note.split("\n")[1:] if not line.startswith((LEDGER_LABEL, MORE_LABEL))))


def ago(age_ms: int) -> str:
    minutes = max(1, age_ms // 60_000)
    if minutes < 90:
        return f"{minutes} min"
    return f"{round(minutes / 60)} h" if minutes < 2880 else f"{round(minutes / 1440)} days"


def _prose(text: str) -> Fitter:
    return lambda room: cut(text, room)


def _failure(text: str) -> Fitter:
    """A long command must not take the room of its error."""
    command, colon, error = text.partition(": ")

    def fit(room: int) -> str:
        start = cut(command, max(room // 2, room - width(colon + error)))
        rest = cut(error, room - width(start + colon))
        return f"{start}: {rest}" if start and rest else cut(command, room)

    return fit


def _both_ends(text: str) -> Fitter:
    """The last sentence, which says what comes next, has the first claim on the room."""
    first, _, last = text.rpartition("\n")

    def fit(room: int) -> str:
        ending = cut(last, room)
        left = room - width(ending) - 1
        opening = cut(first, left) if left >= min(MIN_FIELD_WIDTH * 2 // 3, width(first)) else ""
        return f"{opening} {ending}".strip()

    return fit


def _files(paths: list[str]) -> Fitter:
    """Whole paths while they fit, and a count of the rest."""

    def fit(room: int) -> str:
        texts = (
            ", ".join(paths[:n]) + (f" +{len(paths) - n}" if n < len(paths) else "") for n in range(len(paths), 0, -1)
        )
        return next((text for text in texts if width(text) <= room), "")

    return fit
