"""Everything that the daemon knows about one session, as one fold of its log."""

from collections.abc import Callable

from dshd.base.codec import Json
from dshd.base.ranges import Ranges
from dshd.continuity.gate import Sent
from dshd.continuity.note import LEDGER_LABEL
from dshd.costs.account import Bookkeeper
from dshd.router.memory import ToolMemory
from dshd.scalpel import restore
from dshd.scalpel.context import sent_tokens
from dshd.sessions.events import Header
from dshd.sessions.turns import Billed, Result, Said, Session
from dshd.store.receipts import Receipt

BYTES_PER_MESSAGE = 900
BYTES_PER_SESSION = 4096


class Conversation:
    def __init__(self, header: Header, find_receipt: Callable[[str], Receipt | None]) -> None:
        self.session = Session(header)
        self.tools = ToolMemory(header.cwd, find_receipt)
        self.keeper = Bookkeeper(self.session)
        self.human_messages = 0
        self.notes: list[Sent] = []
        self.live_state_moment: object = None  # When the workspace's live state was last taken from here.
        self.answer: Json = {}
        self.answer_inputs: object = None  # What `answer` was computed from.
        self.restored_tokens: dict[str, int] = {}  # What `answer` puts back, by message.

    def apply(self, event: Json, frame: int) -> None:
        news = self.session.apply(event, frame)
        if isinstance(news, Billed):
            self.keeper.on_request(news)
        elif isinstance(news, Result):
            self.keeper.on_result(news.message, self.tools.take(news))
        elif news:
            self._hear(news)

    def _hear(self, said: Said) -> None:
        message = said.message
        if message.kind == "user":
            self.human_messages += 1
        elif message.kind == "compact-checkpoint":
            self.tools.cache.forget_hidden()
        elif message.kind == "dshd":
            self.notes.append(Sent(message.time_ms, said.text))
            self.keeper.on_note(message, has_summary=f"\n{LEDGER_LABEL}" in said.text)

    def restores(self, dropped: Ranges, *, only_dropped: bool = False) -> restore.Restores:
        closed = dropped.up_to(self.session.last_closed_turn)
        return restore.plan(self.tools.shortened, self.tools.holders, closed, only_dropped=only_dropped)

    def tokens_under(self, dropped: Ranges) -> int:
        """The size of the next request, with the text that these drops would put back."""
        return sent_tokens(self.session, dropped) + sum(self.restored_under(dropped).values())

    def restored_under(self, dropped: Ranges) -> dict[str, int]:
        return restore.added_tokens(self.restores(dropped))

    @property
    def size_bytes(self) -> int:
        """A rough figure, for the index's memory bound."""
        return BYTES_PER_SESSION + BYTES_PER_MESSAGE * self.session.message_count + self.tools.cache.size_bytes
