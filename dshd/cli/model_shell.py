"""The filter in front of every command that the model runs in its own shell."""

import os
import sys

from dshd.base.errors import DshdError
from dshd.base.language import Voice, voice
from dshd.base.paths import find_home
from dshd.cli.run import Run

FILTERED = ("search", "show")
HARMLESS = ("status", "doctor", "demo", "check", "example")  # These print nothing of any conversation.


def _session_of_model() -> str | None:
    """The terminal that DSH's web UI gives the user names the session too, but is not marked as a `DSH_SHELL`."""
    is_users = "DSH_SHELL" not in os.environ and sys.stdin is not None and sys.stdin.isatty()
    return None if is_users else os.environ.get("DSH_SESSION_ID")


def admit(run: Run) -> None:
    """Sets `run.asker` to the model's session. A model that tries dshd on a home of its own is a user there."""
    if not (session_id := _session_of_model()):
        return
    from dshd.sessions.catalog import Catalog

    is_known = Catalog(run.home).find(session_id) is not None
    # `remember` writes to the workspace, whichever home it is given.
    if not is_known and run.home.root != find_home(None).root and run.args.command != "remember":
        return
    voice.set(Voice())  # What the model reads is the same in every language.
    command = run.args.command
    if not (command in HARMLESS or (command in FILTERED and is_known)):
        fix = "`dshd search WORDS` and `dshd show SESSION` work here; the user can run this in their own terminal"
        raise DshdError(f"`{command}` does not run in the model's shell", fix=fix, code="model-shell")
    run.asker = session_id
