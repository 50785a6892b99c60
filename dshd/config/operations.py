"""The `config` operation."""

from collections.abc import Sequence
from typing import Any

from dshd.config.messages import Config, ShowConfig
from dshd.store.lastgood import LastGood
from dshd.store.settings import Settings


async def config(file: LastGood[Settings], user_files: Sequence[LastGood[Any]], _request: ShowConfig) -> Config:
    for other in user_files:
        other.current()
    settings = file.current()
    return Config(
        file=str(file.path),
        preset=settings.router.preset,
        ceiling=settings.sweep.ceiling_tokens,
        keep_requests=settings.sweep.keep_requests,
        notes=settings.inject.enabled,
        currency=settings.ledger.currency,
        loops=settings.guard.repeated_calls,
        repeats=settings.guard.repeated_text,
        rate=settings.ledger.yuan_per_dollar,
        notices=settings.notices,
        errors=[other.error.details for other in user_files if other.error],
    )
