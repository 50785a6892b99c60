"""`setup`, `uninstall` and `doctor`."""

from pathlib import Path

from dshd.base.text import plural
from dshd.cli.run import Run, say
from dshd.index.messages import ListSessions
from dshd.install import control, plugin, profiles, record, service, shim
from dshd.install.messages import ShowStatus
from dshd.platform import bundled
from dshd.platform.processes import typed_command


def setup(run: Run) -> None:
    home = run.home
    if runtime := bundled.runtime():
        _set_up_plugin(run, runtime)
        return
    was_plugins = bool((record.load(home) or record.Installation()).runtime)
    changes = shim.install(home, run.args.profile)
    restart_dsh = bool(changes)
    changes += service.install(home, login_service=not run.args.no_service, must_restart=was_plugins)
    manager = service.owner(home)
    result = {"changes": changes, "restartDsh": restart_dsh, "service": manager and manager.kind}
    if run.emit_json({**result, "pid": control.running_pid(home)}):
        return
    _list_changes(changes, "dshd is already set up; nothing changed.")
    if kept := profiles.with_plugin(home):
        say(f"The plugin stays in {', '.join(kept)}, and now uses this daemon.")
    if not manager:
        why = "No login service was asked for" if run.args.no_service else "There is no service manager here"
        say(f"{why}, so DSH will start the daemon whenever it finds none.")
    say("Restart DSH if it is running, so that it loads the shim." if restart_dsh else "DSH needs no restart.")
    if profiles.DESKTOP not in profiles.existing(home):
        say("If you start using DSH's desktop app, open it once, quit it, and run `dshd setup` again.")
    elif restart_dsh:
        say("The desktop app owns its profile while it runs. If it was open, quit it and run `dshd setup` again.")


def _set_up_plugin(run: Run, runtime: Path) -> None:
    changes = plugin.install(run.home, runtime)
    if not run.emit_json(
        {"changes": changes, "restartDsh": False, "service": None, "pid": control.running_pid(run.home)}
    ):
        _list_changes(changes, "dshd is already set up; nothing changed.")
        say("This dshd came with the plugin, so DSH starts it. To start it at login, use install.sh or install.ps1.")


def uninstall(run: Run) -> None:
    changes = service.remove(run.home) + shim.remove(run.home) + plugin.remove_unused(run.home)
    kept = profiles.with_plugin(run.home)
    if run.emit_json({"changes": changes, "profilesWithPlugin": kept}):
        return
    _list_changes(changes, "dshd is not installed here; nothing changed.")
    if changes:
        say(f"Your rules, logs and stored outputs stay under {run.home.root}.")
    if changes and not kept:
        say("Restart DSH if it is running. It then sends every turn again, dropped ones too.")
    if kept:
        say(f"The plugin is still in {', '.join(kept)}, and DSH sets it up again. Remove it on DSH's Plugins page.")


def _list_changes(changes: list[str], otherwise: str) -> None:
    say("\n".join(f"- {change[0].upper()}{change[1:]}." for change in changes) or otherwise)


def doctor(run: Run) -> int:
    from dshd.install import checks, facts
    from dshd.platform.client import ping

    hello = ping(run.home)
    if not hello:
        run.stay_local()
    status, listing = run.ask(ShowStatus()), run.ask(ListSessions(facts.SESSIONS_READ))
    max_store_mb = run.local.features.settings.current().router.max_store_mb
    findings = checks.judge(facts.gather(run.home, hello, status, listing, max_store_mb))
    problems = sum(not finding.ok for finding in findings)
    report = {"ok": not problems, "checks": [finding._asdict() for finding in findings]}
    if not run.emit_json(
        report, command=typed_command(run.home), launchers=bundled.runtime() and str(run.home.launchers)
    ):
        for finding in findings:
            verdict = "FAIL" if not finding.ok else "warn" if finding.fix else "note" if finding.note else "ok"
            say(f"{verdict:4}  {finding.name}: {finding.detail}")
            if finding.fix:
                say(f"      Fix: {finding.fix}")
        say(f"\n{plural(problems, 'problem')}." if problems else "\nNo problems.")
    return 1 if problems else 0
