"""Fold a log for the index. Its state is small enough to store, so it can go on later. No I/O."""

import msgspec

from dshd.base.clock import HOUR_MS, MINUTE_MS
from dshd.base.keys import heading
from dshd.index.spending import Pause, Spending, Spent, Stretch
from dshd.sessions import events
from dshd.sessions.billing import BILLING_EVENTS, Billed, Billing
from dshd.sessions.cursor import Cursor
from dshd.sessions.header import Header
from dshd.sessions.session import PROMPT_CHARS
from dshd.sessions.turns import makers_of
from dshd.sessions.usage import Usage

SHORTEST_PAUSE_MS = 4 * MINUTE_MS  # No provider's cache is gone sooner.
PAUSES_KEPT = 20
WARM_SHARE = 0.9

digested_events = events.parser_of(
    *BILLING_EVENTS, events.TurnStart, events.SeedEnd, events.WorkspaceChange, events.UserMessage
)


class Digest(msgspec.Struct):
    header: Header
    cursor: Cursor
    title: str = ""
    first_prompt: str = ""
    moved_to: str | None = None  # The workspace that DSH last moved it to.
    turns: int = 0
    began_ms: int = 0  # Its first turn.
    active_ms: int = 0  # The model's last reply, or the last turn's start.
    has_dshds_messages: bool = False  # A note, or a step that a follow-up made.
    billing: Billing = msgspec.field(default_factory=Billing)
    inherited: list[Stretch] = []
    latest: Stretch = msgspec.field(default_factory=Stretch)
    by_minute: list[Spent] = []  # The last hour of its own requests. Here a slot is a minute.
    pauses: list[Pause] = []

    def apply(self, event: events.Event, _frame: int) -> None:
        is_past_seed = 0 < self.header.seed_length <= event.seq and not self.inherited
        if is_past_seed or (isinstance(event, events.SeedEnd) and event.is_fork_point):
            self.inherited.append(self.latest)
            self.latest, self.by_minute, self.pauses = Stretch(), [], []
        self._describe(event)
        self._bill(event)

    def _describe(self, event: events.Event) -> None:
        if isinstance(event, events.TurnStart | events.AssistantMessage):
            self.began_ms, self.active_ms = self.began_ms or event.time_ms, event.time_ms
        if isinstance(event, events.TurnStart):
            self.turns += 1
        elif isinstance(event, events.Title):
            self.title = heading(event.title, PROMPT_CHARS)
        elif isinstance(event, events.UserMessage):
            self.has_dshds_messages |= event.kind == "dshd"
            if not self.first_prompt and event.kind == "user":
                self.first_prompt = heading(event.text, PROMPT_CHARS)
        elif isinstance(event, events.WorkspaceChange):
            self.moved_to = event.cwd

    def _bill(self, event: events.Event) -> None:
        if isinstance(event, events.TitleAsked | events.SearchAsked):
            self._add(Billed(event.seq, event.time_ms, self.billing.model_of(event), Usage(), f"{event.PURPOSE}-asked"))
        last, billed = self.billing.latest, self.billing.apply(event)
        if last and billed and billed.time_ms - last.time_ms >= SHORTEST_PAUSE_MS:
            self._note_pause(last, billed)
        if self.billing.replaced:
            self._add(self.billing.replaced, is_void=True)
        if billed:
            self._add(billed)
        if isinstance(event, events.AssistantMessage):
            self.latest.first_reply = self.latest.first_reply or f"{event.message_id}@{event.time_ms}"
            if not billed and event.was_interrupted:
                self._add(Billed(event.seq, event.time_ms, self.billing.model, Usage(), "interrupted"))
            elif not billed and makers_of(event.content):
                self.has_dshds_messages = True

    def _note_pause(self, last: Billed, request: Billed) -> None:
        extends = (
            request.purpose == "main" and request.model == last.model and request.usage.prompt >= last.usage.prompt
        )
        if extends and last.usage.cache_read:  # Some providers never report a hit.
            was_warm = request.usage.cache_read >= WARM_SHARE * last.usage.prompt
            self.pauses = [*self.pauses, Pause(last.model, request.time_ms - last.time_ms, was_warm)][-PAUSES_KEPT:]

    def _add(self, billed: Billed, *, is_void: bool = False) -> None:
        new = Spent.on(billed.time_ms, billed.model, billed.purpose, billed.usage)
        _add_to(self.latest.spent, new, is_void=is_void)
        _add_to(self.by_minute, Spent(billed.time_ms // MINUTE_MS, *new[1:]), is_void=is_void)
        self.forget_minutes_before(billed.time_ms - HOUR_MS)

    def forget_minutes_before(self, time_ms: int) -> None:
        while self.by_minute and self.by_minute[0].slot < time_ms // MINUTE_MS:
            del self.by_minute[0]

    @property
    def own_usage(self) -> Usage:
        """As DSH's own total, without side calls."""
        return _main_usage([self.spending.own])

    @property
    def usage(self) -> Usage:
        return _main_usage([*self.inherited, self.latest])

    @property
    def spending(self) -> Spending:
        """Until a fork's log shows where its own part begins, all of it is inherited."""
        header = self.header
        is_all_inherited = header.is_fork and not self.inherited
        own, inherited = (Stretch(), [self.latest]) if is_all_inherited else (self.latest, self.inherited)
        return Spending(1, header.id, header.created_ms, header.cwd, header.parent, header.is_subagent, own, inherited)


def _main_usage(stretches: list[Stretch]) -> Usage:
    return Usage.total(spent.usage for stretch in stretches for spent in stretch.spent if spent.purpose == "main")


def _add_to(rows: list[Spent], new: Spent, *, is_void: bool) -> None:
    for at in reversed(range(len(rows))):
        old = rows[at]
        if old.slot < new.slot:
            break
        if old.group == new.group:
            if is_void:
                rest = Spent(*new.group, old.requests - 1, old.usage.minus(new.usage))
                rows[at : at + 1] = [rest] if rest.requests else []
            else:
                rows[at] = Spent(*new.group, old.requests + 1, old.usage.plus(new.usage))
            return
    if not is_void:
        rows.append(new)
