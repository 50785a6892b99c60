"""The operations on plans and drop rules: what each takes and gives."""

from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, UnsetType

from dshd.base.messages import AboutSession, Breakage, Count, Hook, Request, Shape
from dshd.base.ranges import Range

Sizes = dict[str, tuple[int, int, int]]  # Message id to its turn, characters and tokens.


class SavedPlan(Shape):
    """A plan as the shim applies it, on the wire and on disk."""

    version: Literal[1] = 1
    session_id: str = ""
    revision: str = ""
    seq: int = -1
    time: int = 0
    signature: str | None = None
    ancestors: list[tuple[str, int]] = []
    drop: Sizes = {}
    dry_run: Sizes = {}
    restore: dict[str, str] = {}
    restore_for_compaction: dict[str, str] | UnsetType = UNSET


class PlanReply(Shape):
    plan: SavedPlan | UnsetType = msgspec.field(name="answer", default_factory=SavedPlan)
    unchanged: bool | UnsetType = UNSET
    reusable_tools: list[str] = []


class ModelRequest(Hook[PlanReply], tag="modelRequest"):
    revision: str | None = None


class Applied(Hook[Shape], tag="applied"):
    revision: str


class Sync(AboutSession[Shape], tag="sync"):
    pass


class RuleEntry(Shape, omit_defaults=True, kw_only=True):
    """As in the rule file."""

    drop_turns: list[Range]
    dry_run: bool
    keep_turns: list[Range] = []
    owner: str | None = None
    inherited: "list[RuleEntry]" = []


class RuleList(Shape):
    version: int
    sessions: dict[str, RuleEntry]
    unknown_sessions: list[str]
    error: Breakage | None


class ShowRules(Request[RuleList], tag="rules"):
    pass


class Preview(RuleEntry, kw_only=True):
    session_id: str
    turns: list[Range]
    warnings: list[str]
    no_longer_audited: list[Range]
    compacted_turns: list[Range]
    questions_kept: list[Range]
    inherited_turns: list[Range]
    forks: list[str]
    tokens_before: int
    tokens_after: int
    cold_tokens: int
    payback_requests: int | None
    fits: bool | UnsetType = UNSET  # These three are for a budget.
    budget: int | UnsetType = UNSET
    smallest_tokens: int | UnsetType | None = UNSET


class PreviewDrop(AboutSession[Preview], tag="previewDrop"):
    first: Count = msgspec.field(name="from")
    last: Count = msgspec.field(name="to")
    also: Annotated[tuple[Count, ...], msgspec.Meta(max_length=10)] = ()
    audit_only: bool = False


class PreviewBudget(AboutSession[Preview], tag="previewBudget"):
    budget: Count
    keep: Count
    audit_only: bool = False


class PreviewUndrop(AboutSession[Preview], tag="previewUndrop"):
    first: Count | None = msgspec.field(name="from", default=None)
    last: Count | None = msgspec.field(name="to", default=None)


class TurnRow(Shape):
    turn: int
    state: Literal["sent", "dropped", "compacted", "running"]
    ending: str | None
    prompt: str
    has_answer: bool
    chars: int
    tokens: int
    parts: dict[str, int]
    usage: dict[str, int] | None


class Overhead(Shape):
    tokens: int
    tool_schemas: int
    instructions: int
    summaries: int


class LargeResult(Shape):
    turn: int
    tool: str
    subject: str
    tokens: int


class RuleRow(Shape):
    first: int = msgspec.field(name="from")
    last: int = msgspec.field(name="to")
    owner: str | None
    dry_run: bool
    applied: bool  # Whether a request has gone out under it.


class Context(Shape):
    session_id: str
    title: str | None
    problem: str | None
    warnings: list[str]
    sent_tokens: int
    overhead: Overhead
    turns: list[TurnRow]
    largest_results: list[LargeResult]
    rules: list[RuleRow]
    rules_error: Breakage | None


class ShowTurns(AboutSession[Context], tag="turns"):
    pass
