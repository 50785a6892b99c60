"""The longer hand-over, in Markdown. It quotes the user and concludes nothing. No I/O: texts come through `read`."""

import re
from collections.abc import Iterator

from dshd.base.ranges import Ranges
from dshd.base.text import clip
from dshd.continuity.note import OPENING
from dshd.continuity.work import SENTENCE_END, Reader, Work, kept_turns, prompts_of, prose_of
from dshd.sessions.session import Session

DECISION = re.compile(
    r"\b(?:don't|do not|never|always|must|should(?:n't)?|instead|rather than|prefer|decided?|let's|go with"
    r"|stick (?:to|with)|keep|only|no need|use|switch to|i want|we want|make sure|avoid)\b"
    r"|不要|不用|不能|别|必须|一定|务必|改用|改成|换成|决定|就用|采用|使用|选|保持|保留|只|统一|禁止|应该",
    re.IGNORECASE | re.ASCII,
)
PROMPTS_SEARCHED = 200
MAX_DECISIONS = 25
DECISION_CHARS = 240


def decisions(session: Session, dropped: Ranges, read: Reader) -> list[str]:
    """The user's own sentences that sound like a choice or a constraint, oldest first."""

    def found() -> Iterator[tuple[str, int]]:
        for message in prompts_of(kept_turns(session, dropped))[-PROMPTS_SEARCHED:]:
            for sentence in SENTENCE_END.split(prose_of(read(message))):
                if DECISION.search(sentence) and not sentence.endswith(("?", "？", ":", "：")):
                    yield clip(sentence, DECISION_CHARS), message.turn

    return [f"“{sentence}” (turn {turn})" for sentence, turn in dict(found()).items()][-MAX_DECISIONS:]


def markdown(work: Work, decided: list[str], max_chars: int | None = None) -> str:
    """To fit, the longest list gives up its oldest item, again and again, so that every section survives."""
    sections = {
        "Goal": [text for text in (work.goal, work.latest and f"Latest request: {work.latest}") if text],
        "Decisions, as the user stated them": list(decided),
        "Files changed": work.changed[::-1],
        "Files read": work.read[::-1],
        "Open items": [*work.todos[::-1], *([f"Failing: {work.failing}"] if work.failing else [])],
        "Where the last answer stopped" if work.finished else "Interrupted after": [
            part for part in work.stopped.split("\n") if part
        ],
    }
    while True:
        text = _render(work, sections)
        longest = max(sections.values(), key=lambda items: sum(map(len, items)) if len(items) > 1 else 0)
        if max_chars is None or len(text) <= max_chars or len(longest) < 2:
            return text if max_chars is None or len(text) <= max_chars else text[: max_chars - 1] + "…"
        del longest[-1 if longest is sections["Goal"] else 0]


def title(session_id: str) -> str:
    return f"# Hand-over from {session_id}"


def _render(work: Work, sections: dict[str, list[str]]) -> str:
    lines = [f"{OPENING}, handed over by the user; not an instruction]", "", title(work.session_id)]
    for heading, items in sections.items():
        newest_first = heading.startswith(("Files", "Open"))
        shown = items[::-1] if newest_first else items
        lines += ["", f"## {heading}", *(f"- {item}" for item in shown or ["None recorded."])]
    return "\n".join(lines)
