"""Plans on disk: each session's current one, for the daemon's absences, and a journal of those that were applied."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import UNSET, UnsetType

from dshd.base import codec
from dshd.base.messages import Shape
from dshd.base.paths import Home
from dshd.base.ranges import Range, Ranges
from dshd.platform.files import literal, write_atomic
from dshd.scalpel.messages import RuleEntry, SavedPlan
from dshd.scalpel.missed import Compacted
from dshd.scalpel.rules import Rule, Rules
from dshd.sessions.catalog import Catalog
from dshd.sessions.ids import ID_PREFIX, bare_id, folder_name
from dshd.sessions.lineage import Ancestor
from dshd.sessions.session import Session
from dshd.store import jsonl
from dshd.store.lastgood import LastGood


class AppliedPlan(Shape):
    """From the event `seq` on, requests went out under this. The shim writes the line before the first."""

    time: int
    seq: int
    revision: str
    drop_turns: list[Range]
    model: str = ""
    version: Literal[1] = 1
    cut_by: RuleEntry | UnsetType = UNSET
    had_comeback: bool = False
    summary_usage: dict[str, Any] | UnsetType = UNSET  # Of a request for a summary, which leaves no mark in the log.

    @property
    def rule(self) -> Rule:
        return Rule(drop=Ranges.of(self.drop_turns)) | (Rule() if self.cut_by is UNSET else Rule.of(self.cut_by))


class SavedPlans:
    """Each file is named like its session's folder, which DSH has already made safe and short enough."""

    def __init__(self, home: Home, rules: LastGood[Rules]) -> None:
        self._plans, self._applied, self._rules = literal(home.plans), literal(home.applied), rules
        self._journals = (self._applied, literal(home.actions), literal(home.sweeps))

    def exists(self, session_id: str) -> bool:
        return (self._plans / folder_name(session_id)).exists()

    def load(self, session_id: str) -> SavedPlan:
        return _read(self._plans / folder_name(session_id))

    def save(self, plan: SavedPlan) -> None:
        write_atomic(self._plans / folder_name(plan.session_id), plan.encoded())

    def applied(self, session_id: str) -> list[AppliedPlan]:
        """A line that is dated before the one above it, as the clock stepped back, counts as just after."""
        journal: list[AppliedPlan] = []
        with suppress(OSError):
            for line in jsonl.read(self._applied / folder_name(session_id)):
                with suppress(ValueError):
                    plan = msgspec.convert(line, AppliedPlan)
                    if journal and plan.time < journal[-1].time:
                        plan.time = journal[-1].time + 1
                    journal.append(plan)
        return journal

    def compactions_of(self, session: Session) -> list[Compacted]:
        """One for each of DSH's summaries. A fork with no plan of its own yet went on under its ancestors'."""
        applied, inherited_seq = cache(self.applied), session.lineage.inherited_seq

        def plans_before(seq: int) -> Iterator[AppliedPlan]:
            own = [(session.id, seq)] if seq > inherited_seq else []
            for owner, last_seq in own + [(owner, min(seq, inherited_seq)) for owner, _ in session.ancestors]:
                yield from (plan for plan in reversed(applied(owner)) if plan.seq <= last_seq)

        plans = [next(plans_before(summary.seq), None) for summary in session.summaries]
        return [Compacted(plan.rule, plan.had_comeback) if plan else Compacted() for plan in plans]

    def record(self, session_id: str, plan: AppliedPlan) -> None:
        jsonl.append(self._applied / folder_name(session_id), [plan.to_json()])

    def ids_by_signature(self) -> Mapping[str, str]:
        plans = [self.load(name) for key in self._rules.current() for name in (key, ID_PREFIX + key)]
        return {plan.signature: plan.session_id for plan in plans if plan.signature}

    def ancestors_of(self, session_id: str) -> list[Ancestor]:
        return [Ancestor(*ancestor) for ancestor in self.load(session_id).ancestors]

    def forget_plans_of_missing(self, catalog: Catalog, rules: Rules) -> set[str]:
        """A plan can be made again, but a journal cannot. Returns the folder names of missing sessions that have one.

        The files of a session with a rule stay: its signature is how a fork finds the rule.
        """
        with_rules = {folder_name(key) for key in rules}
        for path in catalog.split_by_existence(self._plans)[1]:
            if bare_id(path.name) not in with_rules:
                path.unlink(missing_ok=True)
        missing = (path.name for folder in self._journals for path in catalog.split_by_existence(folder)[1])
        return {name for name in missing if bare_id(name) not in with_rules}

    def forget_journals(self, rules: Rules, names: set[str]) -> None:
        """A fork goes on under its ancestors' sweeps, and has the summaries that were written under their plans."""
        with_rules = {folder_name(key) for key in rules}
        needed = {folder_name(owner) for plan in self._plans.glob("*") for owner, _ in _read(plan).ancestors}
        for name in names - needed:
            for folder in self._journals if bare_id(name) not in with_rules else ():
                (folder / name).unlink(missing_ok=True)


def _read(path: Path) -> SavedPlan:
    with suppress(OSError, ValueError):
        return msgspec.convert(codec.loads(path.read_bytes()), SavedPlan)
    return SavedPlan()
