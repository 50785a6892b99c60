"""`serve`, `call`, `start`, `stop`, `restart` and `status`."""

from dshd import __version__
from dshd.base import codec
from dshd.base.errors import DshdError
from dshd.base.text import plural
from dshd.cli.run import Run, say, warn
from dshd.health.messages import STORE_IS_FULL
from dshd.health.probes import unwritable
from dshd.install import control, profiles, service
from dshd.install.messages import ShowStatus, Status
from dshd.platform.client import BARRED, is_barred, ping


def serve(run: Run) -> None:
    from dshd.daemon import lifecycle

    lifecycle.serve(run.home)


def call(run: Run) -> int:
    """The reply as the socket would give it. The panel reads through this while the daemon is down."""
    import asyncio

    try:
        fields = codec.loads(run.args.request)
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise DshdError("REQUEST is not a JSON object", fix="""try '{"op": "rules"}'""", code="usage")
    run.args.json = True
    try:
        run.emit_json(asyncio.run(run.local.perform(run.local.parse(fields))), ok=True)
    except DshdError as error:
        run.emit_json({"ok": False, "error": {"code": error.code, "message": error.message, "fix": error.fix}})
        return 1
    return 0


def start(run: Run) -> None:
    started = service.start(run.home)
    pid = control.running_pid(run.home)
    if not run.emit_json({"running": True, "pid": pid}):
        say(f"dshd is {'' if started else 'already '}running (pid {pid}).")


def stop(run: Run) -> None:
    pid = service.stop(run.home)
    failures = unwritable(run.home) if pid else []
    for failure in failures:
        warn(f"Warning: {failure.message}. Until it can, plans and the ledger are not saved.")
    if not run.emit_json({"running": False, "pid": None}):
        holding = "" if failures else " Saved drops still hold."
        say(f"Stopped dshd (pid {pid}).{holding}" if pid else "dshd is not running.")


def restart(run: Run) -> None:
    service.stop(run.home)
    start(run)


def status(run: Run) -> int:
    """Exits 1 unless a daemon answers, so that scripts can test for one."""
    hello = ping(run.home)
    pid = hello.pid if hello else control.running_pid(run.home)
    if not hello:
        run.stay_local()
    facts, version = run.ask(ShowStatus()), hello.version if hello else None
    if not run.emit_json(
        facts, running=bool(pid), responding=bool(hello), pid=pid, version=version, home=str(run.home.root)
    ):
        if hello:
            say(f"dshd {hello.version} is running (pid {pid}) for {run.home.root}.")
            if hello.version != __version__:
                say(f"This command is version {__version__}; run `dshd setup` to finish the upgrade.")
        elif pid and is_barred(run.home):
            say(f"dshd is running (pid {pid}), but {BARRED}.")
        elif pid:
            say(f"dshd is running (pid {pid}) but does not answer. Try `dshd restart`.")
        else:
            say(f"dshd is not running for {run.home.root}. Try `dshd start`.")
        _describe(run, facts)
    return 0 if hello else 1


def _describe(run: Run, facts: Status) -> None:
    say(f"Drop rules for {plural(facts.sessions_with_rules, 'session')}.")
    if bare := facts.profiles_without_shim:
        say(f"DSH runs without dshd in profile {', '.join(bare)}: {profiles.advice(bare)}.")
    if facts.obstacle:
        say(f"Problem: {facts.obstacle.warning}.")
    if facts.store_is_full:
        say(f"Problem: {STORE_IS_FULL}.")
    for notice in facts.notices:
        say(f"In {run.home.settings.name}, {notice}" + ("" if notice.endswith("?") else "."))
    for notice in facts.handoffs:
        say(notice)
    for error in facts.errors:
        say(f"Broken, so its last good version holds: {error.message}")
    for failure in facts.failures:
        say(f"Problem: {failure.message}. See `dshd doctor`.")
