"""Read many logs into both indexes, as a process of low priority. In the daemon, that would hold up every request."""

import os
import sys
import threading
import time
from pathlib import Path

from dshd.base.paths import Home
from dshd.index.database import Database
from dshd.index.record import Record
from dshd.platform.files import literal
from dshd.platform.processes import lower_priority
from dshd.search.database import SearchDatabase
from dshd.sessions.copies import logs_in
from dshd.sessions.entries import subfolders

REST_S = 0.01  # Between two transactions, so that others get their turn at the file.


def end_with_the_daemon() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main(home: Home) -> None:
    lower_priority()
    threading.Thread(target=end_with_the_daemon, daemon=True).start()
    newest_first = logs_in(subfolders(literal(home.sessions)))
    for _ in Database(home.index, Record(home.spending)).catch_up(newest_first):
        time.sleep(REST_S)
    for _ in SearchDatabase(home.search_index).catch_up(newest_first):
        time.sleep(REST_S)


if __name__ == "__main__":
    main(Home(Path(sys.argv[1])))
