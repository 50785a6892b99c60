"""The tool hooks, and the preset in force.

Anyone may be asking, so a call's tool, arguments and workspace are read from the log, and a reply is only a proposal:
it has no effect here until that log shows it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from dshd.base.clock import now_ms
from dshd.base.language import tr
from dshd.base.tasks import OnFailure
from dshd.router.graph.nodes import Graph
from dshd.router.memory import ToolMemory
from dshd.router.messages import PresetInForce, Reuse, ShortForm, ShowPreset, ToolCall, ToolResult
from dshd.router.pipeline import Arrival
from dshd.router.presets import settings_for
from dshd.router.reuse import earlier_run
from dshd.router.router import Router, least_chars
from dshd.sessions.ids import bare_id
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.turns import Message
from dshd.store.lastgood import LastGood
from dshd.store.originals import Originals
from dshd.store.settings import Settings


@dataclass(frozen=True)
class ToolHooks:
    sessions: LiveSessions
    settings: LastGood[Settings]
    graph: LastGood[Graph]
    originals: Originals
    hidden_in: Callable[[Session], Callable[[Message], bool]]  # What the session's plan keeps from the model.
    on_failure: OnFailure

    def least_chars(self) -> int:
        return least_chars(self.graph.current())

    async def tool_call(self, request: ToolCall) -> Reuse:
        session = await self.sessions.in_use(request.session_id)
        call, settings = session.open_calls.get(request.call_id), settings_for(self.settings.current(), session.descent)
        run = call and earlier_run(call, session.reader(ToolMemory), settings, now_ms())
        return Reuse(*run or ())

    async def tool_result(self, request: ToolResult) -> ShortForm:
        session = await self.sessions.in_use(request.session_id)
        if (call := session.open_calls.get(request.call_id)) is None:
            return ShortForm()
        settings, memory = settings_for(self.settings.current(), session.descent), session.reader(ToolMemory)
        # The shell of the Minimal preset gives its exit code only in its text.
        exit_code = call.exit_code(request.text) if request.exit_code is None else request.exit_code
        arrival = Arrival(call, request.text, exit_code, session.id, session.folders, memory, self.hidden_in(session))
        proposal = await Router(settings, self.graph.current(), self.originals, self.on_failure).route(arrival)
        return ShortForm(proposal.text if proposal else None)

    async def preset(self, request: ShowPreset) -> PresetInForce:
        settings, error, catalog = self.settings.current(), self.settings.error, self.sessions.catalog
        entry = await catalog.resolve(request.session) if request.session else None
        header = catalog.header(entry) if entry else None
        descent = await self.sessions.families.descent(entry) if entry else []
        return PresetInForce(
            preset=settings_for(settings, descent).preset,
            session_id=header.id if header else None,
            is_own=header is not None and bare_id(header.id) in map(bare_id, settings.router.sessions),
            default=settings.router.preset,
            sessions=dict(settings.router.sessions),
            warnings=[tr("the last good settings hold: {message}", message=error.message)] if error else [],
        )
