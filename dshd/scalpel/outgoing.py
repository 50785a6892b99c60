"""A plan in the form that the shim applies. No I/O."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from msgspec import UNSET

from dshd.base import codec
from dshd.base.ranges import Ranges
from dshd.scalpel.cuts import PlanEntry, StandIn
from dshd.scalpel.items import Item
from dshd.scalpel.messages import Basis, Cut, SavedPlan, Sizes
from dshd.scalpel.plan import Plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.stubs import Detail
from dshd.sessions.session import Session


class PlanTexts(NamedTuple):
    """What a plan sends that is not in the log. The three tables in the middle are by message id."""

    for_detail: Callable[[Detail], str]
    restore: dict[str, str]
    restore_for_compaction: dict[str, str]
    comeback: dict[str, str]
    moved_folders: dict[str, str]


def without_unstored(rule: Rule, plan: Plan, unstored: Collection[Detail]) -> Rule:
    """What has no original in place is sent as it is."""
    items = frozenset(detail.id for detail in unstored if isinstance(detail, Item))
    lost = (entry for entry in plan.entries if isinstance(entry.detail, StandIn) and entry.detail in unstored)
    for message, _, reason, _ in lost:
        touched = rule.within(Ranges.span(message.turn, message.turn))
        rule -= Rule(work=touched.work) if reason == "work" else Rule(summaries=touched.summaries)
    return rule - Rule(items=items, swept=items)


def for_shim(session: Session, rule: Rule, plan: Plan, texts: PlanTexts, rules_digest: str, time_ms: int) -> SavedPlan:
    cuts: dict[str, list[Cut]] = {}
    for entry in plan.entries:
        if entry.reason in ("summary", "work", "item", "sweep"):
            cuts.setdefault(entry.message.id, []).append(_cut(entry, texts.for_detail))
    drop, audit = _sizes(plan, "leave-out"), _sizes(plan, "audit")
    closed = rule.up_to(session.last_closed_turn)
    finer = Rule(work=closed.work, summaries=closed.summaries, items=rule.items, swept=rule.swept)
    tables: list[object] = [(drop, audit, texts.restore), texts.restore_for_compaction if texts.restore else {}]
    # Sizes are left out, as they are scaled when usage is reported.
    stubs = [(name, cut.kind, cut.block, cut.text) for name, row in cuts.items() for cut in row]
    tables += filter(None, [stubs, texts.comeback, texts.moved_folders])
    return SavedPlan(
        session_id=session.id,
        revision=codec.digest(codec.dumps(tables).decode()),
        seq=session.last_seq,
        time=time_ms,
        signature=session.lineage.signature,
        ancestors=list(dict(session.ancestors).items()),
        drop=drop,
        dry_run=audit,
        restore=texts.restore,
        restore_for_compaction=UNSET if texts.restore_for_compaction == texts.restore else texts.restore_for_compaction,
        cuts=cuts or UNSET,
        cut_by=finer.entry() if cuts or (finer and texts.comeback) else UNSET,
        comeback=texts.comeback or UNSET,
        moved_folders=texts.moved_folders or UNSET,
        basis=Basis(rules_digest, _next_turn_named(rule, session.last_closed_turn)),
    )


def _next_turn_named(rule: Rule, closed: int) -> int | None:
    """A summary waits for the last of its turns."""
    ends = [summary.turns.ranges[-1] for summary in rule.summaries if summary.turns]
    spans = [*(rule.drop | rule.audit | rule.work), *((last, last) for _, last in ends)]
    return min((max(first, closed + 1) for first, last in spans if last > closed), default=None)


def _sizes(plan: Plan, action: str) -> Sizes:
    messages = (entry.message for entry in plan.entries if (entry.action, entry.reason) == (action, "dropped-turn"))
    return {message.id: (message.turn, message.chars, message.tokens) for message in messages}


def _cut(entry: PlanEntry, text_for: Callable[[Detail], str]) -> Cut:
    message, _, reason, detail = entry
    if isinstance(detail, Item):
        text, block = text_for(detail), detail.block
        chars = max(0, (block or message).chars - len(text))
        return Cut(reason, message.turn, chars, detail.saved_tokens, text, block.position if block else None)
    if isinstance(detail, StandIn):
        text = text_for(detail)
        return Cut(reason, message.turn, message.chars - len(text), message.tokens - detail.tokens, text)
    return Cut(reason, message.turn, message.chars, message.tokens)
