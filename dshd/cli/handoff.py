"""`note` and `handoff`."""

import os

from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.language import tr, voice
from dshd.base.text import printable
from dshd.cli.run import Run, say, warn
from dshd.continuity.messages import HandOver, ShowHandOver, ShowNote


def note(run: Run) -> None:
    result = run.ask(ShowNote(run.args.session, os.getcwd()))
    if run.emit_json(result):
        return
    if result.text:
        cwd, source = result.cwd, result.source
        if result.only_if_asked or result.unasked:
            say(
                tr(
                    'A new session in {cwd} is told this if it says "continue" or asks where the work stands,'
                    " from {source}:\n",
                    cwd=cwd,
                    source=source,
                )
            )
        else:
            say(tr("A new session in {cwd} is told this, from {source}:\n", cwd=cwd, source=source))
        print(printable(result.text))
        if result.unasked:
            say(tr("\nWith any other first message, it is told only this:\n"))
            print(printable(result.unasked))
    elif result.cwd:
        say(tr("A new session in {cwd} is told nothing.", cwd=result.cwd))
    else:
        say(tr("A new session in {getcwd} is told nothing, as none has worked there yet.", getcwd=os.getcwd()))
    for notice in result.notices:
        say(f"\n{notice}")
    named = tr("This session") if voice.get().in_dsh else result.session_id
    if result.given:
        say(tr("\n{named} was told this:\n", named=named))
        print(printable(result.given))
    elif result.session_id:
        say(tr("\n{named} was told nothing.", named=named))


def handoff(run: Run) -> None:
    result = run.ask(ShowHandOver(run.args.session, run.args.turns))
    hours = _save(run, result) if run.args.next else 0
    if not run.emit_json(result, saved=run.args.next):
        print(printable(result.for_next_session if run.args.next else result.markdown))  # Markdown, so not wrapped.
    if run.args.next:
        warn(tr("Saved. The next new session in {cwd} gets this once, in place of the usual note.", cwd=result.cwd))
        warn(tr("It expires in {hours:g} hours.", hours=hours))


def _save(run: Run, result: HandOver) -> float:
    """Here and not in the daemon: nothing on the socket may put text into another session. Gives its hours of life."""
    from dshd.continuity import saved, waiting

    settings = run.local.features.settings.current().inject
    if not result.cwd:
        raise DshdError(
            tr("that session has no workspace, so it has no next session"), fix=tr("paste the text yourself")
        )
    if not settings.enabled:
        raise DshdError(
            tr("injection is turned off"),
            fix=tr("set enabled = true under [inject] in {settings}", settings=run.home.settings),
        )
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
