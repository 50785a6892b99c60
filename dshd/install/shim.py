"""Install the shim into a home's profiles, and remove it. Both return what they changed, in words."""

import os
import shutil
from contextlib import suppress

from dshd import __version__
from dshd.base.clock import now_ms
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.base.userfile import BrokenFileError
from dshd.install import bundle, profiles, record
from dshd.platform.processes import python_command


def install(home: Home, chosen: list[str] | None) -> list[str]:
    """With no choice made: the profiles that exist, and the stock ones that DSH would make on first use."""
    names = chosen or sorted({*profiles.existing(home), *profiles.STOCK_APPS})
    edits = {name: profiles.plan(home, name) for name in names if name not in profiles.with_plugin(home)}
    installation = record.load(home) or record.Installation()
    installation.command, installation.dshd_version, installation.runtime = python_command(), __version__, None
    installation.profiles |= {name: edit for name, edit in edits.items() if edit.after != edit.before}
    installation.left_out = sorted({*profiles.existing(home)} - {*names, *installation.profiles})
    record.save(home, installation)  # First, so that `uninstall` can undo a setup that fails halfway.

    changes = [tr("copied the shim to {shim}", shim=home.shim)] if bundle.copy_to(home.shim) else []
    if changed := [name for name, edit in edits.items() if profiles.install(home, name, edit)]:
        changes.append(tr("added the shim to DSH's profiles: {changed}", changed=", ".join(changed)))
    if changes or not installation.installed_ms:
        installation.installed_ms = now_ms()
        record.save(home, installation)
    return changes


def remove(home: Home) -> list[str]:
    edits = (record.salvage(home) or record.Installation()).profiles
    # These can be made again. They go first, which on a full disk makes room to rewrite the manifests.
    for index in (home.index, home.search_index):
        with suppress(OSError):
            index.unlink()
    shutil.rmtree(home.heartbeats, ignore_errors=True)
    changed = []
    for name in sorted({*profiles.existing(home)} - {*profiles.with_plugin(home)}):
        try:
            if profiles.remove(home, name, edits.get(name)):
                changed.append(name)
        except BrokenFileError:
            if os.path.lexists(profiles.shim_in(home, name)):
                raise
    changes = [tr("removed the shim from DSH's profiles: {changed}", changed=", ".join(changed))] if changed else []
    if bundle.remove(home.shim):
        changes.append(tr("deleted {shim}", shim=home.shim))
    home.installation.unlink(missing_ok=True)
    home.stopped.unlink(missing_ok=True)
    return changes
