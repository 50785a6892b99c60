"""Plays DSH and the shim against the operations, for cases that would be too many or too slow on the real host."""

import asyncio
import re
from pathlib import Path

from dshd.api.features import Features, Reporter
from dshd.api.operations import Operations
from dshd.base import codec
from dshd.base.clock import now_ms
from dshd.demo.samples import read_step
from dshd.store import jsonl
from tests.support.logs import message_of
from tests.support.product import read_lines

ORIGINAL = re.compile(r"Full text: (.+?\.txt)\]")


def original_of(shown):
    return Path(ORIGINAL.search(shown)[1])


def numbered_file(lines=120, tag="v"):
    return "".join(f"    {tag}_{n} = compute_the_value({n}, scale={n * 7 % 13})\n" for n in range(1, lines + 1))


def as_sent(log, plan, compaction=False):
    """The log's messages under a plan, by what docs/protocol.md says of one."""
    restore = plan.get("restoreForCompaction", plan["restore"]) if compaction else plan["restore"]
    sent = []
    for message in map(message_of, log.surface):
        cuts, content = plan.get("cuts", {}).get(message["id"], []), list(message["content"])
        if message["id"] in plan["drop"] or (cuts and cuts[0]["kind"] in ("summary", "work")):
            texts = [cut["text"] for cut in cuts if "text" in cut]
            sent += [{"id": None, "role": "user", "content": [{"type": "text", "text": text}]} for text in texts]
            continue
        if message["id"] in restore:
            content = [{"type": "text", "text": restore[message["id"]]}]
        if message["id"] in plan.get("comeback", {}):
            content.append({"type": "text", "text": plan["comeback"][message["id"]]})
        for cut in cuts:
            block = content[at := cut.get("block", 0)]
            is_call = block["type"] == "tool-call"
            content[at] = block | {"arguments": cut["text"]} if is_call else {"type": "text", "text": cut["text"]}
        sent.append(message | {"content": content})
    return sent


def note_applied(home, log, plan):
    """Write the journal, as the shim does before a request goes out."""
    journal, turns = home.applied / log.id, sorted({turn for turn, _, _ in plan["drop"].values()})
    last = [line["revision"] for line in read_lines(journal)[-1:]]
    if (home.plans / log.id).exists() and last != [plan["revision"]]:
        line = {"version": 1, "time": now_ms(), "seq": len(log.events), "revision": plan["revision"]}
        line |= {"dropTurns": [[turn, turn] for turn in turns], "hadComeback": "comeback" in plan}
        jsonl.append(journal, [line | ({"cutBy": plan["cutBy"]} if "cutBy" in plan else {})])


class InProcess:
    """The daemon's operations without the process."""

    def __init__(self, home):
        self.home = home
        self.failures = []
        self._runner = asyncio.Runner()
        self.restart()

    def restart(self):
        self.features = Features(
            self.home, Reporter(lambda *failure: self.failures.append(failure), lambda error: None)
        )
        self.operations = Operations(self.features)

    async def perform(self, op, **params):
        reply = await self.operations.perform(self.operations.parse({"op": op, **params}))
        return codec.loads(codec.dumps(reply.to_json()))

    def call(self, op, **params):
        async def perform_and_finish():
            reply = await self.perform(op, **params)
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
            return reply

        return self._runner.run(perform_and_finish())

    def run(self, work):
        return self._runner.run(work)

    def close(self):
        self._runner.close()


class Agent:
    def __init__(self, log, daemon):
        self.log = log
        self.daemon = daemon
        self.workspace = Path(log.cwd)
        log.start_turn("go")

    def next_turn(self):
        self.log.end_turn("done")
        self.log.start_turn("go on")

    def propose(self, tool, arguments, text, **extra):
        call_id = self.log.call(tool, arguments)
        reply = self.daemon.call("toolResult", sessionId=self.log.id, callId=call_id, text=text, **extra)
        return call_id, reply.get("text", text)

    def tool(self, tool, arguments, text, **extra):
        """Returns what the model is shown."""
        call_id, shown = self.propose(tool, arguments, text, **extra)
        self.last_result = self.log.result(call_id, shown)
        return shown

    def shell(self, command, text, **extra):
        return self.tool("bash", {"command": command, "description": str(len(self.log.events))}, text, **extra)

    def read(self, name, content, **arguments):
        tool, path, self.last_output = read_step(self.workspace, name, content)
        return self.tool(tool, path | arguments, self.last_output)

    def edit(self, name, failed=False):
        self.log.tool("edit", {"file_path": name}, "Error" if failed else "updated", failed=failed)

    def request(self, compaction=False):
        """The tool results in the next request, as the shim would send it."""
        plan = self.daemon.call("modelRequest", sessionId=self.log.id)["answer"]
        note_applied(self.daemon.home, self.log, plan)
        sent = as_sent(self.log, plan, compaction)
        return [message["content"][0]["text"] for message in sent if message["role"] == "tool"]

    def stats(self):
        return self.daemon.call("stats", session=self.log.id)
