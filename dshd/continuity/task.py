"""Which of a session's requests is its current task. No I/O."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from dshd.continuity.changes import Effort, effort_of, results_of
from dshd.continuity.intent import is_chore, is_follow_up, is_question, names_work
from dshd.continuity.prose import cut
from dshd.continuity.texts import Texts, prompts_of
from dshd.sessions.turns import Message, Turn

REQUEST_CHARS = 600
TURNS_SEARCHED = 100
TASKS_WEIGHED = 6
LARGE_TASK_CALLS = 20
FAR_LARGER = 4
# What a client puts before the user's words, or in their place: a short block in tags, or one remark in brackets.
ASIDE = re.compile(r"\A(?:<([a-z]+[_-][\w-]+)>.{0,600}?</\1>\s*)+|\A[\[(][^\n\[\]()]{1,60}[\])]\Z", re.DOTALL)
NOTED_TASK = re.compile(r"^(?:Task: |## Goal\n- )(.+)", re.MULTILINE)


class Asked(NamedTuple):
    text: str
    message: Message
    turn: Turn


class Task(NamedTuple):
    asked: Asked
    has_led_to_work: bool
    calls: int


def requests_in(turns: Sequence[Turn], texts: Texts) -> Iterator[Asked]:
    """The latest first. One that got no reply before the next came was taken back."""
    for turn in reversed(turns[-TURNS_SEARCHED:]):
        if turn is turns[-1] or any(message.part == "answer" for message in turn.messages):
            for message in reversed(prompts_of(turn)):
                text = cut(texts.prose(ASIDE.sub("", texts.raw(message).strip())), REQUEST_CHARS)
                if names_work(text):
                    yield Asked(text, message, turn)


def current_task(requests: Sequence[Asked]) -> Asked | None:
    """The latest that led to work, unless that was a small last step of a far larger task. Else the latest of all."""
    tasks = list(islice(_tasks_in(requests), TASKS_WEIGHED))
    if not tasks or tasks[0].asked.turn.ending != "completed":
        return tasks[0].asked if tasks else None
    latest = next((task for task in tasks if task.has_led_to_work), tasks[0])
    least = max(LARGE_TASK_CALLS, FAR_LARGER * latest.calls)
    return next((task for task in tasks if task.calls >= least and not task.asked.message.compacted), latest).asked


def _tasks_in(requests: Sequence[Asked]) -> Iterator[Task]:
    """A reply, a chore, a word on the way or a question belongs to the task before it, with the work after it."""
    turns: dict[int, Turn] = {}
    for asked, before in zip_longest(requests, requests[1:]):
        turns[asked.turn.number] = asked.turn
        if _stands_by_itself(asked, before):
            has_led_to_work = any(effort_of(turn) == Effort.WORKED for turn in turns.values())
            yield Task(asked, has_led_to_work, sum(len(results_of(turn)) for turn in turns.values()))
            turns = {}


def _stands_by_itself(asked: Asked, before: Asked | None) -> bool:
    """A question does if it led to a change in a file that the request before it had nothing to do with."""
    replies = (message.seq for message in asked.turn.messages if message.part == "answer")
    is_on_the_way = asked.message.seq > next(replies, asked.message.seq)
    if is_on_the_way or is_follow_up(asked.text) or is_chore(asked.text):
        return False
    earlier = results_of(before.turn) if before and before.turn is not asked.turn else []
    known = {path for result in earlier for path in (result.subject, *result.changed)}
    return not is_question(asked.text) or any(not known.issuperset(result.changed) for result in results_of(asked.turn))


def is_aside(text: str) -> bool:
    return not ASIDE.sub("", text)


def task_in(note: str) -> str:
    found = NOTED_TASK.search(note)
    return found[1] if found and names_work(found[1]) else ""
