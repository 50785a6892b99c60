"""What a terminal shows while a command waits for logs to be read into the index."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dshd.base.language import tr
from dshd.index.messages import Progress, ShowProgress

QUIET_S = 0.5
POLL_S = 0.1


@contextmanager
def showing_progress(ask: Callable[[ShowProgress], Progress]) -> Iterator[None]:
    def draw() -> None:
        if not finished.wait(QUIET_S):
            from rich import progress
            from rich.console import Console

            with progress.Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
                task = bar.add_task(tr("Reading session logs"), total=None)
                while not finished.wait(POLL_S):
                    now = ask(ShowProgress())
                    if now.total:
                        bar.update(task, completed=now.done, total=now.total)

    finished, drawer = threading.Event(), threading.Thread(target=draw, daemon=True)
    drawer.start()
    try:
        yield
    finally:
        finished.set()
        drawer.join()
