"""The operations around drop rules. They show and preview; only the CLI changes a rule."""

from contextlib import suppress
from datetime import datetime

from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.ranges import Ranges
from dshd.costs.prices import price_on
from dshd.daemon import params
from dshd.daemon.answers import refresh_family
from dshd.daemon.index import Followed
from dshd.daemon.state import State
from dshd.scalpel import budget, changes
from dshd.scalpel.context import cold_tokens, questions_kept
from dshd.scalpel.rules import MAX_TURN, VERSION, InForce, Rule, Rules, in_force
from dshd.sessions.events import bare_id


async def rules(state: State, _query: params.Params) -> Json:
    current = state.rules.current()
    entries: Json = {rule.key: rule.to_json() for rule in current.values()}
    unknown = []
    for rule in current.values():
        entry = state.catalog.find(rule.key)
        if entry is None:
            unknown.append(rule.key)
            continue
        with suppress(DshdError):
            for fork, ancestors in await state.forks_of(await state.index.load(entry.path)):
                fork_id = state.catalog.header(fork).id
                if (found := in_force(current, fork_id, ancestors)).inherited:
                    entries[found.own.key or fork_id] = found.to_json()
    error = state.rules.error
    return {"version": VERSION, "sessions": entries, "unknownSessions": unknown, "error": error and error.describe()}


async def preview_drop(state: State, query: params.DropPreview) -> Json:
    followed = await state.index.named(query.session)
    before = await state.rules_for(followed)
    turns = changes.check_droppable(followed.state.session, query.first, query.last)
    for number in query.also:
        turns |= changes.check_droppable(followed.state.session, number, number)
    rule = changes.with_dropped(before.own, turns, audit_only=query.audit_only)
    return await _preview(state, followed, before, rule, turns)


async def preview_budget(state: State, query: params.BudgetPreview) -> Json:
    followed = await state.index.named(query.session)
    before = await state.rules_for(followed)
    found = budget.fit(followed.state.session, before.drop, query.budget, query.keep, followed.state.tokens_under)
    turns = Ranges.span(1, found.last_dropped if found.fits else 0)
    rule = changes.with_dropped(before.own, turns, audit_only=query.audit_only) if turns else before.own
    preview = await _preview(state, followed, before, rule, turns)
    return {
        **preview,
        "fits": found.fits,
        "budget": query.budget,
        "smallestTokens": None if found.fits else found.tokens,
    }


async def preview_undrop(state: State, query: params.UndropPreview) -> Json:
    followed = await state.index.named(query.session)
    session = followed.state.session
    before = await state.rules_for(followed)
    asked = changes.span(query.first or 1, MAX_TURN if query.last is None else query.last)
    turns = asked & (before.drop | before.audit)
    if not turns and query.first is not None:
        changes.require_turn(session, query.first)
    rule = changes.with_restored(before.own, turns, before.inherited_ranges)
    preview = await _preview(state, followed, before, rule, turns)
    return {**preview, "inheritedTurns": before.inherited_ranges.to_json()}


async def _preview(state: State, followed: Followed, before: InForce, rule: Rule, turns: Ranges) -> Json:
    session = followed.state.session
    proposed = {**state.rules.current(), bare_id(session.header.id): rule}
    ancestors = await state.ancestors_of(followed.path, session.lineage)
    after = in_force(proposed, session.header.id, ancestors)
    # An audit-only rule is priced as if it were real: that is what the user is trying out.
    dropped = after.drop | (rule.audit & turns)
    tokens_before, tokens_after = followed.state.tokens_under(before.drop), followed.state.tokens_under(dropped)
    restored = followed.state.restored_under(dropped)
    # Undoing a change that no request has gone out under yet costs nothing.
    as_last_sent = dropped.up_to(session.last_closed_turn) == await state.books.last_applied(session, ancestors)
    cold = 0 if as_last_sent else cold_tokens(session, before.drop, dropped, restored)
    price = price_on(datetime.now().astimezone().date(), session.model, state.settings.current().ledger)
    return {
        "sessionId": session.header.id,
        "turns": turns.to_json(),
        **rule.to_json(),
        "warnings": state.warnings_about(followed),
        "noLongerAudited": (before.own.audit - rule.audit - turns).to_json(),
        "compactedTurns": changes.compacted_among(session, turns).to_json(),
        "questionsKept": questions_kept(session, turns, dropped).to_json(),
        "forks": await _affected_forks(state, followed, proposed),
        "tokensBefore": tokens_before,
        "tokensAfter": tokens_after,
        "coldTokens": cold,
        "paybackRequests": budget.payback_requests(price, cold, tokens_before - tokens_after),
    }


async def _affected_forks(state: State, followed: Followed, proposed: Rules) -> list[str]:
    current = state.rules.current()
    affected = []
    for fork, ancestors in await state.forks_of(followed):
        fork_id = state.catalog.header(fork).id
        before, after = (in_force(option, fork_id, ancestors) for option in (current, proposed))
        if (before.drop, before.audit) != (after.drop, after.audit):
            affected.append(fork_id)
    return affected


async def sync(state: State, query: params.OneSession) -> Json:
    """Save what the rule file now says, so that it holds even if the daemon stops before the next request."""
    state.rules.current()
    state.rules.save_copy()
    await refresh_family(state, state.catalog.resolve(query.session).path)
    return {}
