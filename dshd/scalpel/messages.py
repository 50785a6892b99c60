"""The operations on plans and drop rules: what each takes and gives."""

from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, UnsetType

from dshd.base.messages import AboutSession, Breakage, Count, Hook, Name, Obstacle, Request, Shape
from dshd.base.ranges import Range

Sizes = dict[str, tuple[int, int, int]]  # Message id to its turn, characters and tokens.
State = Literal["sent", "dropped", "compacted", "running"]
CutStatus = Literal["applied", "waiting", "in-summary", "covered"]
Layer = Literal["turns", "summary", "work"]
Turns = Annotated[list[tuple[Count, Count]], msgspec.Meta(max_length=1000)]
Ids = Annotated[list[Name], msgspec.Meta(max_length=10_000)]


class SummaryEntry(Shape):
    turns: list[Range]
    text: str


class RuleEntry(Shape, omit_defaults=True, kw_only=True):
    """As in the rule file, which has none of the last three."""

    drop_turns: list[Range]
    dry_run: bool
    keep_turns: list[Range] = []
    drop_work: list[Range] = []
    summaries: list[SummaryEntry] = []
    drop_items: list[str] = []
    swept_items: list[str] = []
    keep_items: list[str] = []
    pin_turns: list[Range] = []
    turn_marks: dict[str, str] = {}
    owner: str | None = None
    inherited: "list[RuleEntry]" = []
    swept_by_ceiling: list[str] = []


class Cut(Shape, omit_defaults=True):
    """`summary` and `work` leave the message out, and put any `text` in its place as a message of its own.

    `item` and `sweep` put `text` in place of one block, or of the message's text. The sizes are what that saves.
    """

    kind: str
    turn: int
    chars: int
    tokens: int
    text: str | None = None
    block: int | None = None


class Basis(Shape):
    """What a plan rests on, besides the log. By this the shim knows with no daemon or clock that it still holds."""

    rules: str  # The SHA-256 of the rule file. Empty if there is none to read.
    waits_for: int | None = None  # The next turn that a rule names, whose end changes the plan.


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
    cuts: dict[str, list[Cut]] | UnsetType = UNSET  # Apart from `drop`, so that an older shim applies none of it.
    cut_by: RuleEntry | UnsetType = UNSET  # For the shim to copy into the journal.
    comeback: dict[str, str] | UnsetType = UNSET  # Text to add to DSH's summary, by that message's id.
    moved_folders: dict[str, str] | UnsetType = UNSET  # The old spelling in a path, to the new.
    basis: Basis | UnsetType = UNSET


class PlanReply(Shape):
    plan: SavedPlan | UnsetType = msgspec.field(name="answer", default_factory=SavedPlan)
    unchanged: bool | UnsetType = UNSET
    reusable_tools: list[str] = []
    has_ceiling: bool = False
    least_result_chars: int = 0  # The shim need not offer a shorter one.
    has_follow_ups: bool = False
    may_loop: bool = False
    is_cold: bool = False
    basis: Basis | UnsetType = UNSET  # It can change while the revision does not.


class ModelRequest(Hook[PlanReply], tag="modelRequest"):
    revision: str | None = None


class Sync(AboutSession[Shape], tag="sync"):
    pass


class ShowPlan(AboutSession[SavedPlan], tag="plan"):
    pass


class RuleList(Shape):
    version: int
    sessions: dict[str, RuleEntry]
    unknown_sessions: list[str]
    error: Breakage | None


class ShowRules(Request[RuleList], tag="rules"):
    pass


class PutBack(Shape):
    """Text that is sent in place of pointers whose target is not."""

    tokens: int
    turns: list[Range]


class Outcome(Shape):
    """Whether there is anything to do, and if not, why."""

    code: Literal[
        "changes", "already-so", "already-fits", "cannot-fit", "frees-little", "not-out", "inherited-pin", "obstacle"
    ] = "changes"
    text: str = ""


class Notice(Shape):
    """What the user should know before a change, in words that also hold after it."""

    code: str
    text: str


class Preview(RuleEntry, kw_only=True):
    session_id: str
    key: str  # The same for as long as the change means the same.
    put_back: PutBack  # What the change adds to the text that is put back.
    turns: list[Range]
    about: RuleEntry  # What was named.
    added: RuleEntry  # With `removed`, how the session's entry changes.
    removed: RuleEntry
    pinned: list[Range]
    warnings: list[str]
    no_longer_audited: list[Range]
    compacted_turns: list[Range]  # Of those named, the ones that DSH's summary stands for.
    partly_compacted_turns: list[Range]
    brought_back: list[Range]  # Turns of which more now follows DSH's summary, which was written without it.
    still_out: RuleEntry  # What other rules do to the turns that were named.
    prompts: list[tuple[int, str]]  # How each turn opens that the change takes.
    marks: dict[str, str]  # Of the session's turns that its rule names, before or after.
    still_summarized: list[Range]  # Dropped, but in a summary that also stands for turns which are not.
    questions_kept: list[Range]
    inherited_turns: list[Range]
    forks: list[str]
    fork_titles: list[str]
    tokens_before: int
    tokens_after: int
    cold_tokens: int
    cold_cost: float | None
    currency: str
    payback_requests: int | None
    is_cold: bool  # The cache has probably expired, so the change costs nothing.
    turns_with_keys: list[Range]  # Of those that it takes.
    obstacle: Obstacle | None = None
    outcome: Outcome = msgspec.field(default_factory=Outcome)
    notices: list[Notice] = []
    summary: str | UnsetType = UNSET
    summary_request: str | UnsetType | None = UNSET  # What would ask the session's model for one.
    fits: bool | UnsetType = UNSET  # The last three fields are for a budget or a sweep.
    budget: int | UnsetType = UNSET
    smallest_tokens: int | UnsetType | None = UNSET


