"""A workspace's live state and its waiting hand-over, on disk."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from dshd.base import codec
from dshd.base.paths import Home
from dshd.continuity.work import Work
from dshd.platform.files import write_atomic
from dshd.platform.spelling import workspace_identity

KEPT_SESSIONS = 8


class Snapshot(msgspec.Struct, frozen=True):
    basis: str  # Of the log and the rules that `work` came from. The log is the truth; this saves reading it.
    work: Work


class LiveState(msgspec.Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    cwd: str
    sessions: list[Snapshot]


class Handoff(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    version: Literal[1] = 1
    cwd: str
    saved_ms: int
    session_id: str
    dropped: list[tuple[int, int]]  # The session's drops when `text` was made.
    turns: list[tuple[int, int]] = []  # The turns that the user chose. Empty means all.
    text: str


Saved = TypeVar("Saved", LiveState, Handoff)


def _path(home: Home, kind: type[Saved], cwd: str) -> Path:
    return (home.workspaces if kind is LiveState else home.handoffs) / f"{codec.digest(workspace_identity(cwd))}.json"


def load(home: Home, kind: type[Saved], cwd: str) -> Saved | None:
    return _read(_path(home, kind, cwd), kind)


def _read(path: Path, kind: type[Saved]) -> Saved | None:
    with suppress(OSError, ValueError):
        return msgspec.convert(codec.loads(path.read_bytes()), kind)
    return None


def save(home: Home, value: Saved) -> None:
    write_atomic(_path(home, type(value), value.cwd), codec.dumps(msgspec.to_builtins(value)))


def handoffs(home: Home) -> list[Handoff]:
    return list(filter(None, (_read(path, Handoff) for path in sorted(home.handoffs.glob("*.json")))))


def spend_handoff(home: Home, cwd: str) -> None:
    _path(home, Handoff, cwd).unlink(missing_ok=True)


def update_live_state(home: Home, cwd: str, session_id: str, snapshot: Snapshot | None) -> None:
    known = load(home, LiveState, cwd)
    others = [other for other in known.sessions if other.work.session_id != session_id] if known else []
    if known or snapshot:
        newest = sorted([*others, *filter(None, [snapshot])], key=lambda item: -item.work.time_ms)
        save(home, LiveState(cwd=cwd, sessions=newest[:KEPT_SESSIONS]))
