"""Works ahead when files change. Its events are hints: every query checks the files for itself.

Each watched folder costs a watch and some time on the event loop, so nothing is watched recursively: only the folders
of the user's files, the recent projects, and the sessions in use.
"""

import asyncio
import os
import time
from collections.abc import Callable, Set
from contextlib import suppress
from pathlib import Path

import watchfiles
from cachetools import TTLCache

from dshd.api.features import Features
from dshd.daemon.logs import log, set_level
from dshd.install import profiles
from dshd.platform.mounts import WATCHES_TREES, has_native_events
from dshd.sessions.entries import entry_in, subfolders

RESCAN_S = 60.0
IDLE_RESCAN_S = 300.0  # While nothing stirs. With 5,000 sessions, a rescan takes a sixth of a second.
RETRY_S = 1.0
OVERLAP_S = 1.0
STEP_MS = 250  # The watcher's thread wakes this often; the default of 50 would cost 0.2% of a core.
POLL_MS = 5000
ACTIVE_S = 1800
MAX_ACTIVE_SESSIONS = 64
MAX_PROJECTS = 256
FLOOD = 1000


class Watcher:
    def __init__(self, features: Features) -> None:
        self._features = features
        self._root = features.catalog.root
        self._polls = not has_native_events(features.home.root)
        self._active: TTLCache[Path, None] = TTLCache(MAX_ACTIVE_SESSIONS, ACTIVE_S)
        self._changed: set[Path] = set()
        self._wake = asyncio.Event()
        self._watched: Set[Path] = set()
        # A watch is ended by its event. Cancelling its task would not do: from anyio 4.17 on, a cancelled task waits
        # for its thread, and watchfiles tells that thread to stop only once the wait is over.
        self._pumps: dict[asyncio.Task[None], asyncio.Event] = {}
        self._bare_profiles: list[str] = []
        features.sessions.when_used(lambda log: self._note_active(log.parent))

    def _note_active(self, folder: Path) -> None:
        if folder not in self._active:
            self._changed.add(folder)
            self._wake.set()
        self._active[folder] = None

    async def run(self) -> None:
        """Until the daemon's socket is gone, which leaves it of no use to anyone."""
        next_rescan = 0.0
        self._wake.set()
        try:
            while self._features.home.socket.exists():
                now, has_stirred = time.monotonic(), self._wake.is_set() or self._polls
                self._wake.clear()
                if rescan := now >= next_rescan:
                    next_rescan = now + IDLE_RESCAN_S
                if has_stirred:
                    next_rescan = min(next_rescan, now + RESCAN_S)
                try:
                    await self._work(rescan)
                except Exception as error:
                    self._features.on_failure("upkeep.failed", error)
                with suppress(TimeoutError):
                    async with asyncio.timeout(next_rescan - time.monotonic()):
                        await self._wake.wait()
        finally:
            await self._stop_pumps()

    async def _work(self, rescan: bool) -> None:
        changed, self._changed = self._changed, set()
        if len(changed) > FLOOD:  # The kernel's queue may have overflowed, which it does not report.
            changed = {self._root}
        sessions = {folder for path in changed if (folder := self._session_folder(path)) and folder.is_dir()}
        self._active.update(dict.fromkeys(sessions))
        rescan = rescan or any(map(self._is_watched_folder, changed))
        if rescan or not (WATCHES_TREES or sessions <= self._watched) or not self._file_folders() <= self._watched:
            await self._watch(await asyncio.to_thread(self._folders, list(self._active)))

        features = self._features
        for file in features.user_files:
            file.current()
        set_level(features.settings.current().daemon.log_level)
        features.background.start(features.rules.generation, features.planner.save_changed)
        await features.lull.wait()
        await features.follow_changed([entry for folder in sessions if (entry := entry_in(folder))])
        if rescan:
            for path in await features.follow_missed():
                self._note_active(path.parent)
            self._notice_profiles()
            await features.tidy()

    def _notice_profiles(self) -> None:
        """Only `setup` changes a profile: the desktop app may have its own open."""
        bare = profiles.without_shim(self._features.home)
        if bare and bare != self._bare_profiles:
            log.warning("profile.without_shim", profiles=bare)
        self._bare_profiles = bare

    def _is_watched_folder(self, path: Path) -> bool:
        """One that was deleted and made again needs a new watch, and may have filled before it gets one."""
        has_own_watch = path in self._watched and not (WATCHES_TREES and self._root in path.parents)
        return has_own_watch or self._root in (path, path.parent)

    def _session_folder(self, path: Path) -> Path | None:
        return next((folder for folder in (path, path.parent) if folder.parent.parent == self._root), None)

    def _file_folders(self) -> set[Path]:
        """A watch on a file goes deaf after the first save by rename, and editing a link's target gives no event."""
        files = [path for file in self._features.user_files for path in (file.path, Path(os.path.realpath(file.path)))]
        return {path.parent for path in files if path.parent.is_dir()}

    def _folders(self, active: list[Path]) -> set[Path]:
        """To poll a project is to look at each of its sessions, so there new ones are left to hooks and the rescan."""
        projects = [] if self._polls else sorted(subfolders(self._root), key=_modified, reverse=True)[:MAX_PROJECTS]
        return set(filter(Path.is_dir, (*self._file_folders(), self._root, *map(Path, projects), *active)))

    async def _watch(self, folders: Set[Path]) -> None:
        """The old watches run on for a moment, as they may be holding changes that they have not reported yet."""
        in_tree = {folder for folder in folders if WATCHES_TREES and folder.is_relative_to(self._root)}
        old_stops, self._watched = list(self._pumps.values()), folders
        self._start_pump(folders - in_tree, recursive=False)
        if in_tree:
            self._start_pump({self._root}, recursive=True)
        await asyncio.sleep(0)
        for stop in old_stops:
            asyncio.get_running_loop().call_later(OVERLAP_S, stop.set)
        log.debug("watcher.watching", folders=len(folders))

    def _start_pump(self, folders: Set[Path], *, recursive: bool) -> None:
        stop = asyncio.Event()
        pump = asyncio.create_task(self._pump_events(folders, stop, recursive=recursive))
        self._pumps[pump] = stop
        pump.add_done_callback(self._pumps.pop)

    async def _pump_events(self, folders: Set[Path], stop: asyncio.Event, *, recursive: bool) -> None:
        as_watched = _respelling(folders)
        try:
            async for changes in watchfiles.awatch(
                *folders,
                watch_filter=None,
                stop_event=stop,
                recursive=recursive,
                step=STEP_MS,
                debounce=STEP_MS,
                rust_timeout=0,
                force_polling=self._polls,  # Left to choose, watchfiles polls everything under WSL.
                poll_delay_ms=POLL_MS,
            ):
                self._changed.update(as_watched(Path(path)) for _, path in changes)
                self._wake.set()
        except Exception as error:  # A folder vanished, a name is not UTF-8, or the system is out of watches.
            self._features.on_failure("watcher.restarting", error)
            await asyncio.sleep(RETRY_S)
            self._changed.add(self._root)
            self._wake.set()

    async def _stop_pumps(self) -> None:
        for pump, stop in self._pumps.items():
            stop.set()
            pump.cancel()  # The pump may be waiting to try again.
        await asyncio.gather(*self._pumps, return_exceptions=True)


def _respelling(folders: Set[Path]) -> Callable[[Path], Path]:
    """macOS reports a path with its links resolved. This gives it back as it was watched."""
    spellings = {Path(os.path.realpath(folder)): folder for folder in folders}
    return lambda path: spellings.get(path.parent, path.parent) / path.name


def _modified(folder: str) -> float:
    try:
        return os.stat(folder).st_mtime
    except OSError:
        return 0.0
