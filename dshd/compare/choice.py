"""Which answers to compare. No I/O."""

from collections import Counter

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.ranges import Ranges
from dshd.scalpel.changes import require_turn
from dshd.sessions.session import Session
from dshd.sessions.turns import Message, Turn

MAX_ANSWER_CHARS = 500_000


def answer_of(session: Session, number: int) -> Message:
    require_turn(session, number)
    turn = session.turns[number]
    if turn.ending is None:
        raise DshdError(
            tr("turn {number} is still running", number=number), fix=tr("wait for its answer"), code="running-turn"
        )
    if not (turn.has_answer and turn.answer):
        failed, ended = (
            tr("turn {number} failed and has no answer", number=number),
            tr("turn {number} ended as {ending!r} and has no answer", number=number, ending=turn.ending),
        )
        raise DshdError(
            failed if turn.ending == "error" else ended, fix=tr("choose another; see `{dshd} turns`"), code="no-answer"
        )
    if turn.answer.chars > MAX_ANSWER_CHARS:
        raise DshdError(
            tr(
                "turn {number}'s answer is over the limit of {max_answer_chars:,} characters",
                number=number,
                max_answer_chars=MAX_ANSWER_CHARS,
            ),
            code="too-large",
        )
    return turn.answer


def default_pair(session: Session, dropped: Ranges) -> tuple[int, int]:
    """The latest repeated question, else the last two answers. A dropped one yields to two others of its question."""
    answered = [turn for turn in session.turns.values() if turn.has_answer]
    if len(answered) < 2:
        has = tr("only one answer") if answered else tr("no answer yet")
        message = tr("this session has {has}, and comparing takes two", has=has)
        raise DshdError(message, fix=tr("name one from another session, as in --a 1 --b OTHER:1"), code="no-answer")
    asked = Counter(turn.question for turn in answered if turn.number not in dropped)
    answered = [turn for turn in answered if turn.number not in dropped or asked[turn.question] < 2]
    pair, last_asked = (answered[-2].number, answered[-1].number), dict[int | None, Turn]()
    for turn in answered:
        if turn.question in last_asked:
            pair = (last_asked[turn.question].number, turn.number)
        if turn.question is not None:
            last_asked[turn.question] = turn
    return pair


def partner_of(session: Session, turn: Turn, dropped: Ranges) -> int:
    """The latest other answer to the same question, else the latest other answer."""
    others = [other for other in session.turns.values() if other.has_answer and other is not turn]
    if not others:
        raise DshdError(
            tr("this session has no other answer to compare with"), fix=tr("name one as OTHER:N"), code="no-answer"
        )

    def rank(other: Turn) -> tuple[bool, bool, int]:
        return turn.question is not None and other.question == turn.question, other.number not in dropped, other.number

    return max(others, key=rank).number