class PreviewDrop(AboutSession[Preview], tag="previewDrop"):
    first: Count | None = msgspec.field(name="from", default=None)
    last: Count | None = msgspec.field(name="to", default=None)
    also: Annotated[tuple[Count, ...], msgspec.Meta(max_length=10)] = ()
    audit_only: bool = False
    turns: Turns = []
    items: Ids = []
    work: bool = False
    summary: str | None = None  # Empty for a digest from the log.

    @property
    def ranges(self) -> list[Range]:
        one = [] if self.first is None else [(self.first, self.first if self.last is None else self.last)]
        return [*one, *((turn, turn) for turn in self.also), *self.turns]


class PreviewBudget(AboutSession[Preview], tag="previewBudget"):
    budget: Count
    keep: Count
    audit_only: bool = False
    gentle: bool = False


class PreviewSweep(AboutSession[Preview], tag="previewSweep"):
    to: Count | None = None


class PreviewPin(AboutSession[Preview], tag="previewPin"):
    turns: Turns = []
    pinned: bool = True


class PreviewUndrop(AboutSession[Preview], tag="previewUndrop"):
    first: Count | None = msgspec.field(name="from", default=None)
    last: Count | None = msgspec.field(name="to", default=None)
    turns: Turns = []
    items: Ids = []
    swept: bool = False
    latest: bool = msgspec.field(name="last", default=False)
    only: Layer | None = None  # Where several rules name the turns. Without it, the one that shows goes.

    @property
    def ranges(self) -> list[Range]:
        is_open = self.first is None and self.last is None
        return [*([] if is_open else [(self.first or 1, 2**53 if self.last is None else self.last)]), *self.turns]


class PreviewUndo(AboutSession[Preview], tag="previewUndo"):
    pass


class TurnRow(Shape):
    turn: int
    state: State
    ending: str | None
    prompt: str
    has_answer: bool
    chars: int
    tokens: int
    parts: dict[str, int]
    usage: dict[str, int] | None
    cut: Literal["summary", "work"] | None
    items_put_away: int
    pinned: bool


class ItemRow(Shape):
    id: str
    turn: int
    kind: Literal["result", "arguments", "attachment"]
    tool: str
    label: str
    tokens: int
    state: State
    cut: str | None  # Why it is not sent.


class ItemList(Shape):
    session_id: str
    warnings: list[str]
    sent_tokens: int
    total: int
    items: list[ItemRow]


class ShowItems(AboutSession[ItemList], tag="items"):
    limit: Count | None = None


class Overhead(Shape):
    tokens: int
    tool_schemas: int
    instructions: int
    summaries: int


class StandingRow(Shape):
    kind: Literal["system", "instructions", "skills", "tools", "server"]
    name: str
    tokens: int
    calls: int
    cost: float | None  # In all of the session's own requests so far.


class Outlook(Shape):
    """The dear moments that lie ahead of a session."""

    compacts_at: int | None = None  # None if the log does not show the window, or DSH does not compact by itself.
    is_cold: bool = False
    next_cost: float | None = None  # Of the next request, before its answer.
    warm_cost: float | None = None  # The same if the cache still holds it.
    compaction: str = ""  # These two say it in words.
    cache: str = ""


class LargeResult(Shape):
    turn: int
    tool: str
    subject: str
    tokens: int
    id: str


class CutRow(Shape):
    """A part of the rules in force that can be undone alone."""

    kind: Literal["turns", "audit", "work", "summary", "items", "swept", "pins"]
    owner: str | None
    status: CutStatus | None
    turns: list[Range] = []
    items: list[str] = []  # Not those of sweeps, which are undone together.
    count: int = 0
    text: str = ""


class NoteRow(Shape):
    turn: int
    text: str


class Context(Shape):
    session_id: str
    title: str | None
    problem: str | None
    warnings: list[str]
    notices: list[str]
    sent_tokens: int
    overhead: Overhead
    turns: list[TurnRow]
    largest_results: list[LargeResult]
    rules_error: Breakage | None
    cuts: list[CutRow]
    put_back: PutBack
    notes: list[NoteRow]
    standing: list[StandingRow] = []
    outlook: Outlook = msgspec.field(default_factory=Outlook)
    currency: str = "USD"
    obstacle: Obstacle | None = None


class ShowTurns(AboutSession[Context], tag="turns"):
    pass
