"""The rules in force, in parts that can be undone alone, and how far each has been carried out. No I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from dshd.base.keys import heading
from dshd.base.language import listed
from dshd.base.ranges import Ranges
from dshd.scalpel.actions import RuleChange
from dshd.scalpel.changes import in_summary, items_of
from dshd.scalpel.messages import CutRow, CutStatus
from dshd.scalpel.missed import missed_in
from dshd.scalpel.rules import InForce, Rule
from dshd.sessions.session import Session

NAMED, NAME_CHARS = 3, 40


def _status(*, is_covered: bool, is_sent: bool) -> CutStatus:
    return "covered" if is_covered else "applied" if is_sent else "waiting"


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
    # What lies under a wider cut has no effect of its own, so there is nothing to wait for.
    under_drop, under_summary = rules.rule.drop, rules.rule.drop | rules.rule.summarized
    under_any = under_summary | rules.rule.work
    covered_items = frozenset(name for name in live if known[name].message.turn in under_any)

    def status_of_items(items: frozenset[str], sent: frozenset[str]) -> CutStatus:
        return _status(is_covered=items <= covered_items, is_sent=not items - covered_items - sent)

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
            status = _status(is_covered=not summary.turns - under_drop, is_sent=summary in last_sent.summaries)
            yield shown(status=status if summary.turns - gone else "in-summary")
        if without_effect := rule.work & gone:
            yield row("work", status="in-summary", turns=without_effect.to_json())
        for turns in (Ranges.span(*pair) for pair in rule.work - gone):
            status = _status(is_covered=not turns - under_summary, is_sent=not turns - under_summary - last_sent.work)
            yield row("work", status=status, turns=turns.to_json())
        if items := rule.items & live:
            names = [heading(f"{known[name].tool} {known[name].label}", NAME_CHARS) for name in sorted(items)[:NAMED]]
            status = status_of_items(items, last_sent.items)
            yield row("items", status=status, items=sorted(items), count=len(items), text=listed(names))
        if rule.audit:
            yield row("audit", status=None, turns=rule.audit.to_json())
        if rule.pins:
            yield row("pins", status=None, turns=rule.pins.to_json())
    if swept := rules.rule.swept & live:
        yield CutRow("swept", None, status_of_items(swept, last_sent.swept), count=len(swept))
