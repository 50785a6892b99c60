"""Run one of dshd's modules as a process, which ends with the task that waits for it."""

import asyncio
from asyncio.subprocess import DEVNULL, PIPE

from dshd.platform.processes import python_command


async def run_module(module: str, *arguments: str, given: bytes | None = None) -> tuple[int, bytes]:
    """Its exit status and its output. With nothing given, its input stays open for as long as this process lives."""
    child = await asyncio.create_subprocess_exec(
        *python_command(module), *arguments, stdin=PIPE, stdout=DEVNULL if given is None else PIPE, stderr=DEVNULL
    )
    try:
        output = b"" if given is None else (await child.communicate(given))[0]
        return await child.wait(), output
    finally:
        if child.returncode is None:  # The daemon is stopping.
            child.kill()
            await child.wait()
