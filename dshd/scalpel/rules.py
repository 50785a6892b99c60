"""What the user wants left out of a session, and how much of that holds for its forks. No I/O."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from operator import or_, sub
from typing import Any, NamedTuple

import msgspec

from dshd.base.ranges import Ranges
from dshd.scalpel.messages import RuleEntry, SummaryEntry
from dshd.sessions.ids import bare_id
from dshd.sessions.lineage import Ancestor
from dshd.sessions.turns import Turn

MAX_TURN = 2**53
NO_TURNS: Mapping[int, Turn] = {}
Marks = Mapping[str, str]  # By a turn's number, as a JSON key.


class Summary(NamedTuple):
    turns: Ranges
    text: str


@dataclass(frozen=True, slots=True)
class Rule:
    """Each part is a set, so a change is a rule too: `|` adds it, and `-` takes it away."""

    key: str = ""  # The session's id as the file spells it.
    drop: Ranges = Ranges()
    audit: Ranges = Ranges()  # `dropTurns` under `dryRun`.
    keep: Ranges = Ranges()  # Inherited turns that this fork keeps, whatever its ancestors drop.
    work: Ranges = Ranges()
    pins: Ranges = Ranges()
    summaries: frozenset[Summary] = frozenset()
    items: frozenset[str] = frozenset()
    swept: frozenset[str] = frozenset()
    keep_items: frozenset[str] = frozenset()  # Whatever an ancestor or the ceiling puts away.
    # Which turn each number meant; see `Turn.mark`. A number without one means whichever turn has it.
    marks: Marks = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, entry: RuleEntry, key: str = "") -> "Rule":
        turns = Ranges.of(entry.drop_turns)
        return cls(
            key,
            drop=Ranges() if entry.dry_run else turns,
            audit=turns if entry.dry_run else Ranges(),
            keep=Ranges.of(entry.keep_turns),
            work=Ranges.of(entry.drop_work),
            pins=Ranges.of(entry.pin_turns),
            summaries=frozenset(Summary(Ranges.of(summary.turns), summary.text) for summary in entry.summaries),
            items=frozenset(entry.drop_items),
            swept=frozenset(entry.swept_items),
            keep_items=frozenset(entry.keep_items),
            marks=entry.turn_marks,
        )

    def entry(self, owner: str | None = None) -> RuleEntry:
        return RuleEntry(
            drop_turns=(self.drop or self.audit).to_json(),
            dry_run=bool(self.audit and not self.drop),
            keep_turns=self.keep.to_json(),
            drop_work=self.work.to_json(),
            summaries=[SummaryEntry(turns.to_json(), text) for turns, text in self.summaries_in_order],
            drop_items=sorted(self.items),
            swept_items=sorted(self.swept),
            keep_items=sorted(self.keep_items),
            pin_turns=self.pins.to_json(),
            owner=owner,
        )

    def stored_entry(self) -> RuleEntry:
        named = self.numbered
        marks = {number: self.marks[number] for number in sorted(self.marks, key=int) if int(number) in named}
        return msgspec.structs.replace(self.entry(), turn_marks=marks)

    def unlike(self, marks: Marks) -> "Rule":
        """What it says about turns that had these numbers once, before the log was put back from a backup."""
        others = (int(number) for number, mark in self.marks.items() if (marks.get(number) or mark) != mark)
        turns = Ranges.of_numbers(others)
        return replace(self.within(turns), keep=self.keep & turns, pins=self.pins & turns)

    def unlike_turns(self, turns: Mapping[int, Turn]) -> "Rule":
        return self.unlike({number: turns[int(number)].mark for number in self.marks if int(number) in turns})

    def _combined(self, other: "Rule", how: Callable[[Any, Any], Any]) -> "Rule":
        return replace(self, **{name: how(getattr(self, name), getattr(other, name)) for name in PARTS})

    def __or__(self, other: "Rule") -> "Rule":
        return self._combined(other, or_) if other else self

    def __sub__(self, other: "Rule") -> "Rule":
        return self._combined(other, sub) if other else self

    def __and__(self, other: "Rule") -> "Rule":
        return self - (self - other)

    def __bool__(self) -> bool:
        return any(getattr(self, name) for name in PARTS)

    @property
    def summaries_in_order(self) -> list[Summary]:
        return sorted(self.summaries, key=lambda summary: (summary.turns.ranges, summary.text))

    @property
    def summarized(self) -> Ranges:
        return Ranges.of(pair for summary in self.summaries for pair in summary.turns)

    @property
    def turns(self) -> Ranges:
        """All that it names, but for pins."""
        return self.drop | self.audit | self.work | self.summarized

    @property
    def numbered(self) -> Ranges:
        return self.turns | self.pins | self.keep

    def within(self, turns: Ranges) -> "Rule":
        """What it does to those turns, with every summary that covers one of them."""
        touched = frozenset(summary for summary in self.summaries if summary.turns & turns)
        return Rule(self.key, self.drop & turns, self.audit & turns, work=self.work & turns, summaries=touched)

    def up_to(self, last: int) -> "Rule":
        """A summary holds only whole. An item's id is its own in every session, so items need no bound."""
        whole = frozenset(summary for summary in self.summaries if summary.turns.up_to(last) == summary.turns)
        drop, audit, work, pins = (turns.up_to(last) for turns in (self.drop, self.audit, self.work, self.pins))
        return replace(self, drop=drop, audit=audit, work=work, pins=pins, summaries=whole)


