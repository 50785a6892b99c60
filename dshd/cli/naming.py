"""The two names of a session that depend on where the command runs: `here`, and what has to be said of `latest`."""

import os
from functools import cache, partial

from dshd.cli.run import Run, warn
from dshd.sessions.messages import Locate

ANSWERS = ("a", "b", "c")


def settle_names(run: Run) -> None:
    """From here on a command names one session, even if another becomes the newest while it runs."""
    args, settled = run.args, cache(partial(_settled, run))
    if "session" in args:
        args.session = settled(args.session)
    if "paths" in args:
        args.paths = [name if os.path.exists(name) else settled(name) for name in args.paths]
    for flag in ANSWERS:
        if answer := getattr(args, flag, None):
            setattr(args, flag, (answer[0], settled(answer[1])))


def _settled(run: Run, name: str | None) -> str | None:
    if name not in ("here", "latest"):
        return name
    found = run.ask(Locate(name, os.getcwd()))
    if not found.is_here and found.cwd:
        way = " `here` is this workspace's newest." if found.workspace else ""
        warn(f"Note: `latest` is {found.session_id}, from another project: {found.cwd}.{way}")
    return found.session_id
