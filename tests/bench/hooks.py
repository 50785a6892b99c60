"""How long DSH waits."""

import json
import os
import random
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from statistics import mean, median, stdev

from dshd.demo.samples import failing_test_run
from dshd.sessions.content import text_of
from dshd.store import jsonl
from tests.bench.common import MB, backdated, big_log, quantile, resident_mb, seconds, spread
from tests.bench.spending import copy_corpus
from tests.bench.texts import chinese_pair
from tests.support.agent import numbered_file
from tests.support.host import Host, read_records
from tests.support.logs import Log
from tests.support.mock_model import call
from tests.support.needs import shared
from tests.support.product import wait_for

MODEL_THINKS_S = 0.003  # The daemon books and indexes in this gap, which in real use is seconds long.
REPEATS = 3
WARM_UPS = 2
SETTLES_S = 0.3  # The daemon of the turn before finishes its upkeep.
ECHO = """
import asyncio, sys
async def echo(reader, writer):
    while line := await reader.readline():
        writer.write(line)
async def main():
    await (await asyncio.start_unix_server(echo, sys.argv[1], limit=2**24)).serve_forever()
asyncio.run(main())
"""


def corpus_calls(path):
    calls = {}
    for event in read_records(path):
        data = event.get("data", {})
        if event["type"] == "tool/call":
            calls[data["callId"]] = data["name"], json.loads(data["arguments"])
        elif event["type"] == "tool/result":
            yield *calls[data["message"]["toolCallId"]], text_of(data["message"]["content"]), data["message"]["isError"]


