"""An installation that the plugin made. DSH owns the profiles then, and the plugin's own shim runs `setup`."""

import shutil
from contextlib import suppress
from pathlib import Path

from dshd import __version__
from dshd.base.clock import now_ms
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.install import control, profiles, record, service
from dshd.platform import bundled
from dshd.platform.client import ping
from dshd.platform.files import claim_folder, write_atomic
from dshd.platform.locks import edit_lock
from dshd.platform.processes import python_command


def install(home: Home, runtime: Path) -> list[str]:
    """Make this runtime the one that runs the daemon. Returns what changed, in words."""
    claim_folder(home.own)
    with edit_lock(home.setup_lock):
        installation, hello = record.salvage(home) or record.Installation(), ping(home)
        is_new = installation.runtime != str(runtime)
        was_running = control.running_pid(home) is not None
        launcher = bundled.launcher_in(home)
        write_atomic(launcher, bundled.launcher_text(runtime).encode())
        launcher.chmod(0o700)
        if was_running and (is_new or not hello or hello.version != __version__):
            service.stop(home)
        installation.command, installation.runtime = python_command(), str(runtime)
        installation.dshd_version, installation.autostart = __version__, True
        installation.installed_ms = now_ms() if is_new else installation.installed_ms
        record.save(home, installation)
        changes = [tr("set up the plugin's Python in {runtime}", runtime=runtime)] if is_new else []
        if service.start(home):
            changes.append(tr("restarted the daemon") if was_running else tr("started the daemon"))
        delete_runtimes(home, but=runtime)
        return changes


def delete_runtimes(home: Home, but: Path | None = None) -> bool:
    """Whether there was one. Those whose names start with a dot are being unpacked."""
    unused = [folder for folder in home.runtimes.glob("[!.]*") if folder != but]
    for folder in unused:
        with suppress(OSError):  # Windows keeps one that is in use, until the next time.
            shutil.rmtree(folder.rename(folder.with_name(f"unused-{now_ms()}")))
    return bool(unused)


def remove_unused(home: Home) -> list[str]:
    """For `uninstall`. A plugin that is still there would only unpack its Python again."""
    if profiles.with_plugin(home):
        return []
    shutil.rmtree(home.launchers, ignore_errors=True)
    return [tr("deleted the plugin's Python in {runtimes}", runtimes=home.runtimes)] if delete_runtimes(home) else []
