"""A workspace's sessions, by what their events say. File times would not do: opening a session writes to its log."""

from pathlib import Path
from typing import NamedTuple

from dshd.index.operations import Index
from dshd.platform.spelling import workspace_identity
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import Entry
from dshd.sessions.events import Header


class Neighbour(NamedTuple):
    entry: Entry
    header: Header
    began_ms: int  # Its first turn. 0 if it has had none.
    active_ms: int


async def neighbours_in(catalog: Catalog, index: Index, project: Path, cwd: str) -> list[Neighbour]:
    """The user's own, the last active first. Two workspaces can share a project folder."""
    entries = await catalog.newest_first(project)
    found = [
        Neighbour(entry, digest.header, digest.began_ms, min(digest.active_ms, entry.modified_ns // 1_000_000 + 2000))
        for entry, digest in zip(entries, await index.digests(entries), strict=True)
        if not isinstance(digest, str)
        if workspace_identity(digest.header.cwd) == workspace_identity(cwd) and not digest.header.is_subagent
    ]
    return sorted(found, key=lambda neighbour: -neighbour.active_ms)
