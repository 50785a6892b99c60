"""The logs that a replay is given."""

import asyncio
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.cli.run import Run
from dshd.platform.files import literal
from dshd.sessions.entries import entry_in


def named_logs(run: Run) -> list[Path]:
    return _find_logs([_path_of(run, name) for name in run.args.paths] or [run.home.sessions])


@contextmanager
def progress_bar(doing: str, total: int) -> Iterator[Callable[[], None]]:
    """Gives what moves it on by one. Only a terminal shows it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        yield partial(bar.advance, bar.add_task(doing, total=total))


def _path_of(run: Run, name: str) -> Path:
    return (
        Path(name)
        if os.path.exists(name) or os.path.basename(name) != name
        else asyncio.run(run.local.features.catalog.resolve(name)).path
    )


def _find_logs(paths: list[Path]) -> list[Path]:
    logs = []
    for path in paths:
        full = literal(Path(os.path.abspath(path)))
        found = (
            [full] if full.is_file() else [entry.path for folder, _, _ in os.walk(full) if (entry := entry_in(folder))]
        )
        if not found:
            raise DshdError(
                tr("there is no session log under {path}", path=path), fix=tr("name a folder of logs, or a session")
            )
        logs += sorted(found)
    return list(dict.fromkeys(logs))
