"""The npm packages: the plugin, with or without a runtime inside, and a runtime by itself."""

import gzip
import io
import json
import os
import tarfile
from pathlib import Path

import brotli

from plugin import ingredients, runtime
from plugin.ingredients import CACHE, REPOSITORY, sha256_of
from plugin.platforms import PLATFORMS, Platform
from plugin.runtime import Files

SHIM = "dshd/shim/"
QUALITY = 9  # Brotli's higher ones take minutes.
FILE_TIME = 1_700_000_000  # The same input gives the same bytes.


def _tar(files: Files, executable: str = "") -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name in sorted(files):
            member = tarfile.TarInfo(name)
            member.size, member.mtime, member.mode = len(files[name]), FILE_TIME, 0o755 if name == executable else 0o644
            archive.addfile(member, io.BytesIO(files[name]))
    return buffer.getvalue()


def _compressed(archive: bytes) -> bytes:
    """It is most of a build's time, so the result is kept."""
    kept = CACHE / "compressed" / f"{sha256_of(archive)}.{QUALITY}"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        scratch = kept.with_suffix(f".{os.getpid()}")
        scratch.write_bytes(brotli.compress(archive, quality=QUALITY, lgwin=24))
        scratch.replace(kept)
    return kept.read_bytes()


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"


def _source() -> Files:
    """The package as a wheel has it, without the panel's source."""
    paths = (path for path in (REPOSITORY / "dshd").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    files = {path.relative_to(REPOSITORY).as_posix(): path.read_bytes() for path in paths}
    for folder in ("systemd", "launchd"):
        files |= {f"dshd/{folder}/{path.name}": path.read_bytes() for path in (REPOSITORY / folder).iterdir()}
    return {name: data for name, data in files.items() if not name.startswith(f"{SHIM}panel/")}


def _manifest() -> dict[str, object]:
    return json.loads((REPOSITORY / SHIM / "package.json").read_bytes())


def _runtime(platform: Platform) -> Files:
    files = runtime.assemble(platform, ingredients.fetch(platform))
    archive = _compressed(_tar(files, executable=platform.python))
    facts = {
        "platform": platform.name,
        "sha256": sha256_of(archive),
        "python": platform.python,
        "packages": f"{platform.library}/site-packages",
    }
    licences = {name: data for name, data in files.items() if name.startswith("licenses/")}
    return {"runtime.tar.br": archive, "runtime.json": _json(facts), **licences}


def _plugin(manifest: dict[str, object]) -> Files:
    source = _source()
    archive = brotli.compress(_tar(source), quality=QUALITY)
    shim = {name.removeprefix(SHIM): data for name, data in source.items() if name.startswith(SHIM)}
    description = "See and cut what DSH sends to the model, and what it costs. 查看并精简 DSH 发给模型的内容及其费用。"
    return shim | {
        "package.json": _json(manifest | {"description": description}),
        "source.tar.br": archive,
        "source.json": _json({"sha256": sha256_of(archive)}),
        **{name: (REPOSITORY / name).read_bytes() for name in ("LICENSE", "README.md", "README.zh.md")},
    }


def _write(folder: Path, name: str, files: Files) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.tgz"
    path.write_bytes(gzip.compress(_tar({f"package/{name}": data for name, data in files.items()}), mtime=0))
    return path


def write_self_contained(platform: Platform, folder: Path) -> Path:
    """It names no `os` or `cpu`, so that on another platform it loads, and can say which one to get."""
    manifest = _manifest()
    files = _plugin(manifest) | _runtime(platform)
    return _write(folder, f"dshd-plugin-{manifest['version']}-{platform.name}", files)


def write_thin(folder: Path) -> Path:
    manifest = _manifest()
    optional = {f"dshd-runtime-{name}": manifest["version"] for name in PLATFORMS}
    files = _plugin(manifest | {"optionalDependencies": optional})
    return _write(folder, f"{manifest['name']}-{manifest['version']}", files)


def write_runtime(platform: Platform, folder: Path) -> Path:
    system, cpu = platform.name.split("-")
    name, version = f"dshd-runtime-{platform.name}", _manifest()["version"]
    about = {"description": f"The Python that dshd runs on, for {platform.name}", "license": "SEE LICENSE IN licenses"}
    manifest = {"name": name, "version": version, **about, "os": [system], "cpu": [cpu]}
    return _write(folder, f"{name}-{version}", _runtime(platform) | {"package.json": _json(manifest)})
