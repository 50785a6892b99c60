"""Which one rule an `undrop` takes back, and what that rule had replaced. No I/O."""

from collections.abc import Sequence
from dataclasses import replace

from dshd.base.ranges import Ranges
from dshd.scalpel import changes
from dshd.scalpel.actions import Kind, RuleChange
from dshd.scalpel.messages import Layer, PreviewUndrop
from dshd.scalpel.rules import MAX_TURN, Rule
from dshd.sessions.session import Session


def all_on(session: Session, rule: Rule, turns: Ranges) -> Rule:
    inside = frozenset(changes.items_of(session, turns)) if rule.items or rule.swept else frozenset[str]()
    return replace(rule.within(turns), items=rule.items & inside, swept=rule.swept & inside)


def unwanted(session: Session, rule: Rule, request: PreviewUndrop, holding: Sequence[RuleChange]) -> Rule:
    if request.items or request.swept:
        names = frozenset(request.items)
        changes.named_items(session, sorted(names - rule.items - rule.swept))  # A rule may outlive its item.
        return Rule(items=rule.items & names, swept=rule.swept if request.swept else rule.swept & names)
    if not request.ranges:
        return replace(rule.within(Ranges.span(1, MAX_TURN)), items=rule.items, swept=rule.swept)
    turns = Ranges.of(pair for first, last in request.ranges for pair in changes.span(first, last))
    if not (found := _one_rule(session, rule, turns, request.only, holding)):
        changes.require_turn(session, request.ranges[0][0])
    return found


def _one_rule(session: Session, rule: Rule, turns: Ranges, only: Layer | None, holding: Sequence[RuleChange]) -> Rule:
    """The latest that was made for just these turns, or else for each turn the one that shows."""
    there = rule.within(turns)
    layers = {
        "turns": Rule(drop=there.drop, audit=there.audit),
        "summary": Rule(summaries=there.summaries),
        "work": Rule(work=there.work),
    }
    if only:
        return layers[only]
    if made := next((action.added for action in holding if action.added.turns == turns), None):
        return replace(made, keep=Ranges(), keep_items=frozenset())
    if same := next((layer for layer in layers.values() if layer.turns == turns), None):
        return same
    rest = turns - there.drop
    summarized = rule.within(rest).summaries
    rest -= Rule(summaries=summarized).turns
    items = all_on(session, rule, rest - there.work)
    return replace(layers["turns"], summaries=summarized, work=there.work & rest, items=items.items, swept=items.swept)


def replaced_by(unwanted: Rule, done: Sequence[tuple[Kind, RuleChange]]) -> Rule:
    """What the summaries in it took the place of. An earlier wording of one is that same rule, and goes with it."""
    wanted, replaced = set(unwanted.summaries), Rule()
    for kind, action in done:
        for summary in action.added.summaries & wanted if kind == "cut" else ():
            edited = frozenset(old for old in action.removed.summaries if old.turns == summary.turns)
            wanted = (wanted - {summary}) | edited
            replaced |= action.removed - Rule(summaries=edited)
    return replaced
