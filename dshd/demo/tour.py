"""A tour in a temporary home. The session is made up; the daemon and every query to it are real."""

from collections.abc import Callable

from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.language import counted, tr
from dshd.base.paths import Home
from dshd.base.ranges import Ranges
from dshd.demo.samples import Step, failing_test_run, read_step, source_file
from dshd.demo.synthetic import MODEL, SyntheticLog
from dshd.platform.client import Client
from dshd.router.messages import ToolResult
from dshd.scalpel.messages import ModelRequest
from dshd.scalpel.saved import AppliedPlan
from dshd.store import jsonl

QUESTION = "How should the price lookups be cached?"
ANSWERS = (
    "Put a small cache in front of the price table.\n\n"
    "Use an in-process LRU cache with 1,000 entries and a lifetime of five minutes.\n\n"
    "Measure the hit rate before tuning anything.",
    "Put a small cache in front of the price table.\n\n"
    "There are four workers, so each would otherwise hold its own stale copy.\n\n"
    "Use a shared Redis cache with 50,000 entries and a lifetime of one minute.\n\n"
    "Measure the hit rate before tuning anything.",
)


class Tour:
    """Plays the parts of DSH and the shim."""

    def __init__(self, home: Home, client: Client, say: Callable[[str], None], run: Callable[[list[str]], int]) -> None:
        self._home, self._client, self._say, self._run, self._workspace = home, client, say, run, home.root.parent
        self._log = SyntheticLog(home.sessions, "session-demo", str(self._workspace))
        self._warm_tokens = 0

    def give(self) -> None:
        self._say(tr("This tour runs the real daemon in a temporary home, on a made-up session. DSH is not needed."))
        self._command(tr("By default only repeats are folded. Here noise is removed too."), "preset", "balanced")
        self._log.start_turn("Why does the refund test fail?")
        self._use_tool(
            tr("1. The agent runs 300 tests, and one fails."), ("bash", {"command": "pytest -v"}, failing_test_run())
        )
        self._use_tool("", read_step(self._workspace, "prices.py", source_file()))
        edited = read_step(self._workspace, "prices.py", source_file().replace("* 20 ", "* 21 "))
        self._use_tool(tr("2. It reads a file again after a one-line change."), edited)
        self._log.end_turn("It rounded half down. That is fixed.")
        self._warm_tokens = self._log.prompt_tokens
        self._log.turn("Try it with floats instead", "Floats drift by a cent on large orders. " * 150)
        for answer in ANSWERS:
            self._log.turn(QUESTION, answer)

        self._command(tr("3. The same question was asked twice."), "compare", "demo")
        self._command(tr("4. Turn 2 was a dead end."), "drop", "demo", "2")
        self._request()
        self._command(tr("5. What fills the context now?"), "turns", "demo")
        self._command(tr("6. Where did the money go?"), "cost", "--by", "session")
        self._command(tr("7. And why?"), "explain", "demo")
        self._command(tr("8. What did dshd save?"), "stats", "--session", "demo")
        self._say(tr("\nThat is all, and the temporary home goes now. `dshd setup` does the same for your real DSH."))

    def _use_tool(self, caption: str, step: Step) -> None:
        tool, arguments, output = step
        call_id = self._log.call(tool, arguments)
        shown = self._client.ask(ToolResult(self._log.id, call_id, output)).text or output
        self._log.result(call_id, shown)
        if caption:
            self._say(
                tr(
                    "\n{caption} Of {count:,} characters, the model gets {count2:,}:\n",
                    caption=caption,
                    count=len(output),
                    count2=len(shown),
                )
            )
            self._say("\n".join(f"    {line}" for line in shown.split("\n")))

    def _request(self) -> None:
        self._log.start_turn("Go with Redis")
        plan = self._client.ask(ModelRequest(self._log.id)).plan
        assert plan
        turns, chars, tokens = zip(*plan.drop.values(), strict=True)
        applied = AppliedPlan(now_ms(), len(self._log.events), plan.revision, Ranges.of_numbers(turns).to_json())
        jsonl.append(self._home.applied / self._log.id, [applied.to_json()])
        where = {"time": plan.time, "sessionId": self._log.id, "turn": self._log.turn_number, "model": MODEL}
        sizes = {"droppedMessages": len(turns), "savedChars": sum(chars), "savedTokens": sum(tokens)}
        jsonl.append(self._home.audit, [{**where, **sizes, "droppedTurns": sorted(set(turns)), "dryRun": False}])
        self._log.leave_out(sum(tokens), self._warm_tokens)
        self._log.end_turn("Done.")
        self._say(
            tr(
                "\nAsked about the next request, the daemon leaves out {messages}.",
                messages=counted(len(turns), "message"),
            )
        )

    def _command(self, caption: str, *arguments: str) -> None:
        self._say("\n".join(["", caption, "", " ".join(["$", "dshd", *arguments])]))
        if self._run([*arguments, "--home", str(self._home.root)]):
            raise DshdError(tr("the demo stopped at that command"))
