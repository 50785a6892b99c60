"""Which of a session's requests is its current task. No I/O."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dshd.continuity.changes import results_of
from dshd.continuity.intent import is_chore, is_follow_up, is_question, names_work
from dshd.continuity.prose import cut
from dshd.continuity.texts import Texts, prompts_of
from dshd.sessions.turns import Message, Turn

REQUEST_CHARS = 600
TURNS_SEARCHED = 100
NOTED_TASK = re.compile(r"^(?:Task: |## Goal\n- )(.+)", re.MULTILINE)


class Asked(NamedTuple):
    text: str
    message: Message
    turn: Turn


def requests_in(turns: Sequence[Turn], texts: Texts) -> Iterator[Asked]:
    """The latest first. One that got no reply before the next came was taken back."""
    for turn in reversed(turns[-TURNS_SEARCHED:]):
        if turn is turns[-1] or any(message.part == "answer" for message in turn.messages):
            for message in reversed(prompts_of(turn)):
                text = cut(texts.prose(texts.raw(message)), REQUEST_CHARS)
                if names_work(text):
                    yield Asked(text, message, turn)


def current_task(requests: Sequence[Asked]) -> Asked | None:
    """The latest that stands by itself. A reply, a chore, a word on the way or a mere question belongs to a task."""

    def is_task(asked: Asked) -> bool:
        if is_follow_up(asked.text) or is_chore(asked.text) or asked.message is not prompts_of(asked.turn)[0]:
            return False
        return not is_question(asked.text) or any(result.changed for result in results_of(asked.turn))

    return next(filter(is_task, requests), None)


def task_in(note: str) -> str:
    found = NOTED_TASK.search(note)
    return found[1] if found and names_work(found[1]) else ""
