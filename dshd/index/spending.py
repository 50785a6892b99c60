"""What one session spent, finely enough to price it later in any time zone."""

from typing import NamedTuple

from dshd.sessions.usage import Usage

SLOT_MS = 15 * 60_000  # Every time zone's days, and the peak hours, start on a quarter of an hour.


class Spent(NamedTuple):
    slot: int
    model: str
    purpose: str
    requests: int
    usage: Usage


class Spending(NamedTuple):
    session_id: str
    parent: str | None  # Only of a subagent.
    cwd: str | None
    title: str
    problem: str | None
    without_usage: dict[str, int]  # Side calls by purpose.
    spent: list[Spent]  # Without what a fork inherited.
