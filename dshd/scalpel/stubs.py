"""The texts that the shim sends for a plan's stubs and stand-ins, each only once its original is in place."""

import math
from collections.abc import Iterable
from pathlib import Path

from dshd.base import codec
from dshd.base.errors import DshdError
from dshd.base.paths import Home
from dshd.base.tasks import OnFailure
from dshd.router.memory import ToolMemory
from dshd.router.rebuild import rebuilt_original
from dshd.scalpel import wording
from dshd.scalpel.cuts import StandIn
from dshd.scalpel.items import Item
from dshd.scalpel.missed import Comeback, Quoted
from dshd.scalpel.plan import Plan
from dshd.sessions.content import Content, calls_in, text_of
from dshd.sessions.session import Session
from dshd.sessions.tail import read_contents
from dshd.sessions.turns import Message
from dshd.store.originals import Originals
from dshd.store.receipts import Receipt, original_name

Detail = Item | StandIn


def details_of(plan: Plan) -> list[Detail]:
    details = [*(entry.detail for entry in plan.entries), *(plan.comeback.pieces if plan.comeback else ())]
    return [detail for detail in details if isinstance(detail, Item | StandIn)]


def text_for(detail: Detail, home: Home) -> str:
    if isinstance(detail, StandIn):
        return wording.stand_in(detail.line, detail.summary, str(home.outputs / _name_of(detail)))
    return wording.stub(detail, str(_attachment(detail, home) or home.outputs / _name_of(detail)))


def _attachment(detail: Detail, home: Home) -> Path | None:
    """DSH keeps those itself."""
    block = detail.block if isinstance(detail, Item) else None
    return home.attachments / block.reference if block and block.kind == "attachment" else None


def _messages_of(detail: Detail) -> tuple[Message, ...]:
    return detail.messages if isinstance(detail, StandIn) else (detail.message,)


def _name_of(detail: Detail) -> str:
    """By ids and not by content, so that after a restart no text has to be read again."""
    part = detail.id if isinstance(detail, Item) else "all"
    return original_name(" ".join([part, *(message.id for message in _messages_of(detail))]))


class Shelf:
    """One session's stored originals. The cap on the store does not hold: a cut that was shown has to happen."""

    def __init__(self, home: Home, originals: Originals, on_failure: OnFailure) -> None:
        self._home, self._originals, self._on_failure = home, originals, on_failure
        self._stored: set[Detail] = set()
        self.failure: OSError | DshdError | None = None  # Of the latest try.

    def lacks(self, details: Iterable[Detail]) -> list[Detail]:
        return [detail for detail in details if detail not in self._stored]

    def forget_missing(self, session: Session) -> bool:
        """Whether a file has gone since it was stored."""
        missing = {detail for detail in set(self._stored) if not self._is_on_disk(session, detail)}
        self._stored -= missing
        return bool(missing)

    def text_of(self, session: Session, comeback: Comeback) -> str:
        contents = read_contents(session, [p.item.message for p in comeback.pieces if isinstance(p, Quoted)])
        return wording.comeback(
            wording.quoted(piece.item, self._whole(session, piece.item, contents))
            if isinstance(piece, Quoted)
            else text_for(piece, self._home)
            for piece in comeback.pieces
            if isinstance(piece, Quoted) or self._is_on_disk(session, piece)
        )

    def store(self, session: Session, details: list[Detail]) -> None:
        self.failure = None
        try:
            missing = [detail for detail in details if not self._is_on_disk(session, detail)]
            contents = read_contents(session, [message for detail in missing for message in _messages_of(detail)])
            self._stored.update(set(details) - set(missing))
            for detail in missing:
                receipt = Receipt(session_id=session.id, original=_name_of(detail), saved={})
                self._originals.save(_key(session, detail), self._whole(session, detail, contents), receipt, math.inf)
                self._stored.add(detail)
        except (OSError, DshdError) as error:
            self.failure = error
            self._on_failure("original.not_stored", error)

    def _is_on_disk(self, session: Session, detail: Detail) -> bool:
        files = (self._originals.outputs / _name_of(detail), self._originals.receipts / _key(session, detail))
        return bool(_attachment(detail, self._home)) or all(map(Path.exists, files))

    def _whole(self, session: Session, detail: Detail, contents: dict[Message, Content]) -> str:
        if isinstance(detail, StandIn):
            return wording.transcript((message, contents[message]) for message in detail.messages)
        content = contents[detail.message]
        if detail.block:
            arguments = {call.position: call.arguments for call in calls_in(content)}
            return wording.arguments_text(arguments[detail.block.position])
        name = session.reader(ToolMemory).originals().get(detail.message)
        if name is None:
            return text_of(content)
        return self._originals.original(name) or rebuilt_original(session, detail.message)  # With no pointer in it.


def _key(session: Session, detail: Detail) -> str:
    """A receipt for each session that names the file, so that it stays while any of them does."""
    return codec.digest(session.id, _name_of(detail))
