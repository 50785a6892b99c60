"""How long each provider's cache has lasted for this user, kept at hand for the hooks."""

import time

from dshd.base.clock import now_ms
from dshd.costs.caches import Lifetime, Silence, lifetime_of
from dshd.index.operations import Index
from dshd.index.spending import Pause
from dshd.sessions.session import Session
from dshd.sessions.usage import Model

FRESH_S = 60


class Lifetimes:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._pauses: list[Pause] = []
        self._known: dict[Model, Lifetime] = {}
        self._learnt_at: float | None = None

    async def learn(self) -> None:
        """From the logs that the index has read so far."""
        self._pauses = await self._index.keeper.ask(lambda database: database.pauses())
        self._known, self._learnt_at = {}, time.monotonic()

    async def keep_fresh(self) -> None:
        if self._learnt_at is None or time.monotonic() - self._learnt_at > FRESH_S:
            await self.learn()

    def of(self, model: Model) -> Lifetime:
        if model not in self._known:
            self._known[model] = lifetime_of(model, self._pauses)
        return self._known[model]

    def silence_of(self, session: Session) -> Silence:
        last = session.billing.latest
        return Silence(now_ms() - last.time_ms, self.of(last.model)) if last else Silence(0, self.of(session.model))

    def is_cold(self, session: Session) -> bool:
        return self.silence_of(session).has_cooled

    async def has_expired(self, session: Session) -> bool:
        """As `is_cold`, for a caller that can wait."""
        await self.keep_fresh()
        return self.is_cold(session)
