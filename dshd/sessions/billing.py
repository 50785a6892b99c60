"""The one stream of billed requests: those in a log, with the usage that the provider reported for each. No I/O."""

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
from dshd.sessions.usage import Model, Usage

BILLING_EVENTS = (
    *(RequestHeader, RetryStarted, AssistantMessage, FailedAttempt),
    *(Title, TitleAsked, SearchAsked, CompactionSummary),
)


class Billed(NamedTuple):
    seq: int
    time_ms: int
    model: Model
    usage: Usage
    purpose: str = "main"


class Billing(msgspec.Struct):
    model: Model = Model()
    step: list[Any] | None = None
    latest: Billed | None = None  # Of that step.
    replaced: Billed | None = None  # The earlier figure for the request that `apply` has just given, which is now void.

    def apply(self, event: Event) -> Billed | None:
        self.replaced = None
        if isinstance(event, AssistantMessage):
            self.model = self._completed(event.model)
            return self._attempt(event)
        if isinstance(event, FailedAttempt):
            return self._attempt(event)
        if isinstance(event, SideCall) and event.usage:
            return Billed(event.seq, event.time_ms, self.model_of(event), event.usage, event.PURPOSE)
        if isinstance(event, RequestHeader):
            self.model = Model(event.settings.config.provider or "", event.settings.config.model)
        elif isinstance(event, RetryStarted):
            self.step = None
        return None

    def model_of(self, call: SideCall) -> Model:
        return self._completed(call.model)

    def _completed(self, named: Model) -> Model:
        """What an event leaves out is as in the session's requests."""
        if named.provider and named.name:
            return named
        return Model(named.provider or self.model.provider, named.name or self.model.name)

    def _attempt(self, event: AssistantMessage | FailedAttempt) -> Billed | None:
        """As in DSH's own total, a later figure for one step replaces the earlier, unless a retry came between."""
        usage, step = event.usage, [event.data.turn, event.data.step]
        if usage is None:
            return None
        if self.step == step and event.data.step is not None:
            self.replaced = self.latest
        self.step, self.latest = step, Billed(event.seq, event.time_ms, self.model, usage)
        return self.latest
