"""Promises 3, 4 and 6, judged by the request, the files on disk and DSH's own account. No code of dshd's is used."""

import json
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tests.soak.workspace import HOUSE_RULE, TAG
from tests.support.host import read_records
from tests.support.product import read_lines

ORIGINAL = re.compile(r"Full text: ([^\]\n]+?\.txt)\]")
CLOCK_TICK_S = 0.02  # A file's time lags the clock.
PRUNED = "tool result middle pruned"


class BrokenPromiseError(AssertionError):
    pass


def require(condition, promise, what):
    if not condition:
        raise BrokenPromiseError(f"promise {promise}: {what}")


@dataclass
class Session:
    id: str
    parent: "Session | None" = None
    shared_turns: int = 0
    is_subagent: bool = False
    questions: dict[int, str] = field(default_factory=dict)
    last_parts: list[str] = field(default_factory=list)
    last_causes: dict | None = None
    last_calls: list[str] = field(default_factory=list)
    last_judged_s: float | None = None

    @property
    def lineage(self):
        return [self, *(self.parent.lineage if self.parent else ())]

    def dropped(self, rules):
        rule = rules.get(self.id, {})
        inherited = {turn for turn in self.parent.dropped(rules) if turn <= self.shared_turns} if self.parent else set()
        own = set() if rule.get("dryRun") else numbers(rule.get("dropTurns", []))
        return own | (inherited - numbers(rule.get("keepTurns", [])))


def numbers(ranges):
    return {number for first, last in ranges for number in range(first, last + 1)}


class Judge:
    def __init__(self, home):
        self.home = home
        self.reasoning = {}  # By call id.
        self.asked_for = {}  # The tags that each call's result has to show.
        self.seen = Counter()
        self._system = None

    def check(self, request, session, facts):
        rules = json.loads(self.home.rules.read_bytes())["sessions"] if self.home.rules.exists() else {}
        self._is_valid(request, session, facts)
        self._loses_nothing(request, facts)
        closed = facts["turn"] - facts["isOpen"]
        # The user's summary of several turns is sent for as long as one of them is not dropped.
        summaries = [summary for member in session.lineage for summary in rules.get(member.id, {}).get("summaries", [])]
        shared = (turns for turns in (numbers(one["turns"]) for one in summaries) if turns - session.dropped(rules))
        for turn in (session.dropped(rules) & set(range(1, closed + 1)) & set(session.questions)).difference(*shared):
            require(session.questions[turn] not in request.prompt, 4, f"dropped turn {turn} is sent, to go later")
        if request.kind == "main":
            self._extends(request, session, self._causes(session, rules, facts))

    def _is_valid(self, request, session, facts):
        require(not request.problem, 3, request.problem)
        for message in request.body["messages"]:
            thoughts = [block["thinking"] for block in message["content"] if block["type"] == "thinking"]
            for name in (block["id"] for block in message["content"] if block["type"] == "tool_use"):
                self.seen["follow-up calls"] += name not in self.reasoning and name not in self.asked_for
                self.asked_for.setdefault(name, set())
                require(thoughts == self.reasoning.get(name, thoughts), 3, f"the reasoning of {name} has changed")
        if request.kind != "main":
            return
        require(HOUSE_RULE in request.prompt, 3, "standing context is missing")
        is_whole = session.last_causes is None or facts["rewrites"] == session.last_causes["compaction"]
        if is_whole:
            require(set(session.last_calls) <= set(request.tool_results()), 3, "the open step is missing")
        if not session.is_subagent:
            self._system = self._system or request.body["system"]
            require(request.body["system"] == self._system, 3, "the system prompt has changed")
            question = session.questions.get(facts["turn"], "")
            require(question in request.prompt or "MOCK SUMMARY" in request.prompt, 3, "the open turn is missing")

    def _loses_nothing(self, request, facts):
        for name in set(ORIGINAL.findall(request.prompt)):
            require(Path(name).is_file(), 6, f"{name} is named, but not in place")
        visible, results = set(), request.tool_results()
        for block in (block for message in request.body["messages"] for block in message["content"]):
            text = results[block["tool_use_id"]] if block["type"] == "tool_result" else json.dumps(block)
            visible.update(TAG.findall(text.replace("\\n", " ")))
            if block["type"] != "tool_result" or block.get("is_error") or PRUNED in text:
                continue
            wanted, named = self.asked_for[block["tool_use_id"]], ORIGINAL.search(text)
            stored = set(TAG.findall(Path(named[1]).read_text())) if named else wanted
            require(wanted <= stored, 6, f"the original of {block['tool_use_id']} is not whole")
            if text.startswith("[dshd: put away"):
                self.seen["stubs"] += 1
            elif request.kind == "main" or not facts["rewrites"]:  # A summary need not have back what DSH let go.
                self.seen["pointers"] += " same as " in text
                lost = sorted((wanted | stored) - visible)
                require(not lost, 6, f"{block['tool_use_id']} lacks {len(lost)} lines, such as {lost[:2]}: {text:.600}")

    def _causes(self, session, rules, facts):
        """All that may change a request. A rule that waits for a turn changes it when that turn has ended."""
        family = list(rules) if session.is_subagent else [member.id for member in session.lineage]
        named = numbers(rules.get(session.id, {}).get("dropTurns", []))
        sweeps = [line for line in read_lines(self.home.sweeps / session.id) if line["items"]]
        return {
            "rule": ([rules.get(name) for name in family], {turn for turn in named if turn < facts["turn"]}),
            "sweep": len(sweeps),
            "compaction": facts["rewrites"],
        }

    def _extends(self, request, session, causes):
        before, known = session.last_parts, session.last_causes
        is_extension = known and request.parts[: len(before)] == before
        if is_extension:
            self.seen["requests that extend the last"] += 1
            causes["sweep"] = known["sweep"]  # One whose reply came too late is yet to show.
            if session.is_subagent:  # Its request may have been on its way when its parent's rule changed.
                causes["rule"] = known["rule"]
        elif known:
            changed = [name for name in causes if causes[name] != known[name]]
            old, new = next((pair for pair in zip(before, request.parts, strict=False) if pair[0] != pair[1]), "??")
            require(changed, 4, f"{session.id} changed for no reason, from {old:.400} to {new:.400}")
            self.seen[f"requests changed by a {changed[-1]}"] += 1
        if session.is_subagent and not is_extension and self._rules_were_written_during(session):
            causes["rule"] = None  # This request may show that change, or only the next.
        session.last_parts, session.last_causes, session.last_judged_s = request.parts, causes, time.time()

    def _rules_were_written_during(self, subagent):
        """Since its last request, or since it began. It works while its parent's rules are being changed."""
        log = next(self.home.sessions.glob(f"*/{subagent.id}/*.zstd"))
        since_s = subagent.last_judged_s or next(read_records(log))["createdAt"] / 1000
        return self.home.rules.exists() and self.home.rules.stat().st_mtime >= since_s - CLOCK_TICK_S
