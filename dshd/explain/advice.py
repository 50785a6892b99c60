"""What would have mattered most in this session, each with its figure and its command. No I/O."""

from collections import Counter
from collections.abc import Iterator

from dshd.base.language import command_on, counted, listed, tr
from dshd.base.text import money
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
FRESH_START = ("handoff", "--next")
AVOIDABLE: dict[Cause, tuple[str, str, tuple[str, ...]]] = {
    "model": (tr("Switching model mid-session"), tr("To switch, carry the work into a new session"), FRESH_START),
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
        where = listed([f"{item.tool} {item.label}".strip(), tr("turn {numbers}", numbers=item.message.turn)])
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
    if sweep.freed >= SWEEP[1] and len(sweep.items) > 1 and (share := sweep.freed / context) >= SWEEP[0]:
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
