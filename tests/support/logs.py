"""Made-up session logs, with the rewrites that DSH's compaction and pruner make."""

from datetime import datetime
from weakref import WeakSet

from dshd.demo.synthetic import SyntheticLog
from dshd.router.fold.cache import ToolCache
from dshd.router.memory import ToolMemory
from dshd.sessions.session import Session
from dshd.sessions.tail import Tail

GOAL = "Add retries with backoff to the payment client"


def message_of(event):
    return event["data"].get("message", event["data"])


class Log(SyntheticLog):
    def turn(self, prompt, answer):
        super().turn(prompt, answer)
        return self

    def chat(self, turns):
        for _ in range(turns):
            number = self.turn_number + 1
            self.turn(f"QUESTION-{number}", f"ANSWER-{number}")
        return self

    def billed(self, when, model="deepseek-flash", hit=0, miss=0, output=0, written=0, provider="deepseek-official"):
        """A turn of one request, at that time in ISO's form."""
        self.start_turn(f"QUESTION-{self.turn_number + 1}")
        self._reply([{"type": "text", "text": "ok"}], "ok")
        reply = self.events[-1]
        reply["time"] = round(datetime.fromisoformat(when).timestamp() * 1000)
        reply["data"]["usage"] = {"cacheReadTokens": hit, "inputTokens": miss, "outputTokens": output}
        reply["data"]["usage"]["cacheWriteTokens"] = written
        message_of(reply)["source"] |= {"model": model, "provider": provider}
        self.end_turn(None)
        return self

    def tool(self, tool, arguments, text, **options):
        return self.result(self.call(tool, arguments), text, **options)

    @property
    def surface(self):
        """The events whose messages DSH would send, worked out without dshd's code."""
        shown = []
        for event in self.events:
            if (operation := event.get("surfaceOp")) == "append":
                shown.append(event)
            elif operation:
                seqs = [other["seq"] for other in shown]
                shown[seqs.index(operation["startSeq"]) : seqs.index(operation["endSeq"]) + 1] = [event]
        return shown

    def compact(self, through_turn, summary="SUMMARY"):
        end = next(e for e in self.events if e["type"] == "turn/end" and e["data"]["turn"] == through_turn)
        first_seq = {}
        for event in self.events:
            if "surfaceOp" in event:
                first_seq.setdefault(message_of(event)["id"], event["seq"])
        hidden = [event for event in self.surface if first_seq[message_of(event)["id"]] < end["seq"]][1:]
        self.add("compaction/summary", {"model": "deepseek-flash", "usage": {"inputTokens": 900, "outputTokens": 70}})
        span = {"op": "replace", "startSeq": self.surface[1]["seq"], "endSeq": (hidden or self.surface[1:2])[-1]["seq"]}
        self.add("user/message", self.message("user", "compact-checkpoint", summary), surfaceOp=span)
        self.flush()

    def prune(self, result):
        message = {**message_of(result), "content": [{"type": "text", "text": "PRUNED"}]}
        span = {"op": "replace", "startSeq": result["seq"], "endSeq": result["seq"]}
        self.add("compaction/prune", {"shadowedSeqs": [result["seq"]]})
        self.add("tool/result", {**result["data"], "message": message}, surfaceOp=span)
        self.flush()

    def fold(self):
        return caught_up(follow(self.path))


def work(log, goal=GOAL):
    log.start_turn(goal)
    log.tool("read", {"file_path": "docs/api.md"}, "text")
    log.tool("edit", {"file_path": f"{log.cwd}/pay/client.py"}, "updated")
    log.tool("edit", {"file_path": "never.py"}, "Error", failed=True)
    todos = [{"content": "Write the loop", "status": "completed"}, {"content": "Add jitter", "status": "pending"}]
    log.tool("todo_write", {"todos": todos}, "ok")
    log.tool("bash", {"command": "KEY=hunter2 pytest tests/test_pay.py"}, "1 failed\n[exit code: 1]")
    log.tool("bash", {"command": "grep -r nothing ."}, "[exit code: 1]")
    log.end_turn("The loop is in. " + "It has many details. " * 40 + "Next comes the timeout test.")
    return log


def follow(path):
    def start(header, cursor):
        return Session(header, cursor, readers=[ToolMemory(lambda key: None, ToolCache(WeakSet()))])

    return Tail(path, start)


def caught_up(tail):
    while tail.step():
        pass
    return tail.fold


def random_session(log, rng, turns):
    """Steering, failures, parallel calls, pruning and compaction, in any order that DSH could produce."""
    for _ in range(turns):
        log.start_turn(rng.choice(["fix it", "为什么？", "half \ud83d emoji"]) * rng.randint(1, 5))
        if rng.random() < 0.3:
            log.say(rng.choice(["runtime-context", "agent-instructions", "user"]), "context")
        for _ in range(rng.randint(0, 3)):
            calls = [log.call("bash", {"command": "ls"}) for _ in range(rng.randint(1, 2))]
            for call_id in calls:
                log.result(call_id, "output\n" * rng.randint(0, 40), failed=rng.random() < 0.1)
        log.end_turn(*rng.choice([("done", "completed"), ("done", "completed"), (None, "error")]))
        results = [event for event in log.surface if event["type"] == "tool/result"]
        if results and rng.random() < 0.2:
            log.prune(rng.choice(results))
        if rng.random() < 0.1:
            log.compact(log.turn_number)
    return log
