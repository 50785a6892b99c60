"""Find the steps that the model nearly always took after the same situation, as nodes for the graph. No I/O."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.matching import PATHS
from dshd.base.settings import Settings
from dshd.followups.choice import MAX_STEPS_A_TURN
from dshd.followups.filling import SAME_COMMAND
from dshd.followups.history import Moment
from dshd.followups.rehearsal import PATIENCE, Rehearsal, Score
from dshd.router.calls import SHELLS, VERBATIM_TOOLS, command_of
from dshd.router.graph.nodes import parse_graph
from dshd.sessions.events import command_status
from dshd.sessions.turns import Call, Result

MIN_FOLLOWED = 4
MIN_SHARE = 0.8
MAX_CALL_CHARS = 400  # A longer one was written for the occasion.
MAX_CANDIDATES = 100
STILL_RUNNING = r"\[status: running"
NETWORK_ERROR = (
    "ECONNRESET|ECONNREFUSED|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|fetch failed|Could not resolve host|Connection reset"
)
ENDING = re.compile(r"\.\w{1,10}$")
PROGRAM = re.compile(r"[\w./-]+(?: [a-z][\w-]*(?= |$))?")

Habit = tuple[str, str]  # A node's `match` and `guard`, and its `next`, as JSON.


def suggest(moments: Callable[[], Iterable[Moment]], settings: Settings) -> list[Json]:
    """The logs are read twice: the figures are those of each finished node, matched as the daemon would match it."""
    seen: Counter[str] = Counter()
    taken: Counter[Habit] = Counter()
    for moment in moments():
        seen.update({situation for result in moment.step.results for situation in _situations(result)})
        taken.update(set(_habits(moment)))
    likely = [habit for habit, n in taken.most_common() if n >= max(MIN_FOLLOWED, seen[habit[0]] * MIN_SHARE / 2)]
    candidates = list(_rehearsals(likely[:MAX_CANDIDATES], settings))
    for moment in moments() if candidates else ():
        for _, rehearsal in candidates:
            rehearsal.note(moment)
    scored = [(node, rehearsal.total) for node, rehearsal in candidates if _is_reliable(rehearsal.total)]
    best: dict[str, Json] = {}  # Of those with one call, the one that skips most requests; then the surest.
    for node, score in sorted(scored, key=lambda pair: (-pair[1].followed, pair[1].seen, "guard" not in pair[0])):
        figures = {"seen": score.seen, "followed": score.followed, "sessions": len(score.sessions)}
        if not any(_covers(other, node) for other in best.values()):
            name = node["id"] if node["id"] not in best else f"{node['id']}-{len(best) + 1}"
            best[name] = node | {"id": name} | figures
    return list(best.values())


def _is_reliable(score: Score) -> bool:
    return score.followed >= max(MIN_FOLLOWED, score.seen * MIN_SHARE)


def _covers(node: Json, other: Json) -> bool:
    is_wider = node["match"] in (other["match"], {"tool": other["match"]["tool"]})
    return is_wider and node["next"]["args"] == other["next"]["args"]


def _rehearsals(habits: list[Habit], settings: Settings) -> Iterator[tuple[Json, Rehearsal]]:
    for situation, call in habits:
        where, then = codec.loads(situation), codec.loads(call)
        waits = where.get("guard") == {"regex": STILL_RUNNING}
        before = where["match"].get("args", {}).get("command", {}).get("$re", where["match"]["tool"])
        command = PROGRAM.match(then["args"].get("command", "")) if then["tool"] in SHELLS else None
        name = "-".join(re.findall(r"\w\w+", f"{command[0] if command else then['tool']} after {before}"))[:70]
        node = {"id": name, **where, "next": then | {"max": MAX_STEPS_A_TURN // 2 if waits else 1}}
        try:
            yield node, Rehearsal(parse_graph(codec.dumps([node]).decode()), settings, with_limits=False)
        except ValueError:  # It asks for an escalation, or has a `${…}` of the shell's.
            continue


def _situations(result: Result) -> list[str]:
    """The ways in which a node could describe it."""
    call = result.call
    matches: list[Json] = []
    if call.tool not in SHELLS:
        matches.append({"tool": call.tool})
        for name in sorted(PATHS & call.arguments.keys()):
            if ending := ENDING.search(str(call.arguments[name])):
                matches.append({"tool": call.tool, "args": {name: {"$re": f"\\{ending[0]}$"}}})
    elif program := PROGRAM.match(command_of(call)):
        pattern = "^" + program[0].replace(".", r"\.") + "( |$)"
        matches.append({"tool": call.tool, "args": {"command": {"$re": pattern}}})
    guards: list[Json] = [{"regex": known} for known in (STILL_RUNNING, NETWORK_ERROR) if re.search(known, result.text)]
    if call.tool in SHELLS and guards:
        matches.append({"tool": call.tool})
    if not result.message.failed:
        status = command_status(result.text)
        guards.append({"exitCode": status} if call.tool in SHELLS and isinstance(status, int) else {})
    return [_json({"match": match, **({"guard": guard} if guard else {})}) for match in matches for guard in guards]


def _habits(moment: Moment) -> Iterator[Habit]:
    """What changes a file or speaks to someone is the model's to decide."""
    for call in moment.calls:
        if not (call.changes_files or VERBATIM_TOOLS.match(call.tool)):
            for result in moment.step.results:
                if len(then := _json(_as_template(call, result.call))) <= MAX_CALL_CHARS:
                    yield from ((situation, then) for situation in _situations(result))


def _as_template(call: Call, earlier: Call) -> Json:
    if command_of(call) and (call.tool, command_of(call)) == (earlier.tool, command_of(earlier)):
        return {"tool": call.tool, "args": {"command": SAME_COMMAND}}
    names = sorted(call.arguments.keys() - {"description"} - (PATIENCE if call.tool in SHELLS else set()))
    return {"tool": call.tool, "args": {name: _abstracted(name, call.arguments[name], earlier) for name in names}}


def _abstracted(name: str, value: Any, earlier: Call) -> Any:
    if not isinstance(value, str):
        return value
    if earlier.arguments.get(name) == value:
        return f"${{args.{name}}}"
    for path_name in sorted(PATHS & earlier.arguments.keys()):
        if (path := str(earlier.arguments[path_name])).strip(".") and path in value:
            word = rf"""(?<![^\s=])(['"]?){re.escape(path)}\1(?![^\s;|&])"""
            value = re.sub(word, f"${{args.{path_name}}}", value)
    return value


def _json(value: Json) -> str:
    return codec.dumps(value).decode()
