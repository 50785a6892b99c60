"""Choose and rank the hits of one query, while the index is open."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from dshd.continuity.secrets import redact
from dshd.search import ranking
from dshd.search.audience import typed_secrets
from dshd.search.database import Shelves
from dshd.search.passages import Passage, Passages
from dshd.search.query import matches
from dshd.sessions.entries import Entry

CANDIDATES = 60  # Of each tier. With more hits than that, or than the limit, the latest are ranked.
SUBAGENT_PENALTY = 1.5


class Found(NamedTuple):
    entry: Entry
    session: Passages
    passage: Passage

    @property
    def place(self) -> object:
        return self.entry.location, self.passage.turn, self.passage.kind


class Wanted(NamedTuple):
    words: Sequence[str]
    workspace: str | None
    limit: int
    summaries: Sequence[tuple[Entry, Passage]]  # Those in the rule file.
    may_see: Callable[[Entry, Passage], bool] | None  # None for the user, who sees all.


def find(shelves: Shelves, wanted: Wanted) -> list[Found]:
    """The best first, and one for each kind in a turn. There are more than the limit if more match."""
    words, may_see, fold_of = wanted.words, wanted.may_see, cache(shelves.fold_of)
    streams = shelves.with_words(words, wanted.workspace)
    if may_see:
        streams = [(pair for pair in stream if may_see(*pair)) for stream in streams]
    streams.append(pair for pair in wanted.summaries if matches(words, pair[1].text))
    found: list[Found] = []
    for stream in streams:
        pairs = _without_secrets(shelves, words, stream) if may_see else stream
        found += _latest((Found(entry, fold, text) for entry, text in pairs if (fold := fold_of(entry))), wanted.limit)
    newest_ms = max((item.passage.time_ms for item in found), default=0)

    def worth(item: Found) -> float:
        return ranking.score(words, item.passage, newest_ms) - SUBAGENT_PENALTY * item.session.header.is_subagent

    best: dict[object, Found] = {}
    for item in sorted(_without_copies(found), key=worth, reverse=True):
        best.setdefault(item.place, item)
    return list(best.values())


def _latest(stream: Iterable[Found], limit: int) -> Iterator[Found]:
    """A passage that a fork has copied takes room once."""
    places, in_fork = set(), dict[Passage, bool]()
    for item in stream:
        is_fork = item.session.header.is_fork
        if item.passage not in in_fork or not (is_fork or in_fork[item.passage]):
            places.add(item.place)
        in_fork[item.passage] = is_fork
        yield item
        if limit and len(places) > max(limit, CANDIDATES):
            return


def _without_copies(found: list[Found]) -> list[Found]:
    """A fork begins with its parent's turns. They are found where they were written."""
    first: dict[Passage, Found] = {}
    for item in sorted(found, key=lambda item: (item.session.header.is_fork, item.session.header.created_ms)):
        first.setdefault(item.passage, item)
    return [item for item in found if not item.session.header.is_fork or first[item.passage] is item]


def _without_secrets(
    shelves: Shelves, words: Sequence[str], stream: Iterable[tuple[Entry, Passage]]
) -> Iterator[tuple[Entry, Passage]]:
    secrets_of = cache(lambda entry: typed_secrets(shelves.prompts_of(entry)))
    for entry, passage in stream:
        if matches(words, text := redact(passage.text, secrets_of(entry))):
            yield entry, passage._replace(text=text)
