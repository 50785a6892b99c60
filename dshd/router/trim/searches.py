"""Search results and listings. Every file or folder keeps its name and its first lines, and says how many it had."""

import re
from collections.abc import Callable
from itertools import groupby

from dshd.router.draft import Draft
from dshd.router.grouping import NUMBERED, file_of_match, folder_of_path
from dshd.router.presets import Budgets
from dshd.router.trim.logs import trim_log
from dshd.text import plural

GREP_TOOL_LINE = re.compile(r"Line \d+: ")
DIAGNOSTIC = re.compile(r":\d+: ?(?:fatal error|error|FAIL|ERROR|FATAL)\b(?:\[|:| [A-Z]+\d)")
MIN_PER_FOLDER = 5
OVERHEAD_PER_MATCH = 8


def trim_search(draft: Draft, budgets: Budgets) -> None:
    matches, paths = _groups(draft, _match_group), _groups(draft, folder_of_path)
    recognised = sum(draft.size(group) for _, group in (*matches, *paths))
    if 2 * recognised < draft.size(draft.free_indexes()):
        if draft.chars > budgets.listing:
            trim_log(draft, budgets)
        return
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
        # A compiler's errors look like matches, and one command can both build and search.
        draft.cut(
            [at for at in group[kept:] if not DIAGNOSTIC.search(raw[at])],
            lambda cut: f"[dshd: {plural(len(cut), 'more line')}]",
        )
        for at in group:
            if draft.free[at]:
                draft.clip_line(at, len(name) + line_chars)
