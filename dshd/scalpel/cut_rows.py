"""The rules in force, in parts that can be undone alone, and how far each has been carried out. No I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from dshd.base.ranges import Ranges
from dshd.scalpel.actions import RuleChange
from dshd.scalpel.changes import in_summary, items_of
from dshd.scalpel.messages import CutRow, CutStatus
from dshd.scalpel.missed import missed_in
from dshd.scalpel.rules import InForce, Rule
from dshd.sessions.session import Session


def _by_action(turns: Ranges, done: Sequence[RuleChange]) -> Iterator[tuple[int, int]]:
    for action in done:
        yield from turns & action.added.drop
        turns -= action.added.drop
    yield from turns


def cut_rows(session: Session, rules: InForce, done: Sequence[RuleChange], last_sent: Rule) -> Iterator[CutRow]:
    """What DSH compacted while it was out is carried out, whatever the last request held."""
    missed, (gone, _) = missed_in(session), in_summary(session, rules.rule.turns)
    known = items_of(session) if rules.rule.items or rules.rule.swept else {}
    live = frozenset(name for name, item in known.items() if not item.message.compacted or missed.has(item))
    compacted = Ranges.of_numbers(number for number, turn in session.turns.items() if turn.compacted)
    compacted_items = frozenset(name for name in live if known[name].message.compacted)
    last_sent |= replace(rules.rule.within(compacted), items=compacted_items, swept=compacted_items)
    for owner, rule in ((None, rules.own), *rules.inherited):
        row = partial(CutRow, owner=owner)
        for pair in sorted(_by_action(rule.drop, () if owner else done)):
            turns = Ranges.span(*pair)
            parts: list[tuple[CutStatus, Ranges]] = [
                ("in-summary", turns & gone),
                ("waiting" if turns - gone - last_sent.drop else "applied", turns - gone),
            ]
            yield from (row("turns", status=status, turns=part.to_json()) for status, part in parts if part)
        for summary in rule.summaries_in_order:
            shown = partial(row, "summary", turns=summary.turns.to_json(), text=summary.text)
            is_sent = summary in last_sent.summaries
            yield shown(status="in-summary" if not summary.turns - gone else "applied" if is_sent else "waiting")
        if without_effect := rule.work & gone:
            yield row("work", status="in-summary", turns=without_effect.to_json())
        for turns in (Ranges.span(*pair) for pair in rule.work - gone):
            yield row("work", status="waiting" if turns - last_sent.work else "applied", turns=turns.to_json())
        if items := rule.items & live:
            yield row(
                "items",
                status="waiting" if items - last_sent.items else "applied",
                items=sorted(items),
                count=len(items),
            )
        if rule.audit:
            yield row("audit", status=None, turns=rule.audit.to_json())
        if rule.pins:
            yield row("pins", status=None, turns=rule.pins.to_json())
    if swept := rules.rule.swept & live:
        yield CutRow("swept", None, "waiting" if swept - last_sent.swept else "applied", count=len(swept))
