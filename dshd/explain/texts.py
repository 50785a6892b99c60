"""Read one part of the standing context from the log."""

from dshd.base.errors import DshdError
from dshd.base.language import listed, tr
from dshd.costs.standing import Standing
from dshd.explain.messages import ShowStanding
from dshd.scalpel.messages import StandingRow
from dshd.sessions.content import text_of
from dshd.sessions.session import Session
from dshd.sessions.standing import pieces_of_schemas, pieces_of_text
from dshd.sessions.tail import read_contents


def text_of_part(session: Session, rows: list[StandingRow], request: ShowStanding) -> str:
    row = _named(rows, request.name or "", request.kind)
    messages = session.reader(Standing).messages()
    contents = read_contents(session, messages)
    texts = [("", session.settings.system)] if session.settings and session.settings.system else []
    texts += [(message.kind, text_of(contents[message])) for message in messages]
    holders = [*(pieces_of_text(kind, text) for kind, text in texts), pieces_of_schemas(session.schemas)]
    own = ["".join(text for part, text in pieces if part[:2] == (row.kind, row.name)) for pieces in holders]
    return "\n\n".join(filter(None, own))


def _named(rows: list[StandingRow], name: str, kind: str | None) -> StandingRow:
    """A file can also be named by how its path ends."""

    def spelt(text: str) -> str:
        return text.strip().replace("\\", "/").casefold()

    rows = [row for row in rows if kind in (None, row.kind)]
    found = [row for row in rows if spelt(row.name) == spelt(name)]
    found = found or [row for row in rows if spelt(row.name).endswith(f"/{spelt(name)}")]
    if not found:
        fix = tr("its parts are: {names}", names=listed(row.name for row in rows))
        raise DshdError(tr("the standing context has no part {name!r:.80}", name=name), fix=fix, code="bad-request")
    return found[0]
