"""Why a request cost far more than those around it, in words. No I/O."""

from collections.abc import Sequence

from dshd.base.keys import heading
from dshd.base.language import tr
from dshd.explain.trace import Priced

NEIGHBOURS = 3  # On each side.
FAR_MORE = 3  # Times their median.
SUBJECT_CHARS = 60


def add_reasons(requests: Sequence[Priced]) -> None:
    costs = [request.row.cost or 0.0 for request in requests]
    for at, request in enumerate(requests):
        around = costs[max(0, at - NEIGHBOURS) : at] + costs[at + 1 : at + 1 + NEIGHBOURS]
        usual = sorted(around)[(len(around) - 1) // 2] if around else 0.0
        request.row.reason = None  # It may have had one before those after it came.
        if usual and costs[at] >= FAR_MORE * usual:
            why = _largest_part(request, is_first=at == 0)
            request.row.reason = tr("{times:,.0f} times those around it: {why}", times=costs[at] / usual, why=why)


def _largest_part(request: Priced, *, is_first: bool) -> str:
    usage, rates, cold = request.usage, request.rates, request.row.cold
    cold_tokens = cold.tokens if cold else 0
    new_tokens, answer_tokens = usage.missed - cold_tokens, usage.output - request.reasoning_tokens
    parts = [
        (request.reasoning_tokens * rates.output, tr("~{n:,} tokens of reasoning", n=request.reasoning_tokens)),
        (answer_tokens * rates.output, tr("~{n:,} tokens of answer and arguments", n=answer_tokens)),
        (new_tokens * rates.write, _new_text(request, new_tokens, is_first=is_first)),
        (cold_tokens * rates.write, tr("~{n:,} tokens went cold", n=cold_tokens)),
        (
            usage.cache_read * rates.hit,
            tr("{n:,} tokens from the cache of {model}", n=usage.cache_read, model=request.row.model),
        ),
    ]
    return max(parts, key=lambda part: part[0])[1]


def _new_text(request: Priced, tokens: int, *, is_first: bool) -> str:
    largest = request.largest_new
    if largest and largest.tokens * 2 > tokens:
        source = (
            heading(f"{largest.kind} {largest.subject}", SUBJECT_CHARS) if largest.part == "tool" else tr("the prompt")
        )
        return tr("~{n:,} new tokens, most of them from {source}", n=tokens, source=source)
    return tr("the first request, of {n:,} new tokens", n=tokens) if is_first else tr("~{n:,} new tokens", n=tokens)
