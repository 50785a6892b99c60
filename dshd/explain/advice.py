"""What would have mattered most in this session, each with its figure and its command. No I/O."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from dshd.base.keys import without_keys
from dshd.base.language import command_on, counted, listed, tr
from dshd.base.money import Rates
from dshd.base.text import money
from dshd.explain.messages import Advice, Cause, Explanation
from dshd.scalpel.budget import payback_requests
from dshd.scalpel.items import items_in
from dshd.scalpel.plan import Plan, make_plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.sweep.choice import choose
from dshd.sessions.session import Session

MOST = 3
# What is worth a line: a share of the context or of the cost, and a size.
ITEM = 0.10, 4000
SWEEP = 0.30, 30_000
COLD_SHARE = 0.05
SHORT_OF_ROOM = 0.8  # Of the size at which DSH compacts.
LIKELY_TO_REMAIN = 0.5  # Of the requests so far. Most sessions that have come this far go on for that long.
LEAST_TO_REMAIN = 10  # About one more turn.
PEAK = 0.20, 0.005
FRESH_START = ("handoff", "--next")
AVOIDABLE: dict[Cause, tuple[str, str, tuple[str, ...]]] = {
    "model": (tr("Switching model mid-session"), tr("To switch, carry the work into a new session"), FRESH_START),
    "effort": (tr("Switching the effort mid-session"), tr("To switch, carry the work into a new session"), FRESH_START),
    "plugin": (tr("A plugin that rewrites earlier messages"), tr("To see whether that pays"), ("advise",)),
    "tools": (
        tr("Changing the tools mid-session"),
        tr("Change plugins between sessions, and carry on with"),
        FRESH_START,
    ),
    "system-prompt": (
        tr("A changed system prompt"),
        tr("Change settings between sessions, and carry on with"),
        FRESH_START,
    ),
    "idle": (
        tr("Coming back after a long pause"),
        tr("The cache is gone by then, so that is the time to cut"),
        ("sweep",),
    ),
    "rule": (tr("Your drops"), tr("Make several at once, and see the price first"), ("drop", "TURNS", "--dry")),
    "sweep": (tr("Sweeps"), tr("See what a higher ceiling would have done"), ("ab", "--ceiling", "TOKENS")),
}


class NextRequest(NamedTuple):
    session: Session
    rule: Rule
    plan: Plan  # Under that rule.
    rates: Rates | None


def advise(explanation: Explanation, request: NextRequest, keep_requests: int, name: str) -> list[Advice]:
    """`name` is the session as a command takes it."""
    is_worthwhile = partial(_is_worthwhile, explanation, request)
    found = [*_on_context(request, keep_requests, is_worthwhile, name), *_on_cost(explanation, name)]
    return sorted([*found, *_on_servers(explanation)], key=lambda advice: -advice.share)[:MOST]


def _is_worthwhile(explanation: Explanation, request: NextRequest, cut: Rule) -> bool:
    """Where room is short, where the cut is free, or where it pays back before the session is likely to end."""
    (session, rule, before, rates), outlook = request, explanation.outlook
    tokens = before.sent_tokens(session)
    if outlook.is_cold or (outlook.compacts_at and tokens >= SHORT_OF_ROOM * outlook.compacts_at):
        return True
    after = make_plan(session, rule | cut)
    cold = sum(map(after.tokens_of, after.cold_after(before, session)))
    payback = payback_requests(rates, cold, tokens - after.sent_tokens(session))
    likely_requests = max(LEAST_TO_REMAIN, LIKELY_TO_REMAIN * len(explanation.requests))
    return not cold or (payback is not None and payback <= likely_requests)


def _on_servers(explanation: Explanation) -> Iterator[Advice]:
    unused = [row for row in explanation.standing if row.kind == "server" and row.tokens and not row.calls]
    cost = sum(row.cost or 0.0 for row in unused)
    if explanation.cost and cost >= COLD_SHARE * explanation.cost:
        text = tr(
            "MCP servers that were never called ({names}) cost {amount}, {share:.0%} of the total. For all sessions",
            names=listed(row.name for row in unused),
            amount=money(cost, explanation.currency),
            share=cost / explanation.cost,
        )
        yield Advice("server", cost / explanation.cost, text, tr("{dshd} advise"))


def _on_context(
    request: NextRequest, keep_requests: int, is_worthwhile: Callable[[Rule], bool], name: str
) -> Iterator[Advice]:
    session, rule, plan, _ = request
    context = max(1, plan.sent_tokens(session))
    sent = (item for item in items_in(plan.sent(session)) if item not in plan.put_away.get(item.message, ()))
    item = max((item for item in sent if item.message.turn not in rule.pins), key=lambda i: i.tokens, default=None)
    if item and item.tokens >= max(ITEM[1], ITEM[0] * context) and is_worthwhile(Rule(items=frozenset([item.id]))):
        share = item.tokens / context
        where = listed(
            [without_keys(f"{item.tool} {item.label}".strip()), tr("turn {numbers}", numbers=item.message.turn)]
        )
        subjects = {
            "result": tr("One result ({where}) is", where=where),
            "arguments": tr("One call's arguments ({where}) are", where=where),
            "attachment": tr("One attachment ({where}) is", where=where),
        }
        subject = subjects[item.kind]
        text = tr(
            "{subject} {share:.0%} of this context, ~{tokens:,} tokens. If the model is done with it",
            subject=subject,
            share=share,
            tokens=item.tokens,
        )
        yield Advice("item", share, text, command_on(name, "drop", "--item", item.id))
    sweep = choose(session, rule, 0, keep_requests)
    is_large = sweep.freed >= max(SWEEP[1], SWEEP[0] * context) and len(sweep.items) > 1
    if is_large and is_worthwhile(Rule(swept=sweep.items)):
        share = sweep.freed / context
        old = tr(
            "{count:,} old results and arguments are {share:.0%} of this context, ~{freed:,} tokens",
            count=len(sweep.items),
            share=share,
            freed=sweep.freed,
        )
        yield Advice("sweep", share, tr("{old}. To make room", old=old), command_on(name, "sweep", "--dry"))


def _on_cost(explanation: Explanation, name: str) -> Iterator[Advice]:
    if not (total := explanation.cost):
        return
    colds = [request.cold for request in explanation.requests if request.cold]
    counts = Counter(cold.cause for cold in colds)
    for cause, (what, remedy, command) in AVOIDABLE.items():
        cost = sum(cold.cost or 0 for cold in colds if cold.cause == cause)
        # One drop is the price that its preview showed, and there is nothing to do better.
        if (share := cost / total) >= COLD_SHARE and (cause not in ("rule", "sweep") or counts[cause] > 1):
            figure = tr(
                "{amount} in {requests}",
                amount=money(cost, explanation.currency),
                requests=counted(counts[cause], "cold request"),
            )
            yield Advice(
                cause,
                share,
                tr(
                    "{what} cost {figure}, {share:.0%} of the total. {remedy}",
                    what=what,
                    figure=figure,
                    share=share,
                    remedy=remedy,
                ),
                command_on(name, *command),
            )
    if (added := explanation.peak_added) >= PEAK[1] and (share := added / total) >= PEAK[0]:
        less = tr(
            "Off-peak, this work would have cost {amount} less ({share:.0%})",
            amount=money(added, explanation.currency),
            share=share,
        )
        yield Advice("peak", share, tr("{less}. For the hours", less=less), tr("{dshd} cost --by week"))
