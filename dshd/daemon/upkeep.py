"""What the daemon does when nobody is waiting."""

from pathlib import Path

from dshd.base.errors import DshdError
from dshd.daemon import logs
from dshd.daemon.answers import current_answer, refresh_changed
from dshd.daemon.booking import settle
from dshd.daemon.carrying import keep_current
from dshd.daemon.orphans import collect_orphaned_outputs, forget_orphaned_answers
from dshd.daemon.state import State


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
        followed = await state.index.load(log)
        await current_answer(state, followed)
        await settle(state, followed.state)
        await keep_current(state, followed)
    except DshdError as error:
        logs.log.warning("session.unreadable", cause=error.message)
    except Exception as error:  # One session must not hold up the others.
        state.on_failure("session.upkeep_failed", error)


async def tidy(state: State) -> None:
    await state.books.rotate()
    forget_orphaned_answers(state)
    await collect_orphaned_outputs(state)
