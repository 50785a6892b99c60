"""A failure, as `status` gives it."""

from dshd.base.messages import Shape


class Failure(Shape):
    event: str  # As in the daemon's log.
    message: str
    fix: str
