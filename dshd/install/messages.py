"""The `status` operation: what it takes and gives."""

from dshd.base.messages import Breakage, Obstacle, Request, Shape
from dshd.health.messages import Failure


class Status(Shape):
    pid: int
    version: str
    indexed_sessions: int  # How many sessions are in memory.
    sessions_with_rules: int
    profiles_without_shim: list[str]
    logs_are_stale: bool
    notices: list[str]
    errors: list[Breakage]
    handoffs: list[str]  # A sentence on each that has not arrived.
    failures: list[Failure] = []
    obstacle: Obstacle | None = None
    store_is_full: bool = False


class ShowStatus(Request[Status], tag="status"):
    pass
