"""Which file each step looked at or changed, and so which old items are stale and which are still needed. No I/O."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from dshd.platform.spelling import identity, joined
from dshd.scalpel.items import Item
from dshd.sessions.calls import Call
from dshd.sessions.tools import tool_named
from dshd.sessions.turns import Message

NAMED_FILE = re.compile(r"(?<![\w@~./\\-])[\w@~./\\-]*\w\.[A-Za-z]\w{0,7}\b")


class Use(NamedTuple):
    files: frozenset[str]
    is_whole: bool = False  # It shows all of one file.


class Files:
    def __init__(self, sent: Iterable[Message], is_hidden: Callable[[Message], bool], cwd: str | None) -> None:
        self._cwd = cwd
        self._steps: dict[Message, int] = {}
        self._last_changed: dict[str, int] = {}
        self._last_whole: dict[str, int] = {}
        step = 0
        for message in sent:
            step = self._steps[message] = step + (message.part == "answer")
            if message.part != "tool":
                continue
            self._last_changed |= dict.fromkeys(self._changed_by(message), step)
            use = self._use_of(message)
            if use.is_whole and not (message.failed or is_hidden(message)):
                self._last_whole |= dict.fromkeys(use.files, step)

    def _changed_by(self, result: Message) -> Iterator[str]:
        return (identity(self._cwd, path) for deed in result.deeds if not deed.failed for path in deed.changed)

    def _use_of(self, result: Message) -> Use:
        if result.inner:  # A program may return any part of what it read.
            return Use(frozenset(file for inner in result.inner for file in self._use_of(inner).files))
        return _use(result.kind, result.subject, result.is_partial, self._cwd, result.folder)

    def touched_by(self, results: Iterable[Message]) -> set[str]:
        return {file for result in results for file in (*self._use_of(result).files, *self._changed_by(result))}

    def behind(self, item: Item) -> frozenset[str]:
        """The files whose text the item may hold."""
        if item.block:
            return _use(item.tool, item.subject, False, self._cwd, "").files
        return self._use_of(item.message).files

    def is_superseded(self, item: Item) -> bool:
        """Whether a later step shows the whole of each of its files."""
        step, files = self._steps[item.message], self.behind(item)
        return bool(files) and all(self._last_whole.get(file, -1) > step for file in files)

    def has_changed(self, item: Item) -> bool:
        return any(self._last_changed.get(file, -1) > self._steps[item.message] for file in self.behind(item))


@lru_cache(maxsize=8192)
def _use(name: str, subject: str, is_partial: bool, cwd: str | None, folder: str) -> Use:
    tool = tool_named(name)
    if tool.role in ("view", "write"):
        paths = subject.split(", ") if tool.takes_patch else [subject]
        return Use(frozenset(identity(cwd, path) for path in paths), tool.shows_whole_file and not is_partial)
    if tool.role != "shell":
        return Use(frozenset())
    call = Call.of_command(name, subject, joined(cwd, folder))
    if file := call.viewed_file:
        return Use(frozenset([file]), call.lines_asked is None)
    named = NAMED_FILE.findall(subject) if call.purpose.kind in ("view", "search") else []
    return Use(frozenset(identity(call.cwd, path) for path in named))
