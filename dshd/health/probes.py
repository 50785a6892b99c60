"""Try now what the daemon may have to do later."""

import os
from collections.abc import Iterator
from pathlib import Path

from dshd.base.errors import FILE_FIX, reason_of
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.health.messages import Failure
from dshd.platform.files import open_private

PROBE_BYTES = 8192  # Some file systems keep a smaller file in its folder's entry, even when they are full.


def unwritable(home: Home) -> list[Failure]:
    """One for each cause, as a full disk fails in every folder."""
    causes: dict[str, Path] = {}
    for folder in _existing(home):
        if cause := _try_writing(folder):
            causes.setdefault(cause, folder)
    return [
        Failure("disk.unwritable", tr("{at} cannot be written: {cause}", at=at, cause=cause), FILE_FIX)
        for cause, at in causes.items()
    ]


def _existing(home: Home) -> Iterator[Path]:
    in_state = (home.plans, home.applied, home.receipts, home.owners, home.sweeps, home.actions)
    others = (home.totals, home.last_good, home.workspaces, home.outputs, home.logs, home.metrics.parent)
    return filter(Path.exists, (home.own, home.state, *in_state, *others))


def _try_writing(folder: Path) -> str | None:
    probe = folder / f".probe.{os.urandom(4).hex()}.{os.getpid()}.tmp"
    try:
        descriptor = open_private(probe, os.O_WRONLY)
        try:
            with open(descriptor, "wb") as file:
                file.write(os.urandom(PROBE_BYTES))
        finally:
            probe.unlink(missing_ok=True)
    except OSError as error:
        return reason_of(error)
    return None
