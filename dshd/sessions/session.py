"""Fold a session's events into its turns and the list of messages that DSH would send. No I/O.

Sizes are kept, texts are not: a message remembers where its frame starts, for the few readers that need more.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from sys import intern
from typing import Any, ClassVar, TypeVar

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.keys import heading
from dshd.base.tokens import estimate
from dshd.sessions import events
from dshd.sessions.billing import Billed, Billing
from dshd.sessions.blocks import ATTACHMENT_TYPES, MIN_ARGUMENT_CHARS, Block, attachment, attachment_tokens
from dshd.sessions.calls import Call, Result
from dshd.sessions.content import Content, calls_in, text_of, texts_of
from dshd.sessions.cursor import Cursor
from dshd.sessions.events import Event
from dshd.sessions.folders import Folders
from dshd.sessions.header import Header
from dshd.sessions.lineage import Ancestor, Lineage
from dshd.sessions.results import command_status
from dshd.sessions.turns import Goal, Message, Part, Said, Turn, makers_of
from dshd.sessions.usage import Model, Usage

PROMPT_CHARS = 200

# The chat template's framing, counted with the tokenizer.
MESSAGE_TOKENS = 4
TOOL_CALL_TOKENS = 20

# Reported growth this far from the estimate may have another cause, such as a rule change, and says nothing of sizes.
PLAUSIBLE_RATIO = 1.5
PLAUSIBLE_RATIO_WITHOUT_CACHE = 2.0  # Such a provider's figures give no sign of another cause, nor of its absence.
PLAUSIBLE_RATIO_IF_WARM = 5.0  # Hits for all of the last prompt show that nothing in it has changed.
SAME_RATIO = 0.1  # One that comes twice in a row is how this provider counts.
CACHE_ROUNDING = 128  # Tokens. A provider counts hits in blocks.
ENOUGH_TO_SCALE = 400  # Tokens. Less is mostly the framing of messages.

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
        """The session has taken an event in, and this is what that brought."""


R = TypeVar("R", bound=Reader)


class Session:
    def __init__(
        self,
        header: Header,
        cursor: Cursor,
        ancestors: Sequence[Ancestor] = (),
        readers: Sequence[Reader] = (),
        descent: Sequence[str] = (),
    ) -> None:
        self.id = header.id
        self.header = header
        self.cursor = cursor
        self.ancestors = ancestors  # From the parent upward.
        self.descent = descent  # See `Families.descent`.
        self.title = ""
        self.goal: Goal | None = None
        self.summaries: list[Message] = []  # The summaries that DSH's compactions wrote.
        self.turns: dict[int, Turn] = {}
        self.surface: list[Message] = []  # In the order that the model reads them.
        self.open_calls: dict[str, Call] = {}
        self.folders = Folders(header.cwd)
        self.lineage = Lineage(header)
        self.resumed = False
        self.last_seq = -1
        self.last_turn = Turn(0, ending="none")
        self.replacements = 0  # Grows whenever DSH rewrites the surface.
        self.compactions = 0  # The same, without DSH's rewrites of the system prompt.
        self.retries = 0
        self.has_had_hits = False
        self.settings: events.RequestSettings | None = None  # Of the latest request.
        self.window_tokens = 0  # Some logs do not say.
        self.schema_tokens = 0
        self.message_count = 0
        self.user_messages = 0
        self.notes: list[Said] = []  # dshd's own, on an earlier session.
        self.pruned_in: dict[Message, int] = {}  # The frame that has what is left of each pruned result.
        self.readers = readers
        # Each event passes through these, so a reader that has no use for one of them is left out.
        self._expecting = [reader.expect for reader in readers if type(reader).expect is not Reader.expect]
        self._taking = [reader.take for reader in readers if type(reader).take is not Reader.take]
        self.billing = Billing()
        self._time_ms = 0
        self._inner: dict[str, list[Message]] = {}  # By the id of a program's call, until its result is logged.
        self._pruned: dict[int, int] = {}  # The `seq` of each pruning to that of the result.
        self._last_prompt_tokens: int | None = 0
        self._last_ratio = 1.0
        self._estimated_tokens = self._measured_tokens = 0
        self._unmeasured: list[Message] = []

    @property
    def model(self) -> Model:
        return self.billing.model

    @property
    def token_scale(self) -> float:
        """How the provider's count of this session's text compares with the estimate, where that is clear."""
        scale = self._measured_tokens / self._estimated_tokens if self._estimated_tokens else 1.0
        return scale if abs(scale - 1) > SAME_RATIO else 1.0

    @property
    def schemas(self) -> list[Json]:
        return (self.settings and self.settings.tools) or []

    @property
    def measured_messages(self) -> int:
        """So many at the start of the surface have their final size, until DSH rewrites it."""
        return max(0, len(self.surface) - len(self._unmeasured))

    def offers(self, tool: str) -> bool:
        """Whether the model has it. Some logs do not say."""
        return not self.schemas or any(schema.get("name") == tool for schema in self.schemas)

    def reader(self, kind: type[R]) -> R:
        return next(reader for reader in self.readers if isinstance(reader, kind))

    @property
    def last_closed_turn(self) -> int:
        return self.last_turn.number - (self.last_turn.ending is None)

    def apply(self, event: Event, frame: int) -> None:
        handler = self.HANDLERS.get(type(event))
        if handler is None:
            return
        for expect in self._expecting:
            expect(self, event.seq, event.time_ms)
        self.last_seq, self._time_ms = event.seq, event.time_ms
        news = handler(self, event, frame)
        self.lineage.apply(event, frame)
        if news:
            for take in self._taking:
                take(self, news)

    def _turn_start(self, event: events.TurnStart, _frame: int) -> None:
        turn = Turn(event.turn)
        self.last_turn.ending = self.last_turn.ending or "interrupted"
        self.last_turn = self.turns[turn.number] = turn

    def _turn_end(self, event: events.TurnEnd, _frame: int) -> None:
        self.last_turn.ending = event.ending
        self.open_calls.clear()
        self._inner.clear()

    def _title(self, event: events.Title, _frame: int) -> None:
        self.title = heading(event.title, PROMPT_CHARS)

    def _goal(self, event: events.GoalChange, _frame: int) -> None:
        if event.objective is None:
            self.goal = None
        elif self.goal and event.objective == self.goal.objective:
            self.goal = self.goal._replace(is_active=event.is_active)
        else:
            open_turn = self.last_turn.number if self.last_turn.ending is None else 0
            self.goal = Goal(event.objective, event.is_active, self.last_seq, open_turn)

    def _end_seed(self, event: events.SeedEnd, _frame: int) -> None:
        if self.turns and not event.is_fork_point:
            self.resumed = True

    def _folder_change(self, event: events.FolderChange, _frame: int) -> None:
        self.folders.change(event)
        self._place_open_calls()

    def _place_open_calls(self) -> None:
        for call in self.open_calls.values():
            self.folders.place(call)

    def _request_header(self, event: events.RequestHeader, frame: int) -> None:
        self._bill(event, frame)
        if self.settings is event.settings:
            return
        before, self.settings = self.schemas if self.settings else None, event.settings
        if self.schemas != before:
            self.schema_tokens = _boilerplate_tokens(codec.dumps(self.schemas).decode())
            self.folders.note_tools(self.schemas)

    def _request_context(self, event: events.RequestContext, _frame: int) -> None:
        self.window_tokens = event.window_tokens

    def _context_message(self, event: events.MessageEvent, frame: int) -> News:
        kind, content, is_users = event.kind, event.content, isinstance(event, events.UserMessage)
        text = text_of(content)
        standing = kind in STANDING_KINDS or not is_users or not event.is_appended
        tokens = _boilerplate_tokens(text) if standing else estimate(text)
        message = self._place(event, frame, "standing" if standing else "prompt", kind, len(text), tokens)
        _attach(message, content, "")
        turn = self.last_turn
        if kind == "retry":
            self._retry(turn)
        elif not standing and turn.question is None:
            turn.prompt = heading(text, PROMPT_CHARS)
            if kind == "user":
                turn.question = hash("".join(text.casefold().split()).rstrip("?？.。!！"))
        said = Said(message, text)
        self.user_messages += kind == "user"
        if kind == "dshd":
            self.notes.append(said)
        elif is_users and not event.is_appended:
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

    def _assistant_message(self, event: events.AssistantMessage, frame: int) -> News:
        content = event.content
        text, reasoning = "".join(texts_of(content, "text")), "".join(texts_of(content, "reasoning"))
        calls = list(calls_in(content))
        written = text + "".join([block.arguments for block in calls])
        billed = self._bill(event, frame)
        self.last_turn.model = self.model.name
        if billed:
            self._anchor(billed.usage)

        written_tokens, reasoning_tokens = estimate(written), estimate(reasoning)
        tokens = written_tokens + reasoning_tokens + TOOL_CALL_TOKENS * len(calls)
        message = self._place(event, frame, "answer", "model", len(written) + len(reasoning), tokens)
        message.reasoning_share = reasoning_tokens / message.tokens
        message.made_by = () if billed else makers_of(content)
        if text and not text.isspace() and not message.made_by:
            self.last_turn.answer = message
        for block in calls:
            call = self.open_calls[block.id] = Call.of(block, message)
            self.folders.place(call)
            message.calls_tools = True
            if (chars := len(block.arguments)) >= MIN_ARGUMENT_CHARS:
                share = written_tokens * chars / len(written) / message.tokens
                message.blocks += (Block(block.position, "arguments", call.tool, call.subject, chars, share, call.id),)
        return Said(message, text) if message.made_by else billed

    def _tool_result(self, event: events.ToolResult, frame: int) -> News:
        content = event.content
        text = text_of(content)
        if not event.is_appended:
            self._prune(event, frame, text)
            return None
        call = self.open_calls.pop(event.call_id, None)
        message = self._place(event, frame, "tool", call.tool if call else "", len(text), estimate(text))
        message.failed = event.failed
        _attach(message, content, message.kind)
        if call is None:
            return None
        self._note_outcome(message, call, text)
        if call.id in self._inner:
            message.inner = tuple(self._inner.pop(call.id))
        return Result(message, call, text)

    def _inner_call(self, event: events.InnerCall, frame: int) -> None:
        call, text = Call(event.message_id, event.tool, event.arguments), event.text
        self.folders.place(call)
        turn, tool = self.last_turn.number, intern(call.tool)
        message = Message(call.id, event.seq, event.time_ms, frame, turn, "tool", tool, len(text), 0)
        message.failed = event.failed
        self._inner.setdefault(event.program_call_id, []).append(message)
        self._note_outcome(message, call, text)

    def _note_outcome(self, message: Message, call: Call, text: str) -> None:
        message.subject, message.folder, message.status = call.subject, call.folder, command_status(text)
        message.is_partial = call.shows_part_of_file(text)
        message.changed, message.removed = call.files_written(text)
        if self.folders.follow(call, text):
            self._place_open_calls()
        if call.kind.sets_todos and not message.failed:
            self.last_turn.todos = call.open_todos

    def _prune(self, event: events.ToolResult, frame: int, text: str) -> None:
        """The pruner rewrites a result in place: it keeps its id, its turn and its position."""
        message = self.surface[self._position(event.replaced_range[0])]
        message.chars, message.tokens, message.pruned = len(text), estimate(text) + MESSAGE_TOKENS, True
        self._pruned[self.last_seq], self.pruned_in[message] = message.seq, frame
        self.compactions += 1
        self._surface_rewritten()

    def _place(self, event: events.MessageEvent, frame: int, part: Part, kind: str, chars: int, tokens: int) -> Message:
        message_id, turn = event.message_id, self.last_turn
        tokens += MESSAGE_TOKENS
        message = Message(
            message_id, self.last_seq, self._time_ms, frame, turn.number, part, intern(kind), chars, tokens
        )
        if event.is_appended:
            self.surface.append(message)
            self._unmeasured.append(message)
        else:
            # The range runs by position in the list, so its numbers need not ascend.
            first, last = map(self._position, event.replaced_range)
            for hidden in self.surface[first : last + 1]:
                hidden.compacted_at = self.last_seq
                if hidden.part != "standing" and hidden.turn in self.turns:
                    self.turns[hidden.turn].compacted_at = self.last_seq
            if isinstance(event, events.UserMessage):
                self.compactions += 1
            self.surface[first : last + 1] = [message]
            self._surface_rewritten()
        self.message_count += 1
        if part != "standing":
            turn.messages.append(message)
        return message

    def _surface_rewritten(self) -> None:
        self.replacements += 1
        self._last_prompt_tokens = None

    def _anchor(self, usage: Usage) -> None:
        """The prompt grew by exactly the messages added since the last request, so scale their estimates to that."""
        last, ratio = self._last_prompt_tokens, self.token_scale
        self.has_had_hits |= usage.cache_read > 0
        if last is not None:
            schemas = 0 if last else self.schema_tokens
            estimated = schemas + sum([message.tokens for message in self._unmeasured])
            measured = (usage.prompt - last) / max(1, estimated)
            repeats, self._last_ratio = abs(measured - self._last_ratio) < SAME_RATIO * measured, measured
            plausible = self._plausible_ratio(usage, last)
            if repeats or min(1, ratio) / plausible <= measured <= max(1, ratio) * plausible:
                ratio = measured
                self.schema_tokens += round(schemas * (ratio - 1))
                if last and estimated >= ENOUGH_TO_SCALE:
                    self._estimated_tokens += estimated
                    self._measured_tokens += usage.prompt - last
        for message in self._unmeasured:
            message.tokens = round(message.tokens * ratio)
        self._last_prompt_tokens = usage.prompt
        self._unmeasured.clear()

    def _plausible_ratio(self, usage: Usage, last_prompt_tokens: int) -> float:
        if last_prompt_tokens and usage.cache_read > max(0, last_prompt_tokens - CACHE_ROUNDING):
            return PLAUSIBLE_RATIO_IF_WARM
        return PLAUSIBLE_RATIO if self.has_had_hits else PLAUSIBLE_RATIO_WITHOUT_CACHE

    def _bill(self, event: Event, _frame: int) -> Billed | None:
        billed = self.billing.apply(event)
        if billed is None or billed.purpose != "main":
            return billed
        turn, replaced = self.last_turn, self.billing.replaced
        usage = billed.usage.minus(replaced.usage) if replaced else billed.usage
        turn.usage = turn.usage.plus(usage) if turn.usage else usage
        if isinstance(event, events.AssistantMessage):
            turn.reported = _with_fields(turn.reported, event.usage_fields)
        return billed

    def _position(self, seq: int) -> int:
        """In the surface. DSH rewrites it rarely, and an index by `seq` would cost a fifth of a session's memory."""
        return [message.seq for message in self.surface].index(self._pruned.get(seq, seq))

    HANDLERS: ClassVar[dict[type[Event], Callable[["Session", Any, int], News]]] = {
        events.TurnStart: _turn_start,
        events.TurnEnd: _turn_end,
        events.Title: _title,
        events.GoalChange: _goal,
        events.SeedEnd: _end_seed,
        events.FolderChange: _folder_change,
        events.WorkspaceChange: _folder_change,
        events.RequestHeader: _request_header,
        events.RequestContext: _request_context,
        events.UserMessage: _context_message,
        events.SystemMessage: _context_message,
        events.DeveloperMessage: _context_message,
        events.AssistantMessage: _assistant_message,
        events.FailedAttempt: _bill,
        events.RetryStarted: _bill,
        events.ToolResult: _tool_result,
        events.InnerCall: _inner_call,
        events.CompactionSummary: _bill,
    }


def _attach(message: Message, content: Content, tool: str) -> None:
    if found := [(at, block) for at, block in enumerate(content) if block["type"] in ATTACHMENT_TYPES]:
        message.tokens += sum(attachment_tokens(block) for _, block in found)
        message.blocks = tuple(attachment(at, block, tool, message.tokens) for at, block in found)


@lru_cache(maxsize=64)
def _with_fields(known: frozenset[str], fields: tuple[str, ...]) -> frozenset[str]:
    """Cached so that thousands of turns share one set."""
    return known.union(fields)


# Every session, and every compaction, repeats the same system prompt and 20 KB of tool schemas.
_boilerplate_tokens = lru_cache(maxsize=16)(estimate)
