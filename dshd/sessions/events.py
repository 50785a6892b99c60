"""DSH's log events as typed values, across format versions 0 to 4. No I/O.

Only this package knows how an event is laid out. Others use the properties here, and never `data`. A field that is not
named here is skipped by the decoder, which is most of a log.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec

from dshd.base import codec
from dshd.base.codec import Json
from dshd.sessions.content import Content, text_content, text_of
from dshd.sessions.usage import DEEPSEEK, LARGEST, Model, Usage

Natural = Annotated[int, msgspec.Meta(ge=0, lt=LARGEST)]
T = TypeVar("T")


class _Shape(msgspec.Struct, rename="camel", gc=False):
    pass


class Event(_Shape):
    NAMES: ClassVar[tuple[str, ...]] = ()  # Its `type` in the log.

    seq: Natural
    time_ms: Natural = msgspec.field(name="time")


class _Turn(_Shape):
    turn: int


class TurnStart(Event):
    NAMES = ("turn/start",)
    data: _Turn

    @property
    def turn(self) -> int:
        return self.data.turn


class _Kind(_Shape):
    kind: str


class _Ending(_Shape):
    reason: _Kind


class TurnEnd(Event):
    NAMES = ("turn/end",)
    data: _Ending

    @property
    def ending(self) -> str:
        return self.data.reason.kind


class SeedEnd(Event):
    """It follows the events that a session was opened with: a fork's inheritance, or its own at a resume."""

    NAMES = ("session/end-seed",)
    data: Json

    @property
    def is_fork_point(self) -> bool:
        return bool(self.data.get("inherited"))


class GoalChange(Event):
    NAMES = ("goal/change",)
    data: Json

    @property
    def objective(self) -> str | None:
        """None if the goal was cleared."""
        return str(self.data["goal"]["objective"]) if self.data.get("goal") else None

    @property
    def is_active(self) -> bool:
        return bool(self.data["goal"]["phase"] == "active")


class _Folder(_Shape):
    cwd: str


class FolderChange(Event):
    """Relative paths start somewhere else from here on."""

    NAMES = ("working-directory/change",)
    data: _Folder

    @property
    def cwd(self) -> str:
        return self.data.cwd


class WorkspaceChange(FolderChange):
    """DSH itself has moved the session, as into a worktree. Logged from 0.2.2 on."""

    NAMES = ("workspace-root/change",)


class ImagesOffloaded(Event):
    NAMES = ("image/offload",)


class PruningAnnounced(Event):
    """DSH's own pruner logs this before each result that it rewrites."""

    NAMES = ("compaction/prune",)


class _Window(_Shape):
    context_window: Natural = 0


class RequestContext(Event):
    NAMES = ("request/context",)
    data: _Window

    @property
    def window_tokens(self) -> int:
        return self.data.context_window


class RetryStarted(Event):
    NAMES = ("llm/retry-started",)


class ModelChoice(_Shape):
    model: str
    provider: str | None = None
    reasoning_effort: Any = None
    max_tokens: Any = None


class RequestSettings(_Shape):
    config: ModelChoice
    tools: list[Json] | None = None
    system: str | None = None  # Where formats before v3 keep the system prompt.


class _Settings(_Shape):
    header: RequestSettings


class RequestHeader(Event):
    NAMES = ("request/header",)
    data: _Settings

    @property
    def settings(self) -> RequestSettings:
        return self.data.header


class _Source(msgspec.Struct, frozen=True, gc=False):
    kind: str = ""
    model: str | None = None
    provider: str | None = None
    plugin: Any = None


class _Message(_Shape):
    id: str
    content: Content
    source: _Source = _Source()
    tool_call_id: str | None = None
    is_error: bool | None = None


class _Wrapped(_Shape):
    message: _Message


