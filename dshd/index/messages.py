"""The index's operations: what each takes and gives."""

from dshd.base.messages import Count, Name, Request, Shape

TRIES = 3  # The index may be thrown away at any moment.


class SessionRow(Shape):
    id: str
    cwd: str | None
    title: str | None
    turns: int
    usage: dict[str, int]
    own_usage: dict[str, int]
    created_at: int
    modified_at: int
    format_version: int
    parent: str | None
    fork: bool
    subagent: bool
    problem: str | None
    prompt: str  # The first.
    cost: float | None = None  # With its subagents. None if its model has no price.
    subagents_cost: float = 0.0


class SessionList(Shape):
    sessions: list[SessionRow]
    skipped: list[str]
    total: int
    currency: str = ""


class ListSessions(Request[SessionList], tag="sessions"):
    limit: Count | None = None
    folder: Name | None = None  # Only those of the workspace that this belongs to.


class Progress(Shape):
    """In bytes of the logs that a command is waiting for."""

    done: int = 0
    total: int = 0


class ShowProgress(Request[Progress], tag="progress"):
    pass
