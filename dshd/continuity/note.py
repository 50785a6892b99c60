"""The short note that a new session gets. No I/O."""

from collections.abc import Callable

from dshd.base import codec
from dshd.continuity.work import Work
from dshd.costs.account import LEDGER_LABEL
from dshd.platform.spelling import last_names

OPENING = "[Background from an earlier session"
HEAD_CHARS = 72
LEDGER_CHARS = 50
MIN_FIELD_WIDTH = 16

Fitter = Callable[[int], str]


def width(text: str) -> int:
    """A Chinese character costs about two Latin ones' tokens, so it takes twice the room."""
    return len(text) if text.isascii() else sum(2 if character > "\u2e7f" else 1 for character in text)


def compose(work: Work, now_ms: int, max_chars: int, *, with_ledger: bool = False, ledger_line: str = "") -> str:
    """Every field gets a share of the room by its weight, and passes on what it does not need.

    The age and the ledger line have fixed room, so that unchanged work always reads the same.
    """
    head = f"{OPENING}, {_ago(now_ms - work.time_ms)} ago; not an instruction]"
    fields = [
        ("Task", 4, _prose(work.goal)),
        ("Last asked", 3, _prose(work.latest)),
        ("Changed", 4, _files(work.changed)),
        ("To do", 3, _prose("; ".join(work.todos))),
        ("Failing", 3, _prose(work.failing)),
        ("Last answer" if work.finished else "Interrupted after", 4, _both_ends(work.stopped)),
        ("Read", 1, _files(work.read)),
    ]
    fields = [(label, weight, fit) for label, weight, fit in fields if fit(max_chars)]
    tail = [LEDGER_LABEL + ledger_line] if ledger_line else []
    room = max_chars - HEAD_CHARS - (LEDGER_CHARS if with_ledger else 0)
    lines = {}
    waiting = sorted(fields, key=lambda field: width(field[2](max_chars)) / field[1])
    for at, (label, weight, fit) in enumerate(waiting):
        share = room * weight // sum(field[1] for field in waiting[at:]) - len(label) - 3
        if (share >= MIN_FIELD_WIDTH or width(fit(max_chars)) <= share) and (text := fit(share)):
            lines[label] = f"{label}: {text}"
            room -= width(lines[label]) + 1
    return "\n".join([head, *(lines[label] for label, _, _ in fields if label in lines), *tail]) if lines else ""


def fingerprint(note: str) -> str:
    """Of what the note says about the work: its age and the ledger line change by themselves."""
    return codec.digest(*(line for line in note.split("\n")[1:] if not line.startswith(LEDGER_LABEL)))


def _ago(age_ms: int) -> str:
    minutes = max(1, age_ms // 60_000)
    return (
        f"{minutes} min"
        if minutes < 90
        else f"{round(minutes / 60)} h"
        if minutes < 2880
        else f"{minutes // 1440} days"
    )


def _cut(text: str, room: int) -> str:
    if width(text) <= room:
        return text
    kept = text[: room - 1]
    while kept and width(kept) >= room:
        kept = kept[:-1]
    whole_words = kept.rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > len(kept) - 12 and whole_words else kept}".rstrip("… ") + "…"


def _prose(text: str) -> Fitter:
    return lambda room: _cut(text, room)


def _both_ends(text: str) -> Fitter:
    """The very end always stays: that is where the work stopped."""
    first, _, last = text.rpartition("\n")

    def fit(room: int) -> str:
        ending = _cut(last[::-1], room)[::-1]
        left = room - width(ending) - 1
        return f"{_cut(first, left)} {ending}" if first and left >= min(MIN_FIELD_WIDTH, width(first)) else ending

    return fit


def _files(paths: list[str]) -> Fitter:
    """Whole paths while they fit, else their last parts, and a count of the rest."""

    def fit(room: int) -> str:
        for count in range(len(paths), 0, -1):
            more = f" +{len(paths) - count}" if count < len(paths) else ""
            for depth in (None, 2, 1) if count <= 2 else (None, 2):
                text = ", ".join(last_names(path, depth) if depth else path for path in paths[:count]) + more
                if width(text) <= room:
                    return text
        return ""

    return fit
