"""Which passage comes first, and the part of it to show. No I/O."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

from dshd.search.passages import Passage
from dshd.search.query import lowered_for

WORTH = {"title": 3.2, "change": 1.2, "prompt": 3.0, "summary": 3.0, "answer": 2.6, "result": 1.6, "call": 1.2}
PARTIAL_WORTH = 30
HALF_AGE_MS = 30 * 86_400_000
HALF_LENGTH = 1000
SNIPPET_CHARS, LEAD_CHARS = 200, 50
WORD_CHARS = 20  # A snippet's end moves no further than this to keep a word whole.
PLACES_TRIED = 12

Span = tuple[int, int]


def score(words: Sequence[str], passage: Passage) -> float:
    """0 unless it has every word. Whole words count most, then who said them, their standing together, and brevity."""
    text = lowered_for(words, passage.text)
    if not all(word in text for word in words):
        return 0
    whole = sum(_stands_alone(word, text) for word in words) / len(words)
    together = len(words) > 1 and " ".join(words) in text
    return 3 * whole + WORTH[passage.kind] + 1.5 * together + HALF_LENGTH / (HALF_LENGTH + len(text))


def partial_score(weights: Mapping[str, float], passage: Passage) -> float:
    """0 unless it has one of the terms. How much of their weight it has counts far more than anything else."""
    text = lowered_for(list(weights), passage.text)
    own = [term for term in weights if term in text]
    return (
        PARTIAL_WORTH * sum(weights[term] for term in own) / sum(weights.values()) + score(own, passage) if own else 0
    )


def recency(age_ms: int) -> float:
    return HALF_AGE_MS / (HALF_AGE_MS + age_ms)


def _stands_alone(word: str, text: str) -> bool:
    """Chinese has no spaces, so only ASCII letters and digits make a word longer."""
    return any(not _is_joined(text, at) and not _is_joined(text, at + len(word)) for at in _places(word, text))


def _is_joined(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def _places(word: str, text: str) -> Iterator[int]:
    at = -len(word)
    for _ in range(PLACES_TRIED):
        if (at := text.find(word, at + len(word))) < 0:
            return
        yield at


def snippet(words: Sequence[str], text: str) -> tuple[str, list[Span]]:
    """The stretch that has most of the words, and where they stand in it."""
    spans = _spans(words, text)

    def variety(first: tuple[int, int, str]) -> tuple[int, bool]:
        ahead = spans[bisect_left(spans, first) : bisect_left(spans, (first[0] + SNIPPET_CHARS - LEAD_CHARS,))]
        near = {word for _, _, word in ahead}
        return len(near), not (_is_joined(text, first[0]) or _is_joined(text, first[1]))

    at, until, _ = max(spans, key=variety, default=(0, 0, ""))
    start = max(0, min(at - LEAD_CHARS, len(text) - SNIPPET_CHARS))
    start = text.find(" ", start, min(at, start + WORD_CHARS)) + 1 or start if start else 0
    end = max(until, start + SNIPPET_CHARS)
    space = text.rfind(" ", max(until, end - WORD_CHARS), end)
    if end < len(text) and space > 0:
        end = space
    shown = ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
    marks: list[Span] = []
    for first, last, _ in _spans(words, shown):
        if marks and first <= marks[-1][1]:
            marks[-1] = marks[-1][0], max(last, marks[-1][1])
        else:
            marks.append((first, last))
    return shown, marks


def _spans(words: Sequence[str], text: str) -> list[tuple[int, int, str]]:
    folded = lowered_for(words, text)
    # İ is lowered to two characters.
    origin = range(len(text)) if len(folded) == len(text) else [at for at, c in enumerate(text) for _ in c.lower()]
    return sorted((origin[at], origin[at + len(w) - 1] + 1, w) for w in words for at in _places(w, folded))
