"""Search results and listings. Every file or folder keeps its name and its first lines, and says how many it had."""

import re
from collections.abc import Callable
from itertools import groupby

from dshd.router.cut.logs import cut_log
from dshd.router.draft import Draft
from dshd.router.output import Output
from dshd.router.presets import Budgets
from dshd.router.rewrite.paths import HEADED_MATCH, file_of_match, folder_of_path
from dshd.router.signals import ERROR
from dshd.router.sought import windows_on_matches

# What a compiler or a log says, as opposed to source code that mentions an error.
DIAGNOSTIC = re.compile(
    r":\d+:\d+: |:\d+: ?(?:fatal )?error\b(?:\[|:| [A-Z]+\d)|\s(?:ERROR|FATAL|FAILED)\s"
    r"|\(\d+(?:,\d+)*\): (?:fatal )?error "
)
MIN_PER_FOLDER = 5
OVERHEAD_PER_MATCH = 8

Groups = list[tuple[str, list[int]]]


def cut_search(draft: Draft, output: Output, budgets: Budgets) -> None:
    matches, paths = _groups(draft, _match_group), _groups(draft, folder_of_path)
    recognised = sum(draft.size(group) for _, group in (*matches, *paths))
    if 2 * recognised < draft.size(draft.free_indexes()):
        if draft.chars > budgets.listing:
            cut_log(draft, output, budgets)
        return
    # A command that also ran something may print errors that look like matches.
    line_is_vital = (DIAGNOSTIC.search, ERROR.search) if output.purpose.runs_more else (DIAGNOSTIC.search,)
    is_long = sum(draft.size(group) - len(name) * (len(group) - 1) for name, group in matches) > budgets.search
    for name, group in matches:
        group[:] = [at for at in group if not any(test(draft.lines.raw[at]) for test in line_is_vital)]
        for at in group if is_long else ():
            line = draft.lines.raw[at]
            if len(line) > len(name) + budgets.line and (
                windows := windows_on_matches(output, line, budgets.line // 4)
            ):
                draft.clip_line(at, [(0, len(name) + OVERHEAD_PER_MATCH), *windows])
    _thin(draft, matches, budgets.search, "more match", at_least=1)
    _thin(draft, paths, budgets.listing, "more path", at_least=MIN_PER_FOLDER)


def _match_group(line: str) -> str | None:
    return " " if HEADED_MATCH.match(line) else file_of_match(line)


def _groups(draft: Draft, key: Callable[[str], str | None]) -> Groups:
    keyed = groupby(range(len(draft.lines)), lambda at: key(draft.lines.raw[at]) if draft.free[at] else None)
    return [(name, list(group)) for name, group in keyed if name]


def _thin(draft: Draft, groups: Groups, budget: int, noun: str, at_least: int) -> None:
    """Deal the budget out a line a group at a time, so that one busy file cannot crowd out the others."""
    sizes: list[int] = []
    for name, group in groups:
        sizes += [0] * (len(group) - len(sizes))
        for rank, at in enumerate(group):
            sizes[rank] += len(draft.shown[at] or "") - len(name) + OVERHEAD_PER_MATCH
    kept, spent = at_least, sum(len(name) for name, _ in groups) + sum(sizes[:at_least])
    while kept < len(sizes) and (spent := spent + sizes[kept]) <= budget:
        kept += 1
    for _, group in groups:
        draft.cut(dict.fromkeys(group[kept:], noun))
