"""Polls, heartbeats, and runs of lines that differ only in a time or a counter."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import median

from dshd.router.noise.found import MAX_LINE_CHARS, Noise, inside_runs, sounds_troubled
from dshd.router.output import Output

TIME = re.compile(
    r"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d/\w{3}/\d{4}:|(?:\w{3},? )?\b[A-Z][a-z]{2} +\d\d? |\b[IWE]\d{4} )?"
    r"(?<!\d)\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[-+]\d\d:?\d\d| [AP]M)?"
    r"|\b1\d{9}(?:\d{3}|\.\d+)?\b|^\[\s*\d+\.\d+\]"
    r"|\b(?:\d+h)?\d+m ?\d+s\b"
)
# An id, an address, or a number with its unit. A number inside a name, as in `file_12`, is part of the wording.
SLOT = re.compile(
    r"(?P<id>\b(?=[a-f-]{0,40}\d)[0-9a-f]{8}[0-9a-f-]*\b|\b\d+(?:\.\d+){3}(?::\d+)?)"
    r"|(?<![\w.])(?<!\w-)(?P<number>\d{1,15}(?:\.\d+)?)"
    r"(?P<unit> ?(?:[mµn]?s|sec(?:ond)?s?|min(?:ute)?s?|%|秒))?(?![\w]|\.\w)",
    re.ASCII,
)
HEARTBEAT = re.compile(
    r"health(?:z|[ _-]?check)|/(?:health|ping|ready|live|status|metrics)|heart[ _-]?beat"
    r"|keep[ _-]?alive|probe|心跳|健康检查",
    re.IGNORECASE,
)
WAIT = re.compile(
    r"\b(?:poll|wait|retry|still \w+)(?:ing|ed)?\b|progress|ing [\w ]*\x01/\x01|等待|轮询|重试", re.IGNORECASE
)
WORDS = re.compile(r"[^\W\d_]{2}\W+[^\W\d_]{2}|[\u4e00-\u9fff]{2}|[a-z]{4}ing\b|heartbeat|tick", re.IGNORECASE)
CLOCK = re.compile(r"(?<!\d)(\d\d?):(\d\d):(\d\d)(?![\d:])")
WITHOUT_HEX = str.maketrans("", "", "0123456789abcdef. ")
DAY_S = 86_400
MIN_LINES = 8
MAX_STATES = 3
USUAL_SHARE = 0.6
OUTLIER_RATIO = 5


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    alike: defaultdict[str, dict[int, list[re.Match[str]]]] = defaultdict(dict)
    # A rough first sorting, as most output has no two lines alike and the patterns are slow.
    rough = {at: text.translate(WITHOUT_HEX) for at in lines if len(text := output.plain[at]) < MAX_LINE_CHARS}
    counts = Counter(rough.values())
    for at, kind in rough.items():
        if counts[kind] >= MIN_LINES / 2 and not _is_listed(output, at):
            text = output.plain[at]
            untimed = TIME.sub("\0", text)
            alike[SLOT.sub("\x01", untimed).rstrip(". ")][at] = list(SLOT.finditer(untimed))
    kinds: dict[int, Hashable] = {}
    nouns: dict[int, str] = {}
    for wording, slots in alike.items():
        if len(slots) >= MIN_LINES and WORDS.search(wording):
            is_heartbeat = bool(HEARTBEAT.search(wording)) and not sounds_troubled(wording)
            is_poll = is_heartbeat or bool(WAIT.search(wording))
            states = _states(
                list(slots.values()), is_poll=is_poll, is_heartbeat=is_heartbeat, is_logged="\0" in wording
            )
            silences = _silences([output.plain[at] for at in slots])
            kinds |= {at: (wording, state, gaps) for at, state, gaps in zip(slots, states, silences, strict=False)}
            nouns |= dict.fromkeys(slots, "status line" if is_poll else "repeated line")
    yield from (Noise(at, nouns[at]) for at in inside_runs(dict(sorted(kinds.items()))))


def _is_listed(output: Output, at: int) -> bool:
    """A row, or a line of a longer record: a field of an item, a frame of a trace."""
    text = output.plain[at]
    if text.startswith(('{"', "[{")) and not re.search(r'"(?:level|msg|message|severity)"', text):
        return True
    return at in output.rows or text.endswith((",", ";", "{")) or len(output.record_at[at].lines) > 2


def _states(
    lines: list[list[re.Match[str]]], *, is_poll: bool, is_heartbeat: bool, is_logged: bool
) -> list[tuple[Hashable, ...]]:
    """For each line, what its numbers say that is more than a count. Nothing, if they are data."""
    columns: list[Sequence[Hashable]] = []
    counters = 0
    for slots in zip(*lines, strict=True):
        texts = [slot[0] for slot in slots]
        if len(set(texts)) == 1:
            continue
        values = [float(slot["number"] or 0) for slot in slots]
        is_time = all(slot["unit"] for slot in slots)
        if slots[0]["number"] and (gaps := _gaps_in_count(values, is_time)) is not None:
            counters += not is_time
            columns.append(gaps)
        elif not is_time and _is_status(texts) and (is_poll or is_logged):
            columns.append(texts)
        elif is_heartbeat or (is_poll and is_time):  # In a wait, any other number or id says what is waited for.
            highest = median(values) * OUTLIER_RATIO
            columns.append([at if value > highest else None for at, value in enumerate(values)])
        else:
            return []
    if counters > 1 and not is_poll:
        return []  # One depends on the other, so this is a table of values.
    return list(zip(*columns, strict=True)) if columns else [()] * len(lines)


def _gaps_in_count(values: list[float], is_time: bool) -> Sequence[Hashable] | None:
    """For a counter or a clock: how often it has jumped so far, so that the lines on both sides of a jump stay."""
    steps = [after - before for before, after in pairwise(values)]
    if is_time:
        return [0] * len(values) if min(steps) >= 0 else None
    usual, count = Counter(steps).most_common(1)[0]
    if not usual or not usual.is_integer() or count < len(steps) * 0.9:
        return None
    return [0, *accumulate(step != usual for step in steps)]


def _is_status(texts: list[str]) -> bool:
    counts = Counter(texts)
    is_steady = sum(before != after for before, after in pairwise(texts)) < len(texts) / 4
    return is_steady or len(counts) <= MAX_STATES or max(counts.values()) >= len(texts) * USUAL_SHARE


def _silences(texts: list[str]) -> Sequence[int]:
    """For each line, how often the clock has jumped so far."""
    clocks = [CLOCK.search(text) for text in texts]
    seconds = [int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3]) if clock else 0 for clock in clocks]
    steps = [(after - before) % DAY_S for before, after in pairwise(seconds)]
    longest = OUTLIER_RATIO * max(1, median(steps))
    return [0, *accumulate(step > longest for step in steps)]
