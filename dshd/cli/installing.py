"""`setup`, `uninstall` and `doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING

from dshd.base.language import counted, sentence, tr
from dshd.cli.run import Run, say
from dshd.index.messages import ListSessions
from dshd.install import control, plugin, profiles, record, service, shim
from dshd.install.messages import ShowStatus
from dshd.platform import bundled
from dshd.platform.processes import typed_command

if TYPE_CHECKING:
    from dshd.install.checks import Finding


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
    _list_changes(changes, tr("dshd is already set up; nothing changed."))
    if kept := profiles.with_plugin(home):
        say(tr("The plugin stays in {kept}, and now uses this daemon.", kept=", ".join(kept)))
    if not manager:
        why = tr("No login service was asked for") if run.args.no_service else tr("There is no service manager here")
        say(tr("{why}, so DSH will start the daemon whenever it finds none.", why=why))
    say(tr("Restart DSH if it is running, so that it loads the shim.") if restart_dsh else tr("DSH needs no restart."))
    if profiles.DESKTOP not in profiles.existing(home):
        say(tr("If you start using DSH's desktop app, open it once, quit it, and run `dshd setup` again."))
    elif restart_dsh:
        say(tr("The desktop app owns its profile while it runs. If it was open, quit it and run `dshd setup` again."))


def _set_up_plugin(run: Run, runtime: Path) -> None:
    changes = plugin.install(run.home, runtime)
    if not run.emit_json(
        {"changes": changes, "restartDsh": False, "service": None, "pid": control.running_pid(run.home)}
    ):
        _list_changes(changes, tr("dshd is already set up; nothing changed."))
        say(
            tr("This dshd came with the plugin, so DSH starts it. To start it at login, use install.sh or install.ps1.")
        )


def uninstall(run: Run) -> None:
    changes = service.remove(run.home) + shim.remove(run.home) + plugin.remove_unused(run.home)
    kept = profiles.with_plugin(run.home)
    if run.emit_json({"changes": changes, "profilesWithPlugin": kept}):
        return
    _list_changes(changes, tr("dshd is not installed here; nothing changed."))
    if changes:
        say(tr("Your rules, logs and stored outputs stay under {root}.", root=run.home.root))
    if changes and not kept:
        say(tr("Restart DSH if it is running. It then sends every turn again, dropped ones too."))
    if kept:
        say(
            tr(
                "The plugin is still in {kept}, and DSH sets it up again. Remove it on DSH's Plugins page.",
                kept=", ".join(kept),
            )
        )


def _list_changes(changes: list[str], otherwise: str) -> None:
    say("\n".join(f"- {sentence(change)}" for change in changes) or otherwise)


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
    report = {"ok": not problems, "checks": [finding.to_json() for finding in findings]}
    if not run.emit_json(
        report, command=typed_command(run.home), launchers=bundled.runtime() and str(run.home.launchers)
    ):
        for finding in findings:
            say(
                tr(
                    "{verdict}  {check}: {detail}",
                    verdict=_verdict(finding),
                    check=finding.title,
                    detail=finding.detail,
                )
            )
            if finding.fix:
                say(tr("      Fix: {fix}", fix=finding.fix))
        say("\n" + sentence(counted(problems, "problem")) if problems else tr("\nNo problems."))
    return 1 if problems else 0


def _verdict(finding: "Finding") -> str:
    """All four are as wide as each other."""
    if not finding.ok:
        return tr("FAIL")
    if finding.fix:
        return tr("warn")
    return tr("note") if finding.note else tr("ok  ")
