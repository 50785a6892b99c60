"""Delete what dshd keeps for sessions that no longer exist."""

import asyncio
import os
import time
from pathlib import Path

from dshd.daemon.state import State
from dshd.sessions.catalog import subfolders
from dshd.sessions.events import bare_id, folder_name

GRACE_S = 24 * 3600  # A session that was only moved aside may come back.


def _split_by_existence(state: State, folder: Path) -> tuple[list[Path], list[Path]]:
    """The files in `folder`, each named like a session's folder: those whose session exists, and the others."""
    files = list(folder.glob("*"))
    projects = subfolders(state.home.sessions) if files else []
    if not projects:
        return files, []  # More likely unmounted than emptied.
    sessions = {os.path.basename(session) for project in projects for session in subfolders(project)}
    return [file for file in files if file.name in sessions], [file for file in files if file.name not in sessions]


def forget_orphaned_answers(state: State) -> None:
    """That of a session with a rule stays: its signature is how a fork finds the rule."""
    with_rules = {folder_name(key) for key in state.rules.current()}
    for path in _split_by_existence(state, state.home.answers)[1]:
        if bare_id(path.name) not in with_rules:
            path.unlink(missing_ok=True)


async def collect_orphaned_outputs(state: State) -> None:
    store = state.store
    present, missing = _split_by_existence(state, state.home.owners)
    # An owner's marker is empty while its session exists, and otherwise dates from when that was first missed.
    for marker in present:
        if marker.stat().st_size:
            marker.write_bytes(b"")
    for marker in missing:
        if not marker.stat().st_size:
            marker.write_bytes(b"missing\n")
    gone = [marker for marker in missing if time.time() - marker.stat().st_mtime > GRACE_S]
    if gone:
        started = time.time()
        heirs = await _inherited_records(state)
        names = {marker.name for marker in gone}
        unused = await asyncio.to_thread(store.release, lambda owner: folder_name(owner) in names, heirs)
        store.delete_originals(unused, unchanged_since=started)
        for marker in gone:
            marker.unlink()
    if gone or store.needs_measuring:
        store.set_measured(await asyncio.to_thread(store.measure))


async def _inherited_records(state: State) -> dict[str, str]:
    """Receipt key to a fork whose log shows that result. An unreadable fork raises, as it may need anything."""
    heirs: dict[str, str] = {}
    for entry, header in state.catalog.readable(state.catalog.newest_first()):
        if header.is_fork:
            heirs |= {item.key: header.id for item in (await state.index.load(entry.path)).state.tools.shortened}
        await asyncio.sleep(0)
    return heirs
