"""Replace long runs of lines that the model can already see with pointers to them. No I/O."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, islice

from dshd.router.draft import Draft, FoldedRun
from dshd.router.fold.cache import MIN_ANCHOR_CHARS, LineIndex, Place, Source, ToolCache
from dshd.router.fold.pointers import anchor, ends, numbered_span, pointer
from dshd.router.lines import MARK
from dshd.router.output import Output
from dshd.sessions.results import HOST_LINE

MIN_RUN_LINES = 5
MIN_RUN_CHARS = 220  # About twice a pointer.
LONG_RUN_CHARS = 400  # This much is worth folding however few lines it is.
MIN_REPEAT_LINES = 8  # Within one result, short echoes are just what code looks like.
MAX_NAMESAKES = 16
MAX_RIVALS = 50
MAX_ENDINGS = 4


@dataclass(frozen=True, slots=True)
class Match:
    count: int
    start: int
    source: Source
    source_start: int


def fold_seen(draft: Draft, own: Source, output: Output, cache: ToolCache, visible: Callable[[Source], bool]) -> None:
    """Fold runs that stand in earlier results or writes."""
    bodies, index, end = draft.lines.bodies, cache.index, 0
    for at in compress(range(len(bodies)), map(index.__contains__, bodies)):
        places = at >= end and draft.free[at] and [place for place in index.get(bodies[at], ()) if visible(place[0])]
        match = _longest(draft, at, places, own) if places else None
        if not match:
            continue
        for part in _findable_parts(draft, output, match):
            if which := _which(part, cache, visible):
                _fold(draft, own, part, which)
        end = match.start + match.count


def fold_repeats(draft: Draft, own: Source, output: Output) -> None:
    """Fold runs that stand earlier in this result. It goes last, so that it points only at lines that are kept."""
    bodies, index, at = draft.lines.bodies, LineIndex(), 0
    if not _has_repeats(bodies):
        return
    while at < len(bodies):
        if len(bodies[at]) < MIN_ANCHOR_CHARS or not draft.free[at]:
            at += 1
            continue
        places = index.get(bodies[at])
        match = _longest(draft, at, places, own) if places else None
        if match and match.count >= MIN_REPEAT_LINES:
            for part in _repeats_in(draft, output, match):
                _fold(draft, own, part, "")
        end = max(at + 1, match.start + match.count if match else 0)
        index.add(own, filter(draft.free.__getitem__, range(at, end)), bodies)
        at = end


def _has_repeats(bodies: list[str]) -> bool:
    """Whether any run that is long enough stands twice. Most results have none, and this finds that out quickly."""
    if len(set(bodies)) > len(bodies) - MIN_REPEAT_LINES:
        return False
    runs = list(zip(*(bodies[start:] for start in range(MIN_REPEAT_LINES)), strict=False))
    return len(set(runs)) < len(runs)


def _repeats_in(draft: Draft, output: Output, match: Match) -> list[Match]:
    if match.count > match.start - match.source_start:  # It overlaps its own copy, so it just repeats the lines above.
        return [match] if _worthwhile(draft, match) else []
    return [part for part in _findable_parts(draft, output, match) if part.count >= MIN_REPEAT_LINES]


def _findable_parts(draft: Draft, output: Output, match: Match) -> list[Match]:
    """The parts of a run that are worth a pointer, each from a line with words in it to another.

    Outside a file view, a part takes in only whole records, and not the heading of the line that follows the run.
    """
    if not _worthwhile(draft, match):
        return []
    assert match.source.lines
    start, end, bodies = match.start, match.start + match.count, draft.lines.bodies
    is_numbered = draft.lines.numbers[start] and numbered_span(match.source.lines, match.source_start, match.count)
    if is_numbered and any(map(anchor, bodies[start:end])) and not _could_be_mistaken(match, match.source):
        return [match]  # Its numbers say where it ends, so it can take in a closing bracket too.
    spans = [(start, end)] if output.purpose.kind == "view" else _between_records(output, start, end)
    parts: list[Match] = []
    for span in spans:
        lasts = list(islice((at for at in reversed(range(*span)) if anchor(bodies[at])), MAX_ENDINGS))
        first = next((at for at in range(*span) if anchor(bodies[at])), 0)
        # If the words would fit other text in the source too, an earlier last line may tell them apart.
        options = (Match(last - first + 1, first, match.source, match.source_start + first - start) for last in lasts)
        parts += islice((part for part in options if not _could_be_mistaken(part, part.source)), 1)
    return [part for part in parts if _worthwhile(draft, part)]


def _between_records(output: Output, start: int, end: int) -> list[tuple[int, int]]:
    """Nothing is lost by a fold, so a long record may be entered, as long as its first line is shown."""
    opening, headings = output.record_at[start], []
    if not opening.is_long and any(output.plain[at].strip() for at in range(opening.lines.start, start)):
        start = opening.lines.stop
    following = next((at for at in range(end, len(output.lines)) if output.plain[at].strip()), None)
    if following is not None and not HOST_LINE.match(output.plain[following]):
        record = output.record_at[following]
        end = end if record.is_long else min(end, record.lines.start)
        headings = sorted(at for at in {*record.headings, record.lines.start} if start <= at < end)
    return list(zip([start, *(at + 1 for at in headings)], [*headings, end], strict=True))


def _fold(draft: Draft, own: Source, match: Match, which: str) -> None:
    count, start, source, source_start = match.count, match.start, match.source, match.source_start
    draft.replace(start, count, pointer(own, start, count, source, source_start, which))
    draft.runs.append(FoldedRun(start, count, None if source is own else source.key, source_start))


def _worthwhile(draft: Draft, match: Match) -> bool:
    """Long runs only: a file view in confetti is harder to read than it is cheap."""
    size = draft.size(range(match.start, match.start + match.count))
    return size >= (MIN_RUN_CHARS if match.count >= MIN_RUN_LINES else LONG_RUN_CHARS)


def _longest(draft: Draft, at: int, places: list[Place], own: Source) -> Match | None:
    best = None
    for source, source_at in places:
        match = _grow(draft, at, source, source_at, source is own)
        if match and (best is None or match.count >= best.count):  # Of equals, the most recent.
            best = match
    return best


def _grow(draft: Draft, at: int, source: Source, source_at: int, is_own: bool) -> Match | None:
    """The run through one matching line. Numbers, where shown, count on by one, so a range can stand for them."""
    assert source.lines
    bodies, numbers, free, theirs = draft.lines.bodies, draft.lines.numbers, draft.free, source.lines.bodies
    shift, first_number = source_at - at, numbers[at] and numbers[at] - at
    numbered = bool(numbers[at])

    def same(line: int) -> bool:
        return (
            bodies[line] == theirs[line + shift]
            and free[line]
            and numbers[line] == (first_number + line if numbered else 0)
            and not bodies[line].startswith(MARK)
            and (not is_own or (free[line + shift] and draft.shown[line + shift] == draft.lines.raw[line + shift]))
        )

    if not same(at):
        return None
    start, end = at, at + 1
    limit = min(len(bodies), len(theirs) - shift)
    while end < limit and same(end):
        end += 1
    while start > max(0, -shift) and same(start - 1):
        start -= 1
    return Match(end - start, start, source, start + shift)


def _which(match: Match, cache: ToolCache, visible: Callable[[Source], bool]) -> str | None:
    """The word that singles the source out from other reads of the same file, or None if no word would."""
    passed_source = False
    for other in reversed(cache.namesakes(match.source)[-MAX_NAMESAKES:]):
        if other is match.source:
            passed_source = True
        elif visible(other) and _could_be_mistaken(match, other):
            return "latest" if passed_source else None
    return "earlier"


def _could_be_mistaken(match: Match, other: Source) -> bool:
    """Whether `other` has a run that fits the pointer's description, with different lines inside."""
    lines, theirs, start, count = match.source.lines, other.lines, match.source_start, match.count
    if not (lines and theirs):
        return False
    run = lines.bodies[start : start + count]
    if numbered_span(lines, start, count):
        candidates = _positions(theirs.numbers, lines.numbers[start])
    else:
        other.quotes = other.quotes or list(map(anchor, theirs.bodies))
        candidates = _positions(other.quotes, anchor(run[0]))
    for rival in (theirs.bodies[at : at + count] for at in islice(candidates, MAX_RIVALS)):
        if len(rival) == count and rival != run and ends(rival) == ends(run):
            return True
    return False


def _positions(items: Sequence[object], wanted: object) -> Iterator[int]:
    at = -1
    with suppress(ValueError):
        while True:
            at = items.index(wanted, at + 1)
            yield at
