"""The plugin on the real DSH, with no Python on the PATH."""

import hashlib
import io
import json
import re
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import psutil
import pytest

from dshd import __version__
from tests.support import plugin
from tests.support.agent import numbered_file
from tests.support.host import QUIET, Host
from tests.support.mock_model import call
from tests.support.needs import REPOSITORY, program, released
from tests.support.plugin import built, daemon, dsh_plugin, installation, once_set_up, typed
from tests.support.product import snapshot, wait_for
from tests.support.system import kill, linux_only
from tests.support.visible import visible_folder

pytestmark = linux_only


@pytest.fixture
def host(bare_host):
    plugin.take_python_off_the_path(bare_host)
    return bare_host


@pytest.fixture
def tarball():
    return built("plugin-*-linux-x64")


def runtimes(host):
    return sorted(path.name for path in host.dshd.home.runtimes.iterdir())


def runs_on_the_plugins_python(host):
    return Path(psutil.Process(daemon(host).pid).exe()).is_relative_to(host.dshd.home.runtimes)


def first_answer(host, text="/dshd status", **options):
    with host.sdk(**options) as dsh:
        assert dsh.run("QUESTION-1", session_id="s").finish_reason == "completed"
        return once_set_up(host, text)


def test_add_use_update_and_remove(host, tarball, tmp_path):
    (hostile := tmp_path / "hostile").mkdir()
    for folder in (hostile, Path(host.env["HOME"], ".local/lib/python3.12/site-packages")):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "msgspec.py").write_text("raise SystemExit('the user\\'s package was imported')")
    host.env |= {"PYTHONPATH": str(hostile), "PYTHONHOME": ""}
    dsh_plugin(host, "add", tarball)
    (host.ws / "a.py").write_text(numbered_file())
    with host.sdk() as dsh:
        dsh.run("QUESTION-1", session_id="s")
        assert "is running" in once_set_up(host) and runs_on_the_plugins_python(host)
        host.mock.script(call("read", file_path="a.py"), call("read", file_path="a.py"), "ok")
        dsh.run("QUESTION-2", session_id="s")
        assert "Dropped turn 1" in typed(host, "/dshd drop 1")
        old = daemon(host).pid
        assert "is running" in typed(host, "/dshd restart") and daemon(host).pid != old
        dsh.run("QUESTION-3", session_id="s")
        assert "QUESTION-1" not in host.prompt and "same as in earlier read" in host.prompt
        assert "No problems" in typed(host, "/dshd doctor")
    launcher = host.dshd.home.launchers / "dshd"
    env = host.env | {"PYTHONHOME": "/nowhere"}
    assert json.loads(subprocess.check_output([launcher, "compare", "s", "--json"], env=env))["answers"]

    old, before, rules = daemon(host).pid, runtimes(host), host.dshd.home.rules.read_bytes()
    newer = plugin.altered(tarball, tmp_path / "newer.tgz", with_other_source)
    dsh_plugin(host, "add", newer)
    with host.sdk() as dsh:
        dsh.resume_session("s").run("QUESTION-4")
        once_set_up(host)
    assert "QUESTION-1" not in host.prompt and daemon(host).pid != old
    assert len(runtimes(host)) == 1 and runtimes(host) != before

    dsh_plugin(host, "remove", "dshd-shim")
    wait_for(lambda: not host.dshd.pid, "the daemon to end")
    assert host.dshd.home.rules.read_bytes() == rules and list(host.dshd.home.outputs.iterdir())
    subprocess.run([launcher, "uninstall"], env=env, check=True)
    assert runtimes(host) == [] and not launcher.exists()


def with_other_source(files):
    """The same files in other bytes, as a later build has them."""
    unpacked = "zlib.brotliDecompressSync(fs.readFileSync(0))"
    script = f"process.stdout.write(zlib.brotliCompressSync({unpacked}, {{params: {{1: 1}}}}))"
    source = subprocess.check_output([program("node"), "-e", script], input=files["source.tar.br"])
    return plugin.with_fields(
        files | {"source.tar.br": source}, "source.json", sha256=hashlib.sha256(source).hexdigest()
    )


