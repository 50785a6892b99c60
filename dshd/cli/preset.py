"""`preset`."""

from dshd.base.errors import DshdError
from dshd.base.language import tr, voice
from dshd.cli.run import Run, say
from dshd.router.messages import ShowPreset

MEANINGS = {
    "off": tr("tool output is left as it is"),
    "lossless": tr("repeats are folded, and no fact is lost"),
    "balanced": tr("repeats are folded, and recognised noise is removed"),
    "lean": tr("long output is also cut by shape, which may hide a line that the model wanted"),
}


def preset(run: Run) -> None:
    name, session = run.args.name, run.args.session
    if name == "default" and not session:
        raise DshdError(
            tr("`default` takes a session's own preset away"), fix=tr("add --session, or name a preset"), code="usage"
        )
    result = run.ask(ShowPreset(session))
    if name:
        from dshd.config.editing import switch_preset

        switch_preset(run.home, None if name == "default" else name, result.session_id)
        result = run.ask(ShowPreset(result.session_id))
    if run.emit_json(result):
        return
    whose = tr("The preset")
    if session:
        owner = tr("this session") if voice.get().in_dsh else result.session_id
        whose = (
            tr("The preset for {owner} alone", owner=owner)
            if result.is_own
            else tr("The preset for {owner}", owner=owner)
        )
    meaning = MEANINGS[result.preset]
    say(
        tr("{whose} is now {preset}: {meaning}.", whose=whose, preset=result.preset, meaning=meaning)
        if name
        else tr("{whose} is {preset}: {meaning}.", whose=whose, preset=result.preset, meaning=meaning)
    )
    if name:
        say(tr("It applies from the next tool result. What the model has already read stays as it is."))
    for session_id, own in () if session else result.sessions.items():
        say(tr("  {session_id} has its own: {own}", session_id=session_id, own=own))
