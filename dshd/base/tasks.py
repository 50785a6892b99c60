"""Work that must not keep a hook waiting."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

LULL_S = 0.1  # The hooks of one step follow each other faster than this, and a model thinks for longer.
LONGEST_WAIT_S = 2.0

OnFailure = Callable[[str, BaseException], None]
T = TypeVar("T")


class Worker:
    """One thread, so that its jobs need no lock among themselves."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    async def run(self, job: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, copy_context().run, job)


class Lull:
    """Upkeep waits for a gap between hooks, as each thread at work slows them down."""

    def __init__(self) -> None:
        self._begins_at = 0.0

    def interrupt(self) -> None:
        self._begins_at = time.monotonic() + LULL_S

    async def wait(self) -> None:
        deadline = time.monotonic() + LONGEST_WAIT_S
        while (left_s := min(self._begins_at, deadline) - time.monotonic()) > 0:  # noqa: ASYNC110 - it is a timer.
            await asyncio.sleep(left_s)


class Background:
    def __init__(self, on_failure: OnFailure) -> None:
        self._on_failure = on_failure
        self._running: dict[Hashable, asyncio.Task[None]] = {}

    def start(self, key: Hashable, work: Callable[[], Awaitable[object]]) -> None:
        """Unless the same is under way already, so that tasks cannot pile up."""
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._run(key, work))

    async def _run(self, key: Hashable, work: Callable[[], Awaitable[object]]) -> None:
        try:
            await work()
        except Exception as error:
            self._on_failure("background.failed", error)
        finally:
            del self._running[key]
