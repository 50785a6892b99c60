"""A failure, as `status` gives it."""

from dshd.base.language import tr
from dshd.base.messages import Shape

STORE_IS_FULL = tr(
    "tool output is no longer shortened, as the stored originals are at their cap. Raise"
    " maxStoreMb under [router] in config.toml, or delete old sessions"
)


class Failure(Shape):
    event: str  # As in the daemon's log.
    message: str
    fix: str
