"""Memory, and CPU at rest."""

import os
import time
from pathlib import Path

from dshd.daemon.watcher import IDLE_RESCAN_S, RESCAN_S
from dshd.demo.samples import failing_test_run
from tests.bench.common import MB, big_log, resident_mb
from tests.bench.reading import fill
from tests.support.logs import Log
from tests.support.product import wait_for


def memory(bench):
    dshd = bench.home()
    dshd.run("start")
    wait_for(lambda: dshd.home.record_begun.exists() and dshd.home.search_index.exists())
    at_rest = resident_mb(dshd.pid)
    yield "Memory, idle", f"{at_rest:.1f} MB", "", "at most 40 MB", at_rest <= 40
    for number in range(10):
        big_log(dshd, f"big{number}", 100 * MB)
    for number in range(10):
        dshd.run("turns", f"big{number}", "--json")
        dshd.call("modelRequest", sessionId=f"big{number}")
    dshd.run("stats")
    touched = resident_mb(dshd.pid)
    yield (
        "Memory after 1 GB of logs",
        f"{touched:.0f} MB (peak {resident_mb(dshd.pid, 'VmHWM'):.0f})",
        "",
        "at most 150 MB",
        touched <= 150,
    )

    dshd = bench.home("queried")
    dshd.run("start")
    log, samples = Log(dshd.home.sessions, "s").chat(100), []
    dshd.drop("s", 2, 50)
    with dshd.connect() as connection:
        for _ in range(10):
            log.start_turn("go")
            query = {"sessionId": "s", "callId": log.call("bash", {"command": "cat log"})}
            for _ in range(5000):
                connection.call("modelRequest", sessionId="s")
                connection.call("toolResult", text=failing_test_run()[:3000], **query)
            log.end_turn("done")
            samples.append(resident_mb(dshd.pid))
    yield (
        "Memory after 10,000 and 100,000 queries",
        f"{samples[0]:.1f} and {samples[-1]:.1f} MB",
        "",
        "flat",
        samples[-1] - samples[0] < 2,
    )


def cpu_s(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def idle(bench):
    dshd, period_s = bench.home(), RESCAN_S + IDLE_RESCAN_S
    fill(dshd)
    dshd.run("start")
    for waits_for_an_index in (("sessions", "--json"), ("search", "zqx", "--limit", "0")):
        dshd.run(*waits_for_an_index)
    time.sleep(3)
    before = cpu_s(dshd.pid)
    time.sleep(period_s)
    share = (cpu_s(dshd.pid) - before) / period_s
    yield "Idle CPU, 5,000 sessions, over six minutes", f"{share:.2%} of a core", "", "at most 0.14%", share <= 0.0014
