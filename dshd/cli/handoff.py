"""`note` and `handoff`."""

import os

from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.text import printable
from dshd.cli.run import Run, say, warn
from dshd.continuity.messages import HandOver, ShowHandOver, ShowNote


def note(run: Run) -> None:
    result = run.ask(ShowNote(run.args.session, os.getcwd()))
    if run.emit_json(result):
        return
    if result.text:
        when = ' if it says "continue" or asks where the work stands' * bool(result.only_if_asked or result.unasked)
        say(f"A new session in {result.cwd} is told this{when}, from {result.source}:\n")
        print(printable(result.text))
        if result.unasked:
            say("\nWith any other first message, it is told only this:\n")
            print(printable(result.unasked))
    elif result.cwd:
        say(f"A new session in {result.cwd} is told nothing.")
    else:
        say(f"A new session in {os.getcwd()} is told nothing, as none has worked there yet.")
    for notice in result.notices:
        say(f"\n{notice}")
    if result.given:
        say(f"\n{result.session_id} was told this:\n")
        print(printable(result.given))
    elif result.session_id:
        say(f"\n{result.session_id} was told nothing.")


def handoff(run: Run) -> None:
    result = run.ask(ShowHandOver(run.args.session, run.args.turns))
    hours = _save(run, result) if run.args.next else 0
    if not run.emit_json(result, saved=run.args.next):
        print(printable(result.for_next_session if run.args.next else result.markdown))  # Markdown, so not wrapped.
    if run.args.next:
        warn(f"Saved. The next new session in {result.cwd} gets this once, in place of the usual note.")
        warn(f"It expires in {hours:g} hours.")


def _save(run: Run, result: HandOver) -> float:
    """Here and not in the daemon: nothing on the socket may put text into another session. Gives its hours of life."""
    from dshd.continuity import saved, waiting

    settings = run.local.features.settings.current().inject
    if not result.cwd:
        raise DshdError("that session has no workspace, so it has no next session", fix="paste the text yourself")
    if not settings.enabled:
        raise DshdError("injection is turned off", fix=f"set enabled = true under [inject] in {run.home.settings}")
    unspent = saved.Handoff(
        cwd=result.cwd,
        saved_ms=now_ms(),
        session_id=result.session_id,
        dropped=result.drop_turns,
        turns=run.args.turns,
        text=result.for_next_session,
    )
    saved.save(run.home, unspent)
    return waiting.lifetime_ms(settings) / waiting.HOUR_MS
