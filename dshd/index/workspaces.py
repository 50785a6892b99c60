"""The workspace that a folder belongs to, and the sessions that belong to a workspace.

A session belongs to the workspace that it began in, and to the one that DSH last moved it to. Links are followed,
so a folder that was renamed is the same workspace for as long as its old name leads to it.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.index.operations import Index
from dshd.platform.spelling import is_windows, workspace_identity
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
        identity_of = cache(real_identity)
        async for entry, header in self.catalog.with_headers(entries):
            for workspace in () if header.is_subagent else filter(None, (header.cwd, moves.get(entry.location))):
                newest.setdefault(identity_of(workspace), Newest(workspace, entry, header))
            if above[0] in newest:
                break
        if nearest := next((newest[name] for name in above if name in newest), None):
            return nearest
        beside = (real_identity(other) for name in above for other in folders_with(self.home, name))
        return next((newest[name] for name in beside if name in newest), None)

    async def logs_of(self, workspace: str, newest_first: Sequence[Entry] = ()) -> list[Entry]:
        """Newest first."""
        identity = real_identity(workspace)
        return [entry for entry, _ in (await self._logs_in([identity], newest_first))[identity]]

    async def logs_around(
        self, workspace: str, newest_first: Sequence[Entry] = (), apart_from: str | None = None
    ) -> list[Entry]:
        """What a session in this folder is told of and may search: the logs of it, and of the folders above it.

        Outside a repository nothing says where a project ends, so there only the nearest folder with sessions counts.
        """
        above, found = folders_up(workspace), []
        for logs in (await self._logs_in(above, newest_first)).values():
            others = [(entry, header) for entry, header in logs if header.id != apart_from]
            found += [entry for entry, _ in others]
            if not is_repository(above[-1]) and not all(header.is_subagent for _, header in others):
                break
        return sorted(set(found), reverse=True)

    async def _logs_in(
        self, folders: list[str], newest_first: Sequence[Entry]
    ) -> dict[str, list[tuple[Entry, Header]]]:
        """DSH names a project's folder after its workspace, so one header tells whether to read the others."""
        identity_of, moves = cache(real_identity), await self.index.known_moves()
        projects: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in newest_first or await self.catalog.newest_first():
            projects[entry.location.rsplit(os.sep, 2)[0]].append(entry)
        found: dict[str, list[tuple[Entry, Header]]] = {folder: [] for folder in folders}
        wanted = set(map(_letters_of, folders))
        for entries in projects.values():
            _, sample = await anext(self.catalog.with_headers(entries), (None, None))
            is_wanted = sample is not None and _letters_of(identity_of(sample.cwd)) in wanted
            candidates = entries if is_wanted else [entry for entry in entries if entry.location in moves]
            async for entry, header in self.catalog.with_headers(candidates):
                for folder in {identity_of(header.cwd), identity_of(moves.get(entry.location))} & found.keys():
                    found[folder].append((entry, header))
        return {folder: sorted(logs, key=lambda log: log[0], reverse=True) for folder, logs in found.items()}

    async def logs_open_to(self, session: Session, newest_first: Sequence[Entry] = ()) -> list[Entry]:
        """To the model of this session, newest first. Its own is among them."""
        await self.note_move(session)
        entries = newest_first or await self.catalog.newest_first()
        logs = {entry for entry in entries if entry.location == session.cursor.location}
        for workspace in filter(None, {session.folders.first, session.folders.workspace}):
            logs.update(await self.logs_around(workspace, entries, apart_from=session.id))
        return sorted(logs, reverse=True)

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
        own = map(real_identity, (header.cwd, (await self.index.known_moves()).get(entry.location)))
        is_here = here is not None and (is_by_folder or real_identity(here.workspace) in own)
        located = Located(header.id, header.cwd, is_here, here and here.workspace, here and here.header.id)
        newer = (other for other in entries if other > entry)
        if is_by_folder:
            newer = (other for other in newer if other.path.parent.parent == entry.path.parent.parent)
        if error := next(filter(None, map(self.catalog.newer_format_of, newer)), None):
            located.passed_over = error.message
        return located


def real_identity(folder: str | None) -> str:
    """A log may be from another system, and to ask a network share that is away can take long."""
    is_local = bool(folder) and os.path.isabs(folder or "") and is_windows(folder) == (os.name == "nt")
    is_share = (folder or "").startswith("\\\\")
    return workspace_identity(os.path.realpath(folder or "") if is_local and not is_share else folder)


def is_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def folders_up(folder: str) -> list[str]:
    """As far as the repository's root, so that one project is not taken for part of a workspace above it."""
    found = [real_identity(folder)]
    while not is_repository(found[-1]) and (parent := os.path.dirname(found[-1])) not in ("", found[-1]):
        found.append(parent)
    return found


def _letters_of(folder: str) -> str:
    """Equal for workspaces that DSH may keep in one project's folder."""
    return "".join(filter(str.isalnum, folder))


def no_workspace(folder: str) -> DshdError:
    fix = tr("go to the folder that DSH worked in; `{dshd} sessions` lists them")
    return DshdError(tr("no session has {folder} as its workspace", folder=folder), fix=fix, code="unknown-session")
