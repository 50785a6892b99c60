"""Work in processes of low priority, where it cannot hold the interpreter against a hook and can use every core.

Each process ends with the task that waits for it.
"""

import asyncio
import math
import os
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from dshd.base.errors import DshdError
from dshd.base.language import tr, voice
from dshd.platform.processes import python_command

MOST_AT_ONCE = 4
# These are sizes of compressed logs. A megabyte is about half a second's work, and a process takes 0.2 s to start.
WORTH_PROCESSES_BYTES = 1 << 20
BATCH_BYTES = 6 << 20

T = TypeVar("T")
R = TypeVar("R")


@asynccontextmanager
async def _child(module: str, *arguments: str, output: int) -> AsyncIterator[Process]:
    command = [*python_command(module), *arguments]
    child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=output, stderr=output)
    try:
        yield child
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()


async def run_module(module: str, *arguments: str) -> None:
    """Its input stays open for as long as this process lives."""
    async with _child(module, *arguments, output=DEVNULL) as child:
        await child.wait()


async def call_in_process(function: Callable[[T], R], argument: T) -> R:
    """The function, its argument and its result have to survive pickling, which a `Text` does not."""
    async with _child("dshd.platform.worker", output=PIPE) as child:
        output, complaints = await child.communicate(pickle.dumps((voice.get(), function, argument)))
    if child.returncode:
        last_line = "".join(complaints.decode(errors="replace").strip().splitlines()[-1:])
        message = tr("a worker process ended with status {status}", status=child.returncode)
        fix = tr("try again, or run `{dshd} restart` if dshd was upgraded")
        raise DshdError(f"{message}: {last_line}" if last_line else message, fix=fix, code="internal")
    result: R = pickle.loads(output)
    return result


async def map_in_processes(
    function: Callable[[list[T]], list[R]], sizes: Mapping[T, int], take: Callable[[T, R], Any]
) -> None:
    """`function` is given the items in batches, and `take` each item with its result, in no order."""
    at_once = min(_cores(), MOST_AT_ONCE)
    slots = asyncio.Semaphore(at_once)

    async def work_on(batch: list[T]) -> None:
        async with slots:
            for item, result in zip(batch, await call_in_process(function, batch), strict=True):
                take(item, result)

    rounds = max(1, math.ceil(sum(sizes.values()) / (at_once * BATCH_BYTES)))
    tasks = [asyncio.create_task(work_on(batch)) for batch in _even_batches(sizes, rounds * at_once)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _even_batches(sizes: Mapping[T, int], count: int) -> list[list[T]]:
    batches: list[list[T]] = [[] for _ in range(count)]
    totals = [0] * count
    for item in sorted(sizes, key=sizes.__getitem__, reverse=True):
        lightest = totals.index(min(totals))
        batches[lightest].append(item)
        totals[lightest] += sizes[item]
    return [batch for batch in batches if batch]


def _cores() -> int:
    """Linux may allow a process only some of them."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
