"""A session's words, read as they are needed and without its secrets. No I/O: they come through `read`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from dshd.base import codec
from dshd.base.codec import Json
from dshd.continuity.outcomes import Ran
from dshd.continuity.prose import READ_CHARS, prose_of
from dshd.continuity.secrets import secrets_in
from dshd.router.calls import SHELLS
from dshd.sessions.events import text_of
from dshd.sessions.turns import SUBJECT_CHARS, Message, Turn

Read = Callable[[Collection[Message]], dict[Message, list[Json]]]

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
            elif message.kind in SHELLS and message.subject and not message.failed:
                steps.append((asked_in, message))
        for asked_in, result in reversed(steps):
            for block in self._content(asked_in):
                with suppress(ValueError, LookupError, TypeError):
                    if (arguments := codec.loads(block["arguments"]))["command"][:SUBJECT_CHARS] == result.subject:
                        folder = str(arguments.get("workdir") or "")
                        yield Ran(result.kind, arguments["command"], folder, result.status, self.raw(result))
                        break

    def _content(self, message: Message) -> list[Json]:
        return self._contents[message] if message in self._contents else self._read([message])[message]
