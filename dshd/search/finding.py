"""Choose and rank the hits of one query, while the index is open."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from dshd.continuity.secrets import redact
from dshd.platform.spelling import identity, is_windows
from dshd.search import ranking
from dshd.search.audience import typed_secrets, typed_strangers
from dshd.search.database import OpenIndex, Scope
from dshd.search.passages import Passage, Passages
from dshd.search.query import lowered
from dshd.search.terms import terms_of
from dshd.sessions.entries import Entry

CANDIDATES = 30  # Of each tier. With more hits than that, or than the limit, the latest are ranked.
PASSAGES_A_PLACE = 3  # A turn may run one command a hundred times.
HITS_A_SESSION = 3  # More are shown only where no other session has any.
RANKED_A_SESSION = 8
SUBAGENT_PENALTY = 1.5
WORDED_TIERS = ("said", "ran")
PASSAGES_A_TERM = 3000
PARTIAL_CANDIDATES = 300
LEAST_OF_BEST = 0.5  # The share of the best partial match's weight that another needs.

Candidate = tuple[Entry, Passage]
Scorer = Callable[[Passage], float]


class Found(NamedTuple):
    entry: Entry
    session: Passages
    passage: Passage
    score: float
    may_hold_secret: bool = False  # Only the session's files can tell.


class Wanted(NamedTuple):
    words: Sequence[str]
    scope: Scope
    files: Sequence[str]
    limit: int
    summaries: Sequence[Candidate]  # The user's own summaries, from the rule file.
    may_see: Callable[[Entry, Passage], bool] | None  # None for the user, who sees all.


class Matches(NamedTuple):
    found: list[Found]  # The best first, and one for each kind in a turn. There are more than the limit if more match.
    terms: Sequence[str]  # What to mark in them.
    score: Scorer
    is_partial: bool = False


def find(index: OpenIndex, wanted: Wanted) -> Matches:
    changes = _changes(index, wanted) if wanted.files else None
    if not wanted.words:
        return Matches(_ranked(index, [lambda: changes or []], wanted, lambda _: 1.0), [], lambda _: 1.0)
    sessions = {entry for entry, _ in changes or ()}

    def among(candidates: Iterable[Candidate]) -> Iterable[Candidate]:
        return candidates if changes is None else (pair for pair in candidates if pair[0] in sessions)

    def in_tier(tier: str) -> Iterable[Candidate]:
        return among(index.candidates(tier, wanted.words, wanted.scope))

    score = partial(ranking.score, wanted.words)
    streams = [*(partial(in_tier, tier) for tier in WORDED_TIERS), partial(among, wanted.summaries)]
    found, terms = _ranked(index, streams, wanted, score), terms_of(wanted.words)
    is_one_name = len(wanted.words) == 1 and wanted.words[0].isascii()
    if found or is_one_name or not terms:
        return Matches(found, wanted.words, score)
    weights, numbers = _partial_matches(index, terms, wanted.scope)
    score = partial(ranking.partial_score, weights)
    found = _ranked(index, [lambda: among(index.numbered(numbers, wanted.scope))], wanted, score)
    return Matches(found, terms, score, is_partial=bool(found))


def page_of(found: Sequence[Found], limit: int) -> list[Found]:
    """Each session's hits together, and the session with the best one first."""
    seen: Counter[Entry] = Counter()
    first: list[Found] = []
    further: list[Found] = []
    for item in found:
        seen[item.entry] += 1
        (first if seen[item.entry] <= HITS_A_SESSION else further).append(item)
    order = {entry: at for at, entry in enumerate(seen)}
    return sorted([*first, *further][: limit or None], key=lambda item: order[item.entry])


def _changes(index: OpenIndex, wanted: Wanted) -> list[Candidate]:
    """Under the first spelling that any session changed. A relative path is how a whole one ends."""
    for path in wanted.files:
        ending = "/" + path.replace("\\", "/").removeprefix("./").lstrip("/")
        candidates = _visible(index.candidates("changed", [lowered(ending.rpartition("/")[2])], wanted.scope), wanted)
        if changes := [(entry, passage) for entry, passage in candidates if _ends_with(passage.text, ending)]:
            return changes
    return []


def _ends_with(path: str, ending: str) -> bool:
    return f"/{identity(path)}".endswith(ending.lower()) if is_windows(path) else path.endswith(ending)


