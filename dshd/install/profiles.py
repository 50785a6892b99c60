"""Add the shim to a DSH profile and take it out again, without pnpm and without disturbing the rest."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.base.userfile import ContentError, parse_bytes
from dshd.install import bundle, record
from dshd.install.record import Installation, ManifestEdit
from dshd.platform import bundled
from dshd.platform.files import rewrite
from dshd.store.lastgood import read_bytes

BUNDLE = "dshd-shim"
MANIFEST = "package.json"
PLUGIN_MARK = "source.json"
# The app makes this one at its first launch, and would keep any guess of ours in place of its own.
DESKTOP = "desktop"
# DSH makes these profiles on first use, from the base bundle and one app.
STOCK_APPS = {"web": "dsh-web-app", "headless": "dsh-headless", "sdk": "dsh-sdk-app"}
# DSH writes these only together with a new manifest, so a profile that we make has to bring them.
STOCK_FILES = {
    "cordis.patch.yml": "[]\n",
    "pnpm-workspace.yaml": "packages: [.]\nnodeLinker: hoisted\nautoInstallPeers: false\n",
}


def existing(home: Home) -> list[str]:
    return sorted(manifest.parent.name for manifest in home.profiles.glob(f"*/{MANIFEST}"))


def shim_in(home: Home, profile: str) -> Path:
    return home.profiles / profile / "node_modules" / BUNDLE


def with_plugin(home: Home) -> list[str]:
    """The profiles whose shim came with the plugin. It is DSH's to change or remove."""
    return [name for name in existing(home) if (shim_in(home, name) / PLUGIN_MARK).exists()]


def is_wanted(home: Home) -> bool:
    """Whether any profile loads the shim. One that cannot be read may be in the middle of an edit."""
    return any(profile.listed or profile.error for profile in survey(home, Installation()))


def read_manifest(home: Home, profile: str) -> tuple[str, Json] | None:
    path = home.profiles / profile / MANIFEST
    data = read_bytes(path)
    return None if data is None else (data.decode(errors="replace"), parse_bytes(path, data, _parse_manifest))


class Profile(NamedTuple):
    name: str
    present: bool
    listed: bool
    error: str
    left_out: bool  # By the user's choice.

    @property
    def has_shim(self) -> bool:
        return self.present and self.listed


def survey(home: Home, installation: Installation) -> list[Profile]:
    """A plain `setup` covers every stock profile, so one that it has no record of was left out."""
    left_out = {*installation.left_out, *STOCK_APPS} - installation.profiles.keys()
    if installation.runtime:  # The user adds a plugin to each profile in which they want it.
        left_out = {*existing(home)} - installation.profiles.keys()
    found = []
    for name in existing(home):
        listed, error = False, ""
        try:
            manifest = read_manifest(home, name)
            listed = manifest is not None and BUNDLE in bundles_of(manifest[1])
        except DshdError as broken:
            error = broken.message
        found.append(Profile(name, (shim_in(home, name) / MANIFEST).exists(), listed, error, name in left_out))
    return found


def without_shim(home: Home) -> list[str]:
    """The profiles that came after `setup`, as the desktop app's does at its first launch, or that lost the shim."""
    with suppress(DshdError):  # `doctor` reports a broken record.
        if installation := record.load(home):
            return [
                profile.name for profile in survey(home, installation) if not (profile.has_shim or profile.left_out)
            ]
    return []


def advice(names: Collection[str]) -> str:
    if bundled.runtime():
        return tr("add or enable the plugin on DSH's Plugins page")
    if DESKTOP in names:
        return tr("quit the desktop app, run `dshd setup`, then start DSH again")
    return tr("run `dshd setup`, then restart DSH")


def _parse_manifest(text: str) -> Json:
    try:
        manifest: Json = json.loads(text)
        if isinstance(bundles_of(manifest), list) and isinstance(manifest.get("dependencies", {}), dict):
            return manifest
    except json.JSONDecodeError as error:
        raise ContentError(tr("not valid JSON: {msg}", msg=error.msg), error.lineno) from error
    except (KeyError, TypeError):
        pass
    raise ContentError(tr("not a DSH profile: it needs a list at dsh.profile.bundles"))


def bundles_of(manifest: Json) -> list[str]:
    bundles: list[str] = manifest["dsh"]["profile"]["bundles"]
    return bundles


def plan(home: Home, profile: str) -> ManifestEdit:
    """The manifest with the shim in it. Nothing is written, so one bad profile can stop `setup` before any change."""
    before, manifest = read_manifest(home, profile) or (None, _stock_manifest(profile))
    dependency = f"link:{home.shim.as_posix()}"
    if before and BUNDLE in bundles_of(manifest) and manifest.get("dependencies", {}).get(BUNDLE) == dependency:
        return ManifestEdit(before, before)
    # Only `bundles` makes it load. The dependency is what the plugin manager lists, and stops pnpm removing the shim.
    manifest.setdefault("dependencies", {})[BUNDLE] = dependency
    if BUNDLE not in bundles_of(manifest):
        bundles_of(manifest).append(BUNDLE)
    return ManifestEdit(before, _render_like(before, manifest))


def _stock_manifest(profile: str) -> Json:
    if profile == DESKTOP:
        raise DshdError(
            tr("the desktop app has no profile yet"), fix=tr("open the app once, quit it, and run this again")
        )
    if profile not in STOCK_APPS:
        fix = tr("create it in DSH first, or choose from {stock_apps}", stock_apps=", ".join(STOCK_APPS))
        raise DshdError(tr("DSH has no profile named {profile!r}", profile=profile), fix=fix)
    bundles = ["@deepseek-ai/dsh-base", f"@deepseek-ai/{STOCK_APPS[profile]}"]
    return {"name": f"dsh-profile-{profile}", "private": True, "dsh": {"profile": {"bundles": bundles}}}


def _render_like(model: str | None, manifest: Json) -> str:
    indent = re.search(r"^[ \t]+", model or "", re.MULTILINE)
    text = json.dumps(manifest, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in (model or "") else text


def install(home: Home, profile: str, edit: ManifestEdit) -> bool:
    """Returns whether anything changed. The shim comes first, as DSH complains of a bundle that it cannot find."""
    folder, is_new = home.profiles / profile, bundle.make_available(home.shim, shim_in(home, profile))
    if edit.before is None:
        for name, content in STOCK_FILES.items():
            if not (folder / name).exists():
                (folder / name).write_bytes(content.encode())
    if edit.after != edit.before:
        rewrite(folder / MANIFEST, edit.after.encode())
    return is_new or edit.after != edit.before


def remove(home: Home, profile: str, edit: ManifestEdit | None) -> bool:
    """Returns whether anything changed. A manifest that nobody has touched since gets its old bytes back."""
    changed = False
    if found := read_manifest(home, profile):
        text, manifest = found
        if changed := BUNDLE in bundles_of(manifest) or BUNDLE in manifest.get("dependencies", {}):
            manifest.get("dependencies", {}).pop(BUNDLE, None)
            bundles_of(manifest)[:] = [name for name in bundles_of(manifest) if name != BUNDLE]
            original = edit.before if edit and edit.after == text and BUNDLE not in (edit.before or BUNDLE) else None
            rewrite(home.profiles / profile / MANIFEST, (original or _render_like(text, manifest)).encode())
    place = shim_in(home, profile)
    if bundle.remove(place):
        changed = True
        with suppress(OSError):
            place.parent.rmdir()
    return changed
