"""Long logs, and many of them."""

import asyncio
import subprocess
import sys
import time
from contextlib import suppress
from statistics import median

import orjson
import zstandard

from dshd.api.features import Features
from dshd.daemon.lifecycle import tune_interpreter
from dshd.sessions.frames import zstd_frames
from tests.bench.common import MB, backdated, big_log, seconds
from tests.support.logs import Log


def decode_and_parse(path):
    for payload, _ in zstd_frames(path.read_bytes(), zstandard.ZstdDecompressor()):
        for line in payload.split(b"\n")[:-1]:
            orjson.loads(line)


def read_session(dshd, path):
    session = asyncio.run(Features(dshd.home).sessions.at(path))
    assert session.cursor.problem is None, session.cursor.problem


def indexing(bench):
    tune_interpreter()  # As in the daemon, and for the floor too.
    dshd = bench.home()
    path = big_log(dshd, "100", 100 * MB)
    floor, ours = map(
        min,
        zip(
            *[(seconds(lambda: decode_and_parse(path)), seconds(lambda: read_session(dshd, path))) for _ in range(3)],
            strict=True,
        ),
    )
    yield (
        "Reading a 100 MB log",
        f"{ours:.2f} s ({ours / floor:.2f}×)",
        f"zstandard and orjson {floor:.2f} s",
        "at most 1.5×",
        ours <= 1.5 * floor,
    )
    path = big_log(dshd, "1000", 1000 * MB)
    tenfold = seconds(lambda: read_session(dshd, path))
    yield (
        "The same, 1 GB",
        f"{tenfold:.1f} s ({tenfold / ours:.1f}× as long)",
        "",
        "linear (at most 13×)",
        tenfold <= 13 * ours,
    )


def fill(dshd, sessions=5000):
    for number in range(sessions):
        backdated(Log(dshd.home.sessions, f"session-{number:04}", f"/project/{number % 50}").chat(1).path)


def first_reply_s(dshd):
    start = time.perf_counter()
    with dshd.spawn("serve") as daemon:
        while True:
            with suppress(OSError):
                dshd.call("ping")
                break
            time.sleep(0.002)
        taken = time.perf_counter() - start
        daemon.terminate()
    return taken


def many_sessions(bench):
    empty, full = bench.home("empty"), bench.home("full")
    fill(full)
    floor, ours = map(median, zip(*[(first_reply_s(empty), first_reply_s(full)) for _ in range(9)], strict=True))
    yield (
        "Start to first reply, 5,000 sessions",
        f"{ours * 1e3:.0f} ms",
        f"empty home {floor * 1e3:.0f} ms",
        "at most 1.2×",
        ours <= 1.2 * floor,
    )

    full.run("start")
    full.run("sessions", "--json")  # Waits for the index.
    bare, listing = (
        (lambda: subprocess.run([sys.executable, "-c", "pass"], check=True)),
        (lambda: full.json("sessions", "--limit", 5)),
    )
    floor, ours = map(median, zip(*[(seconds(bare), seconds(listing)) for _ in range(21)], strict=True))
    what, measured = "`dshd sessions --limit 5 --json`, 5,000 sessions", f"{ours * 1e3:.0f} ms ({ours / floor:.1f}×)"
    yield what, measured, f"`python -c pass` {floor * 1e3:.0f} ms", "at most 8×", ours <= 8 * floor