class MessageEvent(Event):
    """It adds a message to what the model reads, or puts one in place of others."""

    surface_op: str | dict[str, Any]

    @property
    def _message(self) -> _Message:
        raise NotImplementedError

    @property
    def message_id(self) -> str:
        return self._message.id

    @property
    def content(self) -> Content:
        return self._message.content

    @property
    def text(self) -> str:
        return text_of(self.content)

    @property
    def kind(self) -> str:
        return self._message.source.kind

    @property
    def plugin(self) -> str | None:
        """Of a message that replaces others: what wrote it, unless that was DSH's own compaction."""
        source = self._message.source
        name = str(source.plugin or source.kind).removeprefix("plugin:")
        return None if name in ("compact-checkpoint", "compact") else name

    @property
    def is_appended(self) -> bool:
        return self.surface_op == "append"

    @property
    def replaced_range(self) -> tuple[int, int]:
        """The `seq` of the first and of the last message that it takes the place of."""
        operation = self.surface_op
        if isinstance(operation, str):
            raise ValueError("the event replaces nothing")
        first, last = ("startSeq", "endSeq") if "startSeq" in operation else ("start", "end")  # Renamed in v3.
        return operation[first], operation[last]


class UserMessage(MessageEvent):
    """A prompt, or context that DSH or a plugin gives as the user's."""

    NAMES = ("user/message",)
    data: _Message

    @property
    def _message(self) -> _Message:
        return self.data


class _WrappedMessageEvent(MessageEvent):
    data: _Wrapped

    @property
    def _message(self) -> _Message:
        return self.data.message


class SystemMessage(_WrappedMessageEvent):
    NAMES = ("system/message",)


class DeveloperMessage(_WrappedMessageEvent):
    NAMES = ("developer/message",)


class ToolResult(_WrappedMessageEvent):
    """Before v4, the result is the one block of a user message."""

    NAMES = ("tool/result",)

    @property
    def call_id(self) -> str:
        message = self.data.message
        return str(message.content[0]["toolCallId"]) if message.tool_call_id is None else message.tool_call_id

    @property
    def failed(self) -> bool:
        message = self.data.message
        return bool(message.content[0].get("isError") if message.tool_call_id is None else message.is_error)

    @property
    def content(self) -> Content:
        message = self.data.message
        content: Content = message.content[0]["content"] if message.tool_call_id is None else message.content
        return content

    def with_text(self, text: str) -> "ToolResult":
        message = _Message(self.message_id, text_content(text), self._message.source, self.call_id, self.failed)
        return msgspec.structs.replace(self, data=_Wrapped(message))


class _Dispatch(_Shape):
    root_call_id: str
    sub_call_id: str
    name: str
    content: Content
    arguments: Any = None
    is_error: bool | None = None


class InnerCall(Event):
    """A call that a program made, with its result. The model reads neither; it gets what the program returns."""

    NAMES = ("tool/ptc-dispatch",)
    data: _Dispatch

    @property
    def program_call_id(self) -> str:
        return self.data.root_call_id

    @property
    def message_id(self) -> str:
        return self.data.sub_call_id

    @property
    def tool(self) -> str:
        return self.data.name

    @property
    def arguments(self) -> Json:
        return self.data.arguments if isinstance(self.data.arguments, dict) else {}

    @property
    def failed(self) -> bool:
        return bool(self.data.is_error)

    @property
    def text(self) -> str:
        return text_of(self.data.content)

    @property
    def content(self) -> Content:
        """The call and then its result, as no other message holds the call."""
        arguments = codec.dumps(self.arguments).decode()
        call = {"type": "tool-call", "id": self.message_id, "name": self.tool, "arguments": arguments}
        return [call, *self.data.content]


class _Reply(_Wrapped):
    turn: int | None = None
    step: int | None = None
    usage: Json | None = None
    interrupted: Any = None


class AssistantMessage(_WrappedMessageEvent):
    NAMES = ("assistant/message",)
    data: _Reply

    @property
    def model(self) -> Model:
        source = self.data.message.source
        return Model(source.provider or "", source.model or "")

    @property
    def was_interrupted(self) -> bool:
        return bool(self.data.interrupted)

    @property
    def usage(self) -> Usage | None:
        return Usage.parse(self.data.usage) if self.data.usage else None

    @property
    def reasoning_tokens(self) -> int:
        """Of its output, where the provider says."""
        return int((self.data.usage or {}).get("reasoningTokens") or 0)

    @property
    def usage_fields(self) -> tuple[str, ...]:
        """A provider may leave out the cache's."""
        return tuple(self.data.usage or ())

    def with_usage(self, usage: Usage) -> "AssistantMessage":
        return msgspec.structs.replace(self, data=msgspec.structs.replace(self.data, usage=usage.to_json()))


