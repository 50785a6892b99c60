"""The files that a bash command changes, where its text names them."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from dshd.shell.bash import Step, parse
from dshd.shell.programs import name_of, unwrapped
from dshd.shell.syntax import UNKNOWN

# Most commands have none of these, and need no parsing.
MAY_WRITE = re.compile(
    r">(?!&| ?/dev/)|\b(?:mv|cp|rm|tee|touch|patch|apply|apply_patch)\s|\bsed\b.*\s-(?:\w*i|-in-place)|\bperl -|\.write"
)
NO_FILE = re.compile(rf"[{UNKNOWN}*?{{\n]|^/dev/(?!shm/)|(?:^|/)(?:-|\.*)$")
IN_PLACE = re.compile(r"-[a-zE0]*i|--in-place")
HAS_SCRIPT = re.compile(r"-[a-zE0]*[ef]|--expression|--file")
ONLY_LOOKS = frozenset({"--check", "--dry-run", "--stat", "--numstat", "--cached"})
DIFFED_FILE = re.compile(r"^(?:--- [^\n]*\n\+\+\+ (?:b/)?|rename to )([^\t\r\n]+)", re.MULTILINE)
PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
PATCH_REPORT = re.compile(r"^patching file '?(.+?)'?$|^Applied patch (?:to )?'?(.+?)'? cleanly", re.MULTILINE)
TARGET = r"""(?:Path\()?(?:['"]([^'"\n]+)['"]|(\w+))\)?"""
SCRIPT_WRITES = re.compile(
    rf"""\bopen\({TARGET}, *(?:mode=)?['"][wa]|\b{TARGET}\.write_(?:text|bytes)\("""
    rf"""|\b(?:write|append)File(?:Sync)?\({TARGET}"""
)
REFUSAL = re.compile(r"^(?:(sed|mv|cp|rm|tee|touch): |(fatal: |error: patch)|(Traceback \())", re.MULTILINE)
NOT_OPENED = re.compile(r"sh: (?:line \d+: )?(.+): (?:Permission denied|Read-only file|No such file)")


class Writes(NamedTuple):
    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()  # The files that the command deleted or moved.


def files_written(command: str, folder: str, result: str) -> Writes:
    """Relative to the workspace, like the `folder` that it ran in. A program that reported an error changed none."""
    if not MAY_WRITE.search(command):
        return Writes()
    failed = {found[1] or ("git" if found[2] else "python") for found in REFUSAL.finditer(result)}
    refused = NOT_OPENED.findall(result) if "sh: " in result else []
    folders, is_gone = [folder], {}
    for step in parse(command):
        folders = (folders + folders[-1:] * step.opens)[: max(1, len(folders) + step.opens)]
        name, *words = unwrapped(step.words) or [""]
        if (name := name_of(name)) == "cd":
            folders[-1] = posixpath.join(folders[-1], words[-1] if words and words[-1] != "-" else UNKNOWN)
        named = [] if name in failed else list(_named_by(name, words, step, command, result))
        for path, gone in [*((path, False) for path in step.outputs if path not in refused), *named]:
            full = posixpath.join("" if path[:1] == "~" else folders[-1], path)
            if not NO_FILE.search(full):
                is_gone[posixpath.normpath(full)] = gone
    return Writes(tuple(is_gone), tuple(path for path, gone in is_gone.items() if gone))


def _named_by(name: str, words: list[str], step: Step, command: str, result: str) -> Iterator[tuple[str, bool]]:
    """Each path, and whether it is gone."""
    folder = ""
    if name == "git":
        folder, words = (words[1], words[2:]) if words[:1] == ["-C"] and words[2:] else ("", words)
        name, *words = words or [""]
    if ONLY_LOOKS.intersection(words):
        return
    paths = [posixpath.join(folder, word) for word in words if word and word[0] != "-"]
    if name in ("mv", "cp") and paths[1:] and "-t" not in words:
        *sources, target = paths
        is_folder = len(sources) > 1 or target.endswith(("/", ".")) or _has_ending(sources[0]) > _has_ending(target)
        for source in sources:
            yield from ([(source, True)] if name == "mv" else [])
            yield posixpath.join(target, posixpath.basename(source)) if is_folder else target, False
    elif name in ("rm", "tee", "touch"):
        yield from ((path, name == "rm") for path in paths)
    elif name in ("sed", "perl") and any(map(IN_PLACE.match, words)):
        yield from ((path, False) for path in _edited_in_place(words))
    elif name in ("patch", "apply", "apply_patch"):
        reported = ["".join(found) for found in PATCH_REPORT.findall(result)]
        named = reported or DIFFED_FILE.findall(command) or PATCHED_FILE.findall(command)
        yield from ((posixpath.join(folder, path.strip()), False) for path in named)
    elif name in ("python", "node"):
        yield from ((path, False) for path in _written_by_script(step.document or "\n".join(words)))


def _has_ending(path: str) -> bool:
    return bool(posixpath.splitext(path)[1])


def _edited_in_place(words: list[str]) -> list[str]:
    """The script follows its option, or else is the first operand. BSD's `-i ''` has an empty one before it."""
    scripts = {at + 1 for at, word in enumerate(words) if HAS_SCRIPT.fullmatch(word)}
    operands = [word for at, word in enumerate(words) if word and word[0] != "-" and at not in scripts]
    return operands if scripts else operands[1:]


def _written_by_script(script: str) -> Iterator[str]:
    for found in SCRIPT_WRITES.finditer(script):
        groups = found.groups(default="")
        if variable := "".join(groups[1::2]):
            assigned = rf"""\b{variable} *= *(?:(?:\w+\.)?Path\()?['"]([^'"\n]+)['"]\)?(?=[ \t]*[;\n])"""
            yield from re.findall(assigned, script[: found.start()])[-1:]
        else:
            yield "".join(groups[::2])
