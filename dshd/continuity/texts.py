"""A session's words, read as they are needed and without its secrets. No I/O: they come through `read`."""

from collections.abc import Iterator

from dshd.continuity.names import Read, without_names
from dshd.continuity.outcomes import Ran
from dshd.continuity.prose import READ_CHARS, prose_of
from dshd.continuity.secrets import secrets_in
from dshd.continuity.strangers import strangers_in
from dshd.sessions.calls import Call
from dshd.sessions.content import Content, calls_in, text_of
from dshd.sessions.session import Session
from dshd.sessions.tools import is_shell
from dshd.sessions.turns import Message, Turn

PROMPTS_READ = 200


def prompts_of(turn: Turn) -> list[Message]:
    return [message for message in turn.asked if message.kind == "user"]


def ends_of(text: str) -> str:
    return text if len(text) <= READ_CHARS else f"{text[:2000]}\n{text[2001 - READ_CHARS :]}"


class Texts:
    def __init__(self, session: Session, read: Read) -> None:
        """A secret that was typed in any of its turns is hidden wherever it comes again."""
        self._read = read
        prompts = [message for turn in list(session.turns.values()) for message in prompts_of(turn)]
        self._contents = read(prompts[-PROMPTS_READ:])
        typed = [ends_of(self.raw(prompt)) for prompt in self._contents]
        self.secrets = without_names(set[str]().union(*map(strangers_in, typed)), session, read).union(
            *map(secrets_in, typed)
        )

    def raw(self, message: Message) -> str:
        return text_of(self._content(message))

    def prose(self, text: str) -> str:
        return prose_of(ends_of(text), self.secrets)

    def commands(self, turn: Turn) -> Iterator[Ran]:
        """The latest first."""
        steps: list[tuple[Message, Message]] = []
        for message in turn.messages:
            if message.part == "answer":
                asked_in = message
            elif message.part == "tool":
                steps += [
                    (deed if message.inner else asked_in, deed)  # An inner result holds its own call.
                    for deed in message.deeds
                    if is_shell(deed.kind) and deed.subject and not deed.failed
                ]
        for asked_in, result in reversed(steps):
            calls = map(Call.of, calls_in(self._content(asked_in)))
            if call := next((call for call in calls if call.command and call.subject == result.subject), None):
                yield Ran(result.kind, call.command, result.folder, result.status, self.raw(result))

    def _content(self, message: Message) -> Content:
        return self._contents[message] if message in self._contents else self._read([message])[message]
