"""The plugin that carries its own Python, and a DSH with no Python on its PATH to try it on."""

import io
import json
import subprocess
import tarfile

from dshd.platform.client import ping
from tests.support import needs
from tests.support.product import wait_for

PROGRAMS = ("node", "sh", "true", "bash", "bwrap", "env", "cat", "uname", "ldd", "getconf")


def built(platform):
    """`tests/run` builds them beforehand, as the tests have no network."""
    folder = needs.REPOSITORY / "dist"
    return next(folder.glob(f"dshd-*{platform}*.tgz"), None) or needs.missing(f"the plugin for {platform}")


def members(tarball):
    with tarfile.open(tarball) as archive:
        return {member.name.removeprefix("package/"): archive.extractfile(member).read() for member in archive}


def altered(tarball, to, change):
    """A copy whose files have been through `change`."""
    with tarfile.open(to, "w:gz", compresslevel=1) as archive:
        for name, data in change(members(tarball)).items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return to


def with_fields(files, name, **fields):
    return files | {name: json.dumps(json.loads(files[name]) | fields).encode()}


def take_python_off_the_path(host):
    pnpm = needs.REPOSITORY / ".ci/node_modules/.bin/pnpm"
    if not pnpm.exists():
        needs.missing("pnpm (run `npm ci --prefix .ci`)")
    (folder := host.root / "bin").mkdir()
    for name in PROGRAMS:
        (folder / name).symlink_to(needs.program(name))
    (folder / "pnpm").symlink_to(pnpm.resolve())
    host.env["PATH"] = str(folder)


def dsh_plugin(host, *arguments, profile="sdk"):
    command = [host.dsh, "plugin", "--profile", profile, *arguments]
    done = subprocess.run(command, env=host.env, cwd=host.ws, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def copy_in(host, tarball, profile="sdk"):
    """What `dsh plugin add` leaves, for where there is no pnpm."""
    folder = host.home / "profiles" / profile
    for name, data in members(tarball).items():
        (path := folder / "node_modules/dshd-shim" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    manifest = json.loads((folder / "package.json").read_bytes())
    manifest["dsh"]["profile"]["bundles"].append("dshd-shim")
    (folder / "package.json").write_text(json.dumps(manifest))


def installation(host):
    return json.loads(host.dshd.home.installation.read_bytes())


def typed(host, text, session="s"):
    return host.remote("command", session=session, text=text)["result"]["text"]


def once_set_up(host, text="/dshd status", session="s"):
    """The first answer that is not "setting up"."""
    return wait_for(lambda: "setting up" not in (said := typed(host, text, session)) and said, "the setup to end")


def daemon(host):
    return wait_for(lambda: ping(host.dshd.home), "the daemon")


def install_as_plugin(host):
    path = host.env["PATH"]
    take_python_off_the_path(host)
    with host.sdk() as dsh:  # The profile has to exist.
        dsh.run("Hello.", session_id="before")
    dsh_plugin(host, "add", built("plugin-*-linux-x64"))
    with host.sdk() as dsh:
        dsh.run("Hello.", session_id="s")
        once_set_up(host)
    host.env["PATH"] = path
    host.dshd.program = host.dshd.home.launchers / "dshd"
