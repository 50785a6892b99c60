"""Turn a user's request to drop or restore turns into a new rule, or into the reason why not. No I/O."""

from dataclasses import replace

from dshd.base.errors import DshdError
from dshd.base.ranges import Ranges
from dshd.scalpel.rules import Rule
from dshd.sessions.turns import Session


def span(first: int, last: int) -> Ranges:
    if first > last:
        raise DshdError(f"the range {first}-{last} is reversed", fix=f"use --from {last} --to {first}", code="usage")
    return Ranges.span(first, last)


def require_turn(session: Session, number: int) -> None:
    if number not in session.turns:
        has = f"has {Ranges.of_numbers(session.turns).as_turns()}" if session.turns else "has no turns yet"
        raise DshdError(f"unknown turn {number}: this session {has}", fix="see `dshd turns`", code="unknown-turn")


def compacted_among(session: Session, turns: Ranges) -> Ranges:
    return Ranges.of_numbers(number for number, turn in session.turns.items() if number in turns and turn.compacted)


def check_droppable(session: Session, first: int, last: int) -> Ranges:
    turns = span(first, last)
    require_turn(session, first)
    require_turn(session, last)
    if last > session.last_closed_turn:
        message = f"turn {last} is still running, and only finished turns can be dropped"
        raise DshdError(message, fix="wait for it to end, or resume the session if DSH crashed", code="running-turn")
    if compacted_among(session, turns) == turns:
        message = f"DSH has already compacted {turns.as_turns()} into a summary, so there is nothing left to drop"
        raise DshdError(message, fix="`dshd turns` shows which turns are still sent", code="compacted-turn")
    return turns


def with_dropped(rule: Rule, turns: Ranges, *, audit_only: bool) -> Rule:
    """An entry has one `dryRun` flag, so a real drop takes the place of its audit-only ranges."""
    if not audit_only:
        return replace(rule, drop=rule.drop | turns, audit=Ranges(), keep=rule.keep - turns)
    if rule.drop:
        message = f"this session already drops {rule.drop.as_turns()}, and --audit-only would send them again"
        raise DshdError(message, fix="preview with --dry, or run `dshd undrop` first")
    return replace(rule, audit=rule.audit | turns)


def with_restored(rule: Rule, turns: Ranges, inherited: Ranges) -> Rule:
    """A fork cannot change its ancestors' rules, so it opts out of them."""
    return replace(rule, drop=rule.drop - turns, audit=rule.audit - turns, keep=rule.keep | (turns & inherited))
