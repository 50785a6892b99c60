"""How soon the plugin's daemon answers, from the moment that DSH loads the shim."""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dshd.platform.client import ping
from tests.support import plugin
from tests.support.host import Host
from tests.support.product import wait_for

RUNS = 5


def seconds_to_answer(host, session):
    """The shim writes its heartbeat as it loads."""
    for beat in host.dshd.home.heartbeats.glob("*"):
        beat.unlink()
    with host.sdk() as dsh, ThreadPoolExecutor(1) as thread:
        turn = thread.submit(dsh.run, "Hello.", session_id=session)
        wait_for(lambda: list(host.dshd.home.heartbeats.glob("*.json")))
        loaded = time.monotonic()
        wait_for(lambda: ping(host.dshd.home))
        taken = time.monotonic() - loaded
        turn.result()
        plugin.once_set_up(host, session=session)
    host.dshd.kill(for_good=False)
    return taken


def main():
    first, later = [], []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as root, Host(Path(root)) as host:
            plugin.take_python_off_the_path(host)
            plugin.dsh_plugin(host, "add", plugin.built("plugin-*-linux-x64"))
            first.append(seconds_to_answer(host, "first"))
            later.append(seconds_to_answer(host, "later"))
    for name, times in (("First start", first), ("Later starts", later)):
        print(f"{name}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")


if __name__ == "__main__":
    main()
