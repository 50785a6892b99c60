"""Fold a log for the index. Its state is small enough to store, so it can go on later. No I/O."""

import msgspec

from dshd.base.text import clip
from dshd.index.spending import SLOT_MS, Spending, Spent
from dshd.sessions import events
from dshd.sessions.billing import BILLING_EVENTS, Billed, Billing
from dshd.sessions.cursor import Cursor
from dshd.sessions.header import Header
from dshd.sessions.session import PROMPT_CHARS
from dshd.sessions.usage import Usage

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
    billing: Billing = msgspec.field(default_factory=Billing)
    inherited: Usage | None = None  # Once a fork's log has shown where it begins.
    spent: list[Spent] = []
    without_usage: dict[str, int] = {}

    def apply(self, event: events.Event, _frame: int) -> None:
        if isinstance(event, events.TurnStart | events.AssistantMessage):
            self.began_ms, self.active_ms = self.began_ms or event.time_ms, event.time_ms
        if isinstance(event, events.TurnStart):
            self.turns += 1
        elif isinstance(event, events.Title):
            self.title = clip(event.title, PROMPT_CHARS)
        elif isinstance(event, events.UserMessage) and not self.first_prompt and event.kind == "user":
            self.first_prompt = clip(event.text, PROMPT_CHARS)
        elif isinstance(event, events.WorkspaceChange):
            self.moved_to = event.cwd
        elif isinstance(event, events.TitleAsked | events.SearchAsked):
            self.without_usage[event.PURPOSE] = self.without_usage.get(event.PURPOSE, 0) + 1
        if billed := self.billing.apply(event):
            self._add(billed)
        if event.seq < self.header.seed_length or (isinstance(event, events.SeedEnd) and event.is_fork_point):
            self.inherited, self.spent, self.without_usage = self.usage, [], {}

    def _add(self, billed: Billed) -> None:
        if self.without_usage.get(billed.purpose):
            self.without_usage[billed.purpose] -= 1
        key, requests, usage = (billed.time_ms // SLOT_MS, billed.model, billed.purpose), 0, billed.usage
        if self.spent and self.spent[-1][:3] == key:
            last = self.spent.pop()
            requests, usage = last.requests, last.usage.plus(usage)
        self.spent.append(Spent(*key, requests + (not billed.revises), usage))

    @property
    def own_usage(self) -> Usage:
        """As DSH's own total, without side calls."""
        return Usage.total(spent.usage for spent in self.spent if spent.purpose == "main")

    @property
    def usage(self) -> Usage:
        return self.own_usage.plus(self.inherited or Usage())

    @property
    def spending(self) -> Spending:
        header, is_all_inherited = self.header, self.header.is_fork and self.inherited is None
        parent, spent = header.parent if header.is_subagent else None, [] if is_all_inherited else self.spent
        return Spending(header.id, parent, header.cwd, self.title, self.cursor.problem, self.without_usage, spent)
