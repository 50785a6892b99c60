"""A verdict in words. No I/O."""

from dshd.base.language import listed, tr
from dshd.base.text import money, printable
from dshd.guard.amounts import clock_time, in_words
from dshd.guard.loops import Loop
from dshd.guard.messages import Question, Reading, TextKind, Verdict, loop_in_words
from dshd.guard.verdicts import Balance

LIMIT_CODE, LOOP_CODE = "DSHD_LIMIT", "DSHD_LOOP"
STOP = tr("Stop")


def at_limit(reading: Reading, balance: Balance, name: str) -> Verdict:
    """`name` is the session as a command takes it."""
    kind, currency = reading.kind, reading.currency
    spent, limit = money(reading.spent, currency), in_words(reading.amount, currency)
    facts = {
        "session": tr("This session has spent {spent}, and its limit is {limit}.", spent=spent, limit=limit),
        "hour": tr(
            "All sessions have spent {spent} in the last hour, and the limit is {limit}.", spent=spent, limit=limit
        ),
        "day": tr("All sessions have spent {spent} today, and the limit is {limit}.", spent=spent, limit=limit),
    }[kind]
    own, subagents, others = balance.split(kind, currency)
    parts = [
        tr("this session's own requests {amount}", amount=money(own, currency)) if own else "",
        tr("its subagents {amount}", amount=money(subagents, currency)) if subagents else "",
        tr("other sessions {amount}", amount=money(others, currency)) if others else "",
    ]
    on_what = tr("Spent on: {parts}.", parts=listed(filter(None, parts)))
    more = balance.lifts(None)[kind]
    again = in_words(more.amount, more.currency)
    message = tr(
        "dshd stopped this turn. {facts} {on_what} To go on for another {again}, run `dshd allow {name}` or type "
        "/dshd allow, and send a message. Your prompt is kept.",
        facts=facts,
        on_what=on_what,
        again=again,
        name=name,
    )
    question = Question(
        header=tr("dshd: spending limit"),
        question=tr("{facts} {on_what} Go on?", facts=facts, on_what=on_what),
        hint=tr("Nothing is sent until you answer. You can also type another amount."),
        go_on=tr("Go on for another {again}", again=again),
        stop=STOP,
    )
    figures: dict[str, float | str] = {"spent": round(reading.spent, 8), "limit": reading.amount, "currency": currency}
    return Verdict("ask", kind, "limit", balance.root_id, LIMIT_CODE, message, question, figures)


def in_loop(loop: Loop, session_id: str, root_id: str, most_times: int, name: str) -> Verdict:
    calls = printable(loop_in_words(loop.calls))
    facts = (
        tr("The same call has given the same result {times} times running: {calls}", times=loop.times, calls=calls)
        if len(loop.calls) == 1
        else tr(
            "The same calls have given the same results {times} times running: {calls}", times=loop.times, calls=calls
        )
    )
    if session_id != root_id:
        facts = tr("A subagent is stuck. {facts}", facts=facts)
    message = tr(
        "dshd stopped this turn. {facts}. Send a message to say what to do instead. To let it repeat, run "
        "`dshd allow {name}` or type /dshd allow.",
        facts=facts,
        name=name,
    )
    question = Question(
        header=tr("dshd: a loop"),
        question=facts,
        hint=tr("Nothing is sent until you answer. You can also type what the model should do instead."),
        go_on=tr("Allow {times} more", times=most_times),
        stop=STOP,
    )
    key = f"loop {session_id} {loop.first.seq}"
    return Verdict("ask", "loop", key, root_id, LOOP_CODE, message, question, {"times": loop.times})


def on_hold(until_ms: int, root_id: str) -> Verdict:
    message = tr(
        "dshd holds this session until {time}. To go on now, type /dshd later --off.", time=clock_time(until_ms)
    )
    return Verdict("hold", "later", "later", root_id, LIMIT_CODE, message, None, {"until": until_ms})


def on_repetition(kind: TextKind) -> str:
    what = tr("reasoning") if kind == "reasoning" else tr("answer")
    return tr(
        "dshd cut this reply, as its {what} only repeated itself, and so did a second try. Reword the task, or try "
        "another model or reasoning effort. `dshd config repeats off` turns this check off.",
        what=what,
    )
