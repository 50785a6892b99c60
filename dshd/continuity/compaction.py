"""The parts of DSH's compaction summary that say what the work is and what is left of it. No I/O."""

import re
from typing import NamedTuple

BODY = re.compile(r"<compacted-summary>(.*?)(?:</compacted-summary>|\Z)", re.DOTALL)
HEADING = re.compile(r"^#{1,3} +(.+?)\s*$", re.MULTILINE)
ITEM = re.compile(r"^(?:[-*]|\d+\.) +", re.MULTILINE)
NOTHING = re.compile(r"\W*(?:none|n/a)?\W*", re.IGNORECASE)


class Compaction(NamedTuple):
    requests: list[str]
    pending: list[str]
    current: list[str]
    context: list[str]


def parse(text: str) -> Compaction:
    """A model writes it, and may leave the headings out."""
    found = BODY.search(text)
    first, *rest = HEADING.split(found[1] if found else text)
    sections = dict(zip(map(str.lower, rest[::2]), rest[1::2], strict=True))

    def items(*headings: str) -> list[str]:
        parts = (part.strip() for heading in headings for part in ITEM.split(sections.get(heading, "")))
        return [part for part in parts if not NOTHING.fullmatch(part)]

    requests = items("primary request and intent") or ([] if sections else [first.strip()])
    return Compaction(requests, items("next step", "pending jobs"), items("current work"), items("critical context"))
