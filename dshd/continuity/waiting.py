"""Whom a saved hand-over is for, and until when. No I/O."""

import math
from collections.abc import Iterable

from dshd.base.language import counted, tr
from dshd.continuity import handoff
from dshd.continuity.neighbours import Neighbour
from dshd.continuity.saved import Handoff
from dshd.sessions.session import Session
from dshd.store.settings import InjectSettings

HOUR_MS = 3_600_000
MIN_HOURS = 24


def lifetime_ms(settings: InjectSettings) -> int:
    return round(max(settings.max_age_hours, MIN_HOURS) * HOUR_MS)


def has_expired(waiting: Handoff, settings: InjectSettings, now_ms: int) -> bool:
    return now_ms - waiting.saved_ms > lifetime_ms(settings)


def addressee(waiting: Handoff, neighbours: Iterable[Neighbour]) -> Neighbour | None:
    """The first new session since it was saved, whether or not it reached that one."""
    later = (other for other in neighbours if other.began_ms >= waiting.saved_ms and not other.header.is_fork)
    return min(later, key=lambda other: other.began_ms, default=None)


def is_shown_in(session: Session, waiting: Handoff) -> bool:
    since = (sent.text for sent in session.notes if sent.message.time_ms >= waiting.saved_ms)
    return any(handoff.title(waiting.session_id) in text for text in since)


def notice(waiting: Handoff, meant_for: Neighbour | None, settings: InjectSettings, now_ms: int) -> str:
    which = tr("The hand-over from {session_id} for {cwd}", session_id=waiting.session_id, cwd=waiting.cwd)
    if has_expired(waiting, settings, now_ms):
        return tr(
            "{which} expired unused. To save it again: `{dshd} handoff {session_id} --next`.",
            which=which,
            session_id=waiting.session_id,
        )
    hours = counted(math.ceil((waiting.saved_ms + lifetime_ms(settings) - now_ms) / HOUR_MS), "hour")
    left = tr("It expires in {hours}.", hours=hours)
    if meant_for is None:
        return tr("{which} waits for the next new session there. {left}", which=which, left=left)
    return tr(
        "{which} missed the start of {id}, which gets it with its next message. No other will. {left}",
        which=which,
        id=meant_for.header.id,
        left=left,
    )
