"""The sweeps that the ceiling ran. Each is written down before it is first sent, as it depends on when it ran."""

from contextlib import suppress
from typing import Literal

import msgspec

from dshd.base.messages import Shape
from dshd.base.paths import Home
from dshd.platform.files import literal
from dshd.sessions.ids import folder_name
from dshd.sessions.session import Session
from dshd.store import jsonl


class Swept(Shape):
    """With no items, it says that a sweep could not have freed much."""

    session_id: str
    time: int
    turn: int
    ceiling: int
    tokens_before: int
    tokens_after: int
    items: list[str]
    version: Literal[1] = 1


class SweepJournal:
    def __init__(self, home: Home) -> None:
        self.folder = literal(home.sweeps)

    def of(self, session: Session) -> list[Swept]:
        """With those that its ancestors ran in the turns that it has from them."""
        inherited = [
            sweep
            for owner, shared_turns in reversed(session.ancestors)
            for sweep in self._read(folder_name(owner))
            if sweep.turn <= shared_turns and sweep.items
        ]
        return inherited + self._read(folder_name(session.id))

    def session_ids(self) -> list[str]:
        names = sorted(path.name for path in self.folder.glob("*"))
        return list({sweep.session_id: None for name in names for sweep in self._read(name) if sweep.items})

    def record(self, sweep: Swept) -> None:
        jsonl.append(self.folder / folder_name(sweep.session_id), [sweep.to_json()])

    def _read(self, name: str) -> list[Swept]:
        sweeps = []
        with suppress(OSError):
            for line in jsonl.read(self.folder / name):
                with suppress(ValueError):
                    sweeps.append(msgspec.convert(line, Swept))
        return sweeps
