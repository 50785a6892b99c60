"""Which answers to compare. No I/O."""

from dshd.base.errors import DshdError
from dshd.scalpel.changes import require_turn
from dshd.sessions.session import Session
from dshd.sessions.turns import Message, Turn

MAX_ANSWER_CHARS = 500_000


def answer_of(session: Session, number: int) -> Message:
    require_turn(session, number)
    turn = session.turns[number]
    if turn.ending is None:
        raise DshdError(f"turn {number} is still running", fix="wait for its answer", code="running-turn")
    if not (turn.has_answer and turn.answer):
        how = "failed" if turn.ending == "error" else f"ended as {turn.ending!r}"
        raise DshdError(
            f"turn {number} {how} and has no answer", fix="choose another; see `dshd turns`", code="no-answer"
        )
    if turn.answer.chars > MAX_ANSWER_CHARS:
        raise DshdError(
            f"turn {number}'s answer is over the limit of {MAX_ANSWER_CHARS:,} characters", code="too-large"
        )
    return turn.answer


def default_pair(session: Session) -> tuple[int, int]:
    """The latest repeated question, else the last two answers."""
    answered = [turn for turn in session.turns.values() if turn.has_answer]
    if len(answered) < 2:
        message = f"this session has {'only one answer' if answered else 'no answer yet'}, and comparing takes two"
        raise DshdError(message, fix="name one from another session, as in --a 1 --b OTHER:1", code="no-answer")
    pair, last_asked = (answered[-2].number, answered[-1].number), dict[int | None, Turn]()
    for turn in answered:
        if turn.question in last_asked:
            pair = (last_asked[turn.question].number, turn.number)
        if turn.question is not None:
            last_asked[turn.question] = turn
    return pair


def partner_of(session: Session, turn: Turn) -> int:
    """The latest other answer to the same question, else the latest other answer."""
    others = [other for other in session.turns.values() if other.has_answer and other is not turn]
    if not others:
        raise DshdError("this session has no other answer to compare with", fix="name one as OTHER:N", code="no-answer")
    return max(
        others, key=lambda other: (turn.question is not None and other.question == turn.question, other.number)
    ).number
