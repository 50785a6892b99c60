"""What each command did to a session's rule, so that it can be undone alone. The rule file has only the sum."""

from contextlib import suppress
from typing import Literal, NamedTuple

import msgspec

from dshd.base.messages import Shape
from dshd.base.paths import Home
from dshd.platform.files import literal
from dshd.scalpel.messages import RuleEntry
from dshd.scalpel.rules import Rule
from dshd.sessions.ids import folder_name
from dshd.store import jsonl


class Action(NamedTuple):
    added: Rule
    removed: Rule

    @classmethod
    def between(cls, before: Rule, after: Rule) -> "Action":
        return cls(after - before, before - after)

    def applied_to(self, rule: Rule) -> Rule:
        return (rule - self.removed) | self.added


class _Line(Shape):
    added: RuleEntry
    removed: RuleEntry
    version: Literal[1] = 1


def record(home: Home, session_id: str, action: Action) -> None:
    line = _Line(action.added.entry(), action.removed.entry())
    jsonl.append(literal(home.actions) / folder_name(session_id), [line.to_json()])


def standing(home: Home, session_id: str, rule: Rule) -> list[Action]:
    """Newest first, each with as much of what it added as the rule still has."""
    actions = []
    with suppress(OSError):
        for record in reversed(list(jsonl.read(literal(home.actions) / folder_name(session_id)))):
            with suppress(ValueError):
                line = msgspec.convert(record, _Line)
                if added := Rule.of(line.added) & rule:
                    actions.append(Action(added, Rule.of(line.removed)))
                    rule -= added
    return actions
