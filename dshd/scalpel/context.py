"""What a session's next request holds, turn by turn and item by item. No I/O."""

import heapq
from collections import Counter
from collections.abc import Sequence

from dshd.base.keys import heading, without_keys
from dshd.base.ranges import Ranges
from dshd.scalpel.changes import is_running, items_of
from dshd.scalpel.items import Item
from dshd.scalpel.messages import ItemRow, LargeResult, Overhead, PutBack, State, TurnRow
from dshd.scalpel.missed import Missed, Quoted, message_of, missed_in, tokens_of
from dshd.scalpel.plan import Plan
from dshd.scalpel.rules import Rule
from dshd.sessions.session import Session
from dshd.sessions.turns import Message, Turn

LARGEST_RESULTS = 5


def turn_rows(turns: Sequence[Turn], rule: Rule, missed: Missed, plan: Plan) -> list[TurnRow]:
    summarized, without_work = plan.turns("summary"), plan.turns("work")
    back: Counter[Message] = Counter()
    for piece in plan.comeback.pieces if plan.comeback else ():
        back[message_of(piece)] += tokens_of(piece)
    rows = []
    for turn in turns:
        number = turn.number
        state: State = "dropped" if number in rule.drop or number in summarized else "sent"
        state = "running" if not turn.ending else "compacted" if turn.compacted and missed.in_summary(turn) else state
        live = [message for message in turn.messages if state != "compacted" and not message.compacted]
        parts = dict.fromkeys(("prompt", "answer", "reasoning", "tool"), 0)
        for message in live:
            tokens = message.tokens if state == "dropped" else plan.tokens_of(message)  # What it would add.
            is_whole = state == "dropped" or message not in plan.left_out
            reasoning = min(tokens, round(message.tokens * message.reasoning_share)) if is_whole else 0
            parts["reasoning"] += reasoning
            parts[message.part] += tokens - reasoning
        for message in turn.messages if turn.compacted_at and state != "compacted" else ():
            is_said = message.part == "prompt" or message is turn.answer
            would_add = tokens_of(Quoted(Item(message))) if is_said and message in missed.messages else 0
            parts[message.part] += would_add if state == "dropped" else back[message]
        row = TurnRow(
            turn=number,
            state=state,
            ending=turn.ending,
            prompt=turn.prompt,
            has_answer=turn.has_answer,
            chars=sum(message.chars for message in live if state == "dropped" or not plan.takes(message)),
            tokens=sum(parts.values()),
            parts=parts,
            usage=turn.usage.to_json() if turn.usage else None,
            cut="summary" if number in summarized else "work" if number in without_work else None,
            items_put_away=sum(len(plan.put_away.get(message, ())) for message in live),
            pinned=number in rule.pins,
        )
        rows.append(row)
    return rows


def item_rows(session: Session, rule: Rule, plan: Plan) -> list[ItemRow]:
    """Largest first. As with a turn, one that is dropped shows what it would add."""
    reasons = {entry.detail: entry.reason for entry in plan.entries if isinstance(entry.detail, Item)}
    missed, rows = missed_in(session), []
    for item in missed.items:
        if item.id in rule.items or item.id in rule.swept:
            reasons[item] = "item" if item.id in rule.items else "sweep"
    for name, item in items_of(session).items():
        message, cut = item.message, reasons.get(item) or plan.left_out.get(item.message)
        state: State = "dropped" if cut else "running" if is_running(session, item) else "sent"
        tokens = item.tokens + (0 if item.block else plan.added_tokens.get(message, 0))
        state, tokens = ("compacted", 0) if message.compacted and item not in missed.items else (state, tokens)
        rows.append(ItemRow(name, message.turn, item.kind, item.tool, without_keys(item.label), tokens, state, cut))
    return sorted(rows, key=lambda row: -row.tokens)


def overhead(session: Session, plan: Plan) -> Overhead:
    """What a request holds besides its turns."""
    standing = [message for message in session.surface if message.part == "standing"]
    summaries = sum(message.tokens for message in standing if message.kind == "compact-checkpoint")
    instructions = sum(message.tokens for message in standing) - summaries
    summaries += sum(stand_in.tokens for stand_in in plan.stand_ins.values() if stand_in.summary)
    return Overhead(session.schema_tokens + instructions + summaries, session.schema_tokens, instructions, summaries)


def largest_results(session: Session, plan: Plan) -> list[LargeResult]:
    results = (message for message in session.surface if message.part == "tool" and not plan.takes(message))
    largest = heapq.nlargest(LARGEST_RESULTS, results, key=plan.tokens_of)
    return [LargeResult(m.turn, m.kind, heading(m.subject, 120), plan.tokens_of(m), Item(m).id) for m in largest]


def put_back(plan: Plan, before: Plan | None = None) -> PutBack:
    had = before.added_tokens if before else {}
    more = {message: tokens - had.get(message, 0) for message, tokens in plan.added_tokens.items()}
    turns = Ranges.of_numbers(message.turn for message, tokens in more.items() if tokens > 0)
    return PutBack(sum(tokens for tokens in more.values() if tokens > 0), turns.to_json())
