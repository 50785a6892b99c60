"""Search results and listings. Every file or folder keeps its name and its first lines, and says how many it had."""

import re
from collections.abc import Callable
from itertools import groupby

from dshd.router.cut.logs import trim_log
from dshd.router.draft import Draft
from dshd.router.presets import Budgets
from dshd.router.rewrite.paths import NUMBERED, file_of_match, folder_of_path
from dshd.router.signals import ERROR
from dshd.text import plural

GREP_TOOL_LINE = re.compile(r"Line \d+: ")
# What a compiler or a log says, as opposed to source code that mentions an error.
DIAGNOSTIC = re.compile(r":\d+:\d+: |:\d+: ?(?:fatal )?error\b(?:\[|:| [A-Z]+\d)|\s(?:ERROR|FATAL|FAILED)\s")
MIN_PER_FOLDER = 5
OVERHEAD_PER_MATCH = 8


def trim_search(draft: Draft, budgets: Budgets, *, keep_errors: bool) -> None:
    """`keep_errors` is for a command that also ran something, whose errors may look like matches."""
    matches, paths = _groups(draft, _match_group), _groups(draft, folder_of_path)
    recognised = sum(draft.size(group) for _, group in (*matches, *paths))
    if 2 * recognised < draft.size(draft.free_indexes()):
        if draft.chars > budgets.listing:
            trim_log(draft, budgets)
        return
    line_is_vital = (DIAGNOSTIC.search, ERROR.search) if keep_errors else (DIAGNOSTIC.search,)
    for _, group in matches:
        group[:] = [at for at in group if not any(test(draft.lines.raw[at]) for test in line_is_vital)]
    _thin(draft, matches, budgets.search, budgets.line // 2, at_least=1)
    _thin(draft, paths, budgets.listing, budgets.line, at_least=MIN_PER_FOLDER)


def _match_group(line: str) -> str | None:
    return " " if GREP_TOOL_LINE.match(line) or NUMBERED.match(line) else file_of_match(line)


def _groups(draft: Draft, key: Callable[[str], str | None]) -> list[tuple[str, list[int]]]:
    keyed = groupby(range(len(draft.lines)), lambda at: key(draft.lines.raw[at]) if draft.free[at] else None)
    return [(name, list(group)) for name, group in keyed if name]


def _thin(draft: Draft, groups: list[tuple[str, list[int]]], budget: int, line_chars: int, at_least: int) -> None:
    """Deal the budget out a line a group at a time, so that one busy file cannot crowd out the others."""
    raw = draft.lines.raw
    sizes: list[int] = []
    for name, group in groups:
        sizes += [0] * (len(group) - len(sizes))
        for rank, at in enumerate(group):
            sizes[rank] += min(len(raw[at]) - len(name), line_chars) + OVERHEAD_PER_MATCH
    if sum(draft.size(group) - len(name) * (len(group) - 1) for name, group in groups) <= budget:
        return
    kept, spent = at_least, sum(len(name) for name, _ in groups) + sum(sizes[:at_least])
    while kept < len(sizes) and (spent := spent + sizes[kept]) <= budget:
        kept += 1

    for name, group in groups:
        draft.cut(group[kept:], lambda cut: f"[dshd: {plural(len(cut), 'more line')}]")
        for at in group:
            if draft.free[at]:
                draft.clip_line(at, len(name) + line_chars)
