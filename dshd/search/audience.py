"""What of another session a model may be shown. No I/O."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dshd.base.ranges import Ranges
from dshd.continuity.prose import READ_CHARS
from dshd.continuity.secrets import secrets_in
from dshd.continuity.strangers import strangers_in
from dshd.scalpel.cuts import work_of
from dshd.scalpel.items import items_in
from dshd.scalpel.rules import MAX_TURN, Rule
from dshd.sessions.header import Header
from dshd.sessions.lineage import Ancestor
from dshd.sessions.session import Session
from dshd.sessions.turns import Message


class RuledSession(NamedTuple):
    """A session, with what its rules take out."""

    header: Header
    ancestors: Sequence[Ancestor]
    rule: Rule

    @property
    def dropped(self) -> Ranges:
        return self.rule.drop | self.rule.summarized

    def turns_shared_with(self, other: "RuledSession") -> int:
        mine, theirs = (dict([*one.ancestors, (one.header.id, MAX_TURN)]) for one in (self, other))
        return max((min(mine[name], theirs[name]) for name in mine.keys() & theirs.keys()), default=0)


def hidden_from(asker: RuledSession, session: RuledSession) -> Ranges:
    """A turn that the asker dropped must not come back through its parent or a fork, which have it too."""
    return session.dropped | asker.dropped.up_to(asker.turns_shared_with(session))


def is_hidden(hidden: Ranges, turn: int, *, is_compaction: bool) -> bool:
    """DSH's summary may speak of any turn before it."""
    return bool(hidden.up_to(turn)) if is_compaction else turn in hidden


def finer_hidden_from(asker: RuledSession, session: Session, ruled: RuledSession) -> set[Message]:
    """The work and the items that the user took out. What a sweep put away is only out of the way."""
    work = ruled.rule.work | asker.rule.work.up_to(asker.turns_shared_with(ruled))
    items, turns = ruled.rule.items | asker.rule.items, list(session.turns.values())
    hidden = {message for turn in turns if turn.number in work for message in work_of(turn)}
    every_item = items_in(message for turn in turns for message in turn.messages) if items else ()
    return hidden | {item.message for item in every_item if item.id in items}


def typed_secrets(prompts: Iterable[str]) -> set[str]:
    return {value for prompt in prompts for value in secrets_in(prompt[:READ_CHARS])}


def typed_strangers(prompts: Iterable[str]) -> set[str]:
    return {value for prompt in prompts for value in strangers_in(prompt[:READ_CHARS])}
