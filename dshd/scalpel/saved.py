"""Plans on disk: each session's current one, for the daemon's absences, and a journal of those that were applied."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

import msgspec

from dshd.base import codec
from dshd.base.messages import Shape
from dshd.base.paths import Home
from dshd.base.ranges import Range
from dshd.platform.files import literal, write_atomic
from dshd.scalpel.messages import SavedPlan
from dshd.scalpel.rules import Rules
from dshd.sessions.catalog import Catalog
from dshd.sessions.events import ID_PREFIX, bare_id, folder_name
from dshd.sessions.lineage import Ancestor
from dshd.store import jsonl
from dshd.store.lastgood import LastGood


class AppliedPlan(Shape):
    """From the event `seq` on, requests went out without these turns. The shim writes the line before the first."""

    time: int
    seq: int
    revision: str
    drop_turns: list[Range]
    model: str = ""
    version: Literal[1] = 1


class SavedPlans:
    """Each file is named like its session's folder, which DSH has already made safe and short enough."""

    def __init__(self, home: Home, rules: LastGood[Rules]) -> None:
        self._plans, self._applied, self._rules = literal(home.plans), literal(home.applied), rules

    def exists(self, session_id: str) -> bool:
        return (self._plans / folder_name(session_id)).exists()

    def load(self, session_id: str) -> SavedPlan:
        with suppress(OSError, ValueError):
            return msgspec.convert(codec.loads((self._plans / folder_name(session_id)).read_bytes()), SavedPlan)
        return SavedPlan()

    def save(self, plan: SavedPlan) -> None:
        write_atomic(self._plans / folder_name(plan.session_id), plan.encoded())

    def applied(self, session_id: str) -> list[AppliedPlan]:
        journal = []
        with suppress(OSError):
            for line in jsonl.read(self._applied / folder_name(session_id)):
                with suppress(ValueError):
                    journal.append(msgspec.convert(line, AppliedPlan))
        return journal

    def record(self, session_id: str, plan: AppliedPlan) -> None:
        jsonl.append(self._applied / folder_name(session_id), [plan.to_json()])

    def ids_by_signature(self) -> Mapping[str, str]:
        plans = [self.load(name) for key in self._rules.current() for name in (key, ID_PREFIX + key)]
        return {plan.signature: plan.session_id for plan in plans if plan.signature}

    def ancestors_of(self, session_id: str) -> list[Ancestor]:
        return [Ancestor(*ancestor) for ancestor in self.load(session_id).ancestors]

    def forget_orphans(self, catalog: Catalog, rules: Rules) -> None:
        """Those of a session with a rule stay: its signature is how a fork finds the rule."""
        with_rules = {folder_name(key) for key in rules}
        for folder in (self._plans, self._applied):
            for path in catalog.split_by_existence(folder)[1]:
                if bare_id(path.name) not in with_rules:
                    path.unlink(missing_ok=True)
