"""What the daemon does when nobody is waiting."""

from pathlib import Path

from dshd.daemon import logs
from dshd.daemon.answers import current_answer, forget_orphaned_answers, refresh_changed
from dshd.daemon.state import State
from dshd.errors import DshdError


async def follow_user_files(state: State) -> None:
    for file in state.user_files:
        file.current()
    logs.set_level(state.settings.current().daemon.log_level)
    try:
        await refresh_changed(state)
    except OSError as error:
        state.on_failure("answer.not_saved", error)


async def follow_session(state: State, log: Path) -> None:
    try:
        await current_answer(state, await state.index.load(log))
    except DshdError as error:
        logs.log.warning("session.unreadable", cause=error.message)
    except Exception as error:  # One session must not hold up the others.
        state.on_failure("session.upkeep_failed", error)


async def tidy(state: State) -> None:
    """Forget what belongs to sessions that no longer exist."""
    forget_orphaned_answers(state)
