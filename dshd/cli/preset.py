"""`preset`."""

from dshd.base.errors import DshdError
from dshd.cli.run import Run, say
from dshd.router.messages import ShowPreset

MEANINGS = {
    "off": "tool output is left as it is",
    "lossless": "repeats are folded, and no fact is lost",
    "balanced": "repeats are folded, and recognised noise is removed",
    "lean": "long output is also cut by shape, which may hide a line that the model wanted",
}


def preset(run: Run) -> None:
    name, session = run.args.name, run.args.session
    if name == "default" and not session:
        raise DshdError(
            "`default` takes a session's own preset away", fix="add --session, or name a preset", code="usage"
        )
    result = run.ask(ShowPreset(session))
    if name:
        from dshd.config.editing import switch_preset

        switch_preset(run.home, None if name == "default" else name, result.session_id)
        result = run.ask(ShowPreset(result.session_id))
    if run.emit_json(result):
        return
    whose = f" for {result.session_id}{' alone' if result.is_own else ''}" if session else ""
    say(f"The preset{whose} is {'now ' * bool(name)}{result.preset}: {MEANINGS[result.preset]}.")
    if name:
        say("It applies from the next tool result. What the model has already read stays as it is.")
    for session_id, own in () if session else result.sessions.items():
        say(f"  {session_id} has its own: {own}")
