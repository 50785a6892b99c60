"""All text for people, in their language. Text that the model reads never comes through here.

A message is written in English where it is used, and `zh.json` beside this file has its translation.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from dshd.base.text import plural

CATALOGUE = Path(__file__).with_name("zh.json")
STORED = "\0"  # No message begins with this.


class Voice(NamedTuple):
    is_chinese: bool = False
    in_dsh: bool = False  # There a command begins with a slash, and names no session.

    @classmethod
    def of(cls, request: Mapping[str, object]) -> "Voice":
        return cls(is_chinese(str(request.get("language"))), request.get("inDsh") is True)

    def to_json(self) -> dict[str, object]:
        return {"language": "zh" if self.is_chinese else "en", "inDsh": self.in_dsh}


# Each request of the daemon's has its own.
voice: ContextVar[Voice] = ContextVar("voice", default=Voice())  # noqa: B039 - it cannot be changed.


def is_chinese(locale: str) -> bool:
    return locale.lower().startswith("zh")


class Text(str):
    """A message that is worded anew each time that it is shown, as one that is kept may be shown to anyone."""

    _render: Callable[[], str]
    source: tuple[str, Mapping[str, object]] | None = None

    def __new__(cls, render: Callable[[], str]) -> Self:
        text = super().__new__(cls, render())
        text._render = render
        return text

    def __str__(self) -> str:
        return str(self._render())

    def __add__(self, other: str) -> str:
        return str(self) + str(other)

    def __radd__(self, other: str) -> str:
        return str(other) + str(self)

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)


@cache
def _catalogue() -> dict[str, str]:
    catalogue: dict[str, str] = json.loads(CATALOGUE.read_bytes())
    return catalogue


def translated(english: str) -> str:
    return _catalogue().get(english, english) if voice.get().is_chinese else english


def tr(template: str, /, **values: object) -> str:
    """`{dshd}` and `{SESSION}` in a template are for commands, as they are typed where the reader is."""

    def render() -> str:
        typed = {"dshd": "/dshd", "SESSION": ""} if voice.get().in_dsh else {"dshd": "dshd", "SESSION": " SESSION"}
        return translated(template).format(**typed, **values)

    text = Text(render)
    text.source = template, values
    return text


def counted(number: int, noun: str) -> str:
    """`3 requests`. The catalogue has it as `{n} request`."""
    return Text(
        lambda: translated(f"{{n}} {noun}").format(n=f"{number:,}") if voice.get().is_chinese else plural(number, noun)
    )


def listed(parts: Iterable[str], *, with_and: bool = False) -> str:
    items = list(parts)

    def render() -> str:
        join = ("、" if voice.get().is_chinese else ", ").join
        if with_and and len(items) > 1:
            return tr("{others} and {last}", others=join(map(str, items[:-1])), last=items[-1])
        return join(map(str, items))

    return Text(render)


def sentence(text: str) -> str:
    """With a capital and a full stop."""
    words = str(text)
    words = words[:1].upper() + words[1:]
    return words if words.endswith((".", "?", "。", "？")) else tr("{words}.", words=words)


def command_on(session: str, name: str, *arguments: str) -> str:
    is_typed_in_dsh = voice.get().in_dsh and name != "ab"  # A replay runs only in a terminal.
    return " ".join(["/dshd", name, *arguments] if is_typed_in_dsh else ["dshd", name, session, *arguments])


def stored(value: object) -> Any:
    """A message in a form that can be kept in a file and worded later. See `revived`."""
    if isinstance(value, Exception) and len(value.args) == 1:
        value = value.args[0]
    if isinstance(value, Text) and value.source:
        template, values = value.source
        return STORED + json.dumps([template, {name: stored(inner) for name, inner in values.items()}])
    return value if isinstance(value, int | float) else str(value)


def revived(kept: str) -> str:
    if not kept.startswith(STORED):
        return kept
    template, values = json.loads(kept.removeprefix(STORED))
    return tr(template, **{name: revived(inner) if isinstance(inner, str) else inner for name, inner in values.items()})
