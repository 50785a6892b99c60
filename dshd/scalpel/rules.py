"""What scalpel-drop.json means, for a session and for its forks. No I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import msgspec

from dshd.base.codec import Json
from dshd.base.ranges import Ranges
from dshd.base.userfile import ContentError, line_of, parse_json
from dshd.scalpel.messages import RuleEntry
from dshd.sessions.events import bare_id
from dshd.sessions.lineage import Ancestor

VERSION = 1
MAX_TURN = 2**53
TurnNumber = Annotated[int, msgspec.Meta(ge=1, le=MAX_TURN)]


class _Entry(msgspec.Struct, rename="camel"):
    drop_turns: list[tuple[TurnNumber, TurnNumber]] = []
    keep_turns: list[tuple[TurnNumber, TurnNumber]] = []
    dry_run: bool = False


@dataclass(frozen=True, slots=True)
class Rule:
    key: str = ""  # The session's id as the file spells it.
    drop: Ranges = Ranges()
    audit: Ranges = Ranges()  # `dropTurns` under `dryRun`.
    keep: Ranges = Ranges()  # Inherited turns that this fork keeps, whatever its ancestors drop.

    def entry(self, owner: str | None = None) -> RuleEntry:
        turns, dry_run = self.drop or self.audit, bool(self.audit and not self.drop)
        return RuleEntry(drop_turns=turns.to_json(), dry_run=dry_run, keep_turns=self.keep.to_json(), owner=owner)


Rules = Mapping[str, Rule]  # By id without its prefix.


class Inherited(NamedTuple):
    owner: str
    rule: Rule


@dataclass(frozen=True, slots=True)
class InForce:
    """One session's own rule, and what is left of each ancestor's."""

    own: Rule
    inherited: tuple[Inherited, ...]

    @property
    def inherited_ranges(self) -> Ranges:
        return Ranges.of(pair for _, rule in self.inherited for pair in rule.drop | rule.audit)

    @property
    def rule(self) -> Rule:
        """All of them as one."""
        drop = Ranges.of([*self.own.drop, *(pair for _, rule in self.inherited for pair in rule.drop)])
        return Rule(self.own.key, drop, (self.own.audit | self.inherited_ranges) - drop)

    def entry(self) -> RuleEntry:
        return msgspec.structs.replace(self.own.entry(), inherited=[rule.entry(id_) for id_, rule in self.inherited])


def in_force(rules: Rules, session_id: str, ancestors: Sequence[Ancestor]) -> InForce:
    """`ancestors` runs from the parent upward. A `keepTurns` shields its session and all forks below it."""
    own = rules.get(bare_id(session_id), Rule())
    kept, inherited = own.keep, []
    for owner, shared_turns in ancestors:
        rule = rules.get(bare_id(owner), Rule())
        drop, audit = (ranges.up_to(shared_turns) - kept for ranges in (rule.drop, rule.audit))
        if drop or audit:
            inherited.append(Inherited(owner, Rule(rule.key, drop, audit)))
        kept |= rule.keep
    return InForce(own, tuple(inherited))


def parse_rules(text: str) -> Rules:
    return rules_of(parse_json(text), text)


def rules_of(document: Any, text: str) -> Rules:
    """`text` is only for finding the line of a mistake."""
    if not isinstance(document, dict) or not isinstance(document.get("sessions", {}), dict):
        raise ContentError('expected an object like {"version": 1, "sessions": {"<id>": {"dropTurns": [[2, 3]]}}}', 1)
    if document.get("version", VERSION) != VERSION:
        raise ContentError(f"version is {document['version']!r}; this dshd reads {VERSION}", line_of(text, "version"))
    _refuse_near_misses(document, ("sessions",), text)
    for key, value in document.items():
        if key == "dropTurns" or (key != "sessions" and isinstance(value, dict) and "dropTurns" in value):
            raise ContentError('rules belong under "sessions", each under its session\'s id', line_of(text, key))
    rules: dict[str, Rule] = {}
    for key, record in document.get("sessions", {}).items():
        rule = _rule_of(key, record, text)
        if twin := rules.get(bare_id(key)):  # The same session, with and without its prefix.
            rule = Rule(twin.key, twin.drop | rule.drop, twin.audit | rule.audit, twin.keep | rule.keep)
        rules[bare_id(key)] = rule
    return rules


def _rule_of(key: str, record: Any, text: str) -> Rule:
    try:
        entry = msgspec.convert(record, _Entry)
    except msgspec.ValidationError as error:
        cause = f'session {key}: {error}; an entry looks like {{"dropTurns": [[2, 3], [5, 5]], "dryRun": false}}'
        raise ContentError(cause, line_of(text, key)) from error
    _refuse_near_misses(record, ("dropTurns", "keepTurns", "dryRun"), text)
    if "dropTurns" not in record and (typo := next((name for name in record if "drop" in name.lower()), None)):
        raise ContentError(f"{typo!r} should be spelt 'dropTurns'", line_of(text, typo))
    for first, last in entry.drop_turns + entry.keep_turns:
        if first > last:
            cause = f"session {key}: the range [{first}, {last}] is reversed; write [{last}, {first}]"
            raise ContentError(cause, line_of(text, key))
    turns, keep = Ranges.of(entry.drop_turns), Ranges.of(entry.keep_turns)
    return Rule(key, audit=turns, keep=keep) if entry.dry_run else Rule(key, drop=turns, keep=keep)


def _refuse_near_misses(record: Json, names: tuple[str, ...], text: str) -> None:
    """Unknown keys are kept, but `dry_run` taken for one would really drop turns."""
    for key in record.keys() - names:
        for name in names:
            if key.replace("_", "").replace("-", "").strip().lower().removesuffix("s") == name.lower().removesuffix(
                "s"
            ):
                raise ContentError(f"{key!r} should be spelt {name!r}", line_of(text, key))
