"""A workspace's sessions, by what their events say. File times would not do: opening a session writes to its log."""

from collections.abc import Sequence
from typing import NamedTuple

from dshd.index.workspaces import Workspaces
from dshd.sessions.entries import Entry
from dshd.sessions.header import Header


class Neighbour(NamedTuple):
    entry: Entry
    header: Header
    began_ms: int  # Its first turn. 0 if it has had none.
    active_ms: int


async def neighbours_in(workspaces: Workspaces, entries: Sequence[Entry]) -> list[Neighbour]:
    """The user's own, the last active first."""
    found = [
        Neighbour(entry, digest.header, digest.began_ms, min(digest.active_ms, entry.modified_ns // 1_000_000 + 2000))
        for entry, digest in zip(entries, await workspaces.index.digests(entries), strict=True)
        if not isinstance(digest, str) and not digest.header.is_subagent
    ]
    return sorted(found, key=lambda neighbour: -neighbour.active_ms)
