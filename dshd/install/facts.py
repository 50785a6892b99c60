"""What `doctor` looks at. This gathers; `checks.py` judges."""

import re
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.messages import Hello
from dshd.base.paths import Home
from dshd.health.heartbeats import Heartbeat, ShimReport, read_heartbeats
from dshd.index.messages import SessionList
from dshd.install import bundle, profiles, record, service
from dshd.install.control import running_pid
from dshd.install.messages import Status
from dshd.platform.client import is_barred
from dshd.platform.files import exposure
from dshd.platform.processes import find_program
from dshd.platform.transport import address_of
from dshd.sessions import workspace_list
from dshd.store import jsonl
from dshd.store.originals import Originals

SESSIONS_READ = 200
RIVALS = ("dsh-scalpel", "dsh-memory-router")
VERSION_TIMEOUT_S = 30


@dataclass(frozen=True)
class Facts:
    home: Home
    now: float
    hello: Hello | None
    status: Status
    pid: int | None
    is_barred: bool
    exposed: list[tuple[str, str]]  # How others can reach a path, and the fix.
    installed_at: float | None
    has_plugin: bool
    is_plugins: bool  # The plugin brought the daemon.
    record_error: DshdError | None
    service: tuple[str, bool] | None  # The manager, and whether the service is enabled.
    dsh_versions: list[str]
    profiles: list[profiles.Profile]
    shim_version: str | None
    stale_shims: list[Path]
    heartbeats: list[Heartbeat]
    running: list[ShimReport]
    faults: list[Json]
    listing: SessionList
    stored_bytes: int
    max_stored_bytes: float
    rivals: list[tuple[str, Path]]
    knows_workspace_list: bool


def gather(home: Home, hello: Hello | None, status: Status, listing: SessionList, max_store_mb: float) -> Facts:
    installation, record_error, manager = None, None, None
    try:
        installation, manager = record.load(home), service.owner(home)
    except DshdError as error:
        record_error = error
    heartbeats = read_heartbeats(home)
    return Facts(
        home=home,
        now=time.time(),
        hello=hello,
        status=status,
        pid=running_pid(home),
        is_barred=not hello and is_barred(home),
        exposed=_exposed(home),
        installed_at=installation.installed_ms / 1000 if installation else None,
        has_plugin=bool(profiles.with_plugin(home)),
        is_plugins=bool(installation and installation.runtime),
        record_error=record_error,
        service=(manager.kind, manager.is_enabled()) if manager else None,
        dsh_versions=_dsh_versions(heartbeats),
        profiles=profiles.survey(home, installation or record.Installation()),
        shim_version=next(
            filter(None, (_read_json(folder / "package.json").get("version") for folder in _shims(home))), None
        ),
        stale_shims=_stale_shims(home),
        heartbeats=[beat for beat in heartbeats if beat in _latest_of_each_profile(heartbeats) or beat.is_alive],
        running=[beat.report for beat in heartbeats if beat.is_alive],
        faults=jsonl.last(home.shim_trace, 1000),
        listing=listing,
        stored_bytes=Originals(home).measure(),
        max_stored_bytes=max_store_mb * 2**20,
        rivals=_rivals(home),
        knows_workspace_list=workspace_list.is_understood(home),
    )


def _read_json(path: Path) -> Json:
    with suppress(OSError, ValueError):
        value = codec.loads(path.read_bytes())
        if isinstance(value, dict):
            return value
    return {}


def _shims(home: Home) -> list[Path]:
    """The plugin's first."""
    return [*(profiles.shim_in(home, name) for name in profiles.with_plugin(home)), home.shim]


def _stale_shims(home: Home) -> list[Path]:
    """Of those that `setup` installed."""
    plugins = profiles.with_plugin(home)
    linked = [profiles.shim_in(home, name) for name in profiles.existing(home) if name not in plugins]
    copies = list(filter(Path.exists, linked))
    return [folder for folder in (home.shim, *copies) if not bundle.is_current(folder)] if copies or not plugins else []


def _exposed(home: Home) -> list[tuple[str, str]]:
    socket = address_of(home.socket)
    paths = dict.fromkeys((home.own, home.outputs, socket.parent, socket))
    return list(filter(None, (exposure(path) for path in paths if path.exists())))


def _latest_of_each_profile(newest_first: list[Heartbeat]) -> list[Heartbeat]:
    latest: dict[str, Heartbeat] = {}
    for beat in newest_first:
        latest.setdefault(beat.report.profile, beat)
    return list(latest.values())


def _dsh_versions(heartbeats: list[Heartbeat]) -> list[str]:
    """The desktop app brings a DSH of its own, which need not be the one on the PATH."""
    reported = {beat.report.profile: beat.report.dsh_version for beat in _latest_of_each_profile(heartbeats)}
    desktop = reported.pop(profiles.DESKTOP, None)
    return list(dict.fromkeys(filter(None, [_version_on_path() or next(iter(reported.values()), None), desktop])))


def _version_on_path() -> str | None:
    """Asked of DSH itself where possible: one that is too old skips the shim, which then cannot report."""
    with suppress(OSError, subprocess.SubprocessError):
        if dsh := find_program("dsh"):
            said = subprocess.check_output(
                [dsh, "--version"],
                encoding="utf-8",
                errors="replace",
                timeout=VERSION_TIMEOUT_S,
                stdin=subprocess.DEVNULL,
            )
            found = re.search(r"\d+\.\d+\.\d+\S*", said)
            return found[0] if found else None
    return None


def _rivals(home: Home) -> list[tuple[str, Path]]:
    """A plugin is loaded by a profile's bundles, or by a row in a patch file."""
    loaded: dict[Path, str] = {}
    for name in profiles.existing(home):
        with suppress(DshdError):
            if found := profiles.read_manifest(home, name):
                loaded[home.profiles / name / profiles.MANIFEST] = str(profiles.bundles_of(found[1]))
    for patch in (home.root / "cordis.patch.yml", *home.profiles.glob("*/cordis.patch.yml")):
        with suppress(OSError):
            loaded[patch] = re.sub(r"(?m)(?:^|\s)#.*", "", patch.read_text("utf-8", errors="replace"))
    return [(rival, path) for path, text in loaded.items() for rival in RIVALS if rival in text]
