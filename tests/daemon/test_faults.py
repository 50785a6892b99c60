"""Faults against the real process. Each test ends by checking that nothing was lost or counted twice."""

import json
import random
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from dshd.base.tokens import estimate
from dshd.daemon.server import MAX_REQUEST_BYTES
from dshd.demo.samples import failing_test_run
from dshd.demo.synthetic import like_the_host
from dshd.platform.client import ping
from dshd.store import jsonl
from tests.support.agent import Agent, original_of
from tests.support.needs import program
from tests.support.product import DSHD, read_lines, wait_for
from tests.support.system import linux_only, posix_only

if sys.platform == "linux":
    import resource

pytestmark = pytest.mark.usefixtures("balanced")

SERVE_WITH_A_SMALL_LEDGER = """
from dshd.base import tasks
from dshd.cli.main import main
from dshd.costs import files
files.MAX_PART_BYTES = 1500
tasks.LULL_S = 0  # So that it is writing the ledger when it is killed.
main(["serve"])
"""
DROP_UNTIL_KILLED = """
import dataclasses, sys
from dshd.base.paths import find_home
from dshd.base.ranges import Ranges
from dshd.scalpel.rulefile import edit_rule
for turn in range(int(sys.argv[1]), 10**6, 2):
    edit_rule(find_home(None), "s", lambda rule: dataclasses.replace(rule, drop=rule.drop | Ranges.span(turn, turn)))
    print(turn, flush=True)
"""


class Worker(Agent):
    """Runs tests over and over, passing results through when the daemon fails it, and keeps its own accounts."""

    def __init__(self, log, dshd):
        super().__init__(log, dshd)
        self.shortened = []

    def work(self):
        output = failing_test_run().replace("case", f"case_{self.log.id}_{len(self.log.events)}")
        call_id, shown = self.log.call("bash", {"command": f"pytest {len(self.log.events)}"}), output
        with suppress(OSError, ValueError), self.daemon.connect() as connection:
            connection.call("modelRequest", sessionId=self.log.id)
            shown = connection.call("toolResult", sessionId=self.log.id, callId=call_id, text=output).get(
                "text", output
            )
        self.log.result(call_id, shown)
        if shown != output:
            self.shortened.append((shown, output))
        return shown != output

    def check_accounts(self):
        assert all(original_of(shown).read_text("utf-8") == output for shown, output in self.shortened)
        stats = self.stats()
        assert stats["counts"]["trim"] == len(self.shortened) > 0
        assert stats["net"] == sum(estimate(output) - estimate(shown) for shown, output in self.shortened)


@pytest.fixture
def worker(daemon, new_log):
    worker = Worker(new_log("s"), daemon)
    assert worker.work()
    return worker


@pytest.mark.parametrize("seed", range(2))
def test_sigkill_at_random_points_in_queries_storing_and_rotation(dshd, new_log, seed):
    rng, worker = random.Random(seed), Worker(new_log("s"), dshd)
    for _ in range(8):
        with subprocess.Popen([sys.executable, "-c", SERVE_WITH_A_SMALL_LEDGER], env=dshd.env) as daemon:
            wait_for(worker.work)
            threading.Timer(rng.uniform(0, 0.15), daemon.kill).start()
            while daemon.poll() is None:
                worker.work()
    dshd.run("start")
    assert jsonl.segments(dshd.home.metrics)
    worker.check_accounts()


def test_an_original_that_a_killed_daemon_left_half_written_is_removed(worker, dshd):
    leftover = dshd.home.outputs / f".1.txt.{dshd.json('status')['pid']}.tmp"
    dshd.kill()
    leftover.write_text("half")
    dshd.run("start")
    wait_for(lambda: not leftover.exists())
    worker.check_accounts()


