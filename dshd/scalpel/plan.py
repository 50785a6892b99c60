"""What a session's next request holds: the log, but for the entries of its plan. No I/O.

Requests, previews, the ledger and replays all call `make_plan`, so they cannot disagree.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dshd.base.ranges import Ranges
from dshd.router.memory import ToolMemory
from dshd.scalpel.cuts import PlanEntry, Reason, StandIn, cuts_under, messages_in
from dshd.scalpel.items import Item
from dshd.scalpel.missed import Comeback, comeback_of
from dshd.scalpel.restore import Restore, WholeRestore, lost_runs, unsure_results
from dshd.scalpel.rules import Rule
from dshd.sessions.session import Session
from dshd.sessions.turns import Message


class Plan:
    def __init__(self, entries: Iterable[PlanEntry] = (), comeback: Comeback | None = None) -> None:
        self.entries, self.comeback = tuple(entries), comeback
        self.left_out = {entry.message: entry.reason for entry in self.entries if entry.action == "leave-out"}
        self.stand_ins: dict[Message, StandIn] = {}
        self.put_away: defaultdict[Message, list[Item]] = defaultdict(list)
        self.added_tokens: dict[Message, int] = {}
        self._counted: tuple[object, int, int] = None, 0, 0  # Which surface, its measured messages, and their tokens.
        for message, _, _, detail in self.entries:
            if isinstance(detail, StandIn):
                self.stand_ins[message] = detail
            elif isinstance(detail, Item):
                self.put_away[message].append(detail)
            elif detail:
                self.added_tokens[message] = detail.tokens

    def turns(self, reason: Reason) -> Ranges:
        return Ranges.of_numbers({message.turn for message, why in self.left_out.items() if why == reason})

    def takes(self, message: Message) -> bool:
        """Whether some or all of its text is not sent because of this plan."""
        if message in self.put_away:
            return any(item.kind != "attachment" or not item.block for item in self.put_away[message])
        return message in self.left_out

    def hides(self, message: Message) -> bool:
        """Whether the model can no longer see all of this message's text."""
        return not message.intact or self.takes(message)

    def size_of(self, message: Message) -> int:
        """What is sent in its place, without any text that is put back into it."""
        if message in self.left_out:
            return self.stand_ins[message].tokens if message in self.stand_ins else 0
        if message in self.put_away:
            return message.tokens - sum([item.saved_tokens for item in self.put_away[message]])
        return message.tokens

    def tokens_of(self, message: Message) -> int:
        brought_back = self.comeback.tokens if self.comeback and self.comeback.after is message else 0
        return self.size_of(message) + self.added_tokens.get(message, 0) + brought_back

    def sent(self, session: Session) -> Iterator[Message]:
        return (message for message in session.surface if message not in self.left_out)

    def sent_tokens(self, session: Session) -> int:
        """It counts on from the last call, as a ceiling asks before every request."""
        surface, measured = (id(session), session.replacements), session.measured_messages
        _, start, tokens = self._counted if self._counted[0] == surface and self._counted[1] <= measured else (0, 0, 0)
        tokens += sum(map(self.tokens_of, session.surface[start:measured]))
        self._counted = surface, measured, tokens
        return session.schema_tokens + tokens + sum(map(self.tokens_of, session.surface[measured:]))

    def cold_after(self, before: "Plan", session: Session) -> list[Message]:
        """What has to be read afresh once, because it stands behind the first message that the change touches."""
        behind = session.surface[self.first_change(before, session) :]
        while behind and behind[-1].part != "answer":
            behind.pop()  # Never sent yet, so it was cold anyway.
        return [message for message in behind if message not in self.left_out or message in self.stand_ins]

    def first_change(self, before: "Plan", session: Session) -> int:
        """The position of the first message that is sent otherwise than before, or the end if there is none."""
        touched = {*self.left_out, *self.put_away, *before.left_out, *before.put_away}
        changed = {message for message in touched if self._form_of(message) != before._form_of(message)}
        if self.comeback != before.comeback:
            changed.update(session.summaries[-1:])
        positions = (at for at, message in enumerate(session.surface if changed else ()) if message in changed)
        return next(positions, len(session.surface))

    def _form_of(self, message: Message) -> object:
        return message in self.left_out, self.stand_ins.get(message), self.put_away.get(message)


def make_plan(session: Session, rule: Rule, *, for_compaction: bool = False, brings_back: bool = True) -> Plan:
    """`rule` is all that is in force for the session. A summary need not have back what DSH itself meant to lose."""
    entries = cuts_under(session, rule.up_to(session.last_closed_turn))
    cuts = Plan(entries)
    entries += [PlanEntry(message, "audit", "dropped-turn") for message in messages_in(session, rule.audit)]
    memory, is_lost = session.reader(ToolMemory), cuts.takes if for_compaction else cuts.hides
    restores: list[Restore | WholeRestore] = [
        *lost_runs(memory, cuts.hides, is_lost),
        *unsure_results(memory, cuts.hides, is_lost),
    ]
    entries += [PlanEntry(restore.of.message, "restore", "lost-target", restore) for restore in restores]
    return Plan(entries, comeback_of(session, rule, cuts.left_out) if brings_back else None)
