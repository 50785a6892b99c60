"""The router's edge: exemptions, the graph's file reads, and storing the original before any reply."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from dshd.base.patterns import Pattern
from dshd.base.settings import RouterSettings
from dshd.router import pipeline
from dshd.router.calls import command_of, purpose_of
from dshd.router.fold.cache import Source
from dshd.router.graph.actions import TIME_LIMIT_S, Situation, first_hit
from dshd.router.graph.nodes import Graph
from dshd.router.memory import ToolMemory, is_lost
from dshd.router.pipeline import GraphHit, Proposal, Surroundings, TooSmall
from dshd.router.presets import PRESETS
from dshd.sessions.events import Header, command_status
from dshd.sessions.turns import Call
from dshd.store.originals import Originals
from dshd.store.receipts import receipt_key


@dataclass(frozen=True, slots=True)
class Arrival:
    """A tool's fresh result, and the session that is about to read it."""

    call: Call
    text: str
    exit_code: int | None
    header: Header
    memory: ToolMemory


@dataclass(frozen=True, slots=True)
class Router:
    settings: RouterSettings
    graph: Graph
    store: Originals
    on_failure: Callable[[str, BaseException], None]

    async def route(self, output: Arrival) -> Proposal | None:
        """None means that the result passes unchanged."""
        call, text, memory = output.call, output.text, output.memory
        if (
            (len(text) < pipeline.MIN_CHARS and not self.graph)
            or not self._applies(output)
            or memory.wants_whole(call, text)
        ):
            return None
        hit = await self._consult_graph(output)
        await memory.cache.index_all()

        def visible(source: Source) -> bool:
            return not is_lost(source.holder, memory.dropped)

        preset = PRESETS[self.settings.preset]
        around = Surroundings(output.header.id, self.store.outputs, preset, memory.cache, visible, self.on_failure)
        proposal = pipeline.shorten(call, text, hit, around)
        if isinstance(proposal, TooSmall):
            memory.too_small.add(call.id)
        return proposal if isinstance(proposal, Proposal) and self._store(output, proposal) else None

    def _applies(self, output: Arrival) -> bool:
        if self.settings.preset == "off" or output.call.changes_files:
            return False
        if len(output.text) > pipeline.MAX_CHARS or output.text.count("\n") > pipeline.MAX_LINES:
            return False
        return not is_exempt(output.call, output.header.cwd, self.settings)

    async def _consult_graph(self, output: Arrival) -> GraphHit | None:
        call = output.call
        nodes = [node for node in self.graph if node.match.holds(call.tool, call.arguments)]
        if not nodes or purpose_of(call).is_slice:
            return None
        exit_code = None if isinstance(command_status(output.text), str) else output.exit_code
        here = Situation(call, output.text, exit_code, output.header.cwd, self.settings.roots)
        try:
            # In a thread, as a file on a slow mount must not hold up other sessions.
            async with asyncio.timeout(TIME_LIMIT_S):
                return await asyncio.to_thread(first_hit, nodes, here, self._node_failed)
        except TimeoutError as error:
            self.on_failure("graph.timed_out", error)
            return None

    def _node_failed(self, node: str, error: Exception) -> None:
        self.on_failure(f"graph.node_failed:{node}", error)

    def _store(self, output: Arrival, proposal: Proposal) -> bool:
        key = receipt_key(output.call, proposal.text)
        try:
            return self.store.save(key, output.text, proposal.receipt, self.settings.max_store_mb * 2**20)
        except OSError as error:
            self.on_failure("router.not_stored", error)
            return False


def is_exempt(call: Call, cwd: str | None, settings: RouterSettings) -> bool:
    if any(fnmatchcase(call.tool, pattern) for pattern in settings.exempt_tools):
        return True
    command = command_of(call)
    try:
        if command and any(Pattern.compile(source).search(command) for source in settings.exempt_commands):
            return True
    except TimeoutError:
        return True
    if not settings.exempt_paths:
        return False
    named = [call.arguments.get("file_path"), call.arguments.get("path"), *command.split()]
    paths = [PurePosixPath(cwd or "/", name.strip("'\";")) for name in named if isinstance(name, str)]
    # A pattern may name the whole path, or any ending of it.
    return any(
        fnmatchcase(str(path), glob) for path in paths for rule in settings.exempt_paths for glob in (rule, f"*/{rule}")
    )
