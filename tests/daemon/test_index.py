"""The SQLite index is a cache: whatever happens to it, the logs give the same answers."""

import os
import random
import select
import shutil
import sqlite3
from contextlib import closing

import pytest

from dshd.index import cache
from dshd.index.digest import Digest
from dshd.sessions import tail
from dshd.sessions.usage import Usage
from tests.support.logs import random_session
from tests.support.product import wait_for
from tests.support.system import WINDOWS, posix_only


def indexed(dshd):
    try:
        with closing(sqlite3.connect(f"{dshd.home.index.as_uri()}?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(spending) FROM sessions").fetchone()[0]
    except sqlite3.Error:
        return None


def test_it_is_filled_in_the_background_and_forgets_deleted_sessions(dshd, new_log):
    logs = [new_log(f"s{n}").chat(3) for n in range(4)]
    for log in logs:
        os.utime(log.path, (1, 1))
    dshd.run("start")
    wait_for(lambda: indexed(dshd) == 4)
    assert WINDOWS or dshd.home.index.stat().st_mode & 0o077 == 0
    shutil.rmtree(logs[0].path.parent)
    dshd.run("restart")
    wait_for(lambda: indexed(dshd) == 3)


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "garbage": lambda path: path.write_bytes(b"not a database" * 999),
    "cut short": lambda path: os.truncate(path, 5000),
    "another version": lambda path: (
        sqlite3.connect(path).executescript("DROP TABLE sessions; PRAGMA user_version = 9").connection.close()
    ),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_rebuilt_with_nothing_lost(daemon, new_log, damage):
    new_log("s").turn("半 \ud83d", "a")
    new_log("t").chat(2).fork("fork", 1).chat(1)
    before = [daemon.json(command) for command in ("cost", "sessions", "stats")]
    for flags in ([], ["--no-daemon"]):
        DAMAGE[damage](daemon.home.index) if daemon.home.index.is_file() else None
        assert [daemon.json(command, *flags) for command in ("cost", "sessions", "stats")] == before


@pytest.mark.parametrize("seed", range(5))
def test_reading_on_after_restarts_and_rewrites_gives_what_one_pass_gives(new_log, service, dshd, seed, monkeypatch):
    monkeypatch.setattr(cache, "TRANSACTION_S", 0)
    monkeypatch.setattr(tail, "STEP_S", -1)
    rng, log = random.Random(seed), new_log("s")
    for _ in range(6):
        size, events, turn = log.path.stat().st_size, len(log.events), log.turn_number
        random_session(log, rng, 3)
        service.call("sessions")
        if rng.random() < 0.4:  # DSH rolls back a failed write.
            os.truncate(log.path, size)
            del log.events[events:]
            log._flushed, log.turn_number = events, turn
        service.restart()
        [row] = service.call("sessions")["sessions"]
        turns = log.fold().turns.values()
        usage = Usage.total(turn.usage for turn in turns if turn.usage)
        assert (row["turns"], row["usage"]) == (len(turns), usage.to_json())


def test_what_is_indexed_is_not_read_again(new_log, service, monkeypatch):
    log = new_log("s").chat(50)
    service.call("sessions")
    service.restart()
    parsed, apply = [], Digest.apply
    monkeypatch.setattr(
        Digest, "apply", lambda digest, event, frame: parsed.append(event) or apply(digest, event, frame)
    )
    log.chat(1)
    assert service.call("sessions")["sessions"][0]["turns"] == 51 and len(parsed) == 3


@pytest.mark.parametrize("with_daemon", [True, False])
@posix_only
def test_a_command_that_waits_for_it_shows_a_bar_on_a_terminal(dshd, new_log, with_daemon):
    log = new_log("long")
    header = log.path.read_bytes()
    log.path.write_bytes(header + log.chat(20).path.read_bytes()[len(header) :] * 20_000)
    os.utime(log.path, (1, 1))
    dshd.run("start") if with_daemon else None
    dshd.env |= {"TERM": "xterm"}
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stderr:
        listing, drawn = dshd.spawn("sessions", stderr=stderr), b""
        while not (b"Reading session logs" in drawn and b"%" in drawn):
            assert select.select([shown], [], [], 30)[0], drawn
            drawn += shown.read(4096)
        listing.kill()
        listing.communicate()


def test_a_count_that_no_integer_holds_is_skipped_and_a_log_that_could_not_be_read_is_tried_again(
    new_log, service, monkeypatch
):
    log = new_log("s").chat(1)
    log.add("assistant/attempt", {"turn": 1, "step": 9, "usage": {"inputTokens": 1e30}})
    log.flush()

    def refuse(path):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(tail, "regular_descriptor", refuse)
        assert "Permission denied" in service.call("sessions")["skipped"][0]
    assert "malformed" in service.call("sessions")["sessions"][0]["problem"]
