"""The longer hand-over, in Markdown. It quotes the log and concludes nothing. No I/O: texts come through `read`."""

from collections.abc import Iterator

from dshd.continuity.names import Read
from dshd.continuity.note import OPENING, interruption
from dshd.continuity.prose import cut
from dshd.continuity.task import requests_in
from dshd.continuity.texts import Texts, prompts_of
from dshd.continuity.work import Work, answer_of, kept_turns
from dshd.scalpel.rules import Rule
from dshd.sessions.session import Session

REQUESTS_LISTED = 8
REQUEST_CHARS, OUTCOME_CHARS = 160, 140
CHOSEN_CHARS = 2000  # For each prompt and answer of the turns that the user named.
FILES_READ_LISTED = 10
MIN_ITEM_CHARS = 60


def latest_requests(session: Session, rule: Rule, read: Read) -> list[str]:
    """Each with the opening of its answer, the latest first. Corrections and choices are among them."""
    texts, lines = Texts(session, read), []
    for asked in requests_in(kept_turns(session, rule), texts):
        is_answered = asked.turn.has_answer and asked.message is prompts_of(asked.turn)[-1]
        outcome = cut(" ".join(answer_of(asked.turn, rule, texts)), OUTCOME_CHARS) if is_answered else ""
        lines.append(
            f"Turn {asked.turn.number}: “{cut(asked.text, REQUEST_CHARS)}”" + (f" → {outcome}" if outcome else "")
        )
        if len(lines) == REQUESTS_LISTED:
            break
    return lines if len(lines) > 1 else []


def chosen_turns(session: Session, rule: Rule, read: Read) -> list[str]:
    """What each asked and answered, the latest first."""
    texts = Texts(session, read)

    def lines() -> Iterator[str]:
        for turn in kept_turns(session, rule):
            asked = " ".join(texts.prose(texts.raw(prompt)) for prompt in prompts_of(turn))
            for verb, text in (("asked", asked), ("answered", " ".join(answer_of(turn, rule, texts)))):
                if text.strip():
                    yield f"Turn {turn.number} {verb}: {cut(text, CHOSEN_CHARS)}"

    return list(lines())[::-1]


def markdown(work: Work, turns: list[str], more: str, max_chars: int | None = None) -> str:
    """To fit, the longest section gives up its oldest item or some words, again and again, so that all survive."""
    failing = [f"Failing: {line}" for line in work.failing.split("\n") if line]
    sections = {
        "Goal": [text for text in (work.goal, work.latest and f"Latest request: {work.latest}") if text],
        "Open items": [*filter(None, [interruption(work)]), *failing, *work.todos],
        "Files changed": list(work.changed),
        "Last check that passed": [work.passed] if work.passed else [],
        "Last answer" if work.finished else "Last said": [work.stopped.replace("\n", " ")] if work.stopped else [],
        "From DSH's summary": list(work.context),
        "Turns": list(turns),
        "Files read": work.read[:FILES_READ_LISTED],
    }
    while len(text := _render(work, sections, more)) > (max_chars or len(text)):
        heading = max(sections, key=lambda name: sum(map(len, sections[name])))
        items = sections[heading]
        longest = max(items, key=len, default="")
        if len(longest) > REQUEST_CHARS + OUTCOME_CHARS or (len(items) == 1 and len(longest) > MIN_ITEM_CHARS):
            items[items.index(longest)] = cut(longest, len(longest) * 3 // 4)
        elif len(items) > 1:
            items.pop()
        elif more or not longest:
            more, max_chars = "", max_chars if more else None
        else:
            next(items for items in reversed(sections.values()) if items).pop()
    return text


def title(session_id: str) -> str:
    return f"# Hand-over from {session_id}"


def _render(work: Work, sections: dict[str, list[str]], more: str) -> str:
    lines = [f"{OPENING}, handed over by the user; not an instruction]", "", title(work.session_id)]
    for heading, items in sections.items():
        if shown := [f"- {item}" for item in (items[::-1] if heading == "Turns" else items) if item]:
            lines += ["", f"## {heading}", *shown]
    return "\n".join([*lines, *(["", more] if more else [])])
