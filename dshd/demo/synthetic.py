"""Write a made-up session log in DSH's format, for the demo, the built-in cases and the tests.

It is never pointed at a real home: that `sessions/` is DSH's alone.
"""

import re
import uuid
from pathlib import Path
from typing import Self

import zstandard

from dshd.base import codec
from dshd.base.clock import now_ms
from dshd.base.codec import Json
from dshd.base.tokens import estimate
from dshd.platform.files import literal
from dshd.sessions.entries import CURRENT_LOG_NAME
from dshd.sessions.header import NEWEST_VERSION
from dshd.sessions.ids import folder_name

SYSTEM_PROMPT = "You are a coding agent."
MODEL = "deepseek-flash"


def like_the_host() -> zstandard.ZstdCompressor:
    return zstandard.ZstdCompressor(write_checksum=True, write_content_size=False)


class SyntheticLog:
    def __init__(self, sessions: Path, session_id: str, cwd: str = "/project", **header: object) -> None:
        self.id = session_id
        self.cwd = cwd
        self.events: list[Json] = []
        self.turn_number = 0
        self._sessions = sessions
        self._flushed = 0
        self._cached_tokens = self._new_tokens = 0
        project = folder_name(re.sub(r"[/\\:]+", "-", cwd).strip("-"))
        self.path = literal(sessions) / f"--{project}--" / folder_name(session_id) / CURRENT_LOG_NAME
        self.path.parent.mkdir(parents=True)
        first = {"type": "session", "version": NEWEST_VERSION, "id": session_id, "createdAt": now_ms(), "cwd": cwd}
        self._write([first | header])

    def add(self, kind: str, data: Json, **envelope: object) -> Json:
        self.events.append({"type": kind, "seq": len(self.events), "time": now_ms(), "data": data, **envelope})
        return self.events[-1]

    def flush(self) -> None:
        if self._flushed < len(self.events):
            self._write(self.events[self._flushed :])
            self._flushed = len(self.events)

    def start_turn(self, prompt: str) -> None:
        self.turn_number += 1
        self.add("turn/start", {"turn": self.turn_number})
        if self.turn_number == 1:
            self._append("system/message", self.message("system", "system-prompt", SYSTEM_PROMPT))
            self.add("session/title", {"title": prompt[:60]})
        self.say("user", prompt)

    def say(self, kind: str, text: str) -> None:
        self.add("user/message", self.message("user", kind, text), surfaceOp="append")
        self.flush()

    def call(self, tool: str, arguments: Json) -> str:
        """The model asks for a tool. Returns the call's id."""
        call_id = f"call_{len(self.events)}"
        raw = codec.dumps(arguments).decode()
        self._reply([{"type": "tool-call", "id": call_id, "name": tool, "arguments": raw}], raw)
        self.add("tool/call", {"turn": self.turn_number, "callId": call_id, "name": tool, "arguments": raw})
        self.flush()
        return call_id

    def result(self, call_id: str, text: str, *, failed: bool = False) -> Json:
        event = self._append(
            "tool/result", self.message("tool", "tool", text) | {"toolCallId": call_id, "isError": failed}
        )
        self.flush()
        return event

    def end_turn(self, answer: str | None, ending: str = "completed") -> None:
        if answer is not None:
            self._reply([{"type": "text", "text": answer}], answer)
        self.add("turn/end", {"turn": self.turn_number, "reason": {"kind": ending}})
        self.flush()

    def turn(self, prompt: str, answer: str) -> None:
        self.start_turn(prompt)
        self.end_turn(answer)

    def fork(self, session_id: str, after_turn: int, *, names_parent: bool = False) -> Self:
        """A fork names its parent only before DSH 0.2.2."""
        parent = {"parentSession": self.id} if names_parent else {}
        child = type(self)(self._sessions, session_id, self.cwd, isSeeded=True, **parent)
        end = next(e for e in self.events if e["type"] == "turn/end" and e["data"]["turn"] == after_turn)
        child.events, child.turn_number = self.events[: end["seq"] + 1], after_turn
        child.add("session/end-seed", {"inherited": True})
        child.flush()
        return child

    @property
    def prompt_tokens(self) -> int:
        return self._cached_tokens + self._new_tokens

    def leave_out(self, tokens: int, warm_tokens: int) -> None:
        """The next request is this much smaller, and only its start is still in the cache."""
        self._cached_tokens, self._new_tokens = warm_tokens, self.prompt_tokens - tokens - warm_tokens

    def message(self, role: str, kind: str, text: str) -> Json:
        self._new_tokens += estimate(text) + 4
        content = [{"type": "text", "text": text}]
        return {"id": str(uuid.uuid4()), "role": role, "content": content, "source": {"kind": kind}}

    def _reply(self, content: list[Json], text: str) -> None:
        """Usage is made up from the estimate, as if the cache were perfect."""
        usage = {"inputTokens": self._new_tokens, "cacheReadTokens": self._cached_tokens}
        self._cached_tokens, self._new_tokens = self._cached_tokens + self._new_tokens, 0
        message = self.message("assistant", "model", text)
        message["content"], message["source"]["model"] = content, MODEL
        self._append("assistant/message", message, usage=usage | {"outputTokens": estimate(text)})

    def _append(self, kind: str, message: Json, **data: object) -> Json:
        position = {"turn": self.turn_number, "step": len(self.events)}
        return self.add(kind, {**position, "message": message, **data}, surfaceOp="append")

    def _write(self, records: list[Json]) -> None:
        with self.path.open("ab") as file:
            file.write(like_the_host().compress(b"".join(codec.dumps(record) + b"\n" for record in records)))
