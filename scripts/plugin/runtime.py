"""One platform's Python with the locked wheels, as files by their paths.

Only Linux's binaries are changed: the others are signed.
"""

import io
import re
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import lief
import zstandard

from plugin.ingredients import Ingredients
from plugin.platforms import Platform

Files = dict[str, bytes]

LICENCES = "info/licenses/"
# Of the standard library: tests, Tk, installers, and the modules whose libraries are left out.
UNUSED = re.compile(
    r"(?:test|idlelib|tkinter|turtledemo|ensurepip|lib2to3|pydoc_data|venv|curses|dbm|site-packages|config-3\.[\w.-]+)/"
    r"|.*__pycache__/|turtle\.py"
)
UNUSED_EXTENSION = re.compile(r"_?(?:test|xx|ctypes_test|tkinter|curses|readline|bz2|lzma|uuid|crypt|nis|dbm|gdbm|msi)")
EXTENSIONS = (".so", ".pyd")
UNUSED_IN_WHEEL = re.compile(r"[^/]+/tests/|zstandard/_cffi")  # The latter is for PyPy.
ELF_SECTION_TABLE = (slice(0x28, 0x30), slice(0x3C, 0x40))  # In the header: where it is, and how long.


def assemble(platform: Platform, ingredients: Ingredients) -> Files:
    everything: Files = {}
    files: Files = {}
    for package in ingredients.conda:
        for name, data in _conda_files(package):
            if name.startswith(LICENCES):
                files[f"licenses/{package.stem}/{name.removeprefix(LICENCES)}"] = data
            else:
                everything[name] = data
        is_public_domain = package.name.startswith("libsqlite")
        if not (is_public_domain or any(name.startswith(f"licenses/{package.stem}/") for name in files)):
            sys.exit(f"{package.name} has no licence file.")
    files |= {name: data for name, data in everything.items() if _is_needed(platform, name)}
    for wheel in ingredients.wheels:
        files |= _wheel_files(platform, wheel)
    files |= _shared_libraries(platform, files, everything)
    return {name: _stripped(data) if data.startswith(b"\x7fELF") else data for name, data in files.items()}


def _stripped(binary: bytes) -> bytes:
    """Only what the loader reads. Debugging data is half the runtime, and `strip` knows only its own processor."""
    parsed, data = lief.parse(io.BytesIO(binary)), bytearray(binary)
    unused = [slice(part.offset, part.offset + part.size) for part in parsed.sections if part.name.startswith(".debug")]
    for span in (*unused, *ELF_SECTION_TABLE):
        data[span] = bytes(span.stop - span.start)
    return bytes(data[: max(segment.file_offset + segment.physical_size for segment in parsed.segments)])


def _conda_files(package: Path) -> Iterator[tuple[str, bytes]]:
    """A link comes as the file that it points at: neither npm nor Windows keeps links."""
    with zipfile.ZipFile(package) as outer:
        for part in (name for name in outer.namelist() if name.endswith(".tar.zst")):
            unpacked = zstandard.ZstdDecompressor().stream_reader(outer.read(part)).read()
            with tarfile.open(fileobj=io.BytesIO(unpacked)) as archive:
                for member in archive:
                    if (member.isfile() or re.search(r"\.(?:so|dylib)\b", member.name)) and (
                        file := archive.extractfile(member)
                    ):
                        yield member.name, file.read()


def _is_needed(platform: Platform, name: str) -> bool:
    path = PurePosixPath(name)
    if path.suffix in EXTENSIONS and path.parent.name in ("DLLs", "lib-dynload"):
        return not UNUSED_EXTENSION.match(path.name)
    if name.startswith(f"{platform.library}/"):
        return not UNUSED.match(name.removeprefix(f"{platform.library}/"))
    return name in (platform.python, "pythonw.exe", "python3.dll")


def _wheel_files(platform: Platform, wheel: Path) -> Files:
    files: Files = {}
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            top = name.partition("/")[0]
            if not (name.endswith(("/", ".pyi")) or top.endswith(".data") or UNUSED_IN_WHEEL.match(name)):
                files[f"{platform.library}/site-packages/{name}"] = archive.read(name)
            if top.endswith(".dist-info") and re.search(r"LICEN[CS]E|COPYING|NOTICE", PurePosixPath(name).name):
                files[f"licenses/{top.removesuffix('.dist-info')}/{PurePosixPath(name).name}"] = archive.read(name)
    if not any(name.startswith("licenses/") for name in files):
        sys.exit(f"{wheel.name} has no licence file.")
    return files


def _shared_libraries(platform: Platform, files: Files, everything: Files) -> Files:
    """All that the binaries load, directly or not. One that is neither here nor the system's ends the build."""
    offered = {
        PurePosixPath(name).name.lower(): name for name in everything if not name.startswith(platform.library + "/")
    }
    present = {PurePosixPath(name).name.lower() for name in files}
    waiting = [(name, data) for name, data in files.items() if name.endswith((*EXTENSIONS, ".exe", platform.python))]
    found: Files = {}
    while waiting:
        user, data = waiting.pop()
        for needed in _needs_of(data):
            name = PurePosixPath(needed).name.lower()
            if name in present or platform.system_libraries.fullmatch(needed):
                continue
            if name not in offered:
                sys.exit(f"{user} needs {needed}, which no ingredient has.")
            present.add(name)
            # Windows looks beside the program. Elsewhere conda's binaries look in `lib`, by a relative path.
            place = PurePosixPath(offered[name]).name if platform.is_windows else offered[name]
            found[place] = everything[offered[name]]
            waiting.append((place, found[place]))
    return found


def _needs_of(binary: bytes) -> list[str]:
    parsed = lief.parse(io.BytesIO(binary))
    if isinstance(parsed, lief.MachO.Binary):
        return [library.name for library in parsed.libraries if library.command != library.TYPE.ID_DYLIB]
    return list(parsed.libraries)
