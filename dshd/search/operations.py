"""`search`: bring the index up with the logs, ask it, and say how each hit stands with the rules."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from cachetools import LRUCache

from dshd.base.errors import DshdError
from dshd.base.keys import without_keys
from dshd.base.language import counted, tr
from dshd.base.paths import Home
from dshd.base.ranges import Ranges
from dshd.continuity.secrets import redact
from dshd.continuity.texts import Texts
from dshd.index.keeper import Keeper
from dshd.index.messages import TRIES
from dshd.index.workspaces import Workspaces, no_workspace
from dshd.platform.spelling import workspace_identity
from dshd.scalpel.rules import Rules
from dshd.search import ranking
from dshd.search.audience import RuledSession, finer_hidden_from, hidden_from, is_hidden
from dshd.search.lookup import RuleLookup
from dshd.search.messages import Hit, Hits, Search
from dshd.search.passages import Passage
from dshd.search.query import one_line, words_of
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import STALE_WARNING, Entry, entry_in
from dshd.sessions.ids import SHORT_ID_CHARS, bare_id, folder_name
from dshd.sessions.listing import Listing
from dshd.sessions.live import LiveSessions
from dshd.sessions.tail import read_contents
from dshd.sessions.turns import Message
from dshd.sessions.usage import LARGEST
from dshd.sessions.workspace_list import archived_ids
from dshd.store.lastgood import LastGood

if TYPE_CHECKING:
    from dshd.search.database import OpenIndex, SearchDatabase
    from dshd.search.finding import Found, Matches, Wanted

WARNINGS_SHOWN = 3
PATIENCE_S = 2
LOGS_WITH_SECRETS = 1000

PARTS_OF_KIND = {
    "change": ["tool"],
    "prompt": ["prompt", "tool"],
    "answer": ["answer"],
    "call": ["answer", "tool"],
    "result": ["tool"],
}

T = TypeVar("T")


class Hidden(NamedTuple):
    turns: Ranges
    steps: Collection[tuple[int, str]]  # Each message's time and part, by which the index knows it.


def keeper_at(path: Path | None) -> "Keeper[SearchDatabase]":
    def open_database(path: Path | None) -> "SearchDatabase":
        from dshd.search.database import SearchDatabase

        return SearchDatabase(path)

    return Keeper(path, open_database)


@dataclass(frozen=True)
class Searcher:
    home: Home
    sessions: LiveSessions
    rules: LastGood[Rules]
    lookup: RuleLookup
    catalog: Catalog
    workspaces: Workspaces
    listing: Listing
    keeper: "Keeper[SearchDatabase]"
    read_on: Callable[[], object] | None  # Has the daemon fill the index in the background.
    _secrets: LRUCache[object, set[str]] = field(default_factory=lambda: LRUCache(LOGS_WITH_SECRETS))

    async def search(self, request: Search) -> Hits:
        from dshd.search.database import Scope
        from dshd.search.finding import Wanted, page_of

        words = words_of(request.query)
        if not (words or request.files):
            raise DshdError(tr("there is nothing to search for"), fix=tr("give one word or more"), code="usage")
        asker = await self.lookup.asker_of(request.asker)
        everything = await asyncio.to_thread(self.listing.newest_first, [*self.sessions.paths_in_use])
        entries, workspace, may_see = everything, None, None
        if asker or request.folder:
            entries = await self._logs_here(asker[0] if asker else None, request.folder or "", everything)
            # The index can narrow a search only by the workspace that a session began in.
            first_workspaces = {workspace_identity(self.catalog.header(entry).cwd) for entry in entries}
            workspace = first_workspaces.pop() if len(first_workspaces) == 1 else None
        if asker:
            hidden = await self._open_to(asker[1], entries)
            entries, may_see = list(hidden), partial(_may_see, hidden)
        elif request.folder:
            entries += await self._unreadable_beside(entries, everything)
        scope = Scope(workspace, request.since_ms, LARGEST if request.until_ms is None else request.until_ms)
        summaries = [pair for pair in self._summaries(entries) if scope.since_ms <= pair[1].time_ms <= scope.until_ms]
        wanted = Wanted(words, scope, request.files, request.limit, summaries, may_see)
        matches, errors, pending = await self._find(entries, wanted)
        found = [await self._without_secrets(item, matches.score) for item in matches.found]
        found = [item for item in found if item.score]
        hit_of = partial(self._hit, matches.terms, _prefixes(tuple(everything)), archived_ids(self.home))
        hits = [await hit_of(item) for item in page_of(found, request.limit)]
        for hit in hits if asker else ():
            hit.title = ""  # A title may quote a dropped turn.
        warnings = [tr("not searched: {error}", error=error) for error in errors[:WARNINGS_SHOWN]]
        if len(errors) > WARNINGS_SHOWN:
            warnings.append(tr("and {count:,} more logs", count=len(errors) - WARNINGS_SHOWN))
        if self.catalog.is_stale:
            warnings.append(STALE_WARNING)
        if pending:
            logs = counted(pending, "older log")
            warnings.append(
                tr("this answer is partial, with {logs} still to be read; ask again in a moment", logs=logs)
            )
        return Hits(hits, len(found) > len(hits), warnings, matches.is_partial, pending)

    async def fill(self, newest_first: Sequence[Entry]) -> None:
        await self.keeper.fill(newest_first)

    async def _logs_here(self, asker: Entry | None, folder: str, everything: Sequence[Entry]) -> list[Entry]:
        """Those of the asker's workspaces, or else of the folder's."""
        if asker:
            return await self.workspaces.logs_open_to(await self.sessions.at(asker.path), everything)
        found = await self.workspaces.newest_in(folder, everything)
        if found is None:
            raise no_workspace(folder)
        return await self.workspaces.logs_around(found.workspace, everything)

    async def _unreadable_beside(self, entries: Sequence[Entry], everything: Sequence[Entry]) -> list[Entry]:
        """With no header to name their workspace, these are taken to be of their folder's, and so are reported."""
        projects = tuple({f"{entry.path.parent.parent}{os.sep}" for entry in entries})
        others = {entry for entry in everything if entry.location.startswith(projects)}.difference(entries)
        return list(others - {entry async for entry, _ in self.catalog.with_headers(others)})

    async def _open_to(self, asker: RuledSession, entries: Sequence[Entry]) -> dict[Entry, Hidden]:
        """The sessions that a model may look into, each with what of it the model may not."""
        archived, headers = archived_ids(self.home), {entry: self.catalog.header(entry) for entry in entries}
        return {
            entry: await self._hidden_in(entry, await self.lookup.ruled_session(entry, header), asker)
            for entry, header in headers.items()
            if header.id == asker.header.id or not (header.is_subagent or header.id in archived)
        }

    async def _hidden_in(self, entry: Entry, ruled: RuledSession, asker: RuledSession) -> Hidden:
        messages, rules = set[Message](), [ruled.rule, *([asker.rule] if asker.turns_shared_with(ruled) else [])]
        if any(rule.work or rule.items for rule in rules):
            messages = finer_hidden_from(asker, await self.sessions.at(entry.path), ruled)
        steps = {(deed.time_ms, message.part) for message in messages for deed in (message, *message.inner)}
        return Hidden(hidden_from(asker, ruled), steps)

    async def _without_secrets(self, found: "Found", score: Callable[[Passage], float]) -> "Found":
        if not found.may_hold_secret:
            return found
        passage = found.passage._replace(text=redact(found.passage.text, await self._secrets_in(found.entry.path)))
        return found._replace(passage=passage, score=score(passage))

    async def _secrets_in(self, log: Path) -> set[str]:
        """They are remembered until the log changes, as finding them means reading all of it."""
        as_it_is = log, entry_in(log.parent)
        if (secrets := self._secrets.get(as_it_is)) is None:
            session = await self.sessions.at(log)
            texts = await asyncio.to_thread(Texts, session, partial(read_contents, session))
            secrets = self._secrets[as_it_is] = texts.secrets
        return secrets

    def _summaries(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Passage]]:
        rules = {folder_name(key): rule for key, rule in self.rules.current().items() if rule.summaries}
        for entry in entries if rules else ():
            rule = rules.get(bare_id(entry.folder_name))
            for turns, text in rule.summaries_in_order if rule else ():
                if turns and rule and not turns & rule.drop:
                    yield (
                        entry,
                        Passage(turns.ranges[0][0], entry.modified_ns // 1_000_000, "summary", "", one_line(text)),
                    )

    async def _find(self, entries: Sequence[Entry], wanted: "Wanted") -> "tuple[Matches, list[str], int]":
        """With why some logs could not be read, and how many the daemon goes on reading."""
        from dshd.search.finding import find

        def ask(index: "OpenIndex", *, is_last: bool) -> "tuple[Matches, list[str], int] | list[Entry]":
            behind, errors = index.contents.behind, index.contents.errors
            return behind if behind and not is_last else (find(index, wanted), errors, len(behind) - len(errors))

        tries_left, is_late = TRIES, False
        while True:
            answer = await self.keeper.ask(_look(entries, partial(ask, is_last=is_late or not tries_left)))
            if not isinstance(answer, list):
                return answer[0], answer[1], answer[2] if is_late else 0
            try:
                async with asyncio.timeout(PATIENCE_S if self.read_on and wanted.limit else None):
                    await self.keeper.read(answer)
            except TimeoutError:
                is_late = True
                if self.read_on:
                    self.read_on()
            tries_left -= 1

    async def _hit(
        self, words: Sequence[str], prefixes: Counter[str], archived: Collection[str], found: "Found"
    ) -> Hit:
        header, passage = found.session.header, found.passage
        short, (snippet, marks) = (
            bare_id(header.id)[:SHORT_ID_CHARS],
            ranking.snippet(words, without_keys(passage.text)),
        )
        dropped = (await self.lookup.ruled_session(found.entry, header)).dropped
        return Hit(
            session=header.id,
            cwd=header.cwd,
            turn=passage.turn,
            kind=passage.kind,
            snippet=snippet,
            marks=marks,
            tool=passage.tool,
            time=passage.time_ms,
            title=found.session.title,
            name=short if prefixes[short] == 1 else header.id,
            dropped=passage.kind not in ("summary", "title") and passage.turn in dropped,
            subagent=header.is_subagent,
            archived=header.id in archived,
        )


@lru_cache(maxsize=1)
def _prefixes(entries: tuple[Entry, ...]) -> Counter[str]:
    return Counter(bare_id(entry.folder_name)[:SHORT_ID_CHARS] for entry in entries)


def _look(entries: Sequence[Entry], job: "Callable[[OpenIndex], T]") -> "Callable[[SearchDatabase], T]":
    return lambda database: database.look(entries, job)


def _may_see(hidden: Mapping[Entry, Hidden], entry: Entry, passage: Passage) -> bool:
    if passage.kind == "title":  # It may quote a dropped turn.
        return False
    turns, steps = hidden[entry]
    is_hidden_step = any((passage.time_ms, part) in steps for part in PARTS_OF_KIND.get(passage.kind, ()))
    return not (is_hidden_step or is_hidden(turns, passage.turn, is_compaction=passage.kind == "summary"))