def _partial_matches(index: OpenIndex, terms: Sequence[str], scope: Scope) -> tuple[dict[str, float], list[int]]:
    """Each term's weight, which is greater the rarer it is, and the passages that have most of that."""
    weights: dict[str, float] = {}
    totals: defaultdict[int, float] = defaultdict(float)
    for term in terms:
        numbers = [number for tier in WORDED_TIERS for number in index.numbers_with(tier, term, scope, PASSAGES_A_TERM)]
        weights[term] = weight = math.log(2 + PASSAGES_A_TERM / max(1, len(numbers)))
        for number in numbers:
            totals[number] += weight
    least = LEAST_OF_BEST * max(totals.values(), default=0)
    best = sorted((-total, number) for number, total in totals.items() if total >= least)
    return weights, [number for _, number in best[:PARTIAL_CANDIDATES]]


def _visible(candidates: Iterable[Candidate], wanted: Wanted) -> Iterable[Candidate]:
    may_see = wanted.may_see
    return (pair for pair in candidates if may_see(*pair)) if may_see else candidates


def _ranked(
    index: OpenIndex, streams: Sequence[Callable[[], Iterable[Candidate]]], wanted: Wanted, score: Scorer
) -> list[Found]:
    found: list[Found] = []
    for stream in streams:
        latest = list(
            _latest(index, _visible(stream(), wanted), wanted, score, RANKED_A_SESSION if wanted.limit else math.inf)
        )
        places = Counter(entry for entry, _, _ in {_place(item.entry, item.passage) for item in latest})
        if places.total() <= wanted.limit and RANKED_A_SESSION in places.values():  # Those sessions may fill the page.
            latest = list(_latest(index, _visible(stream(), wanted), wanted, score, wanted.limit + 1))
        found += latest
    newest_ms = max((item.passage.time_ms for item in found), default=0)

    def worth(item: Found) -> float:
        recency = ranking.recency(newest_ms - item.passage.time_ms)
        return item.score + recency - (SUBAGENT_PENALTY if item.session.header.is_subagent else 0)

    # A title is mostly made of the first prompt.
    with_prompt = {item.entry for item in found if item.passage.kind == "prompt"}
    best: dict[object, Found] = {}
    for item in sorted(_without_copies(found), key=worth, reverse=True):
        if item.passage.kind != "title" or (item.passage.text == item.session.title and item.entry not in with_prompt):
            best.setdefault(_place(item.entry, item.passage), item)
    is_there = cache(os.path.exists)
    return [item for item in best.values() if is_there(item.entry.location)]


def _place(entry: Entry, passage: Passage) -> tuple[Entry, int, str]:
    return entry, passage.turn, passage.kind


def _latest(
    index: OpenIndex, candidates: Iterable[Candidate], wanted: Wanted, score_of: Scorer, most_a_session: float
) -> Iterator[Found]:
    """Those that match, until there are enough. A passage that a fork has copied takes room once."""
    places, by_session, in_fork = Counter[object](), Counter[Entry](), dict[Passage, bool]()
    secrets_of = cache(lambda entry: typed_secrets(index.prompts_of(entry)))
    strangers_of = cache(lambda entry: typed_strangers(index.prompts_of(entry)))
    room = max(wanted.limit, CANDIDATES) if wanted.limit else math.inf
    for entry, logged in candidates:
        place = _place(entry, logged)
        if places[place] >= PASSAGES_A_PLACE or (by_session[entry] >= most_a_session and not places[place]):
            continue
        passage, score = logged, score_of(logged)
        if score and wanted.may_see:
            passage = logged._replace(text=redact(logged.text, secrets_of(entry)))
            score = score_of(passage)
        if score and (session := index.fold_of(entry)):
            if passage not in in_fork or not (session.header.is_fork or in_fork[passage]):
                places[place] += 1
                if places[place] == 1:
                    by_session[entry] += 1
                    room -= 1 if by_session[entry] <= HITS_A_SESSION else 0
            in_fork[passage] = session.header.is_fork
            is_doubtful = bool(wanted.may_see) and any(token in passage.text for token in strangers_of(entry))
            yield Found(entry, session, passage, score, is_doubtful)
            if room < 0:
                return


def _without_copies(found: list[Found]) -> list[Found]:
    """A fork begins with its parent's turns. They are found where they were written."""
    first: dict[Passage, Found] = {}
    for item in sorted(found, key=lambda item: (item.session.header.is_fork, item.session.header.created_ms)):
        first.setdefault(item.passage, item)
    return [item for item in found if not item.session.header.is_fork or first[item.passage] is item]
