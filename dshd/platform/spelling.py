"""Paths as logs and models spell them. No I/O.

A session's workspace says whose rules apply, so a log from Windows reads the same on any system.
"""

import ntpath
import posixpath
import re
from pathlib import Path

LITERAL = "\\\\?\\"  # Has Windows take the rest of a path as it stands.
WINDOWS_ROOT = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def is_windows(path: str | None) -> bool:
    return bool(path and WINDOWS_ROOT.match(path))


def plain(path: str | Path) -> str:
    """Without what `files.literal` added."""
    text = str(path)
    return "\\" + text[len(LITERAL) + 3 :] if text.startswith(f"{LITERAL}UNC\\") else text.removeprefix(LITERAL)


def identity(cwd: str | None, *parts: str) -> str:
    """Equal for all spellings of one file, and with `/` between its names."""
    if not is_windows(cwd):
        return posixpath.normpath(posixpath.join(cwd or "/", *parts))
    return ntpath.normpath(ntpath.join(plain(cwd or ""), *map(plain, parts))).lower().replace("\\", "/")


def joined(cwd: str | None, *parts: str) -> str:
    """The whole path, as that workspace's system spells it."""
    paths = ntpath if is_windows(cwd) else posixpath
    return str(paths.normpath(paths.join(cwd or "/", *parts)))


def workspace_identity(cwd: str | None) -> str:
    return identity(cwd) if is_windows(cwd) else cwd or ""


def from_workspace(cwd: str | None, path: str) -> str:
    """As short as it can be said in that workspace, in the case that it was given in."""
    if not is_windows(cwd):
        return posixpath.normpath(path).removeprefix(f"{cwd}/")
    text, root = ntpath.normpath(plain(path)), ntpath.join(ntpath.normpath(cwd or ""), "")
    return text[len(root) :] if text[: len(root)].lower() == root.lower() else text


def last_names(path: str, count: int) -> str:
    return "".join(re.split(r"(?<=[\\/])", path)[-count:])