PARTS = tuple(part.name for part in fields(Rule) if part.name not in ("key", "marks"))
Rules = Mapping[str, Rule]  # By id without its prefix.


class Inherited(NamedTuple):
    owner: str
    rule: Rule


@dataclass(frozen=True, slots=True)
class InForce:
    """One session's own rule, what is left of each ancestor's, and what no rule says."""

    own: Rule
    inherited: tuple[Inherited, ...]
    kept_items: frozenset[str] = frozenset()  # By itself or an ancestor.
    by_ceiling: frozenset[str] = frozenset()
    stale: Rule = field(default_factory=Rule)  # The rest of its own rule, which meant other turns.

    @property
    def not_own(self) -> Rule:
        """What it can only opt out of."""
        rule = Rule(swept=self.by_ceiling - self.kept_items)
        for _, inherited in self.inherited:
            rule |= inherited
        return rule

    @property
    def rule(self) -> Rule:
        """All of them as one."""
        rule = self.own | self.not_own
        return replace(rule, audit=rule.audit - rule.drop, keep_items=self.kept_items)

    def entry(self) -> RuleEntry:
        return msgspec.structs.replace(self.own.entry(), inherited=[rule.entry(id_) for id_, rule in self.inherited])


def in_force(
    rules: Rules, session_id: str, ancestors: Sequence[Ancestor], turns: Mapping[int, Turn] = NO_TURNS
) -> InForce:
    """`ancestors` runs from the parent upward. What a session keeps, all forks below it keep."""
    stored = rules.get(bare_id(session_id), Rule())
    stale = stored.unlike_turns(turns)
    own = stored - stale
    kept, kept_items, summarized, inherited = own.keep, own.keep_items, own.summarized, []
    for owner, shared_turns in ancestors:
        whole = rules.get(bare_id(owner), Rule())
        whole -= whole.unlike_turns(turns).up_to(shared_turns)
        rule = replace(whole.up_to(shared_turns), keep=Ranges(), keep_items=frozenset())
        overruled = Rule(summaries=rule.within(summarized).summaries, items=kept_items, swept=kept_items)
        if rule := rule - rule.within(kept) - overruled:
            inherited.append(Inherited(owner, rule))
        kept, kept_items, summarized = kept | whole.keep, kept_items | whole.keep_items, summarized | rule.summarized
    return InForce(own, tuple(inherited), kept_items, stale=stale)
