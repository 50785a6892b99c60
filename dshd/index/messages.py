"""The index's operations: what each takes and gives."""

from dshd.base.messages import Count, Request, Shape

TRIES = 3  # The index may be thrown away at any moment.


class SessionRow(Shape):
    id: str
    cwd: str | None
    title: str | None
    turns: int
    usage: dict[str, int]
    own_usage: dict[str, int]
    modified_at: int
    format_version: int
    parent: str | None
    fork: bool
    subagent: bool
    problem: str | None


class SessionList(Shape):
    sessions: list[SessionRow]
    skipped: list[str]
    total: int


class ListSessions(Request[SessionList], tag="sessions"):
    limit: Count | None = None


class Progress(Shape):
    """In bytes of the logs that a command is waiting for."""

    done: int = 0
    total: int = 0


class ShowProgress(Request[Progress], tag="progress"):
    pass
