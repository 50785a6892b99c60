"""What a logged request would have used, had less been sent. No I/O."""

from typing import NamedTuple

from dshd.sessions.usage import Usage


class Saving(NamedTuple):
    """In one request."""

    old: int  # In text that the request before had sent.
    new: int
    cold: int  # Text that a sweep has just moved, and that so has to be read afresh.


def usage_with(saving: Saving, logged: Usage, sent_before: int) -> Usage:
    """Old text is saved at the price that it really had: as a miss where the logged request was cold."""
    warm = min(1.0, logged.cache_read / sent_before) if sent_before else 0.0
    hit = max(0, logged.cache_read - round(saving.old * warm))
    hit -= min(hit, round(saving.cold * warm))
    prompt = max(hit, logged.prompt - saving.old - saving.new)
    written = round((prompt - hit) * logged.cache_write / max(1, logged.missed))
    return Usage(prompt - hit - written, hit, written, logged.output)
