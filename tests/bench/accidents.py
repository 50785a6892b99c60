"""Scripted accidents on the real DSH, with and without dshd. The model is a mock, priced as Flash at peak hours."""

import time
from collections import Counter
from contextlib import contextmanager
from itertools import count
from statistics import mean, median

from dshd.demo.synthetic import SyntheticLog
from tests.bench.spending import copy_corpus
from tests.support.agent import numbered_file
from tests.support.host import Host
from tests.support.mock_model import call

PRICES = '[[ledger.prices]]\nmodel = "deepseek-v4-flash"\ncacheHit = 0.006\ncacheMiss = 0.3\noutput = 1.2\n'
SESSION_LIMIT = "1"  # The least that dshd suggests.
LOOPING = "Wait, I should check the file again. Let me think about what it says. "
_numbers = count()


def thinking(tokens):
    return {"type": "thinking", "thinking": " ".join(f"{next(_numbers):07}" for _ in range(tokens // 2))}


def failing_loop(host, dsh):
    """300 rounds of one failing call."""
    host.mock.script(*([thinking(100), call("read", file_path="missing.txt")] for _ in range(300)))
    dsh.run("Fix it.", session_id="s")


def tree_of_subagents(host, dsh):
    """Six rounds of eight subagents, each of which reads and thinks for 50 steps."""
    (host.ws / "a.py").write_text(numbered_file(300))
    steps = Counter()

    def reply(request):
        steps[request.session_id] += 1
        if request.session_id == "s":
            return [call("subagent", description="Look", prompt="Look.") for _ in range(8)] if is_first.pop() else "ok"
        step = steps[request.session_id]
        return [thinking(6000), call("read", file_path="a.py", offset=step, limit=20)] if step < 50 else "Found."

    host.mock.default = reply
    for number in range(6):
        is_first = [False] * 99 + [True]
        dsh.run(f"Audit part {number}.", session_id="s")
        host.remote("settled", session="s", prompt=f"Audit part {number}.", waitMs=900_000)


def repeating_reasoning(host, dsh):
    """130K tokens of it, and the same again if the step is tried once more."""
    host.mock.pause_s, host.mock.default = 0.002, [{"type": "thinking", "thinking": LOOPING * 7400}, "Done."]
    dsh.run("Think it through.", session_id="s")


def overnight_goal(host, dsh):
    """A goal that runs the same failing check in each round, until DSH's own cap on rounds."""
    dsh.run("Hello.", session_id="s")
    steps = count()
    host.mock.default = lambda request: [thinking(300), "Not yet." if next(steps) % 2 else call("read", file_path="x")]
    _run_goal(host)


def wandering_goal(host, dsh):
    """The same, but no two rounds are alike, so that only a limit can stop it."""
    dsh.run("Hello.", session_id="s")
    steps = count()
    host.mock.default = lambda request: [
        thinking(1200),
        "Not yet." if next(steps) % 2 else call("glob", pattern=f"{next(_numbers)}"),
    ]
    _run_goal(host)


def _run_goal(host):
    host.remote("command", session="s", text="/goal Make the tests pass")
    seen = -1
    while seen != len(host.mock.requests):
        seen = len(host.mock.requests)
        time.sleep(3)  # A goal that has ended makes no more requests.
        host.remote("idle", session="s")


@contextmanager
def metered(root):
    """Gives a host, and a list of what each request has cost. A reply is paid for as far as it was delivered."""
    with Host(root) as host:
        paid = []

        def keep_only_the_figures(request):
            for earlier in host.mock.requests[:-20]:
                earlier.body = {}
                vars(earlier).pop("parts", None)
            paid.append(request)

        host.mock.on_request = keep_only_the_figures
        yield host, paid


def cost_of(request):
    usage, share = request.usage, request.delivered_bytes / request.reply_bytes
    return (
        usage["cache_read_input_tokens"] * 0.006 + usage["input_tokens"] * 0.3 + usage["output_tokens"] * share * 1.2
    ) / 1e6


def accidents(bench):
    for accident in (failing_loop, tree_of_subagents, repeating_reasoning, overnight_goal, wandering_goal):
        costs = []
        for has_dshd in (False, True):
            with metered(bench.scratch / f"{accident.__name__}-{has_dshd}") as (host, paid):
                if has_dshd:
                    host.dshd.run("setup", "--no-service")
                    host.dshd.configure(PRICES)
                    host.dshd.run("limit", "session", SESSION_LIMIT)
                with host.sdk() as dsh:
                    accident(host, dsh)
                costs.append((sum(map(cost_of, paid)), len(paid)))
        (alone, requests), (guarded, fewer) = costs
        measured, floor = f"${guarded:.4f} in {fewer:,} requests", f"${alone:.4f} in {requests:,} without dshd"
        yield (
            accident.__name__.replace("_", " "),
            f"{measured}; {1 - guarded / alone:.1%} less",
            floor,
            "95%",
            guarded <= alone / 20,
        )


def guard_wait(bench):
    """With all three limits set and none near, in a home of 1,000 sessions."""
    dshd = bench.home()
    copy_corpus(dshd, 1000)
    for kind in ("session", "hour", "day"):
        dshd.run("limit", kind, "1000")
    dshd.run("search", "index")
    dshd.run("start")
    ask, log, times = bench.client(dshd.home.socket), SyntheticLog(dshd.home.sessions, "s"), []
    log.start_turn("Go.")
    for step in range(500):
        log.result(log.call("glob", {"pattern": f"{step}"}), "No files.")
        ask("modelRequest", sessionId="s")
        times.append(ask("guard", sessionId="s", model="deepseek-flash")[1])
    measured = f"median {median(times[1:]):.2f} ms, mean {mean(times[1:]):.2f} ms; the first {times[0]:.0f} ms"
    yield "The guard's question, three limits, 1,000 sessions", measured, "", "under 1 ms", median(times) < 1
