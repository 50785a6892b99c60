"""What a command is for, judged from its text. For PowerShell, give its form from `posix_form.py`. No I/O.

In doubt a command is a view: taking a log for a file only costs some savings, while the opposite mistake would cut
lines that the model is about to edit.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from dshd.shell import bash
from dshd.shell.programs import FOLDER_CHANGERS, name_of, unwrapped
from dshd.shell.syntax import UNKNOWN

SLICERS = frozenset({"head", "tail", "sed", "awk", "gawk"})
VIEWERS = SLICERS | {
    *("cat", "tac", "nl", "bat", "batcat", "less", "more", "zcat", "diff", "get-content", "gh pr diff"),
    *("git diff", "git show", "git blame", "git cat-file", "git stash show"),
}
MATCHERS = frozenset({"rg", "grep", "egrep", "fgrep", "ag", "git grep"})
SEARCHERS = MATCHERS | {"ls", "tree", "git ls-files", "find", "fd"}
PRINTERS = frozenset({"echo", "printf", "write-host", "write-output"})
# These print little, and nothing that a search beside them could be mistaken for.
QUIET = PRINTERS | FOLDER_CHANGERS | {"pwd", "wc", "true", "git status", "git fetch", "git log", "git branch"}
# The following commands change nothing.
LOOKERS = (VIEWERS | SEARCHERS | QUIET) - {"git fetch"} | {
    *("dir", "which", "sort", "uniq", "cut", "tr", "cmp", "stat", "du", "file", "jq", "tee", "date", "sleep", "dshd"),
    *("test", "[", "for", "done", "fi", "set", "source", "test-path", "git rev-parse", "git remote"),
}
LOOKING_CMDLET = re.compile(r"(?:get|select|where|format|out|sort|measure)-\w+")
# These run the command that is among their words.
CARRIERS = frozenset({"bash", "sh", "zsh", "dash", "su", "ssh", "wsl", "docker", "podman", "kubectl", "adb", "find"})
MAX_DEPTH = 3

GIT_OPTION_WITH_VALUE = frozenset({"-C", "-c", "--git-dir", "--work-tree"})
SUBSTITUTION = re.compile(rf"{UNKNOWN}\((?!cat <<)(.*)\)|{UNKNOWN}([^{UNKNOWN}]+){UNKNOWN}", re.DOTALL)
DRY_RUN = re.compile(
    r"--?(?:dry(?:[-_]?run)?|simulate|pretend|what-?if|noop|no-act|plan|preview)(?:[=:].*)?|plan", re.IGNORECASE
)
IN_PLACE = re.compile(r"-i|--in-place")
LIMITED_MATCHES = re.compile(r"\s-\w{0,9}[ABCm]\s*\d")
INVERTED = re.compile(r"-\w*v")
LINE_RANGE = re.compile(r"(\d{1,15}),(\d{1,15})p")
MATCHER_OPTION_WITH_VALUE = re.compile(r"-[gtTfmdDABC]|--(?:glob|type|include|exclude|exclude-dir|max-count|color)")
LEADING_CD = re.compile(
    r"""^(?:cd|(?i:(?:Set|Push)-Location(?: -\w*Path)?)) ['"]?(?:(?<=['"])[^'"]+|[^\s'"]+)['"]? *(?:&&|;) *"""
)


class Purpose(NamedTuple):
    kind: Literal["view", "search", "verbatim", "other"]
    is_slice: bool = False  # The model chose these lines itself.
    runs_more: bool = False  # It searches, and does something else as well.
    is_filtered: bool = False  # What it searches is the output of another program.
    is_dry_run: bool = False
    asks_dshd: bool = False  # It shows dshd's own view of a session.


class Run(NamedTuple):
    """One program of a command."""

    name: str  # With the subcommand, for git and gh.
    arguments: list[str]
    reads_pipe: bool


class FileView(NamedTuple):
    path_parts: tuple[str, ...]  # The folders that the command enters, and then the file.
    lines: tuple[int, int] | None


@lru_cache(maxsize=256)
def purpose_of(command: str) -> Purpose:
    runs = _runs_in(command)
    sources = [run for run in runs if not run.reads_pipe]
    if any(run.name == "dshd" and run.arguments[:1] in (["search"], ["show"]) for run in runs):
        return Purpose("view", asks_dshd=True)
    if any(run.name == "man" or "--help" in run.arguments for run in runs):  # Asked for in order to be read whole.
        return Purpose("view")
    is_slice = any(map(_slices, runs))
    if views := list(filter(_views, sources)):
        return Purpose("view", is_slice or views[0].name in SLICERS)
    if any(run.name in SEARCHERS for run in sources):
        runs_more = not all(run.name in SEARCHERS or run.name in QUIET for run in sources)
        return Purpose("search", is_slice, runs_more)
    if any(run.name in MATCHERS and not INVERTED.match("".join(run.arguments[:1])) for run in runs):
        return Purpose("search", is_slice, is_filtered=True)
    return Purpose("other", is_slice, is_dry_run=any(map(_is_dry_run, runs)))


