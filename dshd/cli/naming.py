"""The two names of a session that depend on where the command runs: `here`, and what has to be said of `latest`."""

import argparse
import os
from functools import cache, partial

from dshd.base.errors import DshdError
from dshd.base.language import tr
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
    found = run.ask(Locate("here" if run.asker else name, os.getcwd()))
    is_change = _changes_the_session(run.args)
    if found.passed_over:
        message = tr(
            "`{name}` cannot mean the newest session, which dshd cannot read: {passed_over}",
            name=name,
            passed_over=found.passed_over,
        )
        if is_change:
            raise DshdError(
                message,
                fix=tr("upgrade dshd, or name the session before it: {session_id}", session_id=found.session_id),
            )
        warn(tr("Note: {message}.", message=message))
    if found.is_here:
        return found.session_id
    if is_change and found.here_id:
        message = tr(
            "`latest` is {session_id}, from another project: {cwd}. Nothing was changed",
            session_id=found.session_id,
            cwd=found.cwd,
        )
        fix = tr(
            "name {here_id} or `here` for this folder's newest session, or {session_id} for that one",
            here_id=found.here_id,
            session_id=found.session_id,
        )
        raise DshdError(message, fix=fix, code="ambiguous-session")
    if found.cwd:
        way = tr(" `here` is this workspace's newest.") if found.workspace else ""
        warn(
            tr(
                "Note: `latest` is {session_id}, from another project: {cwd}.{way}",
                session_id=found.session_id,
                cwd=found.cwd,
                way=way,
            )
        )
    return found.session_id


def _changes_the_session(args: argparse.Namespace) -> bool:
    if "dry" in args:  # Each command that changes a rule has this flag.
        return not args.dry
    return bool(args.name) if args.command == "preset" else args.command == "handoff" and args.next
