"""Find the logs under `sessions/<project>/<id>/`, and the one that a user means."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from dshd.base.errors import DshdError
from dshd.base.paths import Home
from dshd.platform.files import inode_of, literal
from dshd.platform.spelling import plain
from dshd.sessions.events import ID_PREFIX, Header, bare_id, folder_name
from dshd.sessions.tail import UnreadableLogError, open_log

LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
CURRENT_LOG_NAME = "session.v4.jsonl.zstd"
MAX_HEADERS = 20_000
CANDIDATES_NAMED = 5
HEADERS_A_STEP = 16
STALE_LOGS = "DSH keeps sessions in its SQLite store, so the logs are stale and dshd passes everything through"


class Entry(NamedTuple):
    """A log as it stands on disk. It compares equal for as long as the log is unchanged, and sorts by age."""

    modified_ns: int
    location: str  # A string, as making thousands of Paths would cost more than the scan.
    inode: int
    size: int

    @property
    def path(self) -> Path:
        return Path(self.location)


def subfolders(folder: str | Path) -> list[str]:
    try:
        with os.scandir(folder) as children:
            return [child.path for child in children if child.is_dir()]
    except OSError:
        return []


def entry_in(folder: str | Path) -> Entry | None:
    """A migration leaves the old log beside the new one; the highest version is the session."""
    try:
        logs = [(int(found[1] or 0), name) for name in os.listdir(folder) if (found := LOG_NAME.fullmatch(name))]
        return _entry_at(f"{folder}{os.sep}{max(logs)[1]}") if logs else None
    except OSError:
        return None


def _entry_at(location: str) -> Entry:
    facts = os.stat(location)
    return Entry(facts.st_mtime_ns, location, inode_of(facts), facts.st_size)


class Catalog:
    def __init__(self, home: Home) -> None:
        self.root = literal(home.sessions)
        self._database = home.session_database
        self._headers: LRUCache[tuple[str, int], Header] = LRUCache(MAX_HEADERS)

    @property
    def is_stale(self) -> bool:
        """With its SQLite store, DSH no longer writes the logs that dshd goes by."""
        return self._database.exists()

    def scan(self, project: Path | None = None) -> Iterator[Entry]:
        """Every log, or those of one project folder, in no order."""
        for parent in [project] if project else subfolders(self.root):
            for folder in subfolders(parent):
                try:
                    yield _entry_at(f"{folder}{os.sep}{CURRENT_LOG_NAME}")  # Nearly always right, and saves a listing.
                except OSError:
                    if entry := entry_in(folder):
                        yield entry

    async def newest_first(self, project: Path | None = None) -> list[Entry]:
        return await asyncio.to_thread(sorted, self.scan(project), reverse=True)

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
        for number, entry in enumerate(await self.newest_first(project), 1):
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
                return max(found)
        return None

    async def resolve(self, name: str) -> Entry:
        """`latest`, an id, or a prefix that only one id has."""
        if name == "latest":
            async for entry, header in self.readable():
                if not header.is_subagent:
                    return entry
            raise _unknown(f"there is no session under {plain(self.root)}", "start one in DSH, or pass --home")
        if exact := self.find(name):
            return exact
        prefix = folder_name(bare_id(name) or name)
        matches = [
            entry for entry in await self.newest_first() if prefix and bare_id(_folder_of(entry)).startswith(prefix)
        ]
        if len(matches) > 1:
            some = ", ".join(sorted(map(_folder_of, matches))[:CANDIDATES_NAMED])
            message = f"{name!r} is ambiguous: {len(matches)} sessions start with it, such as {some}"
            raise DshdError(message, fix="give more of the id", code="ambiguous-session")
        if not matches:
            raise _unknown(
                f"unknown session {name!r}: no id under {plain(self.root)} starts with it", "see `dshd sessions`"
            )
        return matches[0]


def _folder_of(entry: Entry) -> str:
    return entry.location.rsplit(os.sep, 2)[1]


def _unknown(message: str, fix: str) -> DshdError:
    return DshdError(message, fix=fix, code="unknown-session")
