"""Test runs, builds, tables and other output that is a row of records.

Records of a kind that this output has many of go first, then those in the middle. A failure in a format that no rule
knows survives by being unlike its neighbours.
"""

import re
from collections import Counter

from dshd.router.cut.failures import context_of, stretches_to_keep
from dshd.router.draft import Draft
from dshd.router.noise.passing_tests import is_pass
from dshd.router.outline import Record
from dshd.router.output import Output
from dshd.router.presets import Budgets
from dshd.router.signals import FAILURE, TROUBLE, WARNING

DIGITS = re.compile(r"\d+")
EDGE_LINES = (2, 6)  # The start says what ran, and the end how it went.
ROUTINE_COUNT = 10
SCANNED_CHARS = 2000
MAX_ITEM_CHARS = 8000


def cut_log(draft: Draft, output: Output, budgets: Budgets) -> None:
    texts = {at: output.plain[at] for at in draft.free_indexes()}
    sizes = {at: min(len(draft.shown[at] or ""), budgets.log) + 1 for at in texts}
    errors = {at for at, text in texts.items() if FAILURE.search(text)}
    excess = sum(sizes.values()) - budgets.log
    if excess > budgets.slack:
        routine = _routine({at: text for at, text in texts.items() if output.record_at[at].noun != "commit"})
        vital = errors | _worth_keeping(output, texts, errors, routine, budgets)
        candidates = [r for r in output.records if all(at in texts and at not in vital for at in r.lines)]
        candidates = _from_the_middle(candidates)
        doomed = []
        for record in sorted(candidates, key=lambda record: record.lines.start not in routine):
            if excess > 0:
                doomed.append(record)
                excess -= sum([sizes[at] for at in record.lines])
        cut_records(draft, output, doomed)
    for at in draft.free_indexes():
        line = draft.lines.raw[at]
        if len(line) > budgets.log + budgets.slack and draft.shown[at] == line:
            ends = [(0, budgets.log // 2), (len(line) - budgets.log // 4, len(line))]
            draft.clip_line(at, ends + stretches_to_keep(line, budgets.line, MAX_ITEM_CHARS))


def cut_records(draft: Draft, output: Output, doomed: list[Record]) -> None:
    """Those that are the heading of something kept stay too."""
    starts = {record.lines.start for record in doomed}
    headings = {at for record in output.records if record.lines.start not in starts for at in record.headings}
    lines: dict[int, str | None] = {}
    for record in doomed:
        if headings.isdisjoint(record.lines):
            lines |= dict.fromkeys(record.lines, "line" if record.noun == "line" else None)
            lines[record.lines.start] = record.noun
    draft.cut(lines)


def _worth_keeping(
    output: Output, texts: dict[int, str], errors: set[int], routine: set[int], budgets: Budgets
) -> set[int]:
    order = list(texts)
    unpassed = {at: text for at, text in texts.items() if not is_pass(text)}
    kept = {*order[: EDGE_LINES[0]], *order[-EDGE_LINES[1] :]} | context_of(errors, unpassed)
    others = {at for at, text in texts.items() if at not in routine and text.strip()}
    if len(others) * 4 < len(routine):  # In a log that is nearly all routine, the few other lines are the news.
        kept |= others
    for record in output.records:
        opening = output.plain[record.lines.start][:SCANNED_CHARS].lower()
        is_finding = record.noun == "diagnostic" and not WARNING.search(opening)
        if (is_finding and budgets.keeps_findings) or (record.lines.start in others and TROUBLE.search(opening)):
            kept.add(record.lines.start)
    return kept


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


def _from_the_middle(records: list[Record]) -> list[Record]:
    """Outward from a point a third of the way in, as the end of a log matters more. A history has its newest first."""
    centre = len(records) if records and records[0].noun == "commit" else len(records) / 3
    return [records[at] for at in sorted(range(len(records)), key=lambda at: max(2 * (centre - at), at - centre))]
