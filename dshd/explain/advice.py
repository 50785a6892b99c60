"""What would have mattered most in this session, each with its figure and its command. No I/O."""

from collections import Counter
from collections.abc import Iterator

from dshd.base.text import money, plural
from dshd.explain.messages import Advice, Cause, Explanation
from dshd.scalpel.items import items_in
from dshd.scalpel.plan import make_plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.sweep.choice import choose
from dshd.sessions.session import Session

MOST = 3
# What is worth a line: a share of the context or of the cost, and a size.
ITEM = 0.10, 4000
SWEEP = 0.30, 30_000
COLD_SHARE = 0.05
PEAK = 0.20, 0.005
NOUNS = {"result": "result", "arguments": "call's arguments", "attachment": "attachment"}
FRESH_START = "dshd handoff {} --next"
AVOIDABLE: dict[Cause, tuple[str, str, str]] = {
    "model": ("Switching model mid-session", "To switch, carry the work into a new session", FRESH_START),
    "tools": ("Changing the tools mid-session", "Change plugins between sessions, and carry on with", FRESH_START),
    "system-prompt": ("A changed system prompt", "Change settings between sessions, and carry on with", FRESH_START),
    "idle": (
        "Coming back after a long pause",
        "The cache is gone by then, so that is the time to cut",
        "dshd sweep {}",
    ),
    "rule": ("Your drops", "Make several at once, and see the price first", "dshd drop {} TURNS --dry"),
    "sweep": ("Sweeps", "See what a higher ceiling would have done", "dshd ab {} --ceiling TOKENS"),
}


def advise(explanation: Explanation, session: Session, rule: Rule, keep_requests: int, name: str) -> list[Advice]:
    """`name` is the session as a command takes it."""
    found = [*_on_context(session, rule, keep_requests, name), *_on_cost(explanation, name)]
    return sorted(found, key=lambda advice: -advice.share)[:MOST]


def _on_context(session: Session, rule: Rule, keep_requests: int, name: str) -> Iterator[Advice]:
    plan = make_plan(session, rule)
    context = max(1, plan.sent_tokens(session))
    sent = (item for item in items_in(plan.sent(session)) if item not in plan.put_away.get(item.message, ()))
    item = max((item for item in sent if item.message.turn not in rule.pins), key=lambda i: i.tokens, default=None)
    if item and item.tokens >= ITEM[1] and (share := item.tokens / context) >= ITEM[0]:
        what = f"One {NOUNS[item.kind]} ({item.tool} {item.label}, turn {item.message.turn})".replace("( ", "(")
        verb = "are" if item.kind == "arguments" else "is"
        text = f"{what} {verb} {share:.0%} of this context, ~{item.tokens:,} tokens. If the model is done with it"
        yield Advice("item", share, text, f"dshd drop {name} --item {item.id}")
    sweep = choose(session, rule, 0, keep_requests)
    if sweep.freed >= SWEEP[1] and len(sweep.items) > 1 and (share := sweep.freed / context) >= SWEEP[0]:
        old = f"{len(sweep.items):,} old results and arguments are {share:.0%} of this context, ~{sweep.freed:,} tokens"
        yield Advice("sweep", share, f"{old}. To make room", f"dshd sweep {name} --dry")


def _on_cost(explanation: Explanation, name: str) -> Iterator[Advice]:
    if not (total := explanation.cost):
        return
    colds = [request.cold for request in explanation.requests if request.cold]
    counts = Counter(cold.cause for cold in colds)
    for cause, (what, remedy, command) in AVOIDABLE.items():
        cost = sum(cold.cost or 0 for cold in colds if cold.cause == cause)
        # One drop is the price that its preview showed, and there is nothing to do better.
        if (share := cost / total) >= COLD_SHARE and (cause not in ("rule", "sweep") or counts[cause] > 1):
            figure = f"{money(cost, explanation.currency)} in {plural(counts[cause], 'cold request')}"
            yield Advice(
                cause, share, f"{what} cost {figure}, {share:.0%} of the total. {remedy}", command.format(name)
            )
    if (added := explanation.peak_added) >= PEAK[1] and (share := added / total) >= PEAK[0]:
        less = f"Off-peak, this work would have cost {money(added, explanation.currency)} less ({share:.0%})"
        yield Advice("peak", share, f"{less}. For the hours", "dshd cost --by week")
