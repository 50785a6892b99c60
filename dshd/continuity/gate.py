"""Whether a message gets the note. Everything here comes from the log, so it holds across restarts. No I/O."""

from dshd.continuity.intent import Intent
from dshd.continuity.note import fingerprint
from dshd.continuity.work import Work
from dshd.sessions.session import Session
from dshd.sessions.turns import Said
from dshd.store.settings import InjectSettings

MINUTE_MS = 60_000


def may_be_told(settings: InjectSettings, session: Session) -> bool:
    header = session.header
    return settings.enabled and header.cwd is not None and not (header.is_subagent or header.is_fork)


def is_open(settings: InjectSettings, session: Session) -> bool:
    return not (
        session.resumed
        or (settings.first_turns and session.user_messages >= settings.first_turns)
        or (settings.once_per_session and session.notes)
    )


def asks_for_it(settings: InjectSettings, intent: Intent, *, is_first: bool) -> bool:
    """Later in a session, "continue" is about that session. As its first message it can only mean an earlier one."""
    is_enough = (is_first and settings.first_message) or not settings.strict_state
    return intent == "state" or (intent == "mixed" and is_enough)


def is_recent(settings: InjectSettings, work: Work, now_ms: int) -> bool:
    return now_ms - work.time_ms <= settings.max_age_hours * 60 * MINUTE_MS


def was_just_sent(settings: InjectSettings, note: str, sent: list[Said], now_ms: int) -> bool:
    return any(
        now_ms - earlier.message.time_ms < settings.repeat_after_minutes * MINUTE_MS
        and fingerprint(earlier.text) == fingerprint(note)
        for earlier in sent
    )
