"""What is known of each provider's prompt cache, and whether a request found it expired. No I/O."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from dshd.base.clock import HOUR_MS, MINUTE_MS
from dshd.index.spending import Pause
from dshd.scalpel.plan import Plan
from dshd.sessions.billing import Billed
from dshd.sessions.session import Session
from dshd.sessions.usage import Model

LEAST_WARM_SHARE = 0.7  # Sizes are estimates, so hits for this much of a text count as hits for all of it.
ENOUGH_TO_LEARN = 3  # Pauses that a lifetime explains and the provider's usual one does not.


class CacheFacts(NamedTuple):
    block_tokens: int  # Hits are rounded down to this.
    lifetime_ms: int  # After this long without use, a prefix may be gone.
    gone_ms: int  # After this long, it probably is.


# From each maker's guide to its cache. DeepSeek's says hours to days, and OpenAI's five minutes to an hour.
DEEPSEEK = CacheFacts(64, HOUR_MS, 12 * HOUR_MS)
ANTHROPIC = CacheFacts(1, 5 * MINUTE_MS, 6 * MINUTE_MS)
OPENAI = CacheFacts(128, HOUR_MS, HOUR_MS)
UNKNOWN = CacheFacts(128, HOUR_MS, 12 * HOUR_MS)


@lru_cache(maxsize=64)
def cache_of(model: Model) -> CacheFacts:
    """Claude's cache is the same whoever sells it."""
    if "claude" in model.name.lower():
        return ANTHROPIC
    if model.provider.startswith(("openai", "azure")):
        return OPENAI
    return DEEPSEEK if model.is_deepseeks else UNKNOWN


class Lifetime(NamedTuple):
    gone_ms: int
    pauses: int = 0  # How many of the user's own it was learnt from.


class Silence(NamedTuple):
    """The time since a session's last request."""

    length_ms: int
    lifetime: Lifetime

    @property
    def has_cooled(self) -> bool:
        """Whether the provider has probably forgotten the session."""
        return self.length_ms >= self.lifetime.gone_ms


def lifetime_of(model: Model, every_pause: Iterable[Pause]) -> Lifetime:
    """The length that best parts the pauses after which the cache was warm from those after which it was not."""

    def cache_name(one: Model) -> tuple[str, CacheFacts]:
        return "" if one.is_deepseeks else one.provider, cache_of(one)

    own = cache_name(model)
    pauses = sorted((pause.length_ms, pause.was_warm) for pause in every_pause if cache_name(pause.model) == own)
    usual = cache_of(model).gone_ms
    usual_mistakes = sum(was_warm == (length >= usual) for length, was_warm in pauses)
    mistakes = sum(was_warm for _, was_warm in pauses)
    candidates = []
    for length, was_warm in pauses:
        candidates.append((mistakes, -length))
        mistakes += -1 if was_warm else 1
    if pauses:
        candidates.append((mistakes, -max(usual, 2 * pauses[-1][0])))  # It has outlasted them all.
    fewest, negated_length = min(candidates, default=(0, 0))
    return Lifetime(-negated_length, len(pauses)) if usual_mistakes - fewest >= ENOUGH_TO_LEARN else Lifetime(usual)


def warm_share(request: Billed, last: Billed | None) -> float:
    """How much of the last prompt this request read from the cache."""
    sent = last.usage.prompt if last else 0
    is_all = request.usage.cache_read > max(0, sent - 2 * cache_of(request.model).block_tokens)
    return 1.0 if is_all or not sent else request.usage.cache_read / sent


def was_cold_anyway(request: Billed, last: Billed, before: Plan, after: Plan, session: Session) -> bool:
    """Whether the first request after a cut would have missed the cache without it.

    A provider stores a prefix where a request ends, so a miss on one ahead of the cut shows that the cache had expired.
    With no such prefix, only a long pause does.
    """
    cache, hits = cache_of(request.model), request.usage.cache_read
    untouched = session.surface[: after.first_change(before, session)]
    sizes = list(accumulate(map(after.tokens_of, untouched), initial=session.schema_tokens))
    ends = (at for at, message in enumerate(untouched) if message.part == "answer" and message.seq <= last.seq)
    stored = max((sizes[at] for at in ends if untouched[at] not in after.left_out), default=0)
    if request.model.label != last.model.label or hits < LEAST_WARM_SHARE * stored - cache.block_tokens:
        return True
    # Other sessions can keep the standing context warm.
    standing = session.schema_tokens + sum(message.tokens for message in untouched if message.part == "standing")
    return request.time_ms - last.time_ms >= cache.lifetime_ms and LEAST_WARM_SHARE * hits <= standing
