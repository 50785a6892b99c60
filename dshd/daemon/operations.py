"""The table of operations, shared by the socket and by commands that run without a daemon.

The model's shell can reach the socket. So no operation may change a rule or a setting, run a command, write to a path
that the caller chose, or put the caller's text into a session.
"""

import os
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from dshd import __version__
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.daemon import booking, carrying, comparing, dropping, hooks, params, shortened, views
from dshd.daemon.state import State

PROTOCOL = 1


async def ping(state: State, _query: params.Params) -> Json:
    identity = {"version": __version__, "pid": os.getpid(), "startedAt": state.started_ms}
    return {"protocol": PROTOCOL, **identity, "ops": sorted(OPERATIONS)}


OPERATIONS: dict[str, tuple[type[params.Params], Callable[[State, Any], Awaitable[Json]]]] = {
    "ping": (params.Params, ping),
    "status": (params.Params, views.status),
    "sessions": (params.Listing, views.sessions),
    "turns": (params.OneSession, views.turns),
    "compare": (params.Compare, comparing.compare),
    "handoff": (params.OneSession, carrying.hand_over),
    "stats": (params.AnySession, booking.stats),
    "preset": (params.AnySession, shortened.preset),
    "shortened": (params.OneSession, shortened.shortened),
    "original": (params.Original, shortened.original),
    "rules": (params.Params, dropping.rules),
    "previewDrop": (params.DropPreview, dropping.preview_drop),
    "previewBudget": (params.BudgetPreview, dropping.preview_budget),
    "previewUndrop": (params.UndropPreview, dropping.preview_undrop),
    "sync": (params.OneSession, dropping.sync),
    "modelRequest": (params.ModelRequest, hooks.model_request),
    "applied": (params.Applied, hooks.applied),
    "stepStart": (params.StepStart, carrying.step_start),
    "toolCall": (params.ToolCall, hooks.tool_call),
    "toolResult": (params.ToolResult, hooks.tool_result),
}


async def perform(state: State, request: Json) -> Json:
    name = request.get("op")
    if not isinstance(name, str) or name not in OPERATIONS:
        raise DshdError(f"unknown operation {name!r:.80}", fix="`ping` lists the operations", code="unknown-op")
    shape, handler = OPERATIONS[name]
    try:
        query = msgspec.convert(request, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise DshdError(f"{name}: {error}", code="bad-request") from error
    return await handler(state, query)