def rival_ms(bench, name):
    bin_folder = bench.peers.absolute().parent
    env = {"PATH": str(bin_folder), "HOME": str(bench.scratch)}
    env["TIKTOKEN_CACHE_DIR"] = str(
        next(bin_folder.parent.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"))
    )
    command = [
        bench.peers,
        "-B",
        shared("bench/peers.py"),
        name,
        shared("data/corpus/sessions"),
        bench.scratch / "shown",
    ]
    return float(
        re.search(r"mean ([\d.]+) ms", subprocess.check_output(command, env=env, text=True, stderr=subprocess.DEVNULL))[
            1
        ]
    )


def hook_waits(ask, session_id, work):
    """In milliseconds, of the hooks that are asked one after another while `work` runs."""
    with ThreadPoolExecutor() as threads:
        working, times = threads.submit(work), []
        while not (times and working.done()):
            times.append(ask("modelRequest", sessionId=session_id)[1])
            time.sleep(MODEL_THINKS_S)
    working.result()
    return times


def corpus_through_the_socket(bench, dshd):
    """For each shell result, the milliseconds that DSH waits, and those of an echo. None if the shim does not ask."""
    echo_socket = dshd.home.own / "echo.sock"
    bench.callback(bench.enter_context(subprocess.Popen([sys.executable, "-c", ECHO, echo_socket])).kill)
    wait_for(echo_socket.exists)
    ask, echo = bench.client(dshd.home.socket), bench.client(echo_socket)
    for path in sorted(shared("data/corpus/sessions").rglob("*.zstd")):
        log = Log(dshd.home.sessions, path.parent.name)
        log.start_turn("go")
        for tool, arguments, text, failed in corpus_calls(path):
            ask("modelRequest", sessionId=log.id)
            time.sleep(MODEL_THINKS_S)
            query = {"sessionId": log.id, "callId": log.call(tool, arguments), "text": text}
            reply, ms = (None, 0) if failed else ask("toolResult", **query)
            log.result(query["callId"], (reply or {}).get("text", text), failed=failed)
            if tool == "bash" and not failed:
                time.sleep(MODEL_THINKS_S)
                yield ms, reply and echo("echo", ok=True, **query)[1]


def tool_result(bench):
    ours, asked, floor, rivals = [], [], [], {"rtk": [], "headroom": []}
    for number in range(REPEATS):
        dshd = bench.home(str(number))
        dshd.run("start")
        times = list(corpus_through_the_socket(bench, dshd))
        dshd.kill()
        ours.append(mean(ms for ms, _ in times))
        asked.append(mean(ms for ms, echo_ms in times if echo_ms))
        floor.append(mean(echo_ms for _, echo_ms in times if echo_ms))
        for name, theirs in rivals.items() if bench.peers else ():
            theirs.append(rival_ms(bench, name))
    what = f"Tool result, mean of the {sum(bool(echo_ms) for _, echo_ms in times):,} that the shim asks about"
    yield what, spread(asked), f"echo {spread(floor)}", "", None
    for (name, theirs), share in zip(rivals.items(), (0.25, 0.5), strict=True):
        rival = f"{name} {spread(theirs)}" if theirs else "not run: pass --peers"
        is_met = max(ours) <= share * min(theirs) if theirs else None
        yield f"Tool result, mean of all {len(times):,} shell results", spread(ours), rival, f"{share} of it", is_met


def model_request(bench):
    dshd, medians = bench.home(), {}
    dshd.run("start")
    ask = bench.client(dshd.home.socket)
    logs = {messages: Log(dshd.home.sessions, f"s{messages}").chat(messages // 2) for messages in (2000, 20_000)}
    dshd.write_rules({log.id: {"dropTurns": [[2, log.turn_number // 2]]} for log in logs.values()})
    for messages, log in logs.items():
        log.start_turn("go")
        revision, times = ask("modelRequest", sessionId=log.id)[0]["answer"]["revision"], []
        for _ in range(200):
            time.sleep(MODEL_THINKS_S)
            log.tool("bash", {"command": "ls"}, "a b c")
            times.append(ask("modelRequest", sessionId=log.id, revision=revision)[1])
        medians[messages] = median(times)
    small, large = medians.values()
    yield "Model request with rules, 2,000 messages: median", f"{small:.2f} ms", "", "at most 2 ms", small <= 2
    yield "The same, 20,000 messages", f"{large:.2f} ms", "", "at most 2× that", large <= 2 * small


def under_load(bench):
    dshd = bench.home()
    big_log(dshd, "big", 100 * MB)
    answers = Log(dshd.home.sessions, "answers")
    for text in chinese_pair(400_000):
        answers.turn("q", text)
    dshd.run("start")
    ask, log, times = bench.client(dshd.home.socket), Log(dshd.home.sessions, "s"), []
    log.start_turn("go")
    indexing = threading.Thread(target=dshd.run, args=("turns", "big", "--json"))

    def keep_comparing():
        while indexing.is_alive():
            dshd.run("compare", "answers", "--json", "--diff-only")

    comparing = threading.Thread(target=keep_comparing)
    indexing.start()
    comparing.start()
    while comparing.is_alive():
        times.append(ask("modelRequest", sessionId="s")[1])
        call_id = log.call("bash", {"command": f"pytest {len(times)}"})
        reply, ms = ask("toolResult", sessionId="s", callId=call_id, text=failing_test_run())
        times.append(ms)
        log.result(call_id, (reply or {}).get("text", ""))
        time.sleep(MODEL_THINKS_S)
    measured = f"p99 {quantile(times, 0.99):.0f} ms, worst {max(times):.0f} ms, of {len(times)}"
    what = "Hooks while 100 MB is read and two 400 KB answers are compared"
    yield what, measured, "", "p99 at most 50 ms, none over 250", quantile(times, 0.99) <= 50 and max(times) < 250


def above_ceiling(bench):
    """Talk alone fills this session, so no sweep can help."""
    dshd, times = bench.home(), []
    log = Log(dshd.home.sessions, "s").chat(5000)
    dshd.configure("sweep.ceiling = '20K'")
    dshd.run("start")
    ask = bench.client(dshd.home.socket)
    for _ in range(300):
        log.start_turn("go")
        times.append(ask("modelRequest", sessionId="s")[1])
        log.end_turn("ok")
    measured = f"median {median(times[1:]):.1f} ms, mean {mean(times[1:]):.1f} ms"
    yield "Model request, 5,000 turns above the ceiling", measured, "", "", None
    replayed = seconds(lambda: dshd.json("ab", "s", "--ceiling", "20K", "--preset", "lossless"))
    yield "`ab --ceiling` on that session", f"{replayed:.1f} s", "", "", None


def rule_edit(bench):
    dshd, times = bench.home(), []
    Log(dshd.home.sessions, "s").chat(20)
    dshd.run("start")
    ask = bench.client(dshd.home.socket)
    others = {f"session-{number:036}": {"dropTurns": [[2, 3], [5, 5]]} for number in range(2900)}
    for turn in range(1, 12):
        text = json.dumps({"version": 1, "sessions": others | {"s": {"dropTurns": [[turn, turn]]}}})
        dshd.home.rules.write_text(f"// Mine.\n{text}")
        reply, ms = ask("modelRequest", sessionId="s")
        assert {size[0] for size in reply["answer"]["drop"].values()} == {turn}
        times.append(ms)
        time.sleep(0.5)
    what = f"The first request after an edit of a {len(text) >> 10} KiB rule file with a comment: median"
    yield what, f"{median(times):.0f} ms", "", "50 ms", median(times) <= 50


def copied_in(bench):
    dshd = bench.home()
    Log(dshd.home.sessions, "mine").start_turn("go")
    dshd.run("start")
    ask = bench.client(dshd.home.socket)
    ask("modelRequest", sessionId="mine")
    copy_corpus(dshd, 940)
    for command in ("stats", "advise"):
        times = hook_waits(ask, "mine", partial(dshd.run, command, "--json"))
        measured = f"p99 {quantile(times, 0.99):.0f} ms, worst {max(times):.0f} ms, of {len(times):,}"
        yield f"A hook during the first `{command}` on 940 new logs", measured, "", "25 ms", max(times) <= 25


def replaying(bench):
    dshd, sessions = bench.home(), shared("data/corpus/sessions")
    replay = partial(dshd.json, "ab", sessions, "--preset", "lossless")
    calls, cores, ours, on_one_core, theirs = replay()["calls"], os.sched_getaffinity(0), [], [], []
    for _ in range(REPEATS):
        ours.append(seconds(replay) / calls * 1e3)
        os.sched_setaffinity(0, {min(cores)})
        on_one_core.append(seconds(replay) / calls * 1e3)
        os.sched_setaffinity(0, cores)
        theirs += [rival_ms(bench, "rtk")] if bench.peers else []
    rival = f"rtk {spread(theirs)} ({median(theirs) / median(ours):.1f}×)" if theirs else "not run: pass --peers"
    is_met = min(theirs) >= 12 * max(ours) if theirs else None
    yield "A replayed call in `ab`, one preset", spread(ours), rival, "12×", is_met
    yield "The same on one core", spread(on_one_core), "", "", None


def fifty_steps(host, dsh, session_id):
    for step in range(50):
        (host.ws / f"{step}.py").write_text(numbered_file(60, f"v{step}"))
        shell = call("bash", command=f"wc {step}.py", description="Count")
        host.mock.script(call("read", file_path=f"{step}.py") if step % 2 else shell)
    host.mock.requests.clear()
    time.sleep(SETTLES_S)
    return seconds(lambda: dsh.run("Work.", session_id=session_id))


def real_turn(bench, starts=8, rounds=8):
    """The mock answers at once, so this is the worst case: a real model takes seconds a step.

    Two processes of DSH differ by a few percent for as long as they run, so each is started several times.
    """
    means = {"no shim": [], "its defaults": [], "a limit set": []}
    for start in range(starts):
        with ExitStack() as running:
            hosts = {
                name: running.enter_context(Host(bench.scratch / f"{start}-{at}")) for at, name in enumerate(means)
            }
            for name in list(means)[1:]:
                hosts[name].dshd.run("setup", "--no-service")
            hosts["a limit set"].dshd.run("limit", "day", "9000")
            harnesses, times = {name: host.sdk() for name, host in hosts.items()}, {name: [] for name in means}
            for number in range(WARM_UPS + rounds):
                for name in random.sample(list(means), len(means)):
                    times[name].append(fifty_steps(hosts[name], harnesses[name], f"s{number}"))
        for name, taken in times.items():
            means[name].append(mean(taken[WARM_UPS:]))
    plain = means.pop("no shim")
    for name, own in means.items():
        added = [with_shim / without - 1 for with_shim, without in zip(own, plain, strict=True)]
        measured = f"{mean(own):.2f} s ({mean(added):+.1%} ± {2 * stdev(added) / starts**0.5:.1%})"
        what = f"A 50-step turn on the real DSH, with {name}"
        yield what, measured, f"no shim {mean(plain):.2f} s", "at most +2%", mean(added) <= 0.02


def other_work(bench):
    """How long one session's hooks wait while the daemon does each kind of long work for others."""
    dshd = bench.home()
    for number in range(1000):
        log = Log(dshd.home.sessions, f"session-{number:04}", f"/project/{number % 50}").chat(10)
        backdated(log.path)
        when = {"time": f"2026-11-{number % 28 + 1:02}T10:00:00Z", "sessionId": log.id, "model": "deepseek-flash"}
        lines = [
            {**when, "kind": kind, "tokens": 500, "tool": f"t{n % 4}"} for n in range(12) for kind in ("trim", "dedupe")
        ]
        jsonl.append(dshd.home.metrics, lines)
    big_log(dshd, "big", 50 * MB)
    dshd.run("start")
    ask, mine, other = bench.client(dshd.home.socket), Log(dshd.home.sessions, "mine"), Log(dshd.home.sessions, "other")
    for log in (mine, other):
        log.start_turn("go")
    ask("modelRequest", sessionId="mine")

    def large_result(text):
        call_id = other.call("bash", {"command": "pytest"})
        other.result(call_id, dshd.call("toolResult", sessionId="other", callId=call_id, text=text).get("text", "cut"))

    works = {
        "the first index": lambda: dshd.run("sessions", "--json"),
        "`stats`": lambda: [dshd.run("stats", "--json") for _ in range(3)],
        "a 50 MB session's turns and stats": lambda: [
            dshd.run(*c, "--json") for c in (("turns", "big"), ("stats", "--session", "big"))
        ],
        "a 1 MB tool result": lambda: [large_result(f"{n}\n" + (failing_test_run() * 70)[:990_000]) for n in range(3)],
        "a 1 MB line": lambda: [large_result(f"{n} " + "lorem ipsum(a); " * 60_000) for n in range(3)],
    }
    for name, work in works.items():
        times = hook_waits(ask, "mine", work)
        yield (
            f"A hook during {name}, 1,000 sessions",
            f"worst {max(times):.0f} ms of {len(times)}",
            "",
            "at most 25 ms",
            max(times) <= 25,
        )


def long_sessions(bench):
    """Sessions that are mostly tool results, which is what takes memory."""
    dshd, logs = bench.home(), []
    for number in range(4):
        log = Log(dshd.home.sessions, f"long{number}")
        for turn in range(250):
            log.start_turn("go")
            for step in range(20):
                log.tool("bash", {"command": f"cat {turn}/{step}"}, numbered_file(185, f"v{turn}_{step}"))
            log.end_turn("done")
        log.start_turn("go")
        logs.append(log)
    dshd.write_rules({log.id: {"dropTurns": [[2, 20]]} for log in logs})
    dshd.run("start")
    ask, medians = bench.client(dshd.home.socket), []
    for used in (logs[:1], logs):
        revisions, times = (
            {log.id: dshd.call("modelRequest", sessionId=log.id)["answer"]["revision"] for log in used},
            [],
        )
        for log in used * (400 // len(used)):
            time.sleep(MODEL_THINKS_S)
            log.tool("bash", {"command": "ls"}, "a b c")
            times.append(ask("modelRequest", sessionId=log.id, revision=revisions[log.id])[1])
        medians.append(median(times))
    (one, four), peak = medians, resident_mb(dshd.pid, "VmHWM")
    yield (
        "Model request, four 50 MB sessions in turn: median",
        f"{four:.2f} ms",
        f"one session {one:.2f} ms",
        "at most 2×",
        four <= 2 * one,
    )
    yield "Memory with those four", f"peak {peak:.0f} MB", "", "under 150 MB", peak < 150
