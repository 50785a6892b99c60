"""`slash`: the answer to a `/dshd` that the user typed inside DSH. Only the shim runs it."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

from dshd.base.errors import DshdError, cause_of
from dshd.base.language import sentence, tr, voice
from dshd.cli.main import perform
from dshd.cli.parser import UsageError, parse
from dshd.cli.run import Run, say
from dshd.cli.typed import Typed, help_text, mistake, understand


class _NeedsModelError(Exception):
    """The shim is to put this to the session's model, and to run the command again with what comes of that."""


def slash(run: Run) -> None:
    voice.set(voice.get()._replace(in_dsh=True))
    said, warned = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(said), redirect_stderr(warned):
            status = _answer(run, understand(run.args.text, run.args.session_id))
    except _NeedsModelError as request:
        print(json.dumps({"askModel": str(request)}))
        return
    except (DshdError, OSError) as error:
        status = 1
        said.write(_in_words(error, run.args.session_id) + "\n")
    print(
        json.dumps({"kind": "error" if status else "success", "text": (said.getvalue() + warned.getvalue()).rstrip()})
    )


def _in_words(error: DshdError | OSError, session_id: str) -> str:
    if isinstance(error, OSError):
        return sentence(cause_of(error))
    if error.code == "unknown-session" and repr(session_id) in error.message:
        return tr("This session is empty so far. Send a message first; /dshd help lists what you can do then.")
    problem = sentence(error.message)
    return tr("{problem} Try: {fix}", problem=problem, fix=error.fix) if error.fix else problem


def _run_of(outer: Run, typed: Typed, name: str = "") -> Run:
    try:
        return Run(parse([f"--home={outer.home.root}", *typed.argv]))
    except UsageError as error:
        raise mistake(error.message, name or typed.name) from error


def _answer(run: Run, typed: Typed) -> int:
    if typed.name == "help":
        say(help_text(*typed.words))
        return 0
    return _summarize(run, typed) if typed.name == "summarize" else perform(_run_of(run, typed))


def _summarize(run: Run, typed: Typed) -> int:
    """The turns are checked before any money is spent."""
    text = run.args.summary
    drop = _run_of(run, Typed("drop", [*typed.flags, f"--summary={text or ''}"], typed.words), typed.name)
    if run.args.failure is not None:
        problem = tr("the model wrote no summary ({cause}), so nothing has changed", cause=run.args.failure)
        raise DshdError(problem, fix=tr("run it again, or write one with `/dshd drop TURNS --summary TEXT`"))
    if drop.args.dry:
        status = perform(drop)
        say(tr("That is with a digest from the log; no model was asked."))
        return status
    if text is None:
        raise _NeedsModelError(_request_for_model(drop))
    try:
        status = perform(drop)
    except DshdError:
        say(tr("The model wrote:\n{text}", text=text))
        raise
    say(tr("To edit it: /dshd drop {turns} --summary NEW TEXT", turns=" ".join([*typed.words[1:], *typed.flags])))
    return status


def _request_for_model(drop: Run) -> str:
    from dshd.cli.dropping import asked_turns
    from dshd.scalpel.messages import PreviewDrop

    preview = drop.ask(PreviewDrop(drop.args.session, turns=asked_turns(drop), summary="."))
    if preview.outcome.code == "obstacle":
        raise DshdError(preview.outcome.text)
    if not isinstance(preview.summary_request, str):
        raise DshdError(tr("those turns are dropped, so the model cannot read them"))
    return preview.summary_request
