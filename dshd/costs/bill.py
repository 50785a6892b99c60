"""Who spent what, from the logs, the record and the shim's calls. Every view of money starts here. No I/O."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dshd.base.language import counted, tr
from dshd.costs.unlogged import UnloggedCall
from dshd.index.spending import SLOT_MS, Found, Spending, Spent, Stretch
from dshd.sessions.ids import bare_id, line_of


@dataclass(slots=True)
class Payer:
    """A session, with what it spent itself."""

    session_id: str
    parent: str | None = None  # Only of a subagent.
    cwd: str | None = None
    title: str = ""
    is_deleted: bool = True
    logged: list[Spent] = field(default_factory=list)
    unlogged: list[Spent] = field(default_factory=list)

    @property
    def spent(self) -> list[Spent]:
        return self.logged + self.unlogged


class Bill:
    def __init__(self, found: Found, calls: Iterable[UnloggedCall]) -> None:
        self.payers: dict[str, Payer] = {}
        self.warnings = [
            tr("a file could not be read, so the bill may lack part of it: {why}", why=why) for why in found.unreadable
        ]
        if damaged := sum(row.is_damaged for row in found.indexed):
            logs = counted(damaged, "log")
            self.warnings.append(tr("{logs} could be read only in part; see `{dshd} sessions`", logs=logs))
        spendings = [*found.deleted, *(row.spending for row in found.indexed)]
        for spending in spendings:
            payer = self._payer(spending.session_id)
            payer.parent, payer.cwd = spending.parent if spending.is_subagent else None, spending.cwd
            payer.logged += spending.own.spent
        for row in found.indexed:
            payer = self.payers[row.spending.session_id]
            payer.title, payer.is_deleted = row.title, False
        self._add_what_only_forks_have(spendings)
        for call in calls:
            self._add_unlogged(call)

    def line_of(self, session_id: str) -> list[str]:
        """The last one may be unknown."""
        return line_of(session_id, lambda child: self.payers[child].parent if child in self.payers else None)

    def families(self) -> defaultdict[str, list[Payer]]:
        """Each session with its subagents, and theirs."""
        families: defaultdict[str, list[Payer]] = defaultdict(list)
        for payer in self.payers.values():
            for session_id in self.line_of(payer.session_id):
                families[session_id].append(payer)
        return families

    def _payer(self, session_id: str) -> Payer:
        if session_id not in self.payers:
            self.payers[session_id] = Payer(session_id)
        return self.payers[session_id]

    def _add_unlogged(self, call: UnloggedCall) -> None:
        payer = self._payer(call.session_id)
        if not is_logged_too(call, payer.logged):
            payer.unlogged.append(call.spent)

    def _add_what_only_forks_have(self, spendings: list[Spending]) -> None:
        """A session may be deleted before dshd has seen all of it. Each fork has a beginning, so the longest counts."""
        forks = [spending for spending in spendings if spending.inherited]
        authors = {spending.own.first_reply: spending for spending in spendings} if forks else {}
        known = {spending.session_id for spending in spendings}
        longest: dict[str, tuple[Stretch, Spending]] = {}
        for fork in forks:
            for stretch in _copies_in(fork, authors, known):
                rival = longest.get(stretch.first_reply)
                if rival is None or stretch.requests > rival[0].requests:
                    longest[stretch.first_reply] = stretch, fork
        for first_reply, (stretch, fork) in longest.items():
            if author := authors.get(first_reply):
                self.payers[author.session_id].logged += _beyond(stretch, author.own)
            else:
                is_named = fork.parent and stretch is fork.inherited[-1]
                payer = self._payer(str(fork.parent) if is_named else _made_up_id(first_reply))
                payer.cwd = fork.cwd
                payer.logged += stretch.spent


def is_logged_too(call: UnloggedCall, logged: list[Spent]) -> bool:
    """A later DSH may log such a call itself."""
    slot = call.time_ms // SLOT_MS
    return any(spent.purpose == call.purpose and abs(spent.slot - slot) <= 1 for spent in logged)


def _copies_in(fork: Spending, authors: dict[str, Spending], known: set[str]) -> Iterator[Stretch]:
    """Older formats run the stretches of several ancestors together. A parent that is known has them apart."""
    for stretch in fork.inherited:
        author = authors.get(stretch.first_reply)
        if stretch.first_reply and (fork.parent not in known or (author and author.session_id == fork.parent)):
            yield stretch


def _beyond(copy: Stretch, own: Stretch) -> Iterator[Spent]:
    if copy.requests <= own.requests:
        return
    counted_already = {spent.group: spent for spent in own.spent}
    for spent in copy.spent:
        same = counted_already.get(spent.group)
        if same is None:
            yield spent
        elif spent.requests > same.requests:
            yield Spent(*spent.group, spent.requests - same.requests, spent.usage.minus(same.usage))


def _made_up_id(first_reply: str) -> str:
    return f"{zlib.crc32(first_reply.encode(errors='replace')):08x}"


def id_on_record(bill: Bill, name: str) -> str | None:
    """Of the one deleted session that a user means by this id, or by its beginning."""
    deleted = [payer.session_id for payer in bill.payers.values() if payer.is_deleted]
    exact = [session_id for session_id in deleted if bare_id(session_id) == bare_id(name)]
    found = exact or [session_id for session_id in deleted if bare_id(session_id).startswith(bare_id(name) or name)]
    return found[0] if len(found) == 1 else None
