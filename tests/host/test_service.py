"""Starting on demand, and what `doctor` can only learn from the real DSH."""

import json
import os
import sys
from pathlib import Path

from dshd.install import record
from tests.support.mock_model import call
from tests.support.product import wait_for
from tests.support.system import linux_only, posix_only

if sys.platform == "linux":
    import resource


def test_doctor_is_content_after_real_use_and_shows_a_timeout(host):
    with host.sdk() as dsh:
        dsh.run("One.", session_id="s")
        assert host.dshd.problems() == {}
        with host.dshd.hung():
            dsh.run("Two.", session_id="s")
    assert "modelRequest timeout" in host.dshd.problems()["hooks"]


def test_doctor_finds_a_dsh_that_was_started_before_setup(bare_host):
    with bare_host.sdk() as dsh:
        dsh.run("One.", session_id="s")
        bare_host.dshd.run("setup", "--no-service")
        dsh.run("Two.", session_id="s")
    assert list(bare_host.dshd.problems()) == ["shim heard from"]


def test_doctor_finds_a_running_dsh_with_an_older_shim(host):
    package = host.home / "profiles/sdk/node_modules/dshd-shim/package.json"
    package.write_text(json.dumps(json.loads(package.read_text()) | {"version": "0.0.1"}))
    with host.sdk() as dsh:
        dsh.run("One.", session_id="s")
        host.dshd.run("setup", "--no-service")
        assert "still runs shim 0.0.1" in host.dshd.problems()["shim version"]


def test_doctor_finds_the_token_meter_unavailable_and_drops_still_work(host):
    host.dshd.write_rules({"s": {"dropTurns": [[1, 1]]}})
    with host.sdk(patches=[host.patch({"id": "token-meter", "disabled": True})]) as dsh:
        for prompt in ("FIRST", "Second"):
            dsh.run(prompt, session_id="s")
    assert list(host.dshd.problems()) == ["token meter"] and "FIRST" not in host.prompt


@linux_only
def test_the_shim_starts_the_daemon_on_demand_until_it_is_stopped(host):
    dshd = host.dshd
    dshd.kill(for_good=False)
    with host.sdk() as dsh:
        dsh.run("One.", session_id="s")
        pid = wait_for(lambda: dshd.pid, "the shim to start the daemon")
        environment = Path(f"/proc/{pid}/environ").read_bytes()
        assert b"DEEPSEEK" not in environment and os.getsid(pid) == pid
    wait_for(lambda: dshd.json("status", status=None)["responding"])
    dshd.run("stop")
    with host.sdk() as dsh:
        dsh.run("Two.", session_id="t")
        assert dshd.json("status", status=1)["running"] is False
    assert len(dshd.logged("daemon.started")) == 2
    dshd.run("start")
    assert record.load(dshd.home).autostart


@linux_only
def test_the_shim_does_not_start_a_daemon_that_was_stopped_on_a_full_disk(host):
    dshd = host.dshd
    dshd.run("stop", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert record.load(dshd.home).autostart
    with host.sdk() as dsh:
        for prompt in ("One.", "Two."):
            dsh.run(prompt, session_id="s")
            assert dshd.json("status", status=1)["running"] is False
    assert len(dshd.logged("daemon.started")) == 1


@posix_only
def test_a_daemon_that_cannot_start_is_not_tried_at_every_hook(host):
    host.dshd.kill(for_good=False)
    installation, tries = record.load(host.dshd.home), host.root / "tries"
    installation.command = ["/bin/sh", "-c", f'echo >> "{tries}"; exit 1']
    record.save(host.dshd.home, installation)
    with host.sdk() as dsh:
        host.mock.script(*(call("glob", pattern=f"{n}") for n in range(20)))
        assert dsh.run("Go.", session_id="s").finish_reason == "completed"
    assert 1 <= tries.stat().st_size <= 7  # The waits double from two seconds; there were over sixty hooks.
