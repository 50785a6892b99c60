"""What `ab` says of the guard."""

from dshd.base.codec import Json
from dshd.base.language import counted, tr
from dshd.cli.figures import amounts, print_figures, short_ids
from dshd.cli.run import say
from dshd.guard.amounts import LIMIT_NAMES
from dshd.guard.history import Stop
from dshd.guard.messages import loop_in_words

SHOWN = 10
CAUSES = {"text": tr("a reply that repeats itself"), **LIMIT_NAMES}


def to_json(stop: Stop) -> Json:
    where = {"sessionId": stop.session_id, "turn": stop.turn}
    return {"kind": stop.kind, **where, "calls": stop.what, "costAfter": stop.cost_after}


def report(stops: list[Stop], currency: str) -> None:
    if not stops:
        say(tr("\nThe guard would have stopped nothing."))
        return
    say(tr("\nThe guard would have made {stops}:", stops=counted(len(stops), "stop")))
    shown = sorted(stops, key=lambda stop: -stop.cost_after)[:SHOWN]
    names, costs = (
        short_ids([stop.session_id for stop in shown]),
        amounts([stop.cost_after for stop in shown], currency),
    )
    rows = [
        [
            str(CAUSES.get(stop.kind) or tr("a loop: {calls}", calls=loop_in_words(stop.what))),
            name,
            str(stop.turn),
            cost,
        ]
        for stop, name, cost in zip(shown, names, costs, strict=True)
    ]
    print_figures([[tr("Cause"), tr("Session"), tr("Turn"), tr("Spent after")], *rows])
