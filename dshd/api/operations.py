"""The table of operations, shared by the socket and by commands that run without a daemon.

The model's shell can reach the socket. So no operation may change a rule or a setting, run a command, write to a path
that the caller chose, or put the caller's text into a session.
"""

import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, cast

import msgspec

from dshd import __version__
from dshd.api.features import Features
from dshd.base.clock import now_ms
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.language import Voice, tr, voice
from dshd.base.messages import Hello, Hook, Ping, R, Request
from dshd.compare.messages import Compare
from dshd.compare.operations import compare
from dshd.config.messages import ShowConfig
from dshd.config.operations import config
from dshd.continuity.messages import ShowHandOver, ShowNote, StepStart
from dshd.costs import shortened
from dshd.costs.messages import ShowCost, ShowOriginal, ShowShortened, ShowStats
from dshd.explain.messages import Advise, Explain, ShowStanding
from dshd.followups.messages import NextStep
from dshd.guard.messages import CheckText, MayGo, PreviewAllow, ShowLimits
from dshd.index.messages import ListSessions, Progress, ShowProgress
from dshd.install import profiles
from dshd.install.messages import ShowStatus, Status
from dshd.router.messages import ShowPreset, ToolCall, ToolResult
from dshd.scalpel import messages as scalpel
from dshd.scalpel.outcomes import notices_on, outcome_of
from dshd.search.messages import Search, ShowTranscript
from dshd.search.showing import show
from dshd.sessions.entries import STALE_WARNING
from dshd.sessions.messages import Locate

PROTOCOL = 1


class Operations:
    def __init__(self, features: Features) -> None:
        self.features = features
        self._started_ms = now_ms()
        planner, views, previews = features.planner, features.views, features.previews
        self._table: dict[type[Request[Any]], Callable[[Any], Awaitable[Any]]] = {
            ToolCall: features.tools.tool_call,
            ToolResult: features.tools.tool_result,
            ShowPreset: features.tools.preset,
            NextStep: features.follow_ups.next_step,
            scalpel.ModelRequest: self._model_request,
            MayGo: features.guard.may_go,
            CheckText: features.guard.check_text,
            ShowLimits: features.guard.limits,
            PreviewAllow: features.guard.preview_allow,
            scalpel.Sync: planner.sync,
            scalpel.ShowPlan: planner.plan,
            scalpel.ShowTurns: views.turns,
            scalpel.ShowRules: views.rules,
            scalpel.PreviewDrop: previews.drop,
            scalpel.PreviewBudget: previews.budget,
            scalpel.PreviewUndrop: previews.undrop,
            scalpel.PreviewUndo: previews.undo,
            scalpel.PreviewSweep: previews.sweep,
            scalpel.PreviewPin: previews.pin,
            scalpel.ShowItems: views.items,
            ShowStats: features.ledger.stats,
            ShowCost: features.bills.cost,
            Explain: features.explainer.explain,
            ShowStanding: features.explainer.standing,
            Advise: features.adviser.advise,
            ShowShortened: partial(shortened.shortened, features.sessions, planner),
            ShowOriginal: partial(shortened.original, features.sessions, features.originals),
            StepStart: features.continuity.step_start,
            ShowHandOver: features.continuity.hand_over,
            ShowNote: features.continuity.next_note,
            Search: features.searcher.search,
            ShowTranscript: partial(
                show, features.home, features.sessions, features.workspaces, features.lookup, planner
            ),
            ShowConfig: partial(config, features.settings, features.user_files),
            Locate: features.workspaces.locate,
            Compare: partial(compare, features.sessions, planner),
            ListSessions: features.bills.sessions,
            ShowProgress: self._progress,
            ShowStatus: self._status,
            Ping: self._ping,
        }
        self._by_name = {str(kind.__struct_config__.tag): kind for kind in self._table}

    def parse(self, fields: Json) -> Request[Any]:
        """From here on, the current task speaks as the request asks."""
        voice.set(Voice.of(fields))
        name = fields.get("op")
        if not isinstance(name, str) or name not in self._by_name:
            raise DshdError(
                tr("unknown operation {name!r:.80}", name=name),
                fix=tr("`ping` lists the operations"),
                code="unknown-op",
            )
        try:
            request: Request[Any] = msgspec.convert(fields, self._by_name[name])
        except (msgspec.ValidationError, UnicodeError) as error:
            raise DshdError(f"{name}: {error}", code="bad-request") from error
        return request

    async def perform(self, request: Request[R]) -> R:
        features = self.features
        if isinstance(request, Hook) and features.catalog.is_stale:
            return cast(R, request.reply_type()())
        reply: R = await self._table[type(request)](request)
        return reply if isinstance(request, Hook) else await self._with_health(request, reply)

    async def _with_health(self, request: Request[R], reply: R) -> R:
        """Adds what a view's own feature cannot know."""
        health = self.features.health
        if isinstance(reply, scalpel.Context | scalpel.Preview):
            reply.obstacle = await health.obstacle(reply.session_id)
            reply.warnings = [text for text in reply.warnings if text is not STALE_WARNING]  # The obstacle says that.
        if isinstance(reply, scalpel.Context):
            await self.features.explainer.add_to(reply)
        if isinstance(reply, scalpel.Preview):
            reply.outcome, reply.notices = outcome_of(request, reply), notices_on(request, reply)
        if isinstance(request, scalpel.ShowTurns | ShowCost):
            cast(Any, reply).warnings += health.warnings()
        return reply

    async def _model_request(self, request: scalpel.ModelRequest) -> scalpel.PlanReply:
        features = self.features
        session = await features.sessions.in_use(request.session_id)
        reply = await features.planner.model_request(session, request.revision)
        reply.has_follow_ups, reply.may_loop = features.follow_ups.are_possible(), features.guard.may_loop(session)
        reply.is_cold = features.lifetimes.is_cold(session)
        reply.least_result_chars = features.tools.least_chars()
        if features.is_daemon:
            features.use_thinking_time(session)
        return reply

    async def _ping(self, _request: Ping) -> Hello:
        return Hello(PROTOCOL, __version__, os.getpid(), self._started_ms, sorted(self._by_name))

    async def _progress(self, _request: ShowProgress) -> Progress:
        keepers = self.features.index.keeper, self.features.searcher.keeper
        return max((keeper.progress for keeper in keepers), key=lambda progress: progress.total)

    async def _status(self, _request: ShowStatus) -> Status:
        features = self.features
        rules, settings, *_ = (file.current() for file in features.user_files)
        return Status(
            pid=os.getpid(),
            version=__version__,
            indexed_sessions=len(features.sessions),
            sessions_with_rules=len(rules),
            profiles_without_shim=profiles.without_shim(features.home),
            logs_are_stale=features.catalog.is_stale,
            notices=settings.notices,
            errors=[file.error.details for file in features.user_files if file.error],
            handoffs=await features.continuity.notices(),
            obstacle=await features.health.obstacle(None),
            store_is_full=await features.health.store_is_full(),
            failures=await features.health.report(),
        )
