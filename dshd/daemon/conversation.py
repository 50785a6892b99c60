"""Everything that the daemon knows about one session, as one fold of its log."""

from dshd.codec import Json
from dshd.sessions.events import Header
from dshd.sessions.turns import Session

BYTES_PER_MESSAGE = 600
BYTES_PER_SESSION = 4096


class Conversation:
    def __init__(self, header: Header) -> None:
        self.session = Session(header)
        self.answer: Json = {}
        self.answer_inputs: object = None  # What `answer` was computed from.

    def apply(self, event: Json, frame: int) -> None:
        self.session.apply(event, frame)

    @property
    def size_bytes(self) -> int:
        """A rough figure, for the index's memory bound."""
        return BYTES_PER_SESSION + BYTES_PER_MESSAGE * self.session.message_count
