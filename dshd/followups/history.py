"""Each step in a log, with what the model did after it."""

from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import NamedTuple

from dshd.followups.steps import Finished, last_step
from dshd.router.unshortened import unshortened
from dshd.sessions.billing import Billed
from dshd.sessions.calls import Call, Result
from dshd.sessions.cursor import Cursor
from dshd.sessions.events import AssistantMessage, Event
from dshd.sessions.header import Header
from dshd.sessions.lineage import Lineage
from dshd.sessions.session import News, Reader, Session
from dshd.sessions.tail import Tail
from dshd.sessions.turns import Message
from dshd.store.originals import Originals


class Moment(NamedTuple):
    session_id: str
    step: Finished
    answer: Message  # The model's next step.
    calls: list[Call]  # The calls of that step.
    billed: Billed | None


class _Moments(Reader):
    def __init__(self, originals: Originals) -> None:
        self._originals = originals
        self.results: dict[Message, Result] = {}
        self.billed: Billed | None = None

    def take(self, session: Session, news: News) -> None:
        if isinstance(news, Result):
            self.results[news.message] = unshortened(news, self._originals)
        elif isinstance(news, Billed):
            self.billed = news


class _History:
    def __init__(self, header: Header, cursor: Cursor, originals: Originals) -> None:
        self._news = _Moments(originals)
        self.session = Session(header, cursor, readers=[self._news])
        self.found: list[Moment] = []

    def apply(self, event: Event, frame: int) -> None:
        session, news = self.session, self._news
        if not isinstance(event, AssistantMessage):
            session.apply(event, frame)
            return
        results = [news.results[message] for message in last_step(session)[1:] if message in news.results]
        news.results, news.billed = {}, None
        session.apply(event, frame)
        if results and not session.surface[-1].made_by:
            answer = session.surface[-1]
            calls = [call for call in session.open_calls.values() if call.asked_in is answer]
            step = Finished(results, copy(session.folders), session.offers)
            self.found.append(Moment(session.id, step, answer, calls, news.billed))


def moments_in(log: Path, originals: Originals) -> Iterator[Moment]:
    """What a fork inherited is its parent's."""
    tail, inherited_seq, more = Tail(log, lambda header, cursor: _History(header, cursor, originals)), -1, True
    if tail.fold.session.header.is_fork:
        lineage = Tail(log, lambda header, _: Lineage(header))
        while lineage.step():
            pass
        inherited_seq = lineage.fold.inherited_seq
    while more:
        more = tail.step()
        found, tail.fold.found = tail.fold.found, []
        yield from (moment for moment in found if moment.answer.seq > inherited_seq)
