"""Keep a cache up with the logs, in a thread of its own."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from dshd.base.tasks import Worker
from dshd.index.messages import Progress
from dshd.sessions.entries import Entry

if TYPE_CHECKING:
    from dshd.index.cache import Cache

REST_RATIO = 2  # In the background it rests twice as long as it works.

C = TypeVar("C", bound="Cache")
T = TypeVar("T")


class Keeper(Generic[C]):
    def __init__(self, path: Path | None, open_cache: Callable[[Path | None], C]) -> None:
        """`open_cache` is called on first use, as SQLite is not needed to start."""
        self._path, self._open_cache = path, open_cache
        self._worker = Worker()
        self._filled_as: int | None = None
        self.progress = Progress()

    @cached_property
    def _cache(self) -> C:
        return self._open_cache(self._path)

    async def fill(self, entries: Sequence[Entry], *, is_awaited: bool = False) -> bool:
        """Given every log. False if there was nothing to do, as when an idle daemon comes by."""
        if self._is_filled(entries):
            return False
        await self.ask(lambda cache: cache.keep_only(entries))
        await self.read(entries, is_awaited=is_awaited)
        self._filled_as = hash(frozenset(entries))
        return True

    def _is_filled(self, entries: Sequence[Entry]) -> bool:
        return hash(frozenset(entries)) == self._filled_as and self._path is not None and self._path.exists()

    async def logs_behind(self, entries: Sequence[Entry]) -> int:
        return 0 if self._is_filled(entries) else len(await self.ask(lambda cache: cache.behind(entries)))

    async def read(self, entries: Sequence[Entry], *, is_awaited: bool = True) -> None:
        steps, started = self._cache.catch_up(entries), time.monotonic()
        while progress := await self._worker.run(lambda: next(steps, None)):
            if is_awaited:
                self.progress = progress if progress.done < progress.total else Progress()
            else:
                await asyncio.sleep(REST_RATIO * (time.monotonic() - started))
                started = time.monotonic()

    async def ask(self, query: Callable[[C], T]) -> T:
        cache = self._cache
        return await self._worker.run(lambda: query(cache))
