"""Fold a log into the passages that can be found. Its state is small enough to store, so it can go on later. No I/O."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from dshd.base.codec import Json
from dshd.base.text import clip
from dshd.router.calls import DSHD_VIEW, SEARCH_COMMAND, command_of, judged_command, purpose_of
from dshd.router.signals import ANSI, ERROR
from dshd.search.messages import Kind
from dshd.search.query import one_line
from dshd.sessions.cursor import Cursor
from dshd.sessions.events import Header, command_status, message_of, position_of, result_of, text_of
from dshd.sessions.session import PROMPT_CHARS, STANDING_KINDS
from dshd.sessions.tail import lines_of
from dshd.sessions.turns import SUBJECT_ARGUMENTS, Call, arguments_of, makers_of

is_searched = lines_of(("turn/start", "session/title", "user/message", "assistant/message", "tool/result"))

# Wider than what keeps a line from being cut, and far quicker to look for.
ERROR_WORDS = (
    *("error", "err!", "fail", "fatal", "panic", "critical", "exception", "traceback", "assert", "not ok", "\ne  "),
    *("denied", "refused", "not found", "no such", "cannot", "could not", "unable to", "timed out", "segmentation"),
    *("错误", "异常", "失败", "无法", "拒绝", "超时", "找不到", *"✗✘✕❌"),
)
LAST_LINES = 5  # Of a failure, which need not use any of those words.
MAX_LINES, LINE_CHARS = 200, 1000
LINE_BREAK = " … "


class Passage(NamedTuple):
    turn: int
    time_ms: int
    kind: Kind
    tool: str
    text: str


class Passages(msgspec.Struct):
    header: Header
    cursor: Cursor
    title: str = ""
    turn: int = 0
    open_calls: dict[str, tuple[str, bool]] = {}  # Each one's tool, and whether it runs something.
    new: list[Passage] = []

    def apply(self, event: Json, _frame: int) -> None:
        if (name := event["type"]) == "turn/start":
            self.turn, self.open_calls = int(event["data"]["turn"]), {}
        elif name == "session/title":
            self.title = one_line(clip(str(event["data"]["title"]), PROMPT_CHARS))
        else:
            time_ms = position_of(event)[1]
            found = ((kind, one_line(tool), one_line(text)) for kind, tool, text in self._texts(event))
            self.new += [Passage(self.turn, time_ms, kind, tool, text) for kind, tool, text in found if text]

    def _texts(self, event: Json) -> Iterator[tuple[Kind, str, str]]:
        message, is_new = message_of(event), event["surfaceOp"] == "append"
        if event["type"] == "user/message":
            if not (is_new and message["source"]["kind"] in STANDING_KINDS):
                yield "prompt" if is_new else "summary", "", text_of(message["content"])
        elif event["type"] == "assistant/message":
            yield "answer", "", "" if makers_of(message["content"]) else text_of(message["content"])
            for block in (block for block in message["content"] if block["type"] == "tool-call"):
                call = Call(str(block["id"]), str(block["name"]), arguments_of(block["arguments"]))
                if not DSHD_VIEW.search(command_of(call)):  # Or each search would find the last.
                    self.open_calls[call.id] = call.tool, _runs_something(call)
                    yield "call", call.tool, _subjects(call)
        elif is_new and (asked := self.open_calls.pop((result := result_of(message))["toolCallId"], None)):
            tool, is_output = asked
            status = command_status(text := text_of(result["content"]))
            if (failed := bool(result.get("isError") or (status and status != "still running"))) or is_output:
                yield "result", tool, LINE_BREAK.join(error_lines(text, failed=failed))


def _subjects(call: Call) -> str:
    values = (call.arguments.get(name) for name in (*SUBJECT_ARGUMENTS, "query"))
    return " ".join(dict.fromkeys([*(value for value in values if isinstance(value, str)), *call.changed_paths]))


def _runs_something(call: Call) -> bool:
    """If it only shows files, a line with "error" in it is source code."""
    purpose = purpose_of(call)
    if purpose.kind == "search" and (command := judged_command(call)):
        return purpose.runs_more or not SEARCH_COMMAND.search(command)
    return purpose.kind == "other"


def error_lines(output: str, *, failed: bool) -> list[str]:
    text = ANSI.sub("", output).strip()
    lines, lowered = text.split("\n"), "\n" + text.lower()
    chosen: set[int] = set()
    for word in ERROR_WORDS:
        number, at = -1, 0
        for found in re.finditer(re.escape(word), lowered) if word in lowered else ():
            number, at = number + lowered.count("\n", at, found.end()), found.end()
            chosen.add(number)
    if failed:
        chosen.update(at for at, line in enumerate(lines) if at >= len(lines) - LAST_LINES or ERROR.search(line))
    kept = list(filter(None, dict.fromkeys(lines[at].strip()[:LINE_CHARS] for at in sorted(chosen))))
    return kept if len(kept) <= MAX_LINES else kept[: MAX_LINES // 2] + kept[-MAX_LINES // 2 :]
