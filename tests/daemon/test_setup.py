import json

from dshd import __version__
from tests.support.product import snapshot

MANIFEST = '{\r\n\t"name": "mine",\r\n\t"dsh": {"profile": {"bundles": ["base", "other"]}},\r\n\t"备注": 1\r\n}'


def make_profile(dshd, name, text=MANIFEST):
    path = dshd.home.profiles / name / "package.json"
    path.parent.mkdir(parents=True)
    path.write_bytes(text.encode())
    return path


def test_setup_is_idempotent_and_uninstall_gives_back_the_same_bytes(dshd):
    manifest = make_profile(dshd, "mine")
    before = snapshot(dshd.home.profiles)
    assert dshd.json("setup", "--no-service", "--profile", "mine")["restartDsh"]
    installed = json.loads(manifest.read_bytes())
    assert installed["dsh"]["profile"]["bundles"] == ["base", "other", "dshd-shim"] and installed["备注"] == 1
    assert json.loads((manifest.parent / "node_modules/dshd-shim/package.json").read_text())["version"] == __version__

    after = snapshot(dshd.home.profiles)
    assert dshd.json("setup", "--no-service", "--profile", "mine")["changes"] == []
    assert snapshot(dshd.home.profiles) == after
    dshd.run("uninstall")
    assert snapshot(dshd.home.profiles) == before and dshd.pid is None


def test_uninstall_keeps_what_the_user_changed_since_and_their_rules(dshd):
    manifest = make_profile(dshd, "web")
    dshd.run("setup", "--no-service")
    dshd.write_rules({"s": {"dropTurns": [[1, 1]]}})
    manifest.write_text(manifest.read_text().replace('"other"', '"other", "newer"'))
    dshd.run("uninstall")
    assert json.loads(manifest.read_bytes())["dsh"]["profile"]["bundles"] == ["base", "other", "newer"]
    assert "dshd" not in manifest.read_text() and dshd.home.rules.exists()


def test_a_broken_or_unknown_profile_stops_setup_before_any_change(dshd):
    make_profile(dshd, "web", '{\n"dsh": ')
    before = snapshot(dshd.home.root)
    assert "package.json, line 2" in dshd.run("setup", "--no-service", status=1).stderr
    assert "no profile named" in dshd.run("setup", "--no-service", "--profile", "wbe", status=1).stderr
    assert snapshot(dshd.home.root) == before
