"""The model requests in a log, with the usage that the provider reported for each. No I/O."""

from typing import Any, NamedTuple

import msgspec

from dshd.base.codec import Json
from dshd.sessions.events import usage_of
from dshd.sessions.usage import Usage

# DSH 0.2.1 logs that it asked for a title or a search, and not what that used.
ASKED_EVENTS = {"session/title-llm-request": "title", "web/deepseek-search-llm-request": "search"}
SIDE_EVENTS = {**ASKED_EVENTS, "session/title": "title", "compaction/summary": "compaction"}
BILLING_EVENTS = ("request/header", "llm/retry-started", "assistant/message", "assistant/attempt", *SIDE_EVENTS)


class Billed(NamedTuple):
    seq: int
    time_ms: int
    model: str
    usage: Usage
    purpose: str = "main"
    revises: bool = False  # It is the difference to an earlier figure for the same request.


class Billing(msgspec.Struct):
    model: str = ""
    step: list[Any] | None = None
    step_usage: Usage = Usage()

    def apply(self, event: Json) -> Billed | None:
        """As in DSH's own total, a later figure for one step replaces the earlier, unless a retry came between."""
        kind, data = event["type"], event["data"]
        if kind == "request/header":
            self.model = str(data["header"]["config"]["model"])
        elif kind == "llm/retry-started":
            self.step = None
        elif kind == "assistant/message":
            self.model = str(data["message"]["source"].get("model") or self.model)
        if (usage := usage_of(data)) is None:
            return None
        seq, time_ms = int(event["seq"]), int(event["time"])
        if kind in SIDE_EVENTS:
            return Billed(seq, time_ms, _model_named_in(data) or self.model, usage, SIDE_EVENTS[kind])
        revises = self.step == (step := [data["turn"], data["step"]])
        added = usage.minus(self.step_usage) if revises else usage
        self.step, self.step_usage = step, usage
        return Billed(seq, time_ms, self.model, added, revises=revises)


def _model_named_in(data: Json) -> str:
    """A side call may have a model of its own, which each kind of event keeps in another place."""
    for place in (data, data.get("route"), data.get("body"), data.get("source")):
        if isinstance(place, dict) and (model := place.get("model")):
            return str(model["model"] if isinstance(model, dict) else model)
    return ""
