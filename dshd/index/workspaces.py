"""The workspace that a folder belongs to, and the sessions that belong to a workspace.

A session belongs to the workspace that it began in, and to the one that DSH last moved it to.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.index.operations import Index
from dshd.platform.spelling import workspace_identity
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import Entry, entry_in
from dshd.sessions.header import Header
from dshd.sessions.messages import Locate, Located
from dshd.sessions.session import Session
from dshd.sessions.workspace_list import folders_with


class Newest(NamedTuple):
    workspace: str
    entry: Entry
    header: Header


@dataclass(frozen=True)
class Workspaces:
    home: Home
    catalog: Catalog
    index: Index

    async def newest_in(self, folder: str, newest_first: Sequence[Entry] = ()) -> Newest | None:
        """The newest session of the nearest workspace that has the folder in it."""
        entries = newest_first or await self.catalog.newest_first()
        if found := await self._newest_known(folder, entries):
            return found
        await self.index.keeper.read(entries)  # Only the whole of a log tells whether its session has moved here.
        return await self._newest_known(folder, entries)

    async def _newest_known(self, folder: str, entries: Sequence[Entry]) -> Newest | None:
        above, moves, newest = folders_up(folder), await self.index.known_moves(), dict[str, Newest]()
        async for entry, header in self.catalog.with_headers(entries):
            for workspace in () if header.is_subagent else filter(None, (header.cwd, moves.get(entry.location))):
                newest.setdefault(workspace_identity(workspace), Newest(workspace, entry, header))
            if above[0] in newest:
                break
        if nearest := next((newest[name] for name in above if name in newest), None):
            return nearest
        beside = (workspace_identity(other) for name in above for other in folders_with(self.home, name))
        return next((newest[name] for name in beside if name in newest), None)

    async def logs_of(self, workspace: str, beside: Path, newest_first: Sequence[Entry] = ()) -> list[Entry]:
        """Newest first. `beside` is the log of any session of that workspace, and saves a look at other projects."""
        identity, project = workspace_identity(workspace), beside.parent.parent
        moves = await self.index.known_moves()
        moved = {location for location, target in moves.items() if workspace_identity(target) == identity}
        if moved:
            entries = newest_first or await self.catalog.newest_first()
        elif newest_first:
            entries = [entry for entry in newest_first if entry.location.startswith(f"{project}{os.sep}")]
        else:
            entries = await self.catalog.newest_first(project)
        return [
            entry
            async for entry, header in self.catalog.with_headers(entries)
            if entry.location in moved or workspace_identity(header.cwd) == identity
        ]

    async def note_move(self, session: Session) -> None:
        """Have the index know at once if this session has moved, and not only after its next round."""
        if session.folders.workspace != session.folders.first and (entry := entry_in(session.cursor.path.parent)):
            await self.index.keeper.read([entry], is_awaited=False)

    async def locate(self, request: Locate) -> Located:
        entries = await self.catalog.newest_first()
        is_by_folder = request.session == "here" and not self.catalog.find("here")
        here = await (self.newest_in if is_by_folder else self._newest_known)(request.folder, entries)
        if is_by_folder and here is None:
            raise no_workspace(request.folder)
        entry = here.entry if is_by_folder and here else await self.catalog.resolve(request.session)
        header = self.catalog.header(entry)
        own = map(workspace_identity, (header.cwd, (await self.index.known_moves()).get(entry.location)))
        is_here = here is not None and (is_by_folder or workspace_identity(here.workspace) in own)
        located = Located(header.id, header.cwd, is_here, here and here.workspace, here and here.header.id)
        newer = (other for other in entries if other > entry)
        if is_by_folder:
            newer = (other for other in newer if other.path.parent.parent == entry.path.parent.parent)
        if error := next(filter(None, map(self.catalog.newer_format_of, newer)), None):
            located.passed_over = error.message
        return located


def folders_up(folder: str) -> list[str]:
    """As far as the repository's root, so that one project is not taken for part of a workspace above it."""
    found = [workspace_identity(folder)]
    for path in (Path(folder), *Path(folder).parents):
        found.append(workspace_identity(str(path)))
        if os.path.exists(path / ".git"):
            break
    return found


def no_workspace(folder: str) -> DshdError:
    fix = tr("go to the folder that DSH worked in; `{dshd} sessions` lists them")
    return DshdError(tr("no session has {folder} as its workspace", folder=folder), fix=fix, code="unknown-session")
