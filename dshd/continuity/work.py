"""Where a session's work stands, derived from its turns. No I/O: texts come through `read`."""

from collections.abc import Sequence
from itertools import islice

import msgspec

from dshd.continuity import compaction
from dshd.continuity.changes import Effort, effort_of, files_of, results_of
from dshd.continuity.intent import classify, is_chore, names_work
from dshd.continuity.names import Read
from dshd.continuity.outcomes import outcomes_of
from dshd.continuity.prose import cut, sentences_of
from dshd.continuity.task import REQUEST_CHARS, Asked, current_task, is_aside, requests_in, task_in
from dshd.continuity.texts import Texts
from dshd.scalpel.rules import Rule
from dshd.sessions.session import Session
from dshd.sessions.turns import Turn
from dshd.shell.checks import is_only_a_look

TEXT_CHARS = 400
COMMANDS_READ = 60
WORKING_TURNS_READ = 5


class Work(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    """The live state stores it, so a new field needs a default."""

    session_id: str
    time_ms: int  # When it last made its greatest effort.
    effort: Effort = Effort.TALKED
    goal: str  # Empty if the session went on with a task that its log does not name.
    latest: str  # The latest request, where it is not the goal itself.
    changed: list[str]  # The latest first, as are the files read.
    read: list[str]
    todos: list[str]
    failing: str  # A line for each command.
    passed: str = ""
    context: list[str] = []  # From DSH's compaction summary.
    stopped: str
    finished: bool
    ending: str = ""  # Of the last turn, in DSH's word; empty if it has not ended.

    @property
    def is_open(self) -> bool:
        """Whether something was left to do."""
        return bool(not self.finished or self.todos or self.failing)


def kept_turns(session: Session, rule: Rule) -> list[Turn]:
    return [turn for turn in list(session.turns.values()) if turn.number not in rule.drop and turn.messages]


def derive(session: Session, rule: Rule, read: Read) -> Work | None:
    """None for a session in which nothing happened."""
    turns = kept_turns(session, rule)
    if not turns:
        return None
    texts, cwd = Texts(session, read), session.header.cwd
    requests, summary = list(requests_in(turns, texts)), _summary(session, rule, texts)
    last_work = next((turn for turn in reversed(turns) if effort_of(turn) == Effort.WORKED), None)
    last_work = last_work or max(reversed(turns), key=effort_of)
    goal = _own_goal(session, rule, requests, summary, texts)
    if not (goal or requests or effort_of(last_work) == Effort.WORKED):
        return None
    goal = goal or _goal_taken_over(session, turns, requests)
    latest = next((asked.text for asked in requests if not is_chore(asked.text)), "")
    changed, viewed = files_of(turns, session.folders)
    working = list(islice((turn for turn in reversed(turns) if results_of(turn)), WORKING_TURNS_READ))
    commands = islice((ran for turn in working for ran in texts.commands(turn)), COMMANDS_READ)
    outcomes = outcomes_of((ran for ran in commands if not is_only_a_look(ran.shell, ran.command)), cwd, texts.secrets)
    last = next((turn for turn in reversed(turns) if results_of(turn) or names_work(turn.prompt)), turns[-1])
    todos = next((turn.todos for turn in reversed(turns) if turn.todos is not None), None)
    if todos is None and summary and session.summaries[-1].turn >= last_work.number:
        todos = summary.pending if last_work.ending != "completed" or last_work.compacted_at else None
    return Work(
        session_id=session.id,
        time_ms=last_work.messages[-1].time_ms,
        effort=effort_of(last_work),
        goal=goal,
        latest="" if latest == goal else latest,
        changed=changed,
        read=viewed,
        todos=_lines(todos or (), texts),
        failing="\n".join(outcomes.failing),
        passed=outcomes.passed,
        context=_lines(summary.current + summary.context if summary else (), texts),
        stopped=last_words(last, rule, texts),
        finished=last.ending == "completed",
        ending=last.ending or "",
    )


def _lines(items: Sequence[str], texts: Texts) -> list[str]:
    return list(dict.fromkeys(filter(None, (cut(texts.prose(item), TEXT_CHARS) for item in items))))


def _summary(session: Session, rule: Rule, texts: Texts) -> compaction.Compaction | None:
    """Not if it may speak of a turn that is left out."""
    if not session.summaries or any(t.compacted_at for t in list(session.turns.values()) if t.number in rule.drop):
        return None
    return compaction.parse(texts.raw(session.summaries[-1]))


def _own_goal(
    session: Session, rule: Rule, requests: list[Asked], summary: compaction.Compaction | None, texts: Texts
) -> str:
    task, goal = current_task(requests), session.goal
    if goal and goal.turn not in rule.drop and (goal.is_active or not task or task.message.seq < goal.seq):
        return cut(texts.prose(goal.objective), REQUEST_CHARS)
    summed_up = [request for request in summary.requests if not is_aside(request)] if summary else []
    if summed_up and (not task or task.message.compacted):
        return cut(" ".join(_lines(summed_up[::-1], texts)), REQUEST_CHARS)  # It lists them oldest first.
    return task.text if task else ""


def _goal_taken_over(session: Session, turns: list[Turn], requests: list[Asked]) -> str:
    """For a session that set no task. One that began with "continue" has the task of the note that it got."""
    if requests and names_work(turns[0].prompt) and classify(turns[0].prompt) == "task":
        return requests[-1].text
    return task_in(session.notes[-1].text) if session.notes else ""


def answer_of(turn: Turn, rule: Rule, texts: Texts) -> list[str]:
    """Its sentences, or those of the summary that the user put in its place."""
    summaries = [summary.text for summary in rule.summaries if turn.number in summary.turns]
    return sentences_of(texts.prose(summaries[0] if summaries else texts.raw(turn.answer) if turn.answer else ""))


def last_words(turn: Turn, rule: Rule, texts: Texts) -> str:
    """An answer opens with its outcome and closes with what comes next, so this gives both, a line each."""
    sentences = answer_of(turn, rule, texts)
    return "\n".join(filter(None, (cut(" ".join(part), TEXT_CHARS) for part in (sentences[:-1], sentences[-1:]))))
