"""Which items a sweep puts away. It looks only at what came before, so a replay can run it too. No I/O."""

from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from dshd.base.ranges import Ranges
from dshd.router.memory import ToolMemory
from dshd.scalpel.items import Item, items_in
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.sweep.files import Files
from dshd.sessions.session import Session
from dshd.sessions.tools import tool_named
from dshd.sessions.turns import Message

MIN_SAVED_TOKENS = 100  # Each stub is something for the model to puzzle over.
LARGE_EDIT_TOKENS = 1000
# Shares of the ceiling. Nearly all that a sweep leaves goes cold, so it has to be rare.
AIM = 0.3
WORTH_FREEING = 0.25
WORTH_FREEING_WHEN_COLD = 0.1
COLD_PER_FREED = 4  # A miss costs 50 hits, so at this ratio a freed token pays within 200 requests.
NO_TURNS = Ranges()


class Sweep(NamedTuple):
    items: frozenset[str]
    tokens_before: int
    tokens_after: int

    @property
    def freed(self) -> int:
        return self.tokens_before - self.tokens_after


def choose(session: Session, rule: Rule, target: int, keep_requests: int, spared: Ranges = NO_TURNS) -> Sweep:
    """Until the context fits the target, or nothing more may go."""
    plan = make_plan(session, rule)
    return _take(session, rule, plan, _candidates(session, rule, plan, keep_requests, spared), target)


def under_ceiling(session: Session, rule: Rule, ceiling: int, keep_requests: int, *, is_cold: bool) -> Sweep | None:
    """None if it could not free much."""
    plan = make_plan(session, rule)
    candidates = _candidates(session, rule, plan, keep_requests, NO_TURNS)
    for items in [candidates] if is_cold else [_past_warm_start(session, plan, candidates), candidates]:
        sweep = _take(session, rule, plan, items, round(ceiling * AIM))
        if sweep.freed >= (WORTH_FREEING_WHEN_COLD if is_cold else WORTH_FREEING) * max(ceiling, sweep.tokens_before):
            return sweep
    return None


def _take(session: Session, rule: Rule, plan: Plan, items: list[Item], target: int) -> Sweep:
    before = tokens = plan.sent_tokens(session)
    waiting, chosen = items[::-1], set()
    while waiting and tokens > target:
        while waiting and tokens > target:
            item = waiting.pop()
            chosen.add(item.id)
            tokens -= item.saved_tokens
        tokens = make_plan(session, rule | Rule(swept=frozenset(chosen))).sent_tokens(session)  # Text may come back.
    return Sweep(frozenset(chosen), before, tokens)


def _past_warm_start(session: Session, plan: Plan, items: list[Item]) -> list[Item]:
    """The cache holds up to the first change. So a start with little to give, such as one swept before, is left."""
    savings: Counter[Message] = Counter()
    for item in items:
        savings[item.message] += item.saved_tokens
    gains = accumulate(plan.tokens_of(m) - savings[m] * (1 + COLD_PER_FREED) for m in session.surface)
    _, warm = max(zip([0.0, *gains], range(len(session.surface) + 1), strict=True))
    left = set(session.surface[:warm])
    return [item for item in items if item.message not in left]


def _candidates(session: Session, rule: Rule, plan: Plan, keep_requests: int, spared: Ranges) -> list[Item]:
    """The stale ones first, then the oldest. The last step always stays: the model has yet to read its results."""
    sent = list(plan.sent(session))
    latest = [at for at, message in enumerate(sent) if message.part == "answer"][-max(1, keep_requests) :]
    old, recent = sent[: latest[0]] if latest else [], sent[latest[0] :] if latest else []
    files, spared = Files(sent, plan.hides, session.header.cwd), spared | rule.pins
    in_use = files.touched_by(message for message in recent if message.part == "tool")
    free = [
        item
        for item in items_in(old)
        if item.saved_tokens >= MIN_SAVED_TOKENS
        and item.message.part != "prompt"
        and item.message.turn not in spared
        and tool_named(item.tool).role != "verbatim"
        and item not in plan.put_away.get(item.message, ())
        and item.id not in rule.keep_items
        and (files.is_superseded(item) or (in_use.isdisjoint(files.behind(item)) and not _is_small_edit(item)))
    ]
    comes_back = _pointed_at(session.reader(ToolMemory), plan, {item.message for item in free})
    worthwhile = (item for item in free if item.saved_tokens - comes_back[item.message] >= MIN_SAVED_TOKENS)
    return sorted(worthwhile, key=lambda item: (not files.is_superseded(item), not files.has_changed(item)))


def _is_small_edit(item: Item) -> bool:
    """It alone shows how those lines now read, and a model often comes back to them."""
    tool = tool_named(item.tool)
    return tool.role == "write" and not tool.is_write and item.tokens < LARGE_EDIT_TOKENS


def _pointed_at(memory: ToolMemory, plan: Plan, going: set[Message]) -> Counter[Message | None]:
    """The tokens of each message that results which stay would have put back, if it went."""
    tokens: Counter[Message | None] = Counter()
    for short in memory.shortened:
        for link in () if short.message in going or plan.hides(short.message) else short.receipt.links:
            tokens[memory.holders.get(link.target)] += link.tokens
    return tokens
