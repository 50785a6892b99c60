"""A session's words, read as they are needed and without its secrets. No I/O: they come through `read`."""

from collections.abc import Callable, Collection, Iterator, Sequence

from dshd.continuity.outcomes import Ran
from dshd.continuity.prose import READ_CHARS, prose_of
from dshd.continuity.secrets import secrets_in
from dshd.sessions.calls import Call
from dshd.sessions.content import Content, calls_in, text_of
from dshd.sessions.tools import is_shell
from dshd.sessions.turns import Message, Turn

Read = Callable[[Collection[Message]], dict[Message, Content]]

PROMPTS_READ = 200


def prompts_of(turn: Turn) -> list[Message]:
    return [message for message in turn.asked if message.kind == "user"]


class Texts:
    def __init__(self, turns: Sequence[Turn], read: Read) -> None:
        """A secret that was typed in any of `turns` is hidden wherever it comes again."""
        self._read = read
        self._contents = read([message for turn in turns for message in prompts_of(turn)][-PROMPTS_READ:])
        self.secrets = {value for prompt in self._contents for value in secrets_in(self.raw(prompt)[:READ_CHARS])}

    def raw(self, message: Message) -> str:
        return text_of(self._content(message))

    def prose(self, text: str) -> str:
        """Of a long one, both ends."""
        ends = text if len(text) <= READ_CHARS else f"{text[:2000]}\n{text[2001 - READ_CHARS :]}"
        return prose_of(ends, self.secrets)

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
