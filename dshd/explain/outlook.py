"""The dear moments ahead of a session: DSH's compaction, and a cache that has expired. No I/O."""

from dshd.base.language import tr
from dshd.base.money import MONEY_DIGITS, Rates
from dshd.base.text import money
from dshd.costs.caches import Silence
from dshd.explain.causes import duration_in_words
from dshd.health.heartbeats import CompactionSettings
from dshd.scalpel.messages import Outlook
from dshd.sessions.session import Session
from dshd.sessions.usage import Model

# DSH's own defaults.
THRESHOLD_RATIO = 0.8
HEADROOM_TOKENS = 65_536


def compacts_at(session: Session, settings: CompactionSettings) -> int | None:
    """At a share of the window, or sooner if an answer and the summary would not fit beside that."""
    if not (settings.auto and session.window_tokens and session.settings):
        return None
    own = [policy for policy in settings.model_policies if Model(policy.provider, policy.model) == session.model]
    policies = [*own, settings]
    ratio = next((one.threshold_ratio for one in policies if one.threshold_ratio), THRESHOLD_RATIO)
    headroom = next((one.headroom_tokens for one in policies if one.headroom_tokens is not None), HEADROOM_TOKENS)
    for_answer = session.settings.config.max_tokens
    room = session.window_tokens - (for_answer if isinstance(for_answer, int) else 0) - headroom
    return min(int(session.window_tokens * ratio), room) if room > 0 else None


def outlook(tokens: int, threshold: int | None, silence: Silence, rates: Rates | None) -> Outlook:
    """`tokens` is the size of the next request."""
    result = Outlook(threshold, is_cold=silence.has_cooled)
    if threshold and tokens < threshold:
        result.compaction = tr(
            "DSH compacts at about {threshold:,} tokens. This session is at {share:.0%} of that, with ~{left:,} to go.",
            threshold=threshold,
            share=tokens / threshold,
            left=threshold - tokens,
        )
    elif threshold:
        result.compaction = tr(
            "DSH compacts at about {threshold:,} tokens, so it will probably do so before the next request.",
            threshold=threshold,
        )
    if rates:
        result.warm_cost = round(tokens * rates.hit, MONEY_DIGITS)
        result.next_cost = round(tokens * rates.write, MONEY_DIGITS) if result.is_cold else result.warm_cost
    if result.is_cold:
        result.cache = _cold_in_words(result, silence, rates)
    return result


def _cold_in_words(result: Outlook, silence: Silence, rates: Rates | None) -> str:
    pause_ms, lifetime = silence
    cold = tr("After {pause}, the cache has probably expired", pause=duration_in_words(pause_ms))
    if lifetime.pauses:
        lasted = duration_in_words(lifetime.gone_ms)
        cold = tr("{cold} (in your logs it lasts less than {lasted})", cold=cold, lasted=lasted)
    if not rates:
        return tr("{cold}, so a drop or a sweep is free now.", cold=cold)
    return tr(
        "{cold}. The next message will cost {amount} instead of {warm}, and a drop or a sweep is free now.",
        cold=cold,
        amount=money(result.next_cost or 0.0, rates.currency),
        warm=money(result.warm_cost or 0.0, rates.currency),
    )
