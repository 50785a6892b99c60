"""The `explain` operation: what it takes and gives."""

from typing import Literal

from dshd.base.messages import AboutSession, Shape

# Where several changes come before one cold request, the first of these is its cause.
Cause = Literal["model", "compaction", "tools", "system-prompt", "pruner", "rule", "sweep", "idle", "unknown"]
PARTS = ("system", "tools", "prompts", "answers", "reasoning", "arguments", "results")


class Cold(Shape):
    tokens: int
    cause: Cause
    detail: str
    cost: float | None = None  # Above what hits would have cost.


class BilledCall(Shape):
    seq: int
    turn: int
    time: int
    purpose: str
    model: str
    usage: dict[str, int] | None
    cost: float | None
    calls: int = 1  # Calls that the log has no usage of come in groups, with no `seq` and no turn.


class RequestRow(BilledCall, kw_only=True):
    parts: dict[str, int]
    cold: Cold | None


class TurnCost(Shape):
    turn: int
    prompt: str
    requests: int
    tokens: int
    cost: float | None


class ToolCost(Shape):
    """Of a tool's results, over all the requests that held them."""

    tool: str
    calls: int = 0
    tokens: int = 0
    cost: float | None = None


class Advice(Shape):
    kind: str
    share: float  # Of the context, or of the cost.
    text: str
    command: str


class Subagent(Shape):
    session_id: str
    title: str | None
    requests: int
    tokens: int
    cost: float | None  # Without its own subagents, which have rows of their own.


class LoopCost(Shape):
    """Of the requests that only went round again."""

    turn: int
    calls: list[str]
    times: int
    requests: int
    cost: float | None


class Explanation(Shape):
    session_id: str
    title: str | None
    warnings: list[str]
    currency: str
    usage: dict[str, int]  # It and the next four include the subagents.
    cost: float | None
    peak_added: float
    unpriced_models: list[str]
    in_other_currency: float
    subagents_cost: float
    subagents: list[Subagent]  # Costliest first.
    without_usage: dict[str, int]
    requests: list[RequestRow]
    other_calls: list[BilledCall]
    turns: list[TurnCost]  # Costliest first, as are the tools.
    tools: list[ToolCost]
    loops: list[LoopCost]
    advice: list[Advice]


class Explain(AboutSession[Explanation], tag="explain"):
    pass
