"""What `ab` does with each log: replay it under every policy, with the guard looking on. Many logs use every core."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from dshd.api.user_files import UserFiles
from dshd.base.codec import Json
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.costs.prices import Pricer
from dshd.costs.replay import Player, Replayed, Totals, events_in
from dshd.guard.history import History, Past, Stop
from dshd.platform.children import WORTH_PROCESSES_BYTES, map_in_processes
from dshd.router.graph.nodes import Graph
from dshd.router.router import Router
from dshd.scalpel.sweep.rehearsal import Sweeper
from dshd.sessions.tail import MALFORMED, UnreadableLogError
from dshd.store.originals import ScratchOriginals
from dshd.store.settings import Settings


class Policy(NamedTuple):
    preset: str
    ceiling: int | None = None


class Trial(NamedTuple):
    home: Home
    settings: Settings
    policies: Sequence[Policy]
    keeps_texts: bool


@dataclass
class Outcome:
    """Of one log."""

    totals: dict[Policy, Totals] = field(default_factory=dict)
    history: History | None = None  # None if the log cannot be read.
    stops: list[Stop] = field(default_factory=list)
    changed: list[Replayed] = field(default_factory=list)  # These two only if the trial keeps texts.
    swept: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


async def replay_all(trial: Trial, logs: Sequence[Path], on_progress: Callable[[], object]) -> list[Outcome]:
    """In the order of the logs."""
    outcomes: dict[Path, Outcome] = {}

    def take(log: Path, outcome: Outcome) -> None:
        outcomes[log] = outcome
        on_progress()

    sizes = {log: _size_of(log) for log in logs}
    if len(logs) > 1 and sum(sizes.values()) > WORTH_PROCESSES_BYTES:
        await map_in_processes(partial(_replay_batch, trial), sizes, take)
    else:
        await _replay_each(trial, logs, take)
    return [outcomes[log] for log in logs]


def _size_of(log: Path) -> int:
    try:
        return log.stat().st_size
    except OSError:
        return 0  # Its replay will say why.


def _replay_batch(trial: Trial, logs: list[Path]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    asyncio.run(_replay_each(trial, logs, lambda _, outcome: outcomes.append(outcome)))
    return outcomes


async def _replay_each(trial: Trial, logs: Sequence[Path], take: Callable[[Path, Outcome], None]) -> None:
    graph, pricer = UserFiles(trial.home).graph.current(), Pricer(trial.settings.ledger)
    for log in logs:
        try:
            take(log, await replay_log(trial, graph, pricer, log))
        except UnreadableLogError as error:
            take(log, Outcome(warnings=[str(tr("Skipped {message}", message=error.message))]))


async def replay_log(trial: Trial, graph: Graph, pricer: Pricer, log: Path) -> Outcome:
    """A fork's inherited results are replayed, as it can see them, but counted only for the session that made them."""
    home, settings, outcome = trial.home, trial.settings, Outcome({policy: Totals() for policy in trial.policies})
    header, cursor, inherited_seq, events = await events_in(log)

    def on_failure(event: str, error: BaseException) -> None:
        if not event.startswith("graph."):  # The files that a graph node read may be long gone.
            outcome.warnings.append(str(tr("Warning: {event}: {error!r}", event=event, error=error)))

    def player_for(policy: Policy) -> Player:
        own = msgspec.structs.replace(settings.router, preset=policy.preset)
        on_sweep = outcome.swept.append if trial.keeps_texts else None
        sweeper = Sweeper(home, policy.ceiling, settings.sweep.keep_requests, on_sweep) if policy.ceiling else None
        return Player(
            header, cursor, Router(own, graph, ScratchOriginals(home), on_failure, is_replay=True), pricer, sweeper
        )

    players = [(player_for(policy), totals) for policy, totals in outcome.totals.items()]
    past = Past(header, cursor, ScratchOriginals(home), settings.guard, pricer)
    for event in events:
        is_own = event.seq > inherited_seq
        for player, totals in players:
            try:
                replayed = await player.play(event, totals if is_own else Totals())
            except MALFORMED:
                continue
            if replayed and is_own and trial.keeps_texts:
                outcome.changed.append(replayed)
        try:
            past.apply(event, 0)
        except MALFORMED:
            continue
    outcome.history, outcome.stops = History(header, past.requests), past.stops
    return outcome
