"""The hook that offers a step in the model's place. All that it goes by is in the log and the user's graph."""

import asyncio
import secrets
from dataclasses import dataclass

from dshd.base import codec
from dshd.base.tasks import OnFailure
from dshd.followups.choice import FollowUp, follow_ups
from dshd.followups.messages import MadeCall, MadeStep, NextStep
from dshd.followups.steps import Finished, last_step, made_so_far
from dshd.router.graph.nodes import Graph
from dshd.router.presets import settings_for
from dshd.router.unshortened import unshortened
from dshd.sessions.calls import Call, Result
from dshd.sessions.content import calls_in, text_of
from dshd.sessions.live import LiveSessions
from dshd.sessions.session import Session
from dshd.sessions.tail import read_contents
from dshd.sessions.turns import MADE_CALL_PREFIX, Message
from dshd.store.lastgood import LastGood
from dshd.store.originals import Originals
from dshd.store.settings import Settings

# DeepSeek's API refuses a call that comes without reasoning.
REASONING = "The user's rule takes this step."


@dataclass(frozen=True)
class FollowUps:
    sessions: LiveSessions
    settings: LastGood[Settings]
    graph: LastGood[Graph]
    originals: Originals
    on_failure: OnFailure

    def are_possible(self) -> bool:
        """Whoever broke the file may have been taking a rule out, so its last good version runs nothing."""
        return any(node.next for node in self.graph.current()) and not self.graph.error

    async def next_step(self, request: NextStep) -> MadeStep:
        session = await self.sessions.in_use(request.session_id)
        settings, step = settings_for(self.settings.current(), session.descent), last_step(session)
        if not step or settings.preset == "off" or not self.are_possible():
            return MadeStep()
        graph, made = self.graph.current(), made_so_far(session)
        try:
            found = await asyncio.to_thread(lambda: follow_ups(graph, self._read(session, step), made, settings.roots))
        except TimeoutError as error:
            self.on_failure("graph.timed_out", error)
            return MadeStep()
        return _made_step(found, step[-1]) if found else MadeStep()

    def _read(self, session: Session, step: list[Message]) -> Finished:
        contents = read_contents(session, step)
        calls = [Call.of(block, step[0]) for block in calls_in(contents[step[0]])]
        for call in calls:
            session.folders.place(call)
        # DSH logs results in the order of their calls.
        results = [
            Result(message, call, text_of(contents[message])) for call, message in zip(calls, step[1:], strict=True)
        ]
        return Finished([unshortened(result, self.originals) for result in results], session.folders, session.offers)


def _made_step(found: list[FollowUp], after: Message) -> MadeStep:
    rules = " and ".join(dict.fromkeys(f'rule "{node}"' for node, _ in found))
    calls = [
        MadeCall(MADE_CALL_PREFIX + secrets.token_hex(8), call.tool, codec.dumps(call.arguments).decode())
        for _, call in found
    ]
    return MadeStep(after.id, REASONING, f"[dshd: follow-up {rules} made this step, not the model]", calls)
