"""Test runs, builds and other logs.

Lines go in order of how surely they are dull: recognised noise, then lines of a kind that this log has many of, then
the middle. A failure in a format that no rule knows survives by being unlike its neighbours.
"""

import re
from collections import Counter

from dshd.router.cut.failures import context_of, stretches_to_keep
from dshd.router.draft import Draft
from dshd.router.presets import Budgets
from dshd.router.signals import FAILURE, TROUBLE, without_colour

PASSED = re.compile(
    r"^\s*(?:[✓✔√]|\(pass\)|ok\s|PASS\b|--- PASS|=== (?:RUN|PAUSE|CONT|NAME)|\[\s*(?:OK|RUN|PASS)\s*\]"
    r"|\?\s.*no test files)"
    r"|(?:(?<![Nn][Oo][Tt] )\b(?:PASSED|Passed)|\.\.\. ?ok|(?<![不未没])通过)"
    r"\s*(?:[(\[][^()\[\]]{0,20}[)\]]|[\d.]+ sec)?\s*$"
    r"|^(?:\S++ )?\.{3,}+\s*+(?:\[\s*\d+%\])?\s*$"
)
PROGRESS = re.compile(
    r"^\s*(?:Downloading|Downloaded|Collecting|Using cached|Requirement already satisfied|Compiling|Checking|Fetching"
    r"|Unpacking|Preparing to unpack|Selecting previously|Setting up|Get:\d+|go: downloading"
    r"|remote: (?:Counting|Compressing)"
    r"|Receiving objects|Resolving deltas|Updating files"
    r"|\[\s*\d+(?:%|/\d+)\] (?:Buil[dt]|Compil|Link|Generat|CC|CXX)|正在(?:下载|编译|安装))|[━█▓▒░]{5}"
)
DIGITS = re.compile(r"\d+")

EDGE_LINES = (2, 6)  # The start says what ran, and the end how it went.
ROUTINE_COUNT = 10
SCANNED_CHARS = 2000
MAX_RECORD_CHARS = 8000


def cut_marker(stretch: list[int]) -> str:
    """The numbers are lines of the stored original, so the model can read just those."""
    return f"[dshd: cut lines {stretch[0] + 1}-{stretch[-1] + 1}]"


def trim_log(draft: Draft, budgets: Budgets) -> None:
    texts = {at: without_colour(draft.lines.raw[at]) for at in draft.free_indexes()}
    errors = {at for at, text in texts.items() if FAILURE.search(text)}
    noise = {at for at, text in texts.items() if at not in errors and _is_noise(text[:SCANNED_CHARS])}
    order = list(texts)
    vital = errors | {*order[: EDGE_LINES[0]], *order[-EDGE_LINES[1] :]}
    doomed = noise - vital

    def over_budget() -> int:
        return sum([min(len(text), budgets.line) + 1 for at, text in texts.items() if at not in doomed]) - budgets.log

    # A log that is only a little over is left whole: one second look would cost more than the cut saves.
    if over_budget() > budgets.log // 2:
        rest = {at: text for at, text in texts.items() if at not in noise}
        routine = _routine(rest)
        troubled = {
            at for at, text in rest.items() if at not in routine and TROUBLE.search(text[:SCANNED_CHARS].lower())
        }
        vital |= troubled | context_of(errors, rest)
        vital |= _standing_out(rest, routine | noise)
        doomed |= _from_the_middle([at for at in rest if at in routine and at not in vital], texts, over_budget())
        doomed |= _from_the_middle([at for at in rest if at not in doomed and at not in vital], texts, over_budget())
    doomed |= {at for at, text in texts.items() if not text.strip() and at - 1 in doomed and at + 1 in doomed}
    draft.cut(doomed, cut_marker)

    if draft.chars > budgets.log:
        _clip_long_lines(draft, errors, context_of(errors, texts), budgets)


def _clip_long_lines(draft: Draft, errors: set[int], near_errors: set[int], budgets: Budgets) -> None:
    kept = draft.free_indexes()
    for at in kept:
        line = draft.lines.raw[at]
        if at in errors and len(line) > budgets.log:
            draft.clip_line(at, budgets.log // 2, stretches_to_keep(line, budgets.line, MAX_RECORD_CHARS))
        elif at not in errors and len(line) > budgets.line:
            draft.clip_line(at, max(budgets.line, budgets.log // (1 if at in near_errors else len(kept))))


def _is_noise(text: str) -> bool:
    return bool(PASSED.search(text) or (PROGRESS.search(text) and not TROUBLE.search(text.lower())))


def _routine(texts: dict[int, str]) -> set[int]:
    """Lines that begin and end as many others do. A word counts only if it is common in that position."""
    ends = {}
    for at, text in texts.items():
        if words := DIGITS.sub("0", text[:SCANNED_CHARS]).split("," if text.startswith(('{"', '["')) else None):
            ends[at] = (words[0], words[min(1, len(words) - 1)], words[max(0, len(words) - 2)], words[-1])
    common = [
        {word for word, n in Counter(column).items() if n >= ROUTINE_COUNT}
        for column in zip(*ends.values(), strict=True)
    ]
    kinds = {
        at: tuple([word if word in usual else "" for word, usual in zip(words, common, strict=True)])
        for at, words in ends.items()
    }
    counts = Counter(kinds.values())
    return {at for at, kind in kinds.items() if any(kind) and counts[kind] >= ROUTINE_COUNT}


def _standing_out(texts: dict[int, str], dull: set[int]) -> set[int]:
    """In a log that is nearly all routine, the few other lines are the news."""
    others = {at for at, text in texts.items() if at not in dull and text.strip()}
    return others if len(others) * 4 < len(dull) else set()


def _from_the_middle(candidates: list[int], texts: dict[int, str], excess_chars: int) -> set[int]:
    """Take lines outward from a point a third of the way in, as the end of a log matters more than its start."""
    taken, centre = set(), len(candidates) / 3
    for rank in sorted(range(len(candidates)), key=lambda rank: max(2 * (centre - rank), rank - centre)):
        if excess_chars <= 0:
            break
        taken.add(candidates[rank])
        excess_chars -= len(texts[candidates[rank]]) + 1
    return taken
