"""Fold a session's events into its turns and the list of messages that DSH would send. No I/O.

Sizes are kept, texts are not: a message remembers where its frame starts, for the few readers that need more.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from sys import intern
from typing import ClassVar, TypeVar

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.text import clip
from dshd.base.tokens import estimate
from dshd.sessions.billing import Billed, Billing
from dshd.sessions.blocks import ATTACHMENT_TYPES, MIN_ARGUMENT_CHARS, Block, attachment, attachment_tokens
from dshd.sessions.cursor import Cursor
from dshd.sessions.events import (
    Header,
    command_status,
    message_of,
    open_todos,
    position_of,
    replaced_range,
    result_of,
    text_of,
)
from dshd.sessions.lineage import Ancestor, Lineage
from dshd.sessions.turns import Call, Goal, Message, Part, Result, Said, Turn, arguments_of, makers_of
from dshd.shell import bash_writes, pwsh_writes

PROMPT_CHARS = 200

# The chat template's framing, counted with the tokenizer.
MESSAGE_TOKENS = 4
TOOL_CALL_TOKENS = 20

# Reported growth this far from the estimate had another cause, such as a rule change, and says nothing about sizes.
PLAUSIBLE_RATIO = 1.5
SAME_RATIO = 0.1  # But one that comes twice in a row is how this provider counts.

# DSH does not send these again when they go missing. `plugin` is how formats before v4 label them.
STANDING_KINDS = frozenset(
    {
        *("system-prompt", "runtime-context", "agent-instructions", "skill-catalog", "tool-registry"),
        *("compact-checkpoint", "plan-mode", "user-approval", "working-directory", "model-selection"),
        *("plugin", "dshd"),
    }
)

News = Said | Result | Billed | None


class Reader:
    """A feature's own record of one session, built up along with it. It must not keep the session."""

    def expect(self, session: "Session", seq: int, time_ms: int) -> None:
        """This event is about to be taken in."""

    def take(self, session: "Session", news: News) -> None:
        """It has been."""


R = TypeVar("R", bound=Reader)


