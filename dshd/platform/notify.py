"""Tell systemd that the daemon is ready, and go on telling it that the event loop turns."""

import asyncio
import os
import socket
import sys
from contextlib import suppress

PINGS_PER_WATCHDOG_PERIOD = 3


def notify(message: str) -> None:
    if sys.platform == "linux" and (address := os.environ.get("NOTIFY_SOCKET")):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.setblocking(False)
            manager.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)


def feed_watchdog() -> None:
    """From the loop itself, so that a hung loop gets the daemon restarted."""
    period_us = os.environ.get("WATCHDOG_USEC", "")
    if period_us.isdecimal() and int(period_us):
        notify("WATCHDOG=1")
        asyncio.get_running_loop().call_later(int(period_us) / 1e6 / PINGS_PER_WATCHDOG_PERIOD, feed_watchdog)
