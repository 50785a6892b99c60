"""Find the steps that the model nearly always took after the same situation, as nodes for the graph. No I/O."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from dshd.base import codec
from dshd.base.codec import Json
from dshd.followups.choice import MAX_STEPS_A_TURN
from dshd.followups.filling import SAME_COMMAND
from dshd.followups.history import Moment
from dshd.followups.rehearsal import Rehearsal, Score
from dshd.router.graph.nodes import parse_graph
from dshd.sessions.calls import Call, Result
from dshd.sessions.results import JOB_IS_RUNNING
from dshd.sessions.tools import CAPTION_ARGUMENT, PATH_ARGUMENTS, PATIENCE_ARGUMENTS, is_shell
from dshd.store.settings import Settings

MIN_FOLLOWED = 4
MIN_SHARE = 0.8
MAX_CALL_CHARS = 400  # A longer one was written for the occasion.
MAX_CANDIDATES = 100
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
        waits = where.get("guard") == {"regex": JOB_IS_RUNNING}
        before = where["match"].get("args", {}).get("command", {}).get("$re", where["match"]["tool"])
        command = PROGRAM.match(then["args"].get("command", "")) if is_shell(then["tool"]) else None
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
    if not is_shell(call.tool):
        matches.append({"tool": call.tool})
        for name in sorted(PATH_ARGUMENTS & call.arguments.keys()):
            if ending := ENDING.search(str(call.arguments[name])):
                matches.append({"tool": call.tool, "args": {name: {"$re": f"\\{ending[0]}$"}}})
    elif program := PROGRAM.match(call.command):
        pattern = "^" + program[0].replace(".", r"\.") + "( |$)"
        matches.append({"tool": call.tool, "args": {"command": {"$re": pattern}}})
    guards: list[Json] = [
        {"regex": known} for known in (JOB_IS_RUNNING, NETWORK_ERROR) if re.search(known, result.text)
    ]
    if is_shell(call.tool) and guards:
        matches.append({"tool": call.tool})
    if not result.message.failed:
        exit_code = call.exit_code(result.text)
        guards.append({} if exit_code is None else {"exitCode": exit_code})
    return [_json({"match": match, **({"guard": guard} if guard else {})}) for match in matches for guard in guards]


def _habits(moment: Moment) -> Iterator[Habit]:
    """What changes a file or speaks to someone is the model's to decide."""
    for call in moment.calls:
        if not call.changes_files and call.kind.role not in ("verbatim", "program"):
            for result in moment.step.results:
                then = _json(_as_template(call, result.call))
                if len(then) <= MAX_CALL_CHARS:
                    yield from ((situation, then) for situation in _situations(result))


def _as_template(call: Call, earlier: Call) -> Json:
    if call.command and (call.tool, call.command) == (earlier.tool, earlier.command):
        return {"tool": call.tool, "args": {"command": SAME_COMMAND}}
    names = sorted(call.arguments.keys() - {CAPTION_ARGUMENT} - (PATIENCE_ARGUMENTS if is_shell(call.tool) else set()))
    return {"tool": call.tool, "args": {name: _abstracted(name, call.arguments[name], earlier) for name in names}}


def _abstracted(name: str, value: Any, earlier: Call) -> Any:
    if not isinstance(value, str):
        return value
    if earlier.arguments.get(name) == value:
        return f"${{args.{name}}}"
    for path_name in sorted(PATH_ARGUMENTS & earlier.arguments.keys()):
        path = str(earlier.arguments[path_name])
        if path.strip(".") and path in value:
            word = rf"""(?<![^\s=])(['"]?){re.escape(path)}\1(?![^\s;|&])"""
            value = re.sub(word, f"${{args.{path_name}}}", value)
    return value


def _json(value: Json) -> str:
    return codec.dumps(value).decode()