def test_the_model_can_run_what_the_note_says(tarball, scripts_in_sight):
    with visible_folder() as root, Host(root, scripts_in_sight) as host:
        plugin.take_python_off_the_path(host)
        dsh_plugin(host, "add", tarball)
        with host.sdk() as dsh:
            host.mock.script(call("write", file_path="a.py", content="x"), "The cache is warm.")
            dsh.run("Warm the cache", session_id="s")
            once_set_up(host)
            dsh.run("continue", session_id="next")
            command = re.search(r"dshd is (/\S+/dshd/bin/dshd)", host.prompt)[1]
            host.mock.script(step := call("bash", command=f"{command} show s --brief", description="Look"), "ok")
            dsh.run("Look it up.", session_id="next")
        assert "The cache is warm." in host.mock.requests[-1].tool_results()[step["id"]]


def test_the_thin_package_finds_its_runtime_or_says_that_it_is_missing(host):
    with host.sdk() as dsh:
        dsh.run("So that the profile exists.", session_id="first")
    plugin.copy_in(host, built("shim"))
    with host.sdk() as dsh:
        dsh.run("QUESTION-1", session_id="s")
        assert "dshd-runtime-linux-x64 is missing" in once_set_up(host)
        for name, data in plugin.members(built("runtime-linux-x64")).items():
            path = host.home / "profiles/sdk/node_modules/dshd-runtime-linux-x64" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        assert "is running" in typed(host, "/dshd restart") and runs_on_the_plugins_python(host)


def test_another_platforms_tarball_says_which_one_to_get(host):
    dsh_plugin(host, "add", built("plugin-*-win32-x64"))
    said = first_answer(host)
    assert "built for win32-x64, and this computer is linux-x64" in said and "请卸载" in said


@pytest.mark.parametrize(("options", "cause"), [("size=8m", "is full"), ("noexec", "refuses to run")])
def test_a_disk_that_is_full_or_runs_nothing_is_named_and_a_later_try_works(host, tarball, options, cause):
    dsh_plugin(host, "add", tarball)
    (folder := host.dshd.home.runtimes).mkdir(parents=True)
    folder.parent.chmod(0o700)
    if subprocess.run([program("mount"), "-t", "tmpfs", "-o", options, "tmpfs", folder], check=False).returncode:
        pytest.skip("no file system can be mounted here")
    with host.sdk() as dsh:
        try:
            assert dsh.run("QUESTION-1", session_id="s").finish_reason == "completed"
            assert cause in once_set_up(host) and runtimes(host) == []
        finally:
            subprocess.run([program("umount"), "--lazy", folder], check=True)
        assert "is running" in typed(host, "/dshd restart")


def test_an_unpacking_that_was_killed_and_two_at_once_end_well(host, tarball):
    dsh_plugin(host, "add", tarball)
    command = [host.dsh, "--profile", "sdk", "--patch", QUIET]

    def start():
        return subprocess.Popen(command, env=host.env, cwd=host.ws, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)

    with start() as first:
        wait_for(lambda: list(host.dshd.home.runtimes.glob(".unpacking-*/*")), "the unpacking to begin")
        kill(first.pid)
    assert not host.dshd.pid
    with start(), start():
        daemon(host)
        wait_for(lambda: len(runtimes(host)) == 1 and not setups_running(host), "both to be done")
    assert runs_on_the_plugins_python(host) and "is running" in first_answer(host)


def setups_running(host):
    commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    return [command for command in commands if "setup" in command and f"--home={host.home}" in command]