class Session:
    def __init__(
        self, header: Header, cursor: Cursor, ancestors: Sequence[Ancestor] = (), readers: Sequence[Reader] = ()
    ) -> None:
        self.id = header.id
        self.header = header
        self.cursor = cursor
        self.ancestors = ancestors  # From the parent upward.
        self.title = ""
        self.goal: Goal | None = None
        self.summaries: list[Message] = []  # Those of DSH's compactions.
        self.turns: dict[int, Turn] = {}
        self.surface: list[Message] = []  # In the order that the model reads them.
        self.open_calls: dict[str, Call] = {}
        self.lineage = Lineage(header)
        self.resumed = False
        self.last_seq = -1
        self.last_turn = Turn(0, ending="none")
        self.replacements = 0  # Grows whenever DSH rewrites the surface.
        self.compactions = 0  # The same, without DSH's rewrites of the system prompt.
        self.retries = 0
        self.schema_tokens = 0
        self.message_count = 0
        self.user_messages = 0
        self.notes: list[Said] = []  # dshd's own, on an earlier session.
        self.pruned_in: dict[Message, int] = {}  # The frame that has what is left of each pruned result.
        self._readers = readers
        self._billing = Billing()
        self._time_ms = 0
        self._schemas: list[Json] | None = None
        self._pruned: dict[int, int] = {}  # The `seq` of each pruning to that of the result.
        self._last_prompt_tokens: int | None = 0
        self._last_ratio = 1.0
        self._unmeasured: list[Message] = []

    @property
    def model(self) -> str:
        return self._billing.model

    def offers(self, tool: str) -> bool:
        """Whether the model has it. Some logs do not say."""
        return not self._schemas or any(schema.get("name") == tool for schema in self._schemas)

    def reader(self, kind: type[R]) -> R:
        return next(reader for reader in self._readers if isinstance(reader, kind))

    @property
    def last_closed_turn(self) -> int:
        return self.last_turn.number - (self.last_turn.ending is None)

    def apply(self, event: Json, frame: int) -> None:
        handler = self.HANDLERS.get(event["type"])
        if handler is None:
            return
        seq, time_ms = position_of(event)
        for reader in self._readers:
            reader.expect(self, seq, time_ms)
        self.last_seq, self._time_ms = seq, time_ms
        news = handler(self, event, frame)
        self.lineage.apply(event, frame)
        for reader in self._readers if news else ():
            reader.take(self, news)

    def _turn_start(self, event: Json, _frame: int) -> None:
        turn = Turn(int(event["data"]["turn"]))
        self.last_turn.ending = self.last_turn.ending or "interrupted"
        self.last_turn = self.turns[turn.number] = turn

    def _turn_end(self, event: Json, _frame: int) -> None:
        self.last_turn.ending = str(event["data"]["reason"]["kind"])
        self.open_calls.clear()

    def _title(self, event: Json, _frame: int) -> None:
        self.title = clip(str(event["data"]["title"]), PROMPT_CHARS)

    def _goal(self, event: Json, _frame: int) -> None:
        goal, turn = event["data"].get("goal"), self.last_turn.number * (self.last_turn.ending is None)
        if goal and self.goal and goal["objective"] == self.goal.objective:
            self.goal = self.goal._replace(is_active=goal["phase"] == "active")
        else:
            self.goal = Goal(str(goal["objective"]), goal["phase"] == "active", self.last_seq, turn) if goal else None

    def _end_seed(self, event: Json, _frame: int) -> None:
        if self.turns and not event["data"].get("inherited"):
            self.resumed = True

    def _request_header(self, event: Json, frame: int) -> None:
        self._bill(event, frame)
        if (schemas := event["data"]["header"].get("tools") or []) != self._schemas:
            self._schemas = schemas
            self.schema_tokens = _boilerplate_tokens(codec.dumps(schemas).decode())

    def _context_message(self, event: Json, frame: int) -> News:
        record = message_of(event)
        kind, text = str(record["source"]["kind"]), text_of(record["content"])
        standing = kind in STANDING_KINDS or event["type"] != "user/message" or event["surfaceOp"] != "append"
        tokens = _boilerplate_tokens(text) if standing else estimate(text)
        message = self._place(event, frame, "standing" if standing else "prompt", kind, len(text), tokens)
        _attach(message, record["content"], "")
        turn = self.last_turn
        if kind == "retry":
            self._retry(turn)
        elif not standing and turn.question is None:
            turn.prompt = clip(text, PROMPT_CHARS)
            if kind == "user":
                turn.question = hash("".join(text.casefold().split()).rstrip("?？.。!！"))
        said = Said(message, text)
        self.user_messages += kind == "user"
        if kind == "dshd":
            self.notes.append(said)
        elif event["type"] == "user/message" and event["surfaceOp"] != "append":
            self.summaries.append(message)
        return said

    def _retry(self, turn: Turn) -> None:
        """A retry opens with an empty message, and answers what the failed turn before it was asked."""
        if failed := next(
            (other for other in reversed(self.turns.values()) if other is not turn and other.asked), None
        ):
            turn.retried, turn.prompt, turn.question = failed.asked, failed.prompt, failed.question
            for message in turn.retried:
                message.retried_in += (turn.number,)
            self.retries += 1

    def _assistant_message(self, event: Json, frame: int) -> News:
        record = message_of(event)
        text, reasoning, arguments, calls = "", "", "", []
        for position, block in enumerate(record["content"]):
            if (kind := block["type"]) == "text":
                text += block["text"]
            elif kind == "reasoning":
                reasoning += block["text"]
            elif kind == "tool-call":
                arguments += block["arguments"]
                calls.append((position, block))
        written = text + arguments
        billed = self._bill(event, frame)
        self.last_turn.model = self.model
        if billed:
            self._anchor(billed.usage.prompt)

        written_tokens, reasoning_tokens = estimate(written), estimate(reasoning)
        tokens = written_tokens + reasoning_tokens + TOOL_CALL_TOKENS * len(calls)
        message = self._place(event, frame, "answer", "model", len(written) + len(reasoning), tokens)
        message.reasoning_share = reasoning_tokens / message.tokens
        message.made_by = () if billed else makers_of(record["content"])
        if text and not text.isspace() and not message.made_by:
            self.last_turn.answer = message
        for position, block in calls:
            call_id, raw = str(block["id"]), block["arguments"]
            call = self.open_calls[call_id] = Call(call_id, str(block["name"]), arguments_of(raw), message)
            message.calls_tools = True
            if len(raw) >= MIN_ARGUMENT_CHARS:
                share = written_tokens * len(raw) / len(written) / message.tokens
                message.blocks += (Block(position, "arguments", call.tool, call.subject, len(raw), share, call_id),)
        return Said(message, text) if message.made_by else billed

    def _tool_result(self, event: Json, frame: int) -> News:
        result = result_of(message_of(event))
        text = text_of(result["content"])
        if event["surfaceOp"] != "append":
            self._prune(event, frame, text)
            return None
        call = self.open_calls.pop(result["toolCallId"], None)
        message = self._place(event, frame, "tool", call.tool if call else "", len(text), estimate(text))
        message.failed = bool(result.get("isError"))
        _attach(message, result["content"], message.kind)
        if call is None:
            return None
        message.subject, message.status, message.changed = call.subject, command_status(text), call.changed_paths
        message.is_partial = call.tool == "read" and bool(call.arguments.get("offset") or "(Showing " in text[-200:])
        if call.tool == "pwsh":
            message.changed = pwsh_writes.files_written(str(call.arguments.get("command", "")), call.folder, text)
        elif call.tool == "bash":
            command = str(call.arguments.get("command", ""))
            message.changed, message.removed = bash_writes.files_written(command, call.folder, text)
        if call.tool == "todo_write" and not message.failed:
            self.last_turn.todos = open_todos(call.arguments)
        return Result(message, call, text)

    def _prune(self, event: Json, frame: int, text: str) -> None:
        """The pruner rewrites a result in place: it keeps its id, its turn and its position."""
        message = self.surface[self._position(replaced_range(event)[0])]
        message.chars, message.tokens, message.pruned = len(text), estimate(text) + MESSAGE_TOKENS, True
        self._pruned[self.last_seq], self.pruned_in[message] = message.seq, frame
        self.compactions += 1
        self._surface_rewritten()

    def _place(self, event: Json, frame: int, part: Part, kind: str, chars: int, tokens: int) -> Message:
        message_id, turn = str(message_of(event)["id"]), self.last_turn
        tokens += MESSAGE_TOKENS
        message = Message(
            message_id, self.last_seq, self._time_ms, frame, turn.number, part, intern(kind), chars, tokens
        )
        if event["surfaceOp"] == "append":
            self.surface.append(message)
            self._unmeasured.append(message)
        else:
            # The range runs by position in the list, so its numbers need not ascend.
            first, last = map(self._position, replaced_range(event))
            for hidden in self.surface[first : last + 1]:
                hidden.compacted = True
                if hidden.part != "standing" and hidden.turn in self.turns:
                    self.turns[hidden.turn].compacted_at = self.last_seq
            self.compactions += event["type"] == "user/message"
            self.surface[first : last + 1] = [message]
            self._surface_rewritten()
        self.message_count += 1
        if part != "standing":
            turn.messages.append(message)
        return message

    def _surface_rewritten(self) -> None:
        self.replacements += 1
        self._last_prompt_tokens = None

    def _anchor(self, prompt_tokens: int) -> None:
        """The prompt grew by exactly the messages added since the last request, so scale their estimates to that."""
        if self._last_prompt_tokens is not None:
            schemas = 0 if self._last_prompt_tokens else self.schema_tokens
            estimated = schemas + sum([message.tokens for message in self._unmeasured])
            ratio = (prompt_tokens - self._last_prompt_tokens) / max(1, estimated)
            repeats, self._last_ratio = abs(ratio - self._last_ratio) < SAME_RATIO * ratio, ratio
            if repeats or 1 / PLAUSIBLE_RATIO <= ratio <= PLAUSIBLE_RATIO:
                self.schema_tokens += round(schemas * (ratio - 1))
                for message in self._unmeasured:
                    message.tokens = round(message.tokens * ratio)
        self._last_prompt_tokens = prompt_tokens
        self._unmeasured.clear()

    def _bill(self, event: Json, _frame: int) -> Billed | None:
        billed = self._billing.apply(event)
        if billed and billed.purpose == "main":
            turn = self.last_turn
            turn.usage = turn.usage.plus(billed.usage) if turn.usage else billed.usage
            turn.reported = _with_fields(turn.reported, tuple(event["data"].get("usage") or ()))
        return billed

    def _position(self, seq: int) -> int:
        """In the surface. DSH rewrites it rarely, and an index by `seq` would cost a fifth of a session's memory."""
        return [message.seq for message in self.surface].index(self._pruned.get(seq, seq))

    HANDLERS: ClassVar[dict[str, Callable[["Session", Json, int], News]]] = {
        "turn/start": _turn_start,
        "turn/end": _turn_end,
        "session/title": _title,
        "goal/change": _goal,
        "session/end-seed": _end_seed,
        "request/header": _request_header,
        "user/message": _context_message,
        "system/message": _context_message,
        "developer/message": _context_message,
        "assistant/message": _assistant_message,
        "assistant/attempt": _bill,
        "llm/retry-started": _bill,
        "tool/result": _tool_result,
        "compaction/summary": _bill,
    }


def _attach(message: Message, content: list[Json], tool: str) -> None:
    if found := [(at, block) for at, block in enumerate(content) if block["type"] in ATTACHMENT_TYPES]:
        message.tokens += sum(attachment_tokens(block) for _, block in found)
        message.blocks = tuple(attachment(at, block, tool, message.tokens) for at, block in found)


@lru_cache(maxsize=64)
def _with_fields(known: frozenset[str], fields: tuple[str, ...]) -> frozenset[str]:
    """Cached so that thousands of turns share one set."""
    return known.union(fields)


# Every session, and every compaction, repeats the same system prompt and 20 KB of tool schemas.
_boilerplate_tokens = lru_cache(maxsize=16)(estimate)
