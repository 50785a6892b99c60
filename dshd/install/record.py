"""install.json: what `setup` did, for `uninstall` and `doctor`, and how the shim can run dshd."""

from typing import Literal

import msgspec

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.platform import services
from dshd.platform.files import write_atomic


class ManifestEdit(msgspec.Struct, frozen=True):
    before: str | None  # None if `setup` made the profile.
    after: str


class Installation(msgspec.Struct, kw_only=True, rename="camel"):
    version: Literal[1] = 1
    installed_ms: int = 0  # When the shim last changed.
    command: list[str] = []
    dshd_version: str = ""  # Of what `command` runs.
    runtime: str | None = None  # Its folder, if the plugin brought it.
    service: str | None = None
    autostart: bool = False  # Whether the shim may start the daemon.
    profiles: dict[str, ManifestEdit] = {}
    left_out: list[str] = []  # Profiles that were there, and that `--profile` did not name.


def load(home: Home) -> Installation | None:
    try:
        return msgspec.json.decode(home.installation.read_bytes(), type=Installation)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise DshdError(
            tr("{installation} is damaged ({error})", installation=home.installation, error=error),
            fix=tr("delete it, then run `dshd setup`"),
        ) from error


def salvage(home: Home) -> Installation | None:
    """For what has to work whatever state the file is in."""
    try:
        return load(home)
    except (DshdError, OSError):
        manager = services.available(home)
        return Installation(service=manager.kind if manager and manager.is_enabled() else None)


def save(home: Home, installation: Installation) -> None:
    write_atomic(home.installation, msgspec.json.format(msgspec.json.encode(installation)) + b"\n", durable=True)
