"""The shapes of DSH's log records, across format versions 0 to 4. No I/O."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from dshd.base import codec
from dshd.base.codec import Json
from dshd.sessions.usage import LARGEST, Usage

NEWEST_VERSION = 4
# How DSH says that a command did not simply succeed.
COMMAND_STATUS = re.compile(
    r"^\[(?:exit code: (?P<code>-?\d{1,10})|(?:shell )?(?P<words>killed by signal|timed out|stopped|still running"
    r"|exit code: null)[^\n]*)\]$|\A(?P<started>started background job)",
    re.MULTILINE,
)
STATUS_CHARS = 300


@dataclass(frozen=True, slots=True)
class Header:
    id: str
    version: int
    created_ms: int
    cwd: str | None
    parent: str | None  # From DSH 0.2.2 on, only a subagent names its parent.
    is_fork: bool
    is_subagent: bool
    seed_length: int  # Formats 0 and 1 count a fork's inherited events here; later ones mark their end.

    @classmethod
    def parse(cls, record: Any) -> Self:
        if not isinstance(record, dict) or record.get("type") != "session" or not isinstance(record.get("id"), str):
            raise ValueError("the first line is not a session header")
        version, parent, cwd = _integer(record.get("version")), record.get("parentSession"), record.get("cwd")
        if version > NEWEST_VERSION:
            raise ValueError(f"log format v{version} is newer than this dshd reads (v{NEWEST_VERSION})")
        seed_length = _integer(record.get("seedLength"))
        return cls(
            id=record["id"],
            version=version,
            created_ms=_integer(record.get("createdAt")),
            cwd=cwd if isinstance(cwd, str) else None,
            parent=parent if isinstance(parent, str) else None,
            is_fork=bool(record.get("isSeeded") or seed_length),
            is_subagent=record.get("origin") == "subagent",
            seed_length=seed_length,
        )


def _integer(value: object) -> int:
    return value if type(value) is int and 0 <= value < LARGEST else 0


def parse_event(line: bytes) -> Json:
    """Every session, resume and compaction logs the same 20 KB of tool schemas, so those are parsed once."""
    if line.startswith(b'{"type":"request/header"'):
        envelope, key, rest = line.partition(b',"data":')
        return {**codec.loads(envelope + b"}"), **_parse_repeated(b"{" + key[1:] + rest)}
    event: Json = codec.loads(line)
    return event


_parse_repeated = lru_cache(maxsize=8)(codec.loads)


def position_of(event: Json) -> tuple[int, int]:
    """Its `seq` and its time."""
    seq, time_ms = int(event["seq"]), int(event["time"])
    if not (0 <= time_ms < LARGEST and 0 <= seq < LARGEST):
        raise ValueError("the event's number or time is out of range")
    return seq, time_ms


def message_of(event: Json) -> Json:
    """A user message is the event's data itself; the others are wrapped."""
    message: Json = event["data"] if event["type"] == "user/message" else event["data"]["message"]
    return message


def result_of(message: Json) -> Json:
    """What holds `toolCallId`, `content` and `isError`: before v4, a block inside a user message."""
    result: Json = message if "toolCallId" in message else message["content"][0]
    return result


def text_of(blocks: list[Json]) -> str:
    return "\n".join([block["text"] for block in blocks if block["type"] == "text"])


def command_status(result_text: str) -> int | str:
    """A command's exit code, or in a few words why it has none."""
    text = result_text.rstrip()
    if not text.endswith(("]", "job_kill.")) and not text.startswith("started background job"):
        return 0
    found = COMMAND_STATUS.search(text, max(0, len(text) - STATUS_CHARS))
    if found is None:
        return 0
    return int(found["code"]) if found["code"] else "still running" if found["started"] else found["words"]


def open_todos(arguments: Json) -> list[str]:
    return [str(todo["content"]) for todo in arguments["todos"] if todo.get("status") != "completed"]


def usage_of(data: Json) -> Usage | None:
    """A request's usage. A failed attempt has it only in its stream, if at all."""
    if reported := data.get("usage"):
        return Usage.parse(reported)
    for record in reversed(data.get("stream") or ()):
        chunk = record.get("chunk", record)
        if chunk.get("type") == "usage":
            return Usage.parse(chunk["usage"])
    return None


def replaced_range(event: Json) -> tuple[int, int]:
    operation = event["surfaceOp"]
    names = ("startSeq", "endSeq") if "startSeq" in operation else ("start", "end")  # Renamed in v3.
    return operation[names[0]], operation[names[1]]
