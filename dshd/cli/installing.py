"""`setup` and `uninstall`."""

from dshd import __version__
from dshd.cli.run import Run, say
from dshd.daemon import control
from dshd.daemon.client import ping
from dshd.install import shim


def setup(run: Run) -> None:
    home = run.home
    changes = shim.install(home, run.args.profile)
    restart_dsh = bool(changes)
    hello = ping(home)
    if not hello or hello["version"] != __version__:
        control.stop_detached(home)
        control.start_detached(home)
        changes.append("started the daemon")
    if run.emit_json({"changes": changes, "restartDsh": restart_dsh, "pid": control.running_pid(home)}):
        return
    _list_changes(changes, "dshd is already set up; nothing changed.")
    say("Restart DSH if it is running, so that it loads the shim." if restart_dsh else "DSH needs no restart.")


def uninstall(run: Run) -> None:
    changes = shim.remove(run.home)
    if control.stop_detached(run.home):
        changes.append("stopped the daemon")
    if run.emit_json({"changes": changes}):
        return
    _list_changes(changes, "dshd is not installed here; nothing changed.")
    if changes:
        say(f"Your rules, logs and stored outputs stay under {run.home.root}.")
        say("Restart DSH if it is running. It then sends every turn again, dropped ones too.")


def _list_changes(changes: list[str], otherwise: str) -> None:
    say("\n".join(f"- {change[0].upper()}{change[1:]}." for change in changes) or otherwise)