def test_sigkill_at_random_points_in_rule_writes(dshd):
    rng, confirmed = random.Random(1), []
    for first in range(1, 16_000, 2000):
        command = [sys.executable, "-c", DROP_UNTIL_KILLED, str(first)]
        with subprocess.Popen(command, env=dshd.env, stdout=subprocess.PIPE) as writer:
            confirmed.append(int(writer.stdout.readline()))
            threading.Timer(rng.uniform(0, 0.03), writer.kill).start()
            confirmed += map(int, writer.stdout)
        assert set(confirmed) <= {
            first for first, _ in json.loads(dshd.home.rules.read_text())["sessions"]["s"]["dropTurns"]
        }


def test_what_was_logged_while_the_daemon_was_down_is_booked_unasked(worker, dshd):
    wait_for(dshd.home.followed_until.exists)
    call_id, shown = worker.propose("bash", {"command": "pytest"}, failing_test_run())
    dshd.kill()
    worker.log.result(call_id, shown)
    dshd.run("start")
    wait_for(lambda: len(read_lines(dshd.home.metrics)) == 2)


@linux_only
def test_a_full_disk(worker, dshd):
    """A file size limit of nothing makes each of the daemon's writes fail, as a full disk would."""
    worker.next_turn()
    call_id, shown = worker.propose("bash", {"command": "pytest"}, failing_test_run())
    resource.prlimit(dshd.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    worker.log.result(call_id, shown)
    worker.shortened.append((shown, failing_test_run()))
    dshd.write_rules({"s": {"dropTurns": [[1, 1]]}})
    assert not worker.work() and dshd.call("modelRequest", sessionId="s")["answer"]["drop"]
    assert not list(dshd.home.outputs.glob(".*"))
    resource.prlimit(dshd.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert worker.work()
    worker.check_accounts()


@linux_only
def test_a_read_only_disk(worker, dshd):
    worker.next_turn()
    dshd.drop("s", 1)
    worker.check_accounts()
    dshd.run("stop")
    home = dshd.home
    mounts = [
        word
        for path in (home.outputs, home.state, home.logs, home.metrics.parent)
        for word in ("--ro-bind", path, path)
    ]
    with subprocess.Popen(
        [program("bwrap"), "--dev-bind", "/", "/", *mounts, DSHD, "serve"], env=dshd.env, stderr=subprocess.DEVNULL
    ):
        try:
            wait_for(lambda: ping(home))
            assert not worker.work() and dshd.call("modelRequest", sessionId="s")["answer"]["drop"]
            worker.check_accounts()
            assert "Read-only file system" in dshd.run("status").stdout and "work" in dshd.problems()
            assert "the rule is written and holds" in dshd.run("undrop", "s").stderr
        finally:
            dshd.run("stop")


def test_a_corrupt_frame_in_the_middle_of_a_log(worker, dshd, new_log):
    damaged = new_log("damaged").chat(2)
    middle = damaged.path.stat().st_size + 20
    damaged.chat(3)
    dshd.drop("damaged", 4)
    answer, good = dshd.call("modelRequest", sessionId="damaged")["answer"], damaged.path.read_bytes()
    damaged.path.write_bytes(good[:middle] + bytes([good[middle] ^ 0xFF]) + good[middle + 1 :])
    dshd.run("restart")
    result = dshd.json("turns", "damaged")
    assert len(result["turns"]) == 2 and "corrupt frame" in result["problem"]
    assert dshd.call("modelRequest", sessionId="damaged")["answer"]["drop"] == answer["drop"]
    damaged.path.write_bytes(good)
    assert len((result := dshd.json("turns", "damaged"))["turns"]) == 5 and result["problem"] is None
    worker.check_accounts()


def test_a_log_replaced_truncated_and_deleted(worker, dshd):
    log, copy = worker.log, worker.log.path.with_name("copy")
    shutil.copy(log.path, copy)
    copy.replace(log.path)
    assert worker.work()
    worker.check_accounts()

    size, events = log.path.stat().st_size, len(log.events)
    log.tool("bash", {}, "rolled back")
    log.tool("bash", {}, "rolled back")
    worker.check_accounts()
    with log.path.open("r+b") as file:
        file.truncate(size)
    del log.events[events:]
    log._flushed = events
    assert worker.work()
    worker.check_accounts()

    shutil.rmtree(log.path.parent)
    with dshd.connect() as connection:
        assert connection.call("modelRequest", sessionId="s")["error"]["code"] == "unknown-session"
    worker.check_accounts()


def watched_inodes(pid):
    found = []
    for info in Path(f"/proc/{pid}/fdinfo").iterdir():
        with suppress(OSError):
            found += [
                str(int(inode, 16)) for inode in re.findall(r"^inotify .*? ino:(\w+)", info.read_text(), re.MULTILINE)
            ]
    return found


@linux_only
def test_the_watchers_queue_overflowing(worker, dshd, new_log):
    """No rule names the late session and nobody asks about it, so only the watcher can find it."""
    project, limit = worker.log.path.parent.parent, int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    wait_for(lambda: str(worker.log.path.parent.stat().st_ino) in watched_inodes(dshd.pid), "the watch")
    with dshd.hung():
        for number in range(min(limit, 100_000)):
            (project / f"noise-{number}").touch()
        new_log("late").chat(1)
    wait_for(lambda: any(line["sessionId"] == "late" for line in read_lines(dshd.home.requests)), "the lost session")
    worker.check_accounts()


def test_fifty_clients_at_once(daemon, new_log):
    workers = [Worker(new_log(f"s{number}"), daemon) for number in range(50)]
    with ThreadPoolExecutor(len(workers)) as pool:
        assert all(pool.map(lambda worker: worker.work() and worker.work(), workers))
    for worker in workers:
        worker.check_accounts()


@posix_only
def test_clients_that_never_read_stop_mid_line_or_send_garbage(worker, dshd):
    with ExitStack() as stack:
        deaf, halting, babbling, leaving = (stack.enter_context(dshd.connect()).socket for _ in range(4))
        deaf.setblocking(False)
        with suppress(BlockingIOError):
            for _ in range(2000):
                deaf.send(b'{"op": "turns", "session": "s"}\n' * 20)
        halting.sendall(b'{"id": 1, "op": "pi')
        babbling.sendall(random.Random(1).randbytes(20_000))
        leaving.sendall(b'{"op": "stats"}\n' * 50)
        leaving.shutdown(2)
        assert worker.work()
        worker.check_accounts()
        dshd.run("stop")
    assert (
        dshd.logged("daemon.stopped") and not dshd.logged("request.failed") and not dshd.home.daemon_stderr.read_text()
    )


@linux_only
def test_past_each_limit_the_refusal_is_clear_under_a_cap_on_memory_and_time(worker, dshd, new_log):
    resource.prlimit(dshd.pid, resource.RLIMIT_DATA, (700 << 20,) * 2)
    resource.prlimit(dshd.pid, resource.RLIMIT_CPU, (30, 30))
    with dshd.connect() as connection:
        assert connection.send(b" " * (3 * MAX_REQUEST_BYTES) + b"\n")["error"]["code"] == "too-large"

    bomb = new_log("bomb").chat(1)
    with bomb.path.open("ab") as file, like_the_host().stream_writer(file) as frame:
        for _ in range(2000):
            frame.write(bytes(1 << 20))
    assert "longer than the limit" in dshd.call("turns", session="bomb")["problem"]

    for number, text in enumerate(("ok 1 - passes\n" * 100_000, "\n" * 60_000, "x" * 1_000_001)):
        assert worker.shell(f"run {number}", text) == text
    dshd.home.rules.write_bytes(b" " * (5 << 20))
    dshd.home.graph.parent.mkdir(exist_ok=True)
    dshd.home.graph.write_text("[" * 50_000)
    causes = [error["cause"] for error in dshd.call("status")["errors"]]
    assert "larger than the limit" in causes[0] and "nested too deeply" in causes[1]
    assert worker.work()
    worker.check_accounts()
