"""The step that has just finished, as a follow-up sees it. No I/O."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from dshd.sessions.calls import Result
from dshd.sessions.folders import Folders
from dshd.sessions.session import Session
from dshd.sessions.turns import Message


@dataclass(frozen=True)
class Finished:
    results: list[Result]  # As they were before any shortening.
    folders: Folders
    offers: Callable[[str], bool]


class Made(NamedTuple):
    """What rules have done so far in a turn."""

    chain: tuple[str, ...] = ()  # The nodes of each step since the model's last.
    steps: int = 0


def last_step(session: Session) -> list[Message]:
    """It and its results, unless anything has come since: then the model has something new to read."""
    if session.open_calls or session.last_turn.ending:
        return []
    count = len(list(takewhile(lambda message: message.part == "tool", reversed(session.surface))))
    step = session.surface[-count - 1 :]
    return step if count and step[0].calls_tools and all(message.intact for message in step) else []


def made_so_far(session: Session) -> Made:
    steps = [message for message in reversed(session.last_turn.messages) if message.part == "answer"]
    chain = takewhile(lambda step: step.made_by, steps)
    return Made(tuple(node for step in chain for node in step.made_by), sum(bool(step.made_by) for step in steps))
