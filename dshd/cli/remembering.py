"""`remember`. It writes here and not in the daemon: nothing on the socket may put text into a session."""

import os
from pathlib import Path

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.cli.run import Run, say
from dshd.continuity import remembering
from dshd.sessions.messages import Locate


def remember(run: Run) -> None:
    line = remembering.line_of(" ".join(run.args.words))
    path = _workspace(run) / remembering.FILE_NAME
    is_new = remembering.remember(path, line)
    if run.emit_json({"file": str(path), "added": is_new}):
        return
    if is_new:
        say(tr("Added to {path}. DSH gives it to this workspace's sessions from their next message on.", path=path))
        say(tr("Git may see that file. To keep it to yourself, add {name} to .gitignore.", name=path.name))
    else:
        say(tr("{path} says that already.", path=path))


def _workspace(run: Run) -> Path:
    """A folder that DSH has not worked in yet is its own workspace."""
    try:
        located = run.ask(Locate(run.args.session or "here", os.getcwd()))
    except DshdError as error:
        if run.args.session or error.code != "unknown-session":
            raise
        return Path.cwd()
    folder = located.cwd if run.args.session else located.workspace
    if not folder or not os.path.isdir(folder):
        raise DshdError(tr("that session's workspace is not there"), fix=tr("run this in the project's folder"))
    return Path(folder)
