"""The sessions of a home, and the one that a user means."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from pathlib import Path

from cachetools import LRUCache

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.platform.files import literal
from dshd.platform.spelling import plain
from dshd.sessions.copies import logs_in, original_of
from dshd.sessions.entries import Entry, entry_in, subfolders
from dshd.sessions.header import Header
from dshd.sessions.ids import ID_PREFIX, SHORT_ID_CHARS, bare_id, folder_name
from dshd.sessions.tail import UnreadableLogError, open_log

MAX_HEADERS = 20_000
CANDIDATES_NAMED = 5
HEADERS_A_STEP = 16


class Catalog:
    def __init__(self, home: Home) -> None:
        self.root = literal(home.sessions)
        self._database = home.session_database
        self._headers: LRUCache[tuple[str, int], Header] = LRUCache(MAX_HEADERS)

    @property
    def is_stale(self) -> bool:
        """With its SQLite store, DSH no longer writes the logs that dshd goes by."""
        return self._database.exists()

    async def newest_first(self, project: Path | None = None) -> list[Entry]:
        """Every session's log, or those of one project folder."""
        return await asyncio.to_thread(lambda: logs_in([project] if project else subfolders(self.root)))

    def split_by_existence(self, folder: Path) -> tuple[list[Path], list[Path]]:
        """The files in `folder`, each named like a session's folder: those whose session exists, and the others."""
        files = list(folder.glob("*"))
        projects = subfolders(self.root) if files else []
        if not projects:
            return files, []  # More likely unmounted than emptied.
        sessions = {os.path.basename(session) for project in projects for session in subfolders(project)}
        return [file for file in files if file.name in sessions], [file for file in files if file.name not in sessions]

    def header(self, entry: Entry) -> Header:
        key = (entry.location, entry.inode)
        if key not in self._headers:
            with open_log(entry.path) as log:
                self._headers[key] = log.header()
        return self._headers[key]

    async def readable(self, project: Path | None = None) -> AsyncIterator[tuple[Entry, Header]]:
        """Newest first."""
        async for pair in self.with_headers(await self.newest_first(project)):
            yield pair

    async def with_headers(self, entries: Iterable[Entry]) -> AsyncIterator[tuple[Entry, Header]]:
        """The logs whose header can be read."""
        for number, entry in enumerate(entries, 1):
            with suppress(UnreadableLogError):
                yield entry, self.header(entry)
            if number % HEADERS_A_STEP == 0:
                await asyncio.sleep(0)

    def find(self, session_id: str) -> Entry | None:
        """The log of exactly this id, with or without its prefix."""
        if not session_id:
            return None
        projects = subfolders(self.root)
        for spelling in dict.fromkeys((session_id, ID_PREFIX + bare_id(session_id), bare_id(session_id) or session_id)):
            name = folder_name(spelling)
            if found := [entry for project in projects if (entry := entry_in(f"{project}{os.sep}{name}"))]:
                return original_of(found)
        return None

    async def id_of(self, name: str) -> str:
        return self.header(await self.resolve(name)).id

    async def name_to_type(self, session_id: str) -> str:
        """For a command that the user is to copy. An id that a shell would read as more than text is left to them."""
        name = bare_id(session_id)
        if not re.fullmatch(r"\w[\w.-]*", name):
            return "SESSION"
        with suppress(DshdError):
            if await self.id_of(name[:SHORT_ID_CHARS]) == session_id:
                return name[:SHORT_ID_CHARS]
        return session_id

    async def resolve(self, name: str) -> Entry:
        """`latest`, an id, or a prefix that only one id has."""
        if name == "latest":
            async for entry, header in self.readable():
                if not header.is_subagent:
                    return entry
            raise _unknown(
                tr("there is no session under {root}", root=plain(self.root)), tr("start one in DSH, or pass --home")
            )
        if exact := self.find(name):
            return exact
        prefix = folder_name(bare_id(name) or name)
        matches = [
            entry for entry in await self.newest_first() if prefix and bare_id(entry.folder_name).startswith(prefix)
        ]
        if len(matches) > 1:
            some = ", ".join(sorted(entry.folder_name for entry in matches)[:CANDIDATES_NAMED])
            message = tr(
                "{name!r} is ambiguous: {count} sessions start with it, such as {some}",
                name=name,
                count=len(matches),
                some=some,
            )
            raise DshdError(message, fix=tr("give more of the id"), code="ambiguous-session")
        if not matches:
            raise _unknown(
                tr("unknown session {name!r}: no id under {root} starts with it", name=name, root=plain(self.root)),
                tr("`{dshd} sessions`"),
            )
        return matches[0]

    def newer_format_of(self, entry: Entry) -> UnreadableLogError | None:
        """Why the log cannot be read, if DSH wrote it in a format that came after this dshd."""
        try:
            self.header(entry)
        except UnreadableLogError as error:
            return error if error.is_newer_format else None
        return None


def _unknown(message: str, fix: str) -> DshdError:
    return DshdError(message, fix=fix, code="unknown-session")
