"""The conda packages and the wheels that go into each runtime: pinning them, and fetching what is pinned."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from typing import NamedTuple

from plugin.platforms import PLATFORMS, PYTHON, Platform

REPOSITORY = Path(__file__).resolve().parents[2]
PINS = Path(__file__).with_name("ingredients.json")
CACHE = Path(os.environ["DSHD_BUILD_CACHE"])
CONDA_FORGE = "https://conda.anaconda.org/conda-forge"
# Python, and the libraries behind the modules of it that stay.
CONDA_PACKAGES = ("python", "libexpat", "libffi", "libsqlite", "libzlib", "openssl", "vc14_runtime")
OLDEST_SYSTEMS = {"CONDA_OVERRIDE_GLIBC": "2.28", "CONDA_OVERRIDE_OSX": "11.0", "CONDA_OVERRIDE_WIN": "10"}


class Ingredients(NamedTuple):
    conda: list[Path]
    wheels: list[Path]


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def pins_of(platform: Platform) -> dict[str, dict[str, str]]:
    """For `conda` and `wheels`, each file's name and its SHA-256."""
    return json.loads(PINS.read_bytes())[platform.name]


def fetch(platform: Platform) -> Ingredients:
    pins, folder = pins_of(platform), CACHE / "downloads" / platform.name
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for name in pins["conda"]:
            if not (folder / name).exists():
                urllib.request.urlretrieve(f"{CONDA_FORGE}/{platform.conda}/{name}", Path(scratch, name))
        if missing := [name for name in pins["wheels"] if not (folder / name).exists()]:
            _download_wheels(platform, ["==".join(name.split("-")[:2]) for name in missing], scratch)
        for path in Path(scratch).iterdir():
            path.replace(folder / path.name)
    for name, pinned in (pins["conda"] | pins["wheels"]).items():
        if not (folder / name).exists() or sha256_of((folder / name).read_bytes()) != pinned:
            (folder / name).unlink(missing_ok=True)
            sys.exit(f"{name} could not be had with the hash that {PINS.name} pins.")
    return Ingredients(*([folder / name for name in pins[kind]] for kind in ("conda", "wheels")))


def _download_wheels(platform: Platform, requirements: list[str], folder: str) -> None:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"]
    command += ["--only-binary=:all:", f"--python-version={PYTHON}", f"--dest={folder}"]
    subprocess.run([*command, *(f"--platform={tag}" for tag in platform.wheel_tags), *requirements], check=True)


def pin_anew() -> None:
    """The newest of conda-forge, and the wheels of requirements.lock. It needs micromamba."""
    pins = {
        name: {"conda": _solve(platform), "wheels": _locked_wheels(platform)} for name, platform in PLATFORMS.items()
    }
    PINS.write_text(json.dumps(pins, indent=1, sort_keys=True) + "\n")


def _solve(platform: Platform) -> dict[str, str]:
    command = ["micromamba", "create", "--dry-run", "--json", "--root-prefix", str(CACHE / "conda"), "--name", "none"]
    command += ["--platform", platform.conda, "--override-channels", "--channel", "conda-forge"]
    said = subprocess.check_output(
        [*command, f"python={PYTHON}", *platform.conda_specs], env=os.environ | OLDEST_SYSTEMS
    )
    packages = json.loads(said)["actions"]["LINK"]
    return {package["fn"]: package["sha256"] for package in packages if package["name"] in CONDA_PACKAGES}


def _locked_wheels(platform: Platform) -> dict[str, str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--native-tls", "--no-header", "--no-annotate"]
    command += [f"--python-version={PYTHON}", f"--python-platform={platform.uv}", "--constraint=requirements.lock"]
    requirements = subprocess.check_output([*command, "pyproject.toml"], cwd=REPOSITORY, text=True).split()
    with tempfile.TemporaryDirectory() as scratch:
        _download_wheels(platform, requirements, scratch)
        return {path.name: sha256_of(path.read_bytes()) for path in Path(scratch).iterdir()}
