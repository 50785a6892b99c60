"""The model requests in a log, with the usage that the provider reported for each. No I/O."""

from typing import Any, NamedTuple

import msgspec

from dshd.base.codec import Json
from dshd.sessions.events import Usage, usage_of


class Billed(NamedTuple):
    seq: int
    time_ms: int
    model: str
    usage: Usage
    is_compaction: bool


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
        if kind == "compaction/summary":
            return Billed(seq, time_ms, str(data.get("model", self.model)), usage, True)
        step = [data["turn"], data["step"]]
        added = usage.minus(self.step_usage) if step == self.step else usage
        self.step, self.step_usage = step, usage
        return Billed(seq, time_ms, self.model, added, False)


BILLING_EVENTS = ("request/header", "llm/retry-started", "assistant/message", "assistant/attempt", "compaction/summary")
