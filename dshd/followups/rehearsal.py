"""What a graph's follow-ups would have done in logged sessions, set against what the model did."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from dshd.costs.prices import Pricer
from dshd.followups.choice import follow_ups
from dshd.followups.history import Moment
from dshd.followups.steps import Made
from dshd.router.graph.nodes import Graph
from dshd.sessions.calls import Call
from dshd.sessions.tools import PATIENCE_ARGUMENTS
from dshd.sessions.turns import Message
from dshd.sessions.usage import Usage
from dshd.store.settings import Settings


@dataclass
class Score:
    seen: int = 0  # Steps that it made.
    followed: int = 0  # Those in which the model made these very calls and no other: a request is skipped.
    extra_calls: int = 0  # Calls that the model did not make next.
    sessions: set[str] = field(default_factory=set)  # The sessions in which the model did the same.
    cost_saved: float = 0.0


class Rehearsal:
    def __init__(self, graph: Graph, settings: Settings, *, with_limits: bool = True) -> None:
        self.total = Score()
        self.by_node: defaultdict[str, Score] = defaultdict(Score)
        self._graph, self._settings, self._with_limits = graph, settings, with_limits
        self._pricer = Pricer(settings.ledger)
        self._turn, self._made = ("", 0), Made()
        self._last_skipped: Message | None = None

    def play(self, moments: Iterable[Moment]) -> None:
        for moment in moments:
            self.note(moment)

    def note(self, moment: Moment) -> None:
        turn = (moment.session_id, moment.answer.turn)
        if self._turn != turn or not self._with_limits:
            self._turn, self._made = turn, Made()
        if moment.step.results[0].call.asked_in is not self._last_skipped:
            self._made = self._made._replace(chain=())
        try:
            found = follow_ups(self._graph, moment.step, self._made, self._settings.router.roots)
        except TimeoutError:
            return
        if not found:
            return
        nodes, real = tuple(dict.fromkeys(node for node, _ in found)), set(map(_deed, moment.calls))
        is_skipped = real == {_deed(call) for _, call in found}
        self._made = Made(self._made.chain + nodes, self._made.steps + 1)
        self._last_skipped = moment.answer if is_skipped else None
        for node, call in found:
            for score in (self.total, self.by_node[node]):
                score.extra_calls += _deed(call) not in real
        for score in (self.total, *(self.by_node[node] for node in nodes)):
            score.seen += 1
            if is_skipped:
                score.followed += 1
                score.sessions.add(moment.session_id)
                score.cost_saved += self._price(moment)

    def _price(self, moment: Moment) -> float:
        """As in the ledger. What was new in the prompt is a miss in the request after."""
        billed = moment.billed
        if billed is None:
            return 0.0
        return self._pricer.cost(billed.model, billed.time_ms, Usage(cache_read=billed.usage.prompt)) or 0.0


def _deed(call: Call) -> str:
    """How long to wait does not change what is done."""
    return Call("", call.tool, {name: call.arguments[name] for name in call.arguments.keys() - PATIENCE_ARGUMENTS}).key
