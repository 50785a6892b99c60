"""`dshd serve`: lock, bind, reply, and only then look at history."""

import asyncio
import gc
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from dshd import __version__
from dshd.api.features import Features, Reporter
from dshd.api.operations import Operations
from dshd.base.errors import DshdError
from dshd.base.language import Voice, tr, voice
from dshd.base.paths import Home
from dshd.daemon import logs
from dshd.daemon.server import serving
from dshd.daemon.watcher import Watcher
from dshd.install import profiles
from dshd.install.control import running_pid
from dshd.platform import bundled
from dshd.platform.files import claim_folder
from dshd.platform.locks import daemon_lock
from dshd.platform.notify import feed_watchdog, notify
from dshd.platform.processes import when_asked_to_stop
from dshd.platform.transport import listener_of
from dshd.store.originals import Originals

LOOK_EVERY_S = 3
SETTLE_S = 0.05  # The client that started us gets its first reply before the first scan.


def serve(home: Home) -> None:
    claim_folder(home.own)
    # Binding would silently take the path from a live daemon, so the lock comes first and is held throughout.
    with ExitStack() as held:
        if listener_of(home.socket) or not held.enter_context(daemon_lock(home.daemon_lock)):
            message = tr(
                "dshd is already running for {root} (pid {running_pid})", root=home.root, running_pid=running_pid(home)
            )
            raise DshdError(message, fix=tr("`{dshd} restart` replaces it"))
        logs.configure(home.daemon_log)
        tune_interpreter()
        voice.set(Voice())  # The daemon's log is in English.
        asyncio.run(_run(Features(home, Reporter(logs.log_failure, logs.log_broken, logs.log_sweep))))


def tune_interpreter() -> None:
    """Keep the interpreter's own pauses well under a hook's deadline."""
    # Sessions are many small objects with no cycles among them, and one full collection of them can take 100 ms.
    gc.freeze()
    gc.set_threshold(5000, 10, 10_000)
    # A hook gives the interpreter up at each system call, and by default a busy thread keeps it for 5 ms each time.
    sys.setswitchinterval(0.0002)


async def _run(features: Features) -> None:
    background = asyncio.create_task(_watch(features))
    when_asked_to_stop(background.cancel)
    if bundled.runtime():
        features.background.start("removal", partial(_stop_when_unwanted, features.home, background.cancel))
    async with serving(Operations(features)):
        logs.log.info("daemon.started", pid=os.getpid(), version=__version__)
        notify("READY=1")
        feed_watchdog()
        await asyncio.wait([background])
        notify("STOPPING=1")
    logs.log.info("daemon.stopped", asked=background.cancelled())
    if not background.cancelled():
        background.result()
        raise DshdError(
            tr("{socket} was deleted, so nothing can reach this daemon", socket=features.home.socket),
            fix=tr("run `{dshd} start`"),
        )


async def _stop_when_unwanted(home: Home, stop: Callable[[], object]) -> None:
    """DSH runs no script when a plugin is removed. One look is not enough, as pnpm may be in the middle of its work."""
    looks_unwanted = 0
    while looks_unwanted < 2:
        await asyncio.sleep(LOOK_EVERY_S)
        looks_unwanted = 0 if await asyncio.to_thread(profiles.is_wanted, home) else looks_unwanted + 1
    stop()


async def _watch(features: Features) -> None:
    await asyncio.sleep(SETTLE_S)
    with suppress(OSError):  # On a read-only disk they can wait.
        await asyncio.to_thread(Originals(features.home).delete_half_written)
    await Watcher(features).run()
