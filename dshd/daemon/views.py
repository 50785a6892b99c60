"""The operations that show sessions and turns."""

import os

from dshd import __version__
from dshd.base.codec import Json
from dshd.daemon import params
from dshd.daemon.state import State
from dshd.install import profiles
from dshd.scalpel.context import largest_results, overhead, turn_row
from dshd.sessions.tail import UnreadableLogError


async def status(state: State, _query: params.Params) -> Json:
    rules = state.rules.current()
    for file in state.user_files:
        file.current()
    return {
        "pid": os.getpid(),
        "version": __version__,
        "indexedSessions": len(state.index),
        "sessionsWithRules": len(rules),
        "profilesWithoutShim": profiles.without_shim(state.home),
        "logsAreStale": state.logs_are_stale,
        "notices": state.settings.current().notices,
        "errors": [file.error.describe() for file in state.user_files if file.error],
    }


async def sessions(state: State, query: params.Listing) -> Json:
    entries = state.catalog.newest_first()
    listed: list[Json] = []
    skipped = []
    for entry in entries:
        if len(listed) == query.limit:
            break
        try:
            summary = await state.index.summary(entry)
            if summary["fork"] and not summary["parent"]:
                ancestors = await state.ancestors_of(entry.path, await state.families.lineage(entry))
                summary = {**summary, "parent": ancestors[0].session_id if ancestors else None}
            listed.append(summary)
        except UnreadableLogError as error:
            skipped.append(error.message)
    return {"sessions": listed, "skipped": skipped, "total": len(entries) - len(skipped)}


async def turns(state: State, query: params.OneSession) -> Json:
    followed = await state.index.named(query.session)
    session = followed.state.session
    rules = await state.rules_for(followed)
    applied = await state.books.last_applied(session, await state.ancestors_of(followed.path, session.lineage))
    dropped = rules.drop
    restored = followed.state.restored_under(dropped)
    error = state.rules.error
    return {
        "sessionId": session.header.id,
        "title": session.title or None,
        "problem": followed.problem,
        "warnings": state.warnings_about(followed),
        "sentTokens": followed.state.tokens_under(dropped),
        "overhead": overhead(session),
        "turns": [turn_row(turn, dropped, restored) for turn in session.turns.values()],
        "largestResults": largest_results(session, dropped, restored),
        "rules": rules.listed(applied, session.last_closed_turn),
        "rulesError": error and error.describe(),
    }
