"""`dshd cost`, beside agentsview, which reads the same logs."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from statistics import median

import zstandard

from dshd.demo.synthetic import like_the_host
from dshd.sessions.frames import zstd_frames
from tests.bench.common import backdated, seconds
from tests.support.needs import shared


def copy_corpus(dshd, count, *, is_fresh=False):
    """The corpus over and over, each copy under an id of its own."""
    logs = sorted(shared("data/corpus/sessions").glob("*/*/*.zstd"))
    for number in range(count):
        data = (source := logs[number * 7 % len(logs)]).read_bytes()
        header, end = next(zstd_frames(data, zstandard.ZstdDecompressor()))
        session_id = f"session-{number:08x}-0000-4000-8000-000000000000"
        path = dshd.home.sessions / source.parts[-3] / session_id / source.name
        path.parent.mkdir(parents=True)
        first = json.dumps(json.loads(header) | {"id": session_id}, separators=(",", ":")).encode()
        path.write_bytes(like_the_host().compress(first + b"\n") + data[end:])
        if not is_fresh:
            backdated(path)


@contextmanager
def agentsview(bench, dshd, count):
    """Gives a function that runs it on the same logs, and the seconds that it took to read them."""
    data = bench.scratch / f"agentsview-{count}"
    env = dshd.env | {
        "AGENTSVIEW_DATA_DIR": str(data),
        "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    }

    def run(*args, **more):
        command = [bench.peers.with_name("agentsview"), *args]
        return subprocess.run(command, env=env | more, capture_output=True, text=True, check=True).stdout

    said = []
    taken = seconds(lambda: said.append(run("sync", AGENTSVIEW_NO_DAEMON="1")))
    assert f"{count} sessions synced" in said[0], said
    yield run, taken
    shutil.rmtree(data)


def cost(bench):
    for count in (100, 1000):
        dshd = bench.home(str(count))
        copy_corpus(dshd, count)
        ours, what = seconds(partial(dshd.run, "cost")), f"The first `dshd cost`, {count:,} sessions"
        if bench.peers:
            with agentsview(bench, dshd, count) as (_, theirs):
                rival = f"`agentsview sync` {theirs:.1f} s ({theirs / ours:.1f}×)"
            yield what, f"{ours:.2f} s", rival, "5× as fast", theirs >= 5 * ours
        bare, warm = partial(subprocess.run, [sys.executable, "-c", "pass"], env=dshd.env), partial(dshd.run, "cost")
        floor, ours = map(median, zip(*[(seconds(bare), seconds(warm)) for _ in range(31)], strict=True))
        what, measured = f"A warm `dshd cost`, {count:,} sessions", f"{ours * 1e3:.0f} ms ({ours / floor:.1f}×)"
        yield what, measured, f"`python -c pass` {floor * 1e3:.0f} ms", "under 10×", ours < 10 * floor


def reports(bench):
    """The second run of each, with the daemon running. The logs are either old, or were copied in a moment ago."""
    for age, is_fresh in (("old", False), ("just copied", True)):
        dshd = bench.home(age)
        dshd.run("start")
        copy_corpus(dshd, 1000, is_fresh=is_fresh)
        bare = partial(subprocess.run, [sys.executable, "-c", "pass"], env=dshd.env)
        for command in ("cost", "stats", "sessions", "stats --session 00000005", "explain 00000005"):
            run = partial(dshd.run, *command.split())
            run()
            floor, ours = map(median, zip(*[(seconds(bare), seconds(run)) for _ in range(11)], strict=True))
            what, measured = f"`dshd {command}`, 1,000 {age} logs", f"{ours * 1e3:.0f} ms ({ours / floor:.1f}×)"
            yield what, measured, f"`python -c pass` {floor * 1e3:.0f} ms", "under 10×", ours < 10 * floor
        dshd.kill()
