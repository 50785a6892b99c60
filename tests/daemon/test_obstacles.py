"""No cut is reported as made while it cannot reach the model. tests/host has the cases that need the real DSH."""

import json
import os
import time

import pytest
import zstandard


@pytest.mark.parametrize("name", ["session-abc", "ab", "latest"])
def test_a_session_that_dsh_took_to_a_newer_format_is_not_changed_through_its_old_log(cli, dshd, new_log, name):
    new_log("older").chat(2)
    log = new_log().chat(2)
    header = json.dumps({"type": "session", "version": 5, "id": log.id}).encode() + b"\n"
    log.path.with_name("session.v5.jsonl.zstd").write_bytes(zstandard.compress(header))
    said = cli("drop", name, "1", status=1, as_text=True)
    assert "format v5" in said and "upgrade dshd" in said and not dshd.home.rules.exists()
    assert cli("status", status=1)["obstacle"]["code"] == "newer-format"


def test_an_older_shims_heartbeat_counts_only_while_its_own_process_lives(cli, dshd, new_log):
    new_log().chat(2)
    dshd.home.heartbeats.mkdir(parents=True)
    beat = dshd.home.heartbeats / "web.json"
    beat.write_text(json.dumps({"profile": "web", "pid": os.getpid(), "shimVersion": "0.3.0"}))
    assert "restart DSH" in cli("sweep", "abc", status=1, as_text=True)
    a_week_ago = time.time() - 7 * 86400
    os.utime(beat, (a_week_ago, a_week_ago))  # So this process has only been given that one's id.
    assert cli("drop", "abc", "1")["written"]


def test_after_a_turn_without_the_shim_a_rule_is_saved_and_not_called_applied(dshd, new_log):
    dshd.run("setup", "--no-service")
    new_log().chat(2)
    done = dshd.run("drop", "abc", "1")
    assert done.stdout.startswith("Saved a rule to drop turn 1") and "restart DSH" in done.stderr
