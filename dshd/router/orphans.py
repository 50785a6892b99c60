"""Delete the originals of sessions that no longer exist."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from dshd.router.memory import ToolMemory
from dshd.sessions.ids import folder_name
from dshd.sessions.live import LiveSessions
from dshd.store.originals import Originals

GRACE_S = 30 * 24 * 3600  # A session that was only moved aside may come back.


async def collect_orphans(sessions: LiveSessions, originals: Originals, forget: Callable[[set[str]], None]) -> None:
    """`forget` is given the folder names of the sessions that have been missing for long."""
    if gone := await asyncio.to_thread(lambda: _long_gone(*sessions.catalog.split_by_existence(originals.owners))):
        started, heirs = time.time(), await _inherited_receipts(sessions)
        names = {marker.name for marker in gone}
        unused = await asyncio.to_thread(originals.release, lambda owner: folder_name(owner) in names, heirs)
        originals.delete_originals(unused, unchanged_since=started)
        await asyncio.to_thread(forget, names)
        for marker in gone:
            marker.unlink()
    if gone or originals.needs_measuring:
        await asyncio.to_thread(originals.measure)


def _long_gone(present: list[Path], missing: list[Path]) -> list[Path]:
    # An owner's marker is empty while its session exists, and otherwise dates from when that was first missed.
    for marker in present:
        if marker.stat().st_size:
            marker.write_bytes(b"")
    for marker in missing:
        if not marker.stat().st_size:
            marker.write_bytes(b"missing\n")
    return [marker for marker in missing if time.time() - marker.stat().st_mtime > GRACE_S]


async def _inherited_receipts(sessions: LiveSessions) -> dict[str, str]:
    """Receipt key to a fork whose log shows that result. An unreadable fork raises, as it may need anything."""
    heirs: dict[str, str] = {}
    async for entry, header in sessions.catalog.readable():
        if header.is_fork:
            heirs |= {item.key: header.id for item in (await sessions.at(entry.path)).reader(ToolMemory).shortened}
    return heirs
