"""Which calls the graph makes after a step. The only I/O is that of a `fileExists` guard."""

from collections.abc import Sequence
from typing import NamedTuple

from dshd.followups.filling import call_for
from dshd.followups.steps import Finished, Made
from dshd.router import lines
from dshd.router.graph.actions import Situation, holds
from dshd.router.graph.nodes import Graph, Node
from dshd.sessions.calls import Call, Result
from dshd.sessions.folders import Folders
from dshd.sessions.results import was_refused

MAX_STEPS_A_TURN = 20
MAX_CALLS_A_STEP = 8


class FollowUp(NamedTuple):
    node: str
    call: Call


def follow_ups(graph: Graph, step: Finished, made: Made, roots: Sequence[str]) -> list[FollowUp]:
    """For each result, the call of the first node that fits. Raises TimeoutError if the guards take too long."""
    if made.steps >= MAX_STEPS_A_TURN or any(
        was_refused(result.text, failed=result.message.failed) for result in step.results
    ):
        return []
    nodes = [
        node
        for node in graph
        if node.next and step.offers(node.next.tool) and made.chain.count(node.id) < node.next.max
    ]
    found: dict[str, FollowUp] = {}
    for result in step.results:
        node = next((node for node in nodes if _fits(node, result, step.folders, roots)), None)
        if node and node.next:
            if (call := call_for(node.next, result.call, step.folders.current)) is None:
                return []
            found.setdefault(call.key, FollowUp(node.id, call))
    return list(found.values()) if len(found) <= MAX_CALLS_A_STEP else []


def _fits(node: Node, result: Result, folders: Folders, roots: Sequence[str]) -> bool:
    """An edit that failed is no edit. So an error fits only a node that says which errors it means."""
    call = result.call
    if not node.match.holds(call.tool, call.arguments) or (result.message.failed and not node.guard.reads_result):
        return False
    exit_code = None if result.message.failed else call.exit_code(result.text)
    here = Situation(call, "\n".join(lines.rows(result.text)), exit_code, folders, roots)
    try:
        return bool(holds(node.guard, here))
    except KeyError:  # The guard names an argument that this call lacks.
        return False
