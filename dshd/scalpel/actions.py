"""What each command did to a session's rule, so that it can be undone alone. The rule file has only the sum."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import msgspec

from dshd.base.messages import Shape
from dshd.base.paths import Home
from dshd.platform.files import literal
from dshd.scalpel.messages import RuleEntry
from dshd.scalpel.rules import Rule
from dshd.sessions.ids import folder_name
from dshd.sessions.session import Session
from dshd.store import jsonl

Kind = Literal["cut", "other", "undo"]  # An undo takes a change off the history, and is not itself part of it.


class RuleChange(NamedTuple):
    added: Rule
    removed: Rule

    @classmethod
    def between(cls, before: Rule, after: Rule) -> "RuleChange":
        return cls(after - before, before - after)

    @property
    def opposite(self) -> "RuleChange":
        return RuleChange(self.removed, self.added)

    def applied_to(self, rule: Rule) -> Rule:
        return (rule - self.removed) | self.added


class _Line(Shape):
    added: RuleEntry
    removed: RuleEntry
    version: Literal[1] = 1
    kind: Kind = "cut"


def record(home: Home, session_id: str, action: RuleChange, kind: Kind) -> None:
    line = _Line(action.added.stored_entry(), action.removed.stored_entry(), kind=kind)
    jsonl.append(literal(home.actions) / folder_name(session_id), [line.to_json()])


def history(home: Home, session: Session) -> list[tuple[Kind, RuleChange]]:
    """Newest first, without what was undone and what meant turns that the log no longer has."""
    done: list[tuple[Kind, RuleChange]] = []
    with suppress(OSError):
        for record in jsonl.read(literal(home.actions) / folder_name(session.id)):
            with suppress(ValueError):
                line = msgspec.convert(record, _Line)
                action = RuleChange(
                    *(rule - rule.unlike_turns(session.turns) for rule in map(Rule.of, (line.added, line.removed)))
                )
                if line.kind != "undo":
                    done.append((line.kind, action))
                elif undone := [at for at, (_, earlier) in enumerate(done) if _takes_back(action, earlier)]:
                    del done[undone[-1] :]
    return done[::-1]


def _takes_back(undo: RuleChange, earlier: RuleChange) -> bool:
    return not (undo.added - earlier.removed or undo.removed - earlier.added)


def last_change(done: Sequence[tuple[Kind, RuleChange]], rule: Rule) -> RuleChange | None:
    """One that has left no trace, as the file was edited by hand since, is passed over."""
    return next(
        (action for _, action in done if (action.added & rule if action.added else action.removed - rule)), None
    )


def cuts_that_hold(done: Sequence[tuple[Kind, RuleChange]], rule: Rule) -> list[RuleChange]:
    """The cuts, newest first, each with as much of what it added as the rule still has."""
    actions = []
    for kind, action in done:
        if kind == "cut" and (added := action.added & rule):
            actions.append(RuleChange(added, action.removed))
            rule -= added
    return actions