def test_the_plugin_uses_a_dshd_that_is_set_up_already_and_takes_over_when_that_goes(host, tarball):
    host.dshd.run("setup", "--no-service")
    pid = host.dshd.pid
    dsh_plugin(host, "add", tarball)
    assert f"pid {pid}" in first_answer(host) and not host.dshd.home.runtimes.exists() and not host.dshd.problems()
    profile = snapshot(host.home / "profiles/sdk")
    assert "The plugin is still in sdk" in host.dshd.run("uninstall").stdout
    assert snapshot(host.home / "profiles/sdk") == profile
    with host.sdk() as dsh:
        dsh.resume_session("s").run("QUESTION-2")
        assert "No problems" in once_set_up(host, "/dshd doctor") and runs_on_the_plugins_python(host)


def test_setup_leaves_the_plugin_in_its_profile_and_takes_the_daemon_over(host, tarball):
    dsh_plugin(host, "add", tarball)
    first_answer(host)
    profile = snapshot(host.home / "profiles/sdk")
    assert "The plugin stays in sdk" in host.dshd.run("setup", "--no-service").stdout
    assert snapshot(host.home / "profiles/sdk") == profile
    with host.sdk() as dsh:
        dsh.resume_session("s").run("QUESTION-2")
        assert "No problems" in once_set_up(host, "/dshd doctor") and not runs_on_the_plugins_python(host)


def test_the_plugin_replaces_the_daemon_of_an_older_release(host, tarball, tmp_path):
    source = released(tmp_path / "released")
    env = host.dshd.env | {"PYTHONPATH": str(source)}
    subprocess.run(
        [sys.executable, "-P", "-m", "dshd", "setup", "--no-service", "--profile", "sdk"], env=env, check=True
    )
    assert daemon(host).version != __version__
    dsh_plugin(host, "add", tarball)
    assert f"dshd {__version__} is running" in first_answer(host) and runs_on_the_plugins_python(host)
    assert installation(host)["dshdVersion"] == __version__


@pytest.mark.parametrize(
    ("platform", "python", "machine"),
    [
        ("linux-x64", "bin/python3.12", (18, b"\x3e\x00")),
        ("linux-arm64", "bin/python3.12", (18, b"\xb7\x00")),
        ("darwin-x64", "bin/python3.12", (4, b"\x07\x00\x00\x01")),
        ("darwin-arm64", "bin/python3.12", (4, b"\x0c\x00\x00\x01")),
        ("win32-x64", "pythonw.exe", (0, b"MZ")),
    ],
)
def test_each_tarball_has_its_platforms_python_the_locked_wheels_and_their_licences(platform, python, machine):
    files = plugin.members(built(f"plugin-*-{platform}"))
    assert not {"scripts", "dependencies", "optionalDependencies"} & json.loads(files["package.json"]).keys()
    script = "process.stdout.write(require('zlib').brotliDecompressSync(fs.readFileSync(0)))"
    unpacked = subprocess.check_output([program("node"), "-e", script], input=files["runtime.tar.br"])
    with tarfile.open(fileobj=io.BytesIO(unpacked)) as archive:
        names, program_bytes = archive.getnames(), archive.extractfile(python).read()
    assert program_bytes[machine[0] :].startswith(machine[1])
    assert len({name.lower() for name in names}) == len(names), "two files would be one on Windows and macOS"
    assert all(any(module in name for name in names) for module in ("_sqlite3.", "_ssl.", "_rust_notify.", "_ctypes."))
    wheels = {tuple(found.groups()) for name in names if (found := re.search(r"/(\w+)-([\w.]+)\.dist-info/", name))}
    locked = (REPOSITORY / "requirements.lock").read_text().replace("-", "_")
    stale = [name for name, version in wheels if f"\n{name.lower()}=={version}" not in locked]
    assert not stale, "run `scripts/build-plugin pins`"
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    assert {line.partition(">")[0].replace("-", "_") for line in project["dependencies"]} <= dict(wheels).keys()
    for name in (*dict(wheels), "python", "openssl"):
        assert any(path.startswith(f"licenses/{name}-") for path in files)
