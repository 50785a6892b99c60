"""The operations `explain`, `standing` and `advise`: what each takes and gives."""

from datetime import date
from typing import Literal

import msgspec

from dshd.base.messages import AboutSession, Count, Request, Shape
from dshd.costs.messages import Money
from dshd.scalpel.messages import Outlook, StandingRow

# Where several changes come before one cold request, the first of these is its cause.
Cause = Literal[
    "model", "effort", "compaction", "tools", "system-prompt", "plugin", "pruner", "rule", "sweep", "idle", "unknown"
]
PARTS = ("system", "tools", "prompts", "answers", "reasoning", "arguments", "results")


class Cold(Shape):
    tokens: int
    cause: Cause
    detail: str
    cost: float | None = None  # Above what hits would have cost.
    by: str = ""  # The plugin, the servers or tools, or the heading in the system prompt.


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
    split: Money | None = None  # It adds up to the cost.
    peak_added: float = 0.0  # The part of the cost that is due to the peak hours.
    reason: str | None = None  # Why it cost far more than the requests around it.


class TurnCost(Shape):
    turn: int
    prompt: str
    requests: int
    tokens: int
    cost: float | None
    model_ms: int
    tools_ms: int  # With any wait for an approval or an answer.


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
    standing: list[StandingRow]
    outlook: Outlook = msgspec.field(default_factory=Outlook)
    advice: list[Advice] = []


class Explain(AboutSession[Explanation], tag="explain"):
    pass


class StandingText(Shape):
    session_id: str
    currency: str
    standing: list[StandingRow]
    text: str | None  # Of the part that was named, as it is sent.


class ShowStanding(AboutSession[StandingText], tag="standing"):
    name: str | None = None
    kind: str | None = None  # For a server that is named as another part is.


class Finding(Shape):
    kind: str
    saving: float  # What the action would have saved in the period. Nothing is claimed where that is unknown.
    at_stake: float
    share: float  # Of the bill.
    text: str  # The evidence and the action.
    evidence: str
    action: str


class Findings(Shape):
    advice: list[Finding]
    cost: float
    currency: str
    pending: int  # Logs that there was no time to read. The next call goes on with them.
    warnings: list[str]


class Advise(Request[Findings], tag="advise"):
    since: date | None = None
    until: date | None = None
    wait_ms: Count | None = None  # How long to spend on logs that were not read before. Without it, all are read.