class _Attempt(_Shape):
    turn: int | None = None
    step: int | None = None
    usage: Json | None = None
    stream: list[Json] | None = None
    chunk: Json | None = None

    @property
    def reported(self) -> Json | None:
        """A request that did not end well has its usage only in its stream, if at all."""
        chunks = (record.get("chunk", record) for record in reversed(self.stream or [self.chunk or {}]))
        return self.usage or next((chunk["usage"] for chunk in chunks if chunk.get("type") == "usage"), None)


class FailedAttempt(Event):
    """Formats 0 and 1 have no such event. There each chunk of a stream is logged, and so that with its usage."""

    NAMES = ("assistant/attempt", "assistant/chunk")
    data: _Attempt

    @property
    def usage(self) -> Usage | None:
        reported = self.data.reported
        return Usage.parse(reported) if reported else None


class SideCall(Event):
    """A model request that is no step of a turn."""

    PURPOSE: ClassVar[str]
    data: Json

    @property
    def usage(self) -> Usage | None:
        return Usage.parse(self.data["usage"]) if self.data.get("usage") else None

    @property
    def model(self) -> Model:
        """Empty unless it names its own, which each kind of event does in another place."""
        source = self.data.get("source")
        places = (self.data, self.data.get("route"), self.data.get("body"), source, source and source.get("model"))
        for place in places:
            if isinstance(place, dict) and isinstance(place.get("model"), str):
                return Model(str(place.get("provider") or ""), place["model"])
        return Model()


class Title(SideCall):
    NAMES = ("session/title",)
    PURPOSE = "title"

    @property
    def title(self) -> str:
        return str(self.data["title"])


class CompactionSummary(SideCall):
    NAMES = ("compaction/summary",)
    PURPOSE = "compaction"


class TitleAsked(SideCall):
    """DSH 0.2.1 logs that it asked for a title, and not what that used."""

    NAMES = ("session/title-llm-request",)
    PURPOSE = "title"


class SearchAsked(SideCall):
    """DSH 0.2.1 logs that it asked for a web search, and not what that used."""

    NAMES = ("web/deepseek-search-llm-request",)
    PURPOSE = "search"

    @property
    def model(self) -> Model:
        """This search goes to DeepSeek, whoever answers in the session."""
        return Model(DEEPSEEK, super().model.name)


MESSAGE_EVENTS = (UserMessage, SystemMessage, DeveloperMessage, AssistantMessage, ToolResult)
Parser = Callable[[bytes], Event | None]
TYPE_FIRST = re.compile(rb'\{"type":"([^"]*)"')


class _Typed(_Shape):
    type: str


def parser_of(*kinds: type[Event]) -> Parser:
    """It gives None for a line of any other kind. DSH writes `type` first, so most of those are never decoded."""
    by_name = {name.encode(): kind for kind in kinds for name in kind.NAMES}

    def parse(line: bytes) -> Event | None:
        found = TYPE_FIRST.match(line)
        kind = by_name.get(found[1] if found else line and codec.utf8(_decode(line, _Typed).type))
        if kind is None:
            return None
        if kind is RequestHeader and found:
            return _request_header(line)
        event = _decode(line, kind)
        if isinstance(event, AssistantMessage) and not event.data.usage:
            event.data.usage = _decode(line, FailedAttempt).data.reported
        return event

    return parse


def _request_header(line: bytes) -> RequestHeader:
    """Every session, resume and compaction logs the same 20 KB of tool schemas, so those are decoded once."""
    envelope, _, rest = line.partition(b',"data":')
    if b'"seq":' not in envelope or b'"time":' not in envelope:
        return _decode(line, RequestHeader)
    position = _decode(envelope + b"}", Event)
    return RequestHeader(position.seq, position.time_ms, _settings_in(rest))


class _HeaderData(_Shape):
    data: _Settings


@lru_cache(maxsize=8)
def _settings_in(rest_of_line: bytes) -> _Settings:
    return _decode(b'{"data":' + rest_of_line, _HeaderData).data


_decoder_of = cache(msgspec.json.Decoder)


def _decode(line: bytes, kind: type[T]) -> T:
    try:
        value: T = _decoder_of(kind).decode(line)  # type: ignore[arg-type]
    except (msgspec.DecodeError, RecursionError):  # It may hold half an emoji; see `codec.py`.
        value = msgspec.convert(codec.loads(line), kind)
    return value
