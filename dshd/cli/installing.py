"""`setup`, `uninstall` and `doctor`."""

from dshd.base.text import plural
from dshd.cli.run import Run, say
from dshd.index.messages import ListSessions
from dshd.install import control, profiles, service, shim
from dshd.install.messages import ShowStatus


def setup(run: Run) -> None:
    home = run.home
    changes = shim.install(home, run.args.profile)
    restart_dsh = bool(changes)
    changes += service.install(home, login_service=not run.args.no_service)
    manager = service.owner(home)
    result = {"changes": changes, "restartDsh": restart_dsh, "service": manager and manager.kind}
    if run.emit_json({**result, "pid": control.running_pid(home)}):
        return
    _list_changes(changes, "dshd is already set up; nothing changed.")
    if not manager:
        why = "No login service was asked for" if run.args.no_service else "There is no service manager here"
        say(f"{why}, so DSH will start the daemon whenever it finds none.")
    say("Restart DSH if it is running, so that it loads the shim." if restart_dsh else "DSH needs no restart.")
    if profiles.DESKTOP not in profiles.existing(home):
        say("If you start using DSH's desktop app, open it once, quit it, and run `dshd setup` again.")
    elif restart_dsh:
        say("The desktop app owns its profile while it runs. If it was open, quit it and run `dshd setup` again.")


def uninstall(run: Run) -> None:
    changes = service.remove(run.home) + shim.remove(run.home)
    if run.emit_json({"changes": changes}):
        return
    _list_changes(changes, "dshd is not installed here; nothing changed.")
    if changes:
        say(f"Your rules, logs and stored outputs stay under {run.home.root}.")
        say("Restart DSH if it is running. It then sends every turn again, dropped ones too.")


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
    if not run.emit_json({"ok": not problems, "checks": [finding._asdict() for finding in findings]}):
        for finding in findings:
            verdict = "FAIL" if not finding.ok else "warn" if finding.fix else "note" if finding.note else "ok"
            say(f"{verdict:4}  {finding.name}: {finding.detail}")
            if finding.fix:
                say(f"      Fix: {finding.fix}")
        say(f"\n{plural(problems, 'problem')}." if problems else "\nNo problems.")
    return 1 if problems else 0
