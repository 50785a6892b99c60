"""Choose and rank the hits of one query, while the index is open."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from dshd.continuity.secrets import redact
from dshd.search import ranking
from dshd.search.audience import typed_secrets, typed_strangers
from dshd.search.database import TIERS, OpenIndex
from dshd.search.passages import Passage, Passages
from dshd.sessions.entries import Entry

CANDIDATES = 30  # Of each tier. With more hits than that, or than the limit, the latest are ranked.
PASSAGES_A_PLACE = 3  # A turn may run one command a hundred times.
SUBAGENT_PENALTY = 1.5

Candidate = tuple[Entry, Passage]


class Found(NamedTuple):
    entry: Entry
    session: Passages
    passage: Passage
    score: float
    may_hold_secret: bool = False  # Only the session's files can tell.


class Wanted(NamedTuple):
    words: Sequence[str]
    workspace: str | None
    limit: int
    summaries: Sequence[Candidate]  # The user's own summaries, from the rule file.
    may_see: Callable[[Entry, Passage], bool] | None  # None for the user, who sees all.


def find(index: OpenIndex, wanted: Wanted) -> list[Found]:
    """The best first, and one for each kind in a turn. There are more than the limit if more match."""
    streams: list[Iterable[Candidate]] = [index.candidates(tier, wanted.words, wanted.workspace) for tier in TIERS]
    if may_see := wanted.may_see:
        streams = [(pair for pair in stream if may_see(*pair)) for stream in streams]
    found = [item for stream in (*streams, wanted.summaries) for item in _latest(index, stream, wanted)]
    newest_ms = max((item.passage.time_ms for item in found), default=0)

    def worth(item: Found) -> float:
        recency = ranking.recency(newest_ms - item.passage.time_ms)
        return item.score + recency - (SUBAGENT_PENALTY if item.session.header.is_subagent else 0)

    best: dict[object, Found] = {}
    for item in sorted(_without_copies(found), key=worth, reverse=True):
        best.setdefault(_place(item.entry, item.passage), item)
    is_there = cache(os.path.exists)
    return [item for item in best.values() if is_there(item.entry.location)]


def _place(entry: Entry, passage: Passage) -> object:
    return entry.location, passage.turn, passage.kind


def _latest(index: OpenIndex, candidates: Iterable[Candidate], wanted: Wanted) -> Iterator[Found]:
    """Those that match, until there are enough. A passage that a fork has copied takes room once."""
    places, in_fork = dict[object, int](), dict[Passage, bool]()
    secrets_of = cache(lambda entry: typed_secrets(index.prompts_of(entry)))
    strangers_of = cache(lambda entry: typed_strangers(index.prompts_of(entry)))
    for entry, logged in candidates:
        place = _place(entry, logged)
        if places.get(place, 0) >= PASSAGES_A_PLACE:
            continue
        passage, score = logged, ranking.score(wanted.words, logged)
        if score and wanted.may_see:
            passage = logged._replace(text=redact(logged.text, secrets_of(entry)))
            score = ranking.score(wanted.words, passage)
        if score and (session := index.fold_of(entry)):
            if passage not in in_fork or not (session.header.is_fork or in_fork[passage]):
                places[place] = places.get(place, 0) + 1
            in_fork[passage] = session.header.is_fork
            is_doubtful = bool(wanted.may_see) and any(token in passage.text for token in strangers_of(entry))
            yield Found(entry, session, passage, score, is_doubtful)
            if wanted.limit and len(places) > max(wanted.limit, CANDIDATES):
                return


def _without_copies(found: list[Found]) -> list[Found]:
    """A fork begins with its parent's turns. They are found where they were written."""
    first: dict[Passage, Found] = {}
    for item in sorted(found, key=lambda item: (item.session.header.is_fork, item.session.header.created_ms)):
        first.setdefault(item.passage, item)
    return [item for item in found if not item.session.header.is_fork or first[item.passage] is item]
