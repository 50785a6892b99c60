"""What the benchmarks share: scratch homes, the shim's own client, and logs of any size."""

import json
import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import zstandard

from dshd.demo.synthetic import like_the_host
from dshd.sessions.frames import zstd_frames
from tests.support.needs import program, shared
from tests.support.product import Dshd

MB = 1_000_000
# Sessions that the real host wrote, less those with a compaction, whose references would not survive being repeated.
REPEATED_SESSIONS = ("01", "02", "04", "06", "08", "09", "10")


class Bench(ExitStack):
    def __init__(self, scratch, peers):
        super().__init__()
        self.scratch, self.peers = scratch, peers

    def home(self, name="home"):
        dshd = Dshd(self.scratch / name, {"PATH": os.environ["PATH"], "HOME": str(self.scratch)})
        self.callback(dshd.kill)
        return dshd

    def client(self, socket):
        """Returns a function that asks through the shim's Connection class, and gives (reply, milliseconds)."""
        command = [program("node"), Path(__file__).with_name("client.mjs"), socket]
        node = self.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))

        def ask(op, **params):
            node.stdin.write(json.dumps([op, params]).encode() + b"\n")
            node.stdin.flush()
            return json.loads(node.stdout.readline())

        return ask


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def spread(milliseconds):
    return f"{median(milliseconds):.3g} ms ({min(milliseconds):.3g} to {max(milliseconds):.3g})"


def quantile(values, share):
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


def resident_mb(pid, field="VmRSS"):
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) * 1024 / MB


def big_log(dshd, session_id, size):
    """A log of `size` bytes once decoded, made by repeating frames that the real host wrote."""
    frames, decoded = b"", 0
    for number in REPEATED_SESSIONS:
        data = next(shared("data/host-logs/main/sessions").glob(f"*/session-*00{number}/*.zstd")).read_bytes()
        (_, header_end), *rest = zstd_frames(data, zstandard.ZstdDecompressor())
        frames += data[header_end:]
        decoded += sum(len(payload) for payload, _ in rest)
    path = dshd.home.sessions / "--big--" / session_id / "session.v4.jsonl.zstd"
    path.parent.mkdir(parents=True)
    with path.open("wb") as file:
        file.write(
            like_the_host().compress(json.dumps({"type": "session", "version": 4, "id": session_id}).encode() + b"\n")
        )
        for _ in range(round(size / decoded)):
            file.write(frames)
    return backdated(path)


def backdated(path):
    """So that the daemon does not take it for a session in use and read it unasked."""
    os.utime(path, (time.time() - 86400,) * 2)
    return path
