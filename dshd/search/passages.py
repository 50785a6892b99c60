"""Fold a log into the passages that can be found. Its state is small enough to store, so it can go on later. No I/O."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.keys import heading
from dshd.platform.spelling import joined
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
from dshd.sessions.tools import PATIENCE_ARGUMENTS, SUBJECT_ARGUMENTS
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
ARGUMENT_CHARS = 4000
# A hash or UUID, an address, or the number of a ticket or pull request; with some of the words after it.
IDENTIFIER = re.compile(
    r"(?:\b(?:[0-9a-f]{7,64}\b(?<![a-f]{7})|[A-Z][A-Z0-9]{1,9}-\d{1,9}\b|https?://\S)|#\d{1,9}\b)\S{0,300}.{0,60}(?=\s|\Z)",
    re.ASCII,
)
SERVICE = re.compile(r"\b(?:git (?:log|commit|push|rev-parse|tag|merge)|gh|glab)\b")
MAX_IDENTIFIER_LINES = 40
END_CHARS = 4000  # Identifiers are looked for in this much of each end of an output.
AROUND_CHARS = 60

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
    open_calls: dict[str, tuple[str, Json]] = {}  # Each one's tool and arguments.
    new: list[Passage] = []

    def apply(self, event: events.Event, _frame: int) -> None:
        if isinstance(event, events.TurnStart):
            self.turn, self.open_calls = event.turn, {}
            return
        for kind, tool, text in self._texts(event):
            if line := one_line(text):
                self.new.append(Passage(max(1, self.turn), event.time_ms, kind, one_line(tool), line))

    def _texts(self, event: events.Event) -> Iterator[Text]:
        if isinstance(event, events.Title):
            self.title = one_line(heading(event.title, PROMPT_CHARS))
            yield "title", "", self.title
        elif isinstance(event, events.UserMessage):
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
        if not ("dshd" in call.posix_command and call.purpose.asks_dshd):  # Or each search would find the one before.
            self.open_calls[call.id] = call.tool, call.arguments
            yield "answer" if call.kind.asks_user else "call", call.tool, _arguments_of(call)

    def _result(self, call_id: str, event: events.ToolResult | events.InnerCall) -> Iterator[Text]:
        if call_id not in self.open_calls:
            return
        call, text = Call(call_id, *self.open_calls.pop(call_id), cwd=self.header.cwd), event.text
        failed = event.failed or command_status(text) not in (0, STILL_RUNNING)
        if call.kind.asks_user and not failed:
            yield "prompt", call.tool, _answers_in(text)
            return
        lines = error_lines(text, failed=failed) if failed or _runs_something(call) else []
        if not failed and (_runs_something(call) or _asks_a_service(call)):
            lines += lines_with_identifiers(text)
        yield "result", call.tool, LINE_BREAK.join(dict.fromkeys(lines))
        for path in () if event.failed else call.files_written(text)[0]:
            yield "change", call.tool, joined(self.header.cwd, path)


def _arguments_of(call: Call) -> str:
    """What a call is about comes first. The text that it writes into a file is left out."""
    subjects = [value for name in SUBJECT_ARGUMENTS if isinstance(value := call.arguments.get(name), str)]
    others = [] if call.kind.role in ("view", "write") else _values_in(call.arguments)
    rest = (value[:ARGUMENT_CHARS] for value in others if value not in subjects)
    return " ".join(dict.fromkeys([*subjects, *call.changed_paths, *rest]))


def _values_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _values_in([inner for name, inner in value.items() if name not in PATIENCE_ARGUMENTS])
    elif isinstance(value, list):
        for inner in value:
            yield from _values_in(inner)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield str(value)


def _answers_in(result: str) -> str:
    try:
        answers = [[answer.get("selected"), answer.get("custom")] for answer in codec.loads(result)["answers"]]
        return " ".join(_values_in(answers))
    except (ValueError, LookupError, TypeError, AttributeError):
        return result


def _asks_a_service(call: Call) -> bool:
    """These print names that stand in no file, though they only look."""
    return bool(SERVICE.search(call.command))


def lines_with_identifiers(output: str) -> list[str]:
    text = output if len(output) <= 2 * END_CHARS else f"{output[:END_CHARS]}\n{output[-END_CHARS:]}"
    lines: list[str] = []
    found = IDENTIFIER.search(text)
    while found and len(lines) < MAX_IDENTIFIER_LINES:
        start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - AROUND_CHARS)
        lines.append(text[start : found.end()])
        found = IDENTIFIER.search(text, found.end())
    return lines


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
