"""Sweep by itself when a session's context passes the user's ceiling."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from dshd.base.clock import now_ms
from dshd.base.language import counted, tr
from dshd.scalpel.plan import Plan
from dshd.scalpel.rules import Rule
from dshd.scalpel.sweep.journal import SweepJournal, Swept
from dshd.scalpel.sweep.timing import Timing
from dshd.sessions.session import Session
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings


class Ceiling:
    def __init__(
        self,
        journal: SweepJournal,
        settings: LastGood[Settings],
        is_cold: Callable[[Session], bool],
        tell: Callable[[Swept], None],
    ) -> None:
        self.journal, self._settings, self._is_cold, self._tell = journal, settings, is_cold, tell
        self._timings: WeakKeyDictionary[Session, Timing] = WeakKeyDictionary()
        # The latest line of each session's journal, and all that it has swept. The daemon is the only writer.
        self._known: WeakKeyDictionary[Session, tuple[Swept | None, frozenset[str]]] = WeakKeyDictionary()

    @property
    def tokens(self) -> int | None:
        return self._settings.current().sweep.ceiling_tokens

    def swept(self, session: Session) -> frozenset[str]:
        return self._read(session)[1]

    def hold(self, session: Session, rule: Rule, plan: Plan) -> None:
        """Before a request. Raises if the journal cannot be written, and then nothing is swept."""
        ceiling, keep_requests = self.tokens, self._settings.current().sweep.keep_requests
        if ceiling is None:
            return
        timing, (last, swept) = self._timings.setdefault(session, Timing()), self._read(session)
        sweep = timing.due(session, rule, plan, ceiling, keep_requests, is_cold=self._is_cold(session))
        tokens, was_told = plan.sent_tokens(session), last and not last.items and last.ceiling == ceiling
        if sweep or (tokens > ceiling and not was_told):
            items, after = (sorted(sweep.items), sweep.tokens_after) if sweep else ([], tokens)
            line = Swept(session.id, now_ms(), session.last_turn.number, ceiling, tokens, after, items)
            self.journal.record(line)
            self._known[session] = line, swept.union(items)
            self._tell(line)

    def notices(self, session: Session, tokens: int) -> list[str]:
        """Only while the session is above the ceiling, and the last search for a sweep was in vain."""
        last = self._read(session)[0]
        if last is None or last.items or last.ceiling != self.tokens or tokens <= last.ceiling:
            return []
        return [
            tr(
                "The context is above the ceiling of {ceiling:,} tokens, and a sweep could not free much now. It spares"
                " prompts, answers and the last {steps}. To make room at once, drop turns or their work.",
                ceiling=last.ceiling,
                steps=counted(self._settings.current().sweep.keep_requests, "step"),
            )
        ]

    def _read(self, session: Session) -> tuple[Swept | None, frozenset[str]]:
        if session not in self._known:
            lines = self.journal.of(session)
            self._known[session] = lines[-1] if lines else None, frozenset().union(*(line.items for line in lines))
        return self._known[session]
