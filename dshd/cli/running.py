"""`serve`, `call`, `start`, `stop`, `restart` and `status`."""

from collections.abc import Iterator

from dshd import __version__
from dshd.base import codec
from dshd.base.errors import DshdError
from dshd.base.language import counted, sentence, tr, voice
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
        raise DshdError(tr("REQUEST is not a JSON object"), fix="""try '{"op": "rules"}'""", code="usage")
    run.args.json = True
    try:
        request = run.local.parse(voice.get().to_json() | fields)
        run.emit_json(asyncio.run(run.local.perform(request)), ok=True)
    except DshdError as error:
        run.emit_json({"ok": False, "error": error.to_json()})
        return 1
    return 0


def start(run: Run) -> None:
    started = service.start(run.home)
    pid = control.running_pid(run.home)
    if not run.emit_json({"running": True, "pid": pid}):
        say(
            tr("dshd is running (pid {pid}).", pid=pid)
            if started
            else tr("dshd is already running (pid {pid}).", pid=pid)
        )


def stop(run: Run) -> None:
    pid = service.stop(run.home)
    failures = unwritable(run.home) if pid else []
    for failure in failures:
        warn(tr("Warning: {message}. Until it can, plans and the ledger are not saved.", message=failure.message))
    if not run.emit_json({"running": False, "pid": None}):
        stopped = (
            tr("Stopped dshd (pid {pid}).", pid=pid)
            if failures
            else tr("Stopped dshd (pid {pid}). Saved drops still hold.", pid=pid)
        )
        say(stopped if pid else tr("dshd is not running."))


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
            say(
                tr(
                    "dshd {version} is running (pid {pid}) for {root}.",
                    version=hello.version,
                    pid=pid,
                    root=run.home.root,
                )
            )
            if hello.version != __version__:
                say(
                    tr(
                        "This command is version {version}; run `dshd setup` to finish the upgrade.",
                        version=__version__,
                    )
                )
        elif pid and is_barred(run.home):
            say(tr("dshd is running (pid {pid}), but {barred}.", pid=pid, barred=BARRED))
        elif pid:
            say(tr("dshd is running (pid {pid}) but does not answer. Try `{dshd} restart`.", pid=pid))
        else:
            say(tr("dshd is not running for {root}. Try `{dshd} start`.", root=run.home.root))
        _describe(run, facts)
    return 0 if hello else 1


def _describe(run: Run, facts: Status) -> None:
    say(tr("Drop rules for {sessions}.", sessions=counted(facts.sessions_with_rules, "session")))
    for notice in facts.handoffs:
        say(notice)
    for line in problems_in(facts):
        say(line)


def problems_in(facts: Status) -> Iterator[str]:
    if bare := facts.profiles_without_shim:
        yield tr(
            "DSH runs without dshd in profile {bare}: {advice}.", bare=", ".join(bare), advice=profiles.advice(bare)
        )
    if facts.obstacle:
        yield tr("Problem: {warning}.", warning=facts.obstacle.warning)
    if facts.store_is_full:
        yield tr("Problem: {store_is_full}.", store_is_full=STORE_IS_FULL)
    for notice in facts.notices:
        yield sentence(tr("in config.toml, {notice}", notice=notice))
    for error in facts.errors:
        yield tr("Broken, so its last good version holds: {message}", message=error.message)
    for failure in facts.failures:
        yield tr("Problem: {message}. See `{dshd} doctor`.", message=failure.message)