def _views(run: Run) -> bool:
    if run.name == "git log":
        return not {"-p", "--patch"}.isdisjoint(run.arguments)
    return run.name in VIEWERS and not (run.name == "sed" and IN_PLACE.match("".join(run.arguments[:1])))


def _is_dry_run(run: Run) -> bool:
    return any(map(DRY_RUN.fullmatch, run.arguments)) or (
        run.name in ("make", "ninja", "rsync") and "-n" in run.arguments
    )


def _slices(run: Run) -> bool:
    first = "".join(run.arguments[:1])
    if run.name in MATCHERS:
        return bool(LIMITED_MATCHES.search(" ".join(["", *run.arguments])))
    if run.name in ("head", "tail"):
        return run.reads_pipe or first.startswith("-")
    return run.name in SLICERS and first.startswith(("-n", "NR"))


def sleeps(command: str) -> bool:
    """`timeout /t` is how cmd does it."""
    return any(
        run.name in ("sleep", "start-sleep") or (run.name == "timeout" and "/t" in map(str.lower, run.arguments))
        for run in _runs_in(command)
    )


def only_looks(words: list[str]) -> bool:
    """Of one program and its arguments."""
    name = _run_of(words, reads_pipe=False).name
    return name in LOOKERS or bool(LOOKING_CMDLET.fullmatch(name))


def file_viewed_by(command: str) -> FileView | None:
    """If it ends by printing one file, or a range of its lines, and nothing else."""
    runs = _runs_in(command)
    if not runs or runs[-1].reads_pipe:
        return None
    folders = [run.arguments[-1] for run in runs if run.name in FOLDER_CHANGERS and run.arguments]
    match [runs[-1].name, *runs[-1].arguments]:
        case ["cat", path] | ["cat", "-n", path] | ["nl", "-ba", path]:
            return FileView((*folders, path), None)
        case ["sed", "-n", script, path] if found := LINE_RANGE.fullmatch(script):
            return FileView((*folders, path), (int(found[1]), int(found[2])))
    return None


def patterns_sought_by(command: str) -> list[str]:
    patterns = []
    for run in _runs_in(command):
        if run.name in MATCHERS:
            pairs = list(pairwise(["", *run.arguments]))
            named = [word for before, word in pairs if before in ("-e", "--regexp")]
            operands = [
                word for before, word in pairs if word[:1] != "-" and not MATCHER_OPTION_WITH_VALUE.fullmatch(before)
            ]
            patterns += named or operands[:1]
    return patterns


def without_leading_cd(command: str) -> str:
    """In either shell's own words."""
    return LEADING_CD.sub("", command)


@lru_cache(maxsize=32)
def _runs_in(command: str) -> tuple[Run, ...]:
    return tuple(_runs(command, 0)) if command else ()


def _runs(command: str, depth: int) -> Iterator[Run]:
    """Those in substitutions and in carried commands too."""
    follows_pipe = False
    for step in bash.parse(command):
        # What `xargs` starts gets the pipe's lines as arguments, and reads files.
        reads_pipe = follows_pipe and "xargs" not in step.words
        follows_pipe = step.then in ("|", "|&")
        if not (words := unwrapped(step.words)):
            continue
        run = _run_of(words, reads_pipe=reads_pipe)
        yield run
        if depth < MAX_DEPTH:
            for inner in _commands_inside(run):
                yield from _runs(inner, depth + 1)
        yield from _carried_by(run)


def _commands_inside(run: Run) -> Iterator[str]:
    for word in run.arguments:
        if run.name in CARRIERS and " " in word:
            yield word
        elif UNKNOWN in word:
            yield from ("".join(found) for found in SUBSTITUTION.findall(word))


def _carried_by(run: Run) -> Iterator[Run]:
    """As in `docker exec web tail -5 app.log`. Behind a program that is not known to carry any, only `cat` counts."""
    if run.name in LOOKERS and run.name not in CARRIERS:
        return
    for at, word in enumerate(run.arguments[:-1]):
        if word == "cat" or (run.name in CARRIERS and (word in VIEWERS or word == "git")):
            yield _run_of(run.arguments[at:], reads_pipe=False)
            return


def _run_of(words: list[str], *, reads_pipe: bool) -> Run:
    name, arguments = name_of(words[0]), words[1:]
    if name in ("git", "gh"):
        while arguments and arguments[0].startswith("-"):
            arguments = arguments[2:] if arguments[0] in GIT_OPTION_WITH_VALUE else arguments[1:]
        length = 2 if arguments[:1] in (["stash"], ["pr"]) else 1
        name, arguments = " ".join([name, *arguments[:length]]), arguments[length:]
    return Run(name, arguments, reads_pipe)
