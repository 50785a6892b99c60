"""The router's edge: exemptions, the graph's file reads, and storing the original before any reply."""

import asyncio
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

from dshd.base.patterns import Pattern
from dshd.base.tasks import OnFailure
from dshd.platform.spelling import identity, is_windows
from dshd.router import lines, pipeline
from dshd.router.graph.actions import TIME_LIMIT_S, Situation, first_hit
from dshd.router.graph.nodes import Graph
from dshd.router.pipeline import Arrival, GraphHit, Proposal
from dshd.router.presets import PRESETS
from dshd.sessions.calls import Call
from dshd.sessions.results import command_status
from dshd.store.originals import Originals
from dshd.store.receipts import receipt_key
from dshd.store.settings import RouterSettings

MAX_CHARS_ON_THE_LOOP = 20_000  # A few milliseconds' work.


@dataclass(frozen=True, slots=True)
class Router:
    settings: RouterSettings
    graph: Graph
    originals: Originals
    on_failure: OnFailure
    is_replay: bool = False  # Then nothing waits behind it.

    async def route(self, arrival: Arrival) -> Proposal | None:
        """None means that the result passes unchanged."""
        call, text, memory = arrival.call, arrival.text, arrival.memory
        if len(text) < least_chars(self.graph) or not self._applies(arrival):
            return None
        if memory.wants_whole(call, text, arrival.is_hidden) or not memory.may_propose(call):
            return None
        hit = await self._consult_graph(arrival) if self.graph else None
        await memory.cache.index_all()
        job = partial(
            pipeline.shorten, arrival, hit, PRESETS[self.settings.preset], self.originals.outputs, self.on_failure
        )
        proposal = job() if self.is_replay or len(text) <= MAX_CHARS_ON_THE_LOOP else await asyncio.to_thread(job)
        if proposal is None or not self._store(arrival, proposal):
            return None
        for link in proposal.receipt.links:
            memory.cache.touch(link.target)
        return proposal

    def _applies(self, arrival: Arrival) -> bool:
        if self.settings.preset == "off" or arrival.call.changes_files:
            return False
        if len(arrival.text) > pipeline.MAX_CHARS or arrival.text.count("\n") > pipeline.MAX_LINES:
            return False
        return not is_exempt(arrival.call, self.settings)

    async def _consult_graph(self, arrival: Arrival) -> GraphHit | None:
        call = arrival.call
        nodes = [node for node in self.graph if node.actions and node.match.holds(call.tool, call.arguments)]
        if not nodes or call.purpose.is_slice:
            return None
        exit_code = None if isinstance(command_status(arrival.text), str) else arrival.exit_code
        here = Situation(call, "\n".join(lines.rows(arrival.text)), exit_code, arrival.folders, self.settings.roots)
        try:
            # In a thread, as a file on a slow mount must not hold up other sessions.
            async with asyncio.timeout(TIME_LIMIT_S):
                return await asyncio.to_thread(first_hit, nodes, here, self._node_failed)
        except TimeoutError as error:
            self.on_failure("graph.timed_out", error)
            return None

    def _node_failed(self, node: str, error: Exception) -> None:
        self.on_failure(f"graph.node_failed:{node}", error)

    def _store(self, arrival: Arrival, proposal: Proposal) -> bool:
        key = receipt_key(arrival.call, proposal.text)
        try:
            return self.originals.save(key, arrival.text, proposal.receipt, self.settings.max_store_mb * 2**20)
        except OSError as error:
            self.on_failure("router.not_stored", error)
            return False


def least_chars(graph: Graph) -> int:
    """A shorter result passes unchanged. The user's graph may want any."""
    return 0 if graph else pipeline.MIN_CHARS


def is_exempt(call: Call, settings: RouterSettings) -> bool:
    if any(fnmatchcase(call.tool, pattern) for pattern in settings.exempt_tools):
        return True
    command, cwd = call.command, call.cwd
    try:
        if command and any(Pattern.compile(source).search(command) for source in settings.exempt_commands):
            return True
    except TimeoutError:
        return True
    if not settings.exempt_paths:
        return False
    named = [call.path, *call.posix_command.split()]
    paths = [identity(cwd, name.strip("'\";")) for name in named if isinstance(name, str)]
    rules = [rule.lower().replace("\\", "/") if is_windows(cwd) else rule for rule in settings.exempt_paths]
    # A pattern may name the whole path, or any ending of it.
    globs = [glob for rule in rules for glob in (rule, f"*/{rule}")]
    return any(fnmatchcase(path, glob) for path in filter(None, (*paths, call.viewed_file)) for glob in globs)
