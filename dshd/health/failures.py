"""The daemon's recent failures, in the user's words. They are kept in memory, as the disk may be what fails."""

import threading

from cachetools import TTLCache

from dshd.base.errors import FILE_FIX, DshdError, cause_of
from dshd.base.language import tr
from dshd.health.messages import Failure

WINDOW_S = 3600
MAX_KINDS = 32
LOG_FIX = tr("read dshd/logs/daemon.jsonl in the DSH home")
CLEARS = tr("this clears in an hour, or with `{dshd} restart`")
OUTCOMES = {
    "plan.not_saved": tr("a session's plan was not saved"),
    "sweep.not_recorded": tr("a sweep was not recorded, so it did not run"),
    "receipt.lost": tr("the record of a shortened result is lost, so a drop may put its whole original back"),
    "original.not_stored": tr("an original was not stored, so its text is still sent"),
    "ledger.not_written": tr("the ledger was not written"),
    "session.not_followed": tr("a session's ledger lines or note were not brought up to date"),
    "router.not_stored": tr("an original was not stored, so a result was not shortened"),
    "graph.timed_out": tr("the decision graph took too long, and was passed over"),
    "graph.node_failed": tr("a node of the decision graph failed"),
    "watcher.restarting": tr("files could not be watched, so changes are noticed late"),
    "background.failed": tr("work in the background was left undone"),
    "request.failed": tr("a request failed"),
}


class Failures:
    def __init__(self) -> None:
        self._latest: TTLCache[str, tuple[int, str, str]] = TTLCache(MAX_KINDS, WINDOW_S)
        self._lock = threading.Lock()

    def note(self, event: str, error: BaseException) -> None:
        if not _is_expected(event, error):
            with self._lock:
                count, _, _ = self._latest.get(event, (0, "", ""))
                self._latest[event] = (count + 1, *cause_and_fix(error))

    def recent(self) -> list[Failure]:
        with self._lock:
            return [
                Failure(
                    event,
                    tr("{outcome} ({count}x): {cause}", outcome=_outcome(event), count=count, cause=cause),
                    tr("{fix}; {more}", fix=fix, more=CLEARS),
                )
                for event, (count, cause, fix) in list(self._latest.items())
            ]


def _is_expected(event: str, error: BaseException) -> bool:
    """Sessions get deleted, and a log that cannot be read is reported wherever it is listed."""
    is_gone = event == "watcher.restarting" and isinstance(error, FileNotFoundError)
    return is_gone or (event == "session.not_followed" and getattr(error, "code", None) == "unreadable-log")


def _outcome(event: str) -> str:
    kind, _, node = event.partition(":")
    outcome = OUTCOMES.get(kind, tr("the daemon met an error, logged as {kind}", kind=kind))
    return f'{outcome} ("{node}")' if node else outcome


def cause_and_fix(error: BaseException) -> tuple[str, str]:
    """Another exception's message could quote a conversation."""
    if isinstance(error, DshdError):
        return error.message, error.fix or LOG_FIX
    if isinstance(error, OSError) and error.strerror:
        return cause_of(error), FILE_FIX
    return type(error).__name__, LOG_FIX
