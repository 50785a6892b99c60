"""The model requests in a log, with the usage that the provider reported for each. No I/O."""

from typing import Any, NamedTuple

import msgspec

from dshd.sessions.events import (
    AssistantMessage,
    CompactionSummary,
    Event,
    FailedAttempt,
    RequestHeader,
    RetryStarted,
    SearchAsked,
    SideCall,
    Title,
    TitleAsked,
)
from dshd.sessions.usage import Usage

BILLING_EVENTS = (
    *(RequestHeader, RetryStarted, AssistantMessage, FailedAttempt),
    *(Title, TitleAsked, SearchAsked, CompactionSummary),
)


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

    def apply(self, event: Event) -> Billed | None:
        if isinstance(event, AssistantMessage):
            self.model = event.model or self.model
            return self._attempt(event)
        if isinstance(event, FailedAttempt):
            return self._attempt(event)
        if isinstance(event, SideCall) and (usage := event.usage):
            return Billed(event.seq, event.time_ms, event.model or self.model, usage, event.PURPOSE)
        if isinstance(event, RequestHeader):
            self.model = event.settings.config.model
        elif isinstance(event, RetryStarted):
            self.step = None
        return None

    def _attempt(self, event: AssistantMessage | FailedAttempt) -> Billed | None:
        """As in DSH's own total, a later figure for one step replaces the earlier, unless a retry came between."""
        usage, step = event.usage, [event.data.turn, event.data.step]
        if usage is None:
            return None
        revises = self.step == step and event.data.step is not None
        added = usage.minus(self.step_usage) if revises else usage
        self.step, self.step_usage = step, usage
        return Billed(event.seq, event.time_ms, self.model, added, revises=revises)
