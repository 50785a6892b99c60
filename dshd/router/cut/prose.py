"""Markdown and other prose, cut to its headings, the opening of each section, errors and conclusions."""

import re

from dshd.router.cut.failures import context_of
from dshd.router.cut.logs import PASSED, cut_marker
from dshd.router.draft import Draft
from dshd.router.presets import Budgets
from dshd.router.signals import ERROR, without_colour

HEADING = re.compile(r"#{1,6} \S|第[一二三四五六七八九十百\d]+[章节部]|[一二三四五六七八九十]+、")
CONCLUSION = re.compile(
    r"\b(?:conclusions?|summary|verdict|decision|root cause|tl;dr|recommendations?|next steps"
    r"|warning|important|must not)\b"
    r"|结论|总结|小结|综上|决定|根因|建议|注意|警告|错误|报错",
    re.IGNORECASE | re.ASCII,
)
SENTENCE_END = (".", "。", "！", "？", "!", "?")
MIN_HEADINGS = 3
MIN_PASSES_IN_A_LOG = 8
MIN_SENTENCE_CHARS = 40


def is_prose(draft: Draft) -> bool:
    lines = [line for at in draft.free_indexes() if (line := draft.lines.raw[at].strip())]
    # A test run can have headings too.
    if sum(bool(PASSED.search(without_colour(line[:200]))) for line in lines) >= MIN_PASSES_IN_A_LOG:
        return False
    if sum(bool(HEADING.match(line)) and not line.startswith("# ") for line in lines) >= MIN_HEADINGS:
        return True
    sentences = [line for line in lines if len(line) >= MIN_SENTENCE_CHARS and line.endswith(SENTENCE_END)]
    return len(sentences) * 2 > len(lines) and sum(map(len, sentences)) > 150 * len(sentences)


def trim_prose(draft: Draft, budgets: Budgets) -> None:
    raw, indexes = draft.lines.raw, draft.free_indexes()
    if draft.size(indexes) <= budgets.prose:
        return
    depth = _depths(raw, indexes)
    errors = {at for at in indexes if ERROR.search(raw[at])}
    depth |= dict.fromkeys(context_of(errors, {at: raw[at] for at in indexes}) & depth.keys(), 0)
    kept, spent = set(), 0
    for at in sorted(indexes, key=lambda at: depth[at]):
        spent += min(len(raw[at]), budgets.prose // 4) + 1
        if depth[at] > 0 and spent > budgets.prose:
            break
        kept.add(at)
    draft.cut([at for at in indexes if at not in kept], cut_marker)
    for at in draft.free_indexes():
        if at not in errors:
            draft.clip_line(at, budgets.prose // (1 if depth[at] <= 0 else 4))


def _depths(raw: list[str], indexes: list[int]) -> dict[int, int]:
    """How far into its section each line is. What must stay is at 0, and a conclusion counts as shallow."""
    depths, depth, in_conclusion, in_code = {}, 1, False, False
    for at in indexes:
        line = raw[at]
        in_code ^= line.startswith("```")
        if not in_code and HEADING.match(line):
            depths[at], depth, in_conclusion = 0, 1, bool(CONCLUSION.search(line))
            continue
        if ERROR.search(line):
            depths[at] = 0
        else:
            depths[at] = 1 if in_conclusion or CONCLUSION.search(line) else depth + 1
        depth += len(line)
    for at in [at for at in indexes if raw[at].strip()][-1:]:
        depths[at] = 0
    return depths
