"""Markdown and other prose, cut to its headings, the opening of each section, errors and conclusions."""

import re
from collections.abc import Iterator

from dshd.router.draft import Draft
from dshd.router.noise.passing_tests import first_test
from dshd.router.output import Output
from dshd.router.presets import Budgets
from dshd.router.signals import ERROR

HEADING = re.compile(r"#{1,6} \S|第[一二三四五六七八九十百\d]+[章节部]|[一二三四五六七八九十]+、")
CONCLUSION = re.compile(
    r"\b(?:conclusions?|summary|verdict|decision|root cause|tl;dr|recommendations?|next steps"
    r"|warning|important|must not)\b"
    r"|结论|总结|小结|综上|决定|根因|建议|注意|警告|错误|报错",
    re.IGNORECASE | re.ASCII,
)
SENTENCE_END = (".", "。", "！", "？", "!", "?")
MIN_HEADINGS = 3
MIN_SENTENCE_CHARS = 40
LIST_ITEM = re.compile(r"[-*+] |\d+[.)] ")


def is_prose(output: Output) -> bool:
    lines = [line for text in output.plain if (line := text.strip())]
    sentences = [line for line in lines if len(line) >= MIN_SENTENCE_CHARS and line.endswith(SENTENCE_END)]
    has_headings = sum(bool(HEADING.match(line)) and not line.startswith("# ") for line in lines) >= MIN_HEADINGS
    has_paragraphs = len(sentences) * 2 > len(lines) and sum(map(len, sentences)) > 150 * len(sentences)
    return (has_headings or has_paragraphs) and first_test(output) is None  # A test run can have headings too.


def cut_prose(draft: Draft, output: Output, budgets: Budgets) -> None:
    if draft.size(draft.free_indexes()) <= budgets.prose + budgets.slack:
        return
    depths = _depths(output.plain)
    doomed: dict[int, str | None] = {}
    spent = 0
    for paragraph in sorted(depths, key=depths.__getitem__):
        if all(draft.free[at] for at in paragraph):
            spent += draft.size(paragraph)
            if depths[paragraph] and spent > budgets.prose:
                doomed |= dict.fromkeys(paragraph) | {paragraph.start: "paragraph"}
    draft.cut(doomed)


def _paragraphs(texts: list[str]) -> Iterator[range]:
    """A block of code or a table is one, and so is an item of a list, or a line that ends a sentence."""
    start, in_code = 0, False
    for at, text in enumerate(texts):
        above = texts[at - 1].rstrip()
        ended = not above or above.endswith(SENTENCE_END) or HEADING.match(above)
        opens = HEADING.match(text) or LIST_ITEM.match(text) or (ended and text[:1].strip())
        if at > start and opens and not in_code:
            yield range(start, at)
            start = at
        in_code ^= text.lstrip().startswith("```")
    yield range(start, len(texts))


def _depths(texts: list[str]) -> dict[range, int]:
    """How far into its section each paragraph is. What must stay is at 0, and a conclusion counts as shallow."""
    depths, depth, in_conclusion = {}, 1, False
    for paragraph in _paragraphs(texts):
        lines = texts[paragraph.start : paragraph.stop]
        concludes = any(map(CONCLUSION.search, lines))
        if HEADING.match(lines[0]):
            depths[paragraph], depth, in_conclusion = 0, 1, concludes
        else:
            stays = paragraph.stop == len(texts) or any(map(ERROR.search, lines))
            depths[paragraph] = 0 if stays else 1 if in_conclusion or concludes else depth + 1
            depth += sum(map(len, lines))
    return depths
