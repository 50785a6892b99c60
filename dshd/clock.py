"""Times are milliseconds since the epoch, as in DSH's logs."""

import time


def now_ms() -> int:
    return time.time_ns() // 1_000_000
