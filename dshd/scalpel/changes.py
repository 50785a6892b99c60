"""Turn what the user asks for into a session's new rule, or into the reason why not. No I/O."""

from collections.abc import Sequence
from dataclasses import replace

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.ranges import Range, Ranges
from dshd.scalpel.cuts import work_of
from dshd.scalpel.items import Item, items_in
from dshd.scalpel.missed import missed_in
from dshd.scalpel.rules import InForce, Rule, Summary
from dshd.sessions.session import Session


def span(first: int, last: int) -> Ranges:
    if first > last:
        raise DshdError(
            tr("the range {first}-{last} is reversed", first=first, last=last),
            fix=tr("use --from {last} --to {first}", last=last, first=first),
            code="usage",
        )
    return Ranges.span(first, last)


def require_turn(session: Session, number: int) -> None:
    if number not in session.turns:
        turns = Ranges.of_numbers(session.turns).as_turns() if session.turns else tr("no turns yet")
        raise DshdError(
            tr("unknown turn {number}: this session has {turns}", number=number, turns=turns),
            fix=tr("`{dshd} turns`"),
            code="unknown-turn",
        )


def in_summary(session: Session, turns: Ranges) -> tuple[Ranges, Ranges]:
    """Those that DSH's summary stands for whole, and those that it has a part of."""
    missed, whole, partly = missed_in(session), list[int](), list[int]()
    for number, turn in session.turns.items():
        if number in turns and turn.compacted_at and (messages := missed.in_summary(turn)):
            (whole if len(messages) == len(turn.messages) else partly).append(number)
    return Ranges.of_numbers(whole), Ranges.of_numbers(partly)


def existing(session: Session, asked: Sequence[Range]) -> Ranges:
    turns = Ranges()
    for first, last in asked:
        turns |= span(first, last)
        require_turn(session, first)
        require_turn(session, last)
    return turns


def droppable(session: Session, asked: Sequence[Range]) -> Ranges:
    turns = existing(session, asked)
    if not turns:
        raise DshdError(
            tr("say which turns to drop"), fix=tr("give their numbers, as `{dshd} turns` shows them"), code="usage"
        )
    if (last := turns.ranges[-1][1]) > session.last_closed_turn:
        message = tr("turn {last} is still running, and only finished turns can be dropped", last=last)
        fix = tr("wait for it to end, or put its large results away: see `{dshd} items`")
        raise DshdError(message, fix=fix, code="running-turn")
    has_missed_item = any(item.message.turn in turns for item in missed_in(session).items)
    if in_summary(session, turns)[0] == turns and not has_missed_item:
        message = tr(
            "DSH has already compacted {turns} into a summary, so there is nothing left to drop", turns=turns.as_turns()
        )
        raise DshdError(message, fix=tr("`{dshd} turns` shows which turns are still sent"), code="compacted-turn")
    return turns


def items_of(session: Session, turns: Ranges | None = None) -> dict[str, Item]:
    messages = (m for turn in session.turns.values() if turns is None or turn.number in turns for m in turn.messages)
    return {item.id: item for item in items_in(messages)}


def named_items(session: Session, names: Sequence[str]) -> list[Item]:
    known = items_of(session)
    if unknown := [name for name in names if name not in known]:
        raise DshdError(
            tr("this session has no item {unknown!r:.80}", unknown=unknown[0]),
            fix=tr("`{dshd} items`"),
            code="unknown-item",
        )
    return [known[name] for name in dict.fromkeys(names)]


def is_running(session: Session, item: Item) -> bool:
    """Whether its step is still waiting for a result."""
    return any(item.message.seq >= call.asked_in.seq for call in session.open_calls.values())


def with_dropped(rule: Rule, turns: Ranges, *, audit_only: bool) -> Rule:
    """An entry has one `dryRun` flag, so a real drop takes the place of its audit-only ranges."""
    if not turns:
        return rule
    if not audit_only:
        return replace(rule, drop=rule.drop | turns, audit=Ranges(), keep=rule.keep - turns)
    if rule.drop:
        message = tr(
            "this session already drops {turns}, and --audit-only would send them again", turns=rule.drop.as_turns()
        )
        raise DshdError(message, fix=tr("preview with --dry, or run `{dshd} undrop` first"))
    return replace(rule, audit=rule.audit | turns)


def with_items(rule: Rule, session: Session, items: Sequence[Item]) -> Rule:
    for item in items:
        if item.message.compacted and not missed_in(session).has(item):
            message = tr("DSH has already compacted item {id}, so there is nothing left to drop", id=item.id)
            raise DshdError(message, fix=tr("`{dshd} items` shows what is still sent"), code="compacted-turn")
        if is_running(session, item):
            message = tr("item {id} is of a step that is still running", id=item.id)
            raise DshdError(message, fix=tr("wait for its tools to finish"), code="running-turn")
    return rule | Rule(items=frozenset(item.id for item in items))


def with_work(rule: Rule, session: Session, turns: Ranges) -> Rule:
    if not any(work_of(turn) for number, turn in session.turns.items() if number in turns):
        message = tr("no tool was called in {turns}, so there is no work to leave out", turns=turns.as_turns())
        raise DshdError(message, fix=tr("without --work, the turns go whole"), code="no-work")
    return rule | Rule(work=turns)


def with_summary(before: InForce, turns: Ranges, text: str) -> Rule:
    """It takes the place of the summaries that it covers, which is how one is edited, and of a drop of those turns."""
    if not text.strip():
        raise DshdError(
            tr("the summary is empty"), fix=tr("give its text, or none for a digest from the log"), code="usage"
        )
    if sticking_out := [other.turns for other in before.rule.within(turns).summaries if other.turns - turns]:
        message = tr(
            "there is a summary of {turns}, and this covers only part of that", turns=sticking_out[0].as_turns()
        )
        raise DshdError(
            message,
            fix=tr(
                "cover all of it, or undo it first: `{dshd} undrop{SESSION} {sticking_out}`",
                sticking_out=sticking_out[0],
            ),
        )
    covered = Rule(summaries=before.own.within(turns).summaries)
    rule = (before.own - covered) | Rule(summaries=frozenset([Summary(turns, text.strip())]))
    if turns - before.rule.drop:
        return rule
    return without(replace(before, own=rule), Rule(drop=turns))


def without(before: InForce, unwanted: Rule) -> Rule:
    """A session cannot change its ancestors' rules or the ceiling's sweeps, so it opts out of them."""
    others = unwanted & before.not_own
    return (before.own - unwanted) | Rule(keep=others.turns, keep_items=others.items | others.swept)
