"""What a session's next request holds, turn by turn. No I/O."""

import heapq

from dshd.base.ranges import Ranges
from dshd.base.text import clip
from dshd.scalpel.messages import LargeResult, Overhead, RuleRow, TurnRow
from dshd.scalpel.plan import Plan
from dshd.scalpel.rules import InForce
from dshd.sessions.turns import Session, Turn

LARGEST_RESULTS = 5


def turn_row(turn: Turn, dropped: Ranges, plan: Plan) -> TurnRow:
    """A dropped turn shows what it would add. A compacted one adds nothing."""
    live = [message for message in turn.messages if not message.compacted]
    parts = dict.fromkeys(("prompt", "answer", "reasoning", "tool"), 0)
    for message in live:
        reasoning = round(message.tokens * message.reasoning_share)
        parts["reasoning"] += reasoning
        parts[message.part] += plan.tokens_of(message) - reasoning
    is_dropped = turn.number in dropped
    return TurnRow(
        turn=turn.number,
        state="running" if not turn.ending else "compacted" if turn.compacted else "dropped" if is_dropped else "sent",
        ending=turn.ending,
        prompt=turn.prompt,
        has_answer=turn.has_answer,
        chars=sum(message.chars for message in live),
        tokens=sum(parts.values()),
        parts=parts,
        usage=turn.usage.to_json() if turn.usage else None,
    )


def overhead(session: Session) -> Overhead:
    """What every request holds, whatever is dropped."""
    standing = [message for message in session.surface if message.part == "standing"]
    summaries = sum(message.tokens for message in standing if message.kind == "compact-checkpoint")
    instructions = sum(message.tokens for message in standing) - summaries
    return Overhead(session.schema_tokens + instructions + summaries, session.schema_tokens, instructions, summaries)


def largest_results(session: Session, plan: Plan) -> list[LargeResult]:
    largest = heapq.nlargest(LARGEST_RESULTS, (m for m in plan.sent(session) if m.part == "tool"), key=plan.tokens_of)
    return [LargeResult(m.turn, m.kind, clip(m.subject, 120), plan.tokens_of(m)) for m in largest]


def rule_rows(session: Session, rules: InForce, plan: Plan, last_sent: Ranges) -> list[RuleRow]:
    closed = session.last_closed_turn
    waiting = Ranges.of_numbers({m.turn for m in session.surface if plan.leaves_out(m)}) - last_sent
    return [
        RuleRow(first, last, owner, dry_run, not dry_run and first <= closed and not Ranges.span(first, last) & waiting)
        for owner, rule in ((None, rules.own), *rules.inherited)
        for dry_run, ranges in ((False, rule.drop), (True, rule.audit))
        for first, last in ranges
    ]
