"""The logs that were written since dshd last looked. History from before its first run is left alone."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dshd.platform.files import make_private_dir
from dshd.sessions.entries import Entry

CLOCK_SLACK_NS = 2_000_000_000


class RecentLogs:
    def __init__(self, marker: Path) -> None:
        self._marker = marker
        self._since_ns = marker.stat().st_mtime_ns if marker.exists() else None

    @property
    def since_ms(self) -> int:
        return (self._since_ns or 0) // 10**6

    def begin(self) -> None:
        if self._since_ns is None:
            self.mark(time.time_ns(), on_disk=True)

    def among(self, entries: Iterable[Entry]) -> list[Entry]:
        """Covers lost watcher events, and the time while no daemon ran."""
        if self._since_ns is None:
            return []
        return [entry for entry in entries if entry.modified_ns > self._since_ns - CLOCK_SLACK_NS]

    def mark(self, time_ns: int, *, on_disk: bool) -> None:
        self._since_ns = time_ns
        if on_disk:
            with suppress(OSError):  # After a restart, more is looked at than need be.
                make_private_dir(self._marker.parent)
                self._marker.touch()
                os.utime(self._marker, ns=(time_ns, time_ns))
