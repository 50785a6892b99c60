"""Fold a log into the passages that can be found. Its state is small enough to store, so it can go on later. No I/O."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from dshd.base.text import clip
from dshd.router.signals import ANSI, ERROR
from dshd.search.messages import Kind
from dshd.search.query import one_line
from dshd.sessions import events
from dshd.sessions.calls import Call
from dshd.sessions.content import calls_in
from dshd.sessions.cursor import Cursor
from dshd.sessions.header import Header
from dshd.sessions.results import STILL_RUNNING, command_status
from dshd.sessions.session import PROMPT_CHARS, STANDING_KINDS
from dshd.sessions.tools import SUBJECT_ARGUMENTS
from dshd.sessions.turns import makers_of

searched_events = events.parser_of(
    events.TurnStart, events.Title, events.UserMessage, events.AssistantMessage, events.ToolResult, events.InnerCall
)

# Wider than what keeps a line from being cut, and far quicker to look for.
ERROR_WORDS = (
    *("error", "err!", "fail", "fatal", "panic", "critical", "exception", "traceback", "assert", "not ok", "\ne  "),
    *("denied", "refused", "not found", "no such", "cannot", "could not", "unable to", "timed out", "segmentation"),
    *("错误", "异常", "失败", "无法", "拒绝", "超时", "找不到", *"✗✘✕❌"),
)
LAST_LINES = 5  # Of a failure, which need not use any of those words.
MAX_LINES, LINE_CHARS = 200, 1000
LINE_BREAK = " … "

Text = tuple[Kind, str, str]  # With its tool.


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

    def apply(self, event: events.Event, _frame: int) -> None:
        if isinstance(event, events.TurnStart):
            self.turn, self.open_calls = event.turn, {}
        elif isinstance(event, events.Title):
            self.title = one_line(clip(event.title, PROMPT_CHARS))
        else:
            found = ((kind, one_line(tool), one_line(text)) for kind, tool, text in self._texts(event))
            self.new += [Passage(self.turn, event.time_ms, kind, tool, text) for kind, tool, text in found if text]

    def _texts(self, event: events.Event) -> Iterator[Text]:
        if isinstance(event, events.UserMessage):
            if not (event.is_appended and event.kind in STANDING_KINDS):
                yield "prompt" if event.is_appended else "summary", "", event.text
        elif isinstance(event, events.AssistantMessage):
            yield "answer", "", "" if makers_of(event.content) else event.text
            for block in calls_in(event.content):
                yield from self._call(Call.of(block))
        elif isinstance(event, events.ToolResult) and event.is_appended:
            yield from self._result(event.call_id, event)
        elif isinstance(event, events.InnerCall):
            yield from self._call(Call(event.message_id, event.tool, event.arguments))
            yield from self._result(event.message_id, event)

    def _call(self, call: Call) -> Iterator[Text]:
        if not call.purpose.asks_dshd:  # Otherwise each search would find the search before it.
            self.open_calls[call.id] = call.tool, _runs_something(call)
            yield "call", call.tool, _subjects(call)

    def _result(self, call_id: str, event: events.ToolResult | events.InnerCall) -> Iterator[Text]:
        if call_id in self.open_calls:
            (tool, is_output), text = self.open_calls.pop(call_id), event.text
            failed = event.failed or command_status(text) not in (0, STILL_RUNNING)
            if failed or is_output:
                yield "result", tool, LINE_BREAK.join(error_lines(text, failed=failed))


def _subjects(call: Call) -> str:
    values = (call.arguments.get(name) for name in (*SUBJECT_ARGUMENTS, "query"))
    return " ".join(dict.fromkeys([*(value for value in values if isinstance(value, str)), *call.changed_paths]))


def _runs_something(call: Call) -> bool:
    """If it only shows files, a line with "error" in it is source code."""
    purpose = call.purpose
    return purpose.kind == "other" or purpose.runs_more or purpose.is_filtered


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
