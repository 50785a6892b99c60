"""Skipping a call that the user has declared safe to answer from an earlier run. No I/O."""

from dshd.router.memory import REUSED_MARK, ToolMemory
from dshd.sessions.calls import Call
from dshd.sessions.tools import ESCALATION_ARGUMENTS
from dshd.store.matching import CallMatch
from dshd.store.settings import RouterSettings


def reusable_tools(settings: RouterSettings) -> list[str]:
    return [] if settings.preset == "off" else sorted({rule.tool for rule in settings.reuse})


def earlier_run(call: Call, memory: ToolMemory, settings: RouterSettings, now_ms: int) -> tuple[str, str] | None:
    """The id of the call whose result may be used again, and the line that says so to the model."""
    # Skipping the tool would skip the approval that an escalation needs.
    if call.tool not in reusable_tools(settings) or any(map(call.arguments.get, ESCALATION_ARGUMENTS)):
        return None
    run = memory.last_runs.get(call.key)
    if run is None:
        return None
    age_s = (now_ms - run[1]) / 1000
    for rule in settings.reuse:
        if rule.tool == call.tool and CallMatch.parse(None, rule.args).holds(call.tool, call.arguments):
            note = f"{REUSED_MARK}. This is the result of the same call {age_s:.0f} seconds ago.]"
            return (run[0], note) if 0 <= age_s < rule.ttl_seconds else None
    return None
