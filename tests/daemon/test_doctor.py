"""Each problem is really caused. Those that need DSH itself are in tests/host/test_service.py."""

import json
import shutil
import subprocess

import pytest

from dshd.demo.samples import failing_test_run
from tests.support.agent import Agent
from tests.support.product import BALANCED, put_on_path
from tests.support.system import linux_only, posix_only


@pytest.fixture
def dshd(dshd):
    dshd.run("setup", "--no-service")
    return dshd


def test_a_fresh_setup_is_healthy(dshd):
    assert dshd.problems() == {} and "No problems" in dshd.run("doctor").stdout


def test_daemon_hung_or_down(dshd):
    with dshd.hung():
        assert "hung" in dshd.problems()["daemon"]
    dshd.kill()
    assert dshd.problems() == {"daemon": "not running"}


@posix_only
def test_permissions_and_that_the_fix_works(dshd):
    dshd.home.own.chmod(0o755)
    dshd.home.socket.chmod(0o666)
    [check] = [check for check in dshd.json("doctor", status=1)["checks"] if not check["ok"]]
    assert "mode 755" in check["detail"] and "mode 666" in check["detail"]
    subprocess.run(check["fix"], shell=True, check=True)
    assert dshd.problems() == {}


@linux_only
def test_service_not_enabled(dshd, manager_calls):
    dshd.run("setup")
    subprocess.run(["systemctl", "--user", "disable", "dshd"], env=dshd.env, check=True)
    assert "not enabled" in dshd.problems()["service"]
    dshd.run("setup")
    assert dshd.problems() == {}


@pytest.mark.parametrize(
    ("version", "verdict"),
    [
        ("0.2.1-beta.1", "FAIL"),
        ("0.2.1-rc.2", "ok  "),
        ("0.2.1", "note"),
        ("0.2.3-alpha.2", "note"),
        ("0.4.0-rc.2", "note"),
    ],
)
def test_dsh_version(dshd, version, verdict):
    put_on_path(dshd, "dsh", f"echo {version}")
    assert f"{verdict}  DSH version: {version}" in dshd.run("doctor", status=int(verdict == "FAIL")).stdout


def test_a_profile_that_was_left_out_on_purpose_is_only_a_note(dshd):
    shutil.copytree(dshd.home.profiles / "web", dshd.home.profiles / "mine", symlinks=True)
    dshd.run("uninstall")
    dshd.run("setup", "--no-service", "--profile", "sdk")
    assert "left out of headless, mine, web" in dshd.run("doctor").stdout
    assert dshd.json("status")["profilesWithoutShim"] == []


def test_shim_unlisted_missing_or_of_another_version(dshd):
    manifest = dshd.home.profiles / "web/package.json"
    edited = json.loads(manifest.read_text())
    edited["dsh"]["profile"]["bundles"].remove("dshd-shim")
    manifest.write_text(json.dumps(edited))
    shutil.rmtree(dshd.home.profiles / "sdk/node_modules")
    package = dshd.home.shim / "package.json"
    package.write_text(json.dumps(json.loads(package.read_text()) | {"version": "0.0.1"}))
    problems = dshd.problems()
    assert (
        "web it is present but not in dsh.profile.bundles" in problems["shim"]
        and "missing from profile sdk" in problems["shim"]
    )
    assert "0.0.1" in problems["shim version"]
    dshd.run("setup", "--no-service")
    assert dshd.problems() == {}


def test_broken_files(dshd):
    dshd.home.graph.parent.mkdir()
    for path in (dshd.home.rules, dshd.home.graph, dshd.home.settings):
        path.write_text("\n{ oops")
    assert {name: ", line 2" in detail for name, detail in dshd.problems().items()} == dict.fromkeys(
        ["scalpel-drop.json", "edg.json", "config.toml"], True
    )


def test_unreadable_logs(dshd, new_log):
    new_log("newer", version=9)
    log = new_log("damaged").chat(3)
    log.path.write_bytes(log.path.read_bytes()[:-4] + b"oops")
    detail = dshd.problems()["session logs"]
    assert "v9 is newer" in detail and "damaged: corrupt frame" in detail


def test_stored_outputs_at_their_cap(dshd, new_log):
    dshd.configure(BALANCED + "maxStoreMb = 0.2")
    assert dshd.problems() == {}
    agent = Agent(new_log(), dshd)
    shown = [agent.shell(f"pytest {n}", failing_test_run().replace("case", f"c{n}")) for n in range(14)]
    assert not shown[-1].startswith("[dshd") and "at the cap" in dshd.problems()["stored outputs"]
    assert "no longer shortened" in dshd.run("status", status=None).stdout


def test_the_two_plugins_still_loaded(dshd):
    manifest = dshd.home.profiles / "web/package.json"
    manifest.write_text(manifest.read_text().replace('"dshd-shim"\n', '"dshd-shim", "dsh-scalpel"\n'))
    patch = dshd.home.root / "cordis.patch.yml"
    patch.write_text("# - insert: [{name: dsh-memory-router}]\n[]")
    assert "dsh-scalpel" in (detail := dshd.problems()["other plugins"]) and "router" not in detail
    patch.write_text("- insert: [{name: dsh-memory-router}]")
    assert "dsh-memory-router" in dshd.problems()["other plugins"]


def test_a_home_inside_a_workspace_is_a_warning(dshd, new_log):
    new_log("s", str(dshd.home.root.parent))
    assert "warn  workspace: the DSH home is inside" in dshd.run("doctor", status=None).stdout
