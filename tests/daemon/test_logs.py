import json

from dshd.costs import files
from dshd.daemon import logs
from dshd.demo.samples import failing_test_run
from dshd.store import jsonl
from tests.support.agent import Agent
from tests.support.product import read_lines, wait_for


def test_the_daemon_log_is_structured_and_holds_no_conversation_text(dshd, new_log):
    dshd.configure('[daemon]\nlogLevel = "debug"')
    dshd.home.graph.parent.mkdir()
    dshd.home.graph.write_text(
        json.dumps([{"id": "n", "match": {}, "then": [{"act": "stat", "path": "${args.command}"}]}])
    )
    dshd.run("start")
    log = new_log("s")
    log.turn("PRIVATE prompt", "PRIVATE answer")
    Agent(log, dshd).shell("PRIVATE command", "PRIVATE\n" + failing_test_run())
    with dshd.connect() as connection:
        connection.send(b'{"op": "PRIVATE\n')
    dshd.run("stop")
    assert dshd.logged("graph.node_failed:n") and "PRIVATE" not in dshd.home.daemon_log.read_text()
    assert all({"event", "level", "time"} <= line.keys() for line in read_lines(dshd.home.daemon_log))


def test_the_daemon_log_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MAX_BYTES", 1000)
    logs.configure(tmp_path / "daemon.jsonl")
    for number in range(200):
        logs.log.info("event", number=number)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 3000
    assert read_lines(tmp_path / "daemon.jsonl")[-1]["number"] == 199


def test_the_daemon_rotates_the_audit_and_its_totals_stay(dshd):
    line = {"time": "2026-12-01T00:00:00Z", "sessionId": "s", "dryRun": False, "savedTokens": 2, "padding": "x" * 4000}
    count = files.MAX_PART_BYTES // 4000
    for round_number in range(1, 6):
        jsonl.append(dshd.home.audit, [line] * count)
        dshd.run("restart")
        wait_for(lambda: not dshd.home.audit.exists())
        assert dshd.json("stats")["drops"]["tokens"] == 2 * count * round_number
    assert list(jsonl.segments(dshd.home.audit)) == [3, 4, 5]
