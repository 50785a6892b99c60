"""Which of a workspace's recent works a new session is told of. No I/O."""

from collections.abc import Sequence
from typing import NamedTuple

from dshd.base.clock import DAY_MS
from dshd.continuity.changes import Effort
from dshd.continuity.work import Work

RIVAL_WITHIN_MS = DAY_MS  # Work that has lain for longer while other work went on was given up.
RIVALS = 4


class Choice(NamedTuple):
    work: Work
    other: Work | None = None  # It could be meant too.


def choose(works: Sequence[Work]) -> Choice | None:
    """The latest work that was cut short, or else the latest. Effort counts first, so a question displaces none."""
    ranked = sorted(works, key=lambda work: (work.effort, work.time_ms), reverse=True)
    if not ranked:
        return None
    latest = ranked[0]
    recent = [w for w in ranked if w.effort == Effort.WORKED and latest.time_ms - w.time_ms <= RIVAL_WITHIN_MS]
    unfinished = [
        work
        for at, work in enumerate(recent)
        if work.is_open and not any(_goes_on(later, work) for later in recent[:at])
    ]
    chosen = next((work for work in unfinished if not work.finished), latest)
    return Choice(chosen, next((work for work in (latest, *unfinished) if work is not chosen), None))


def _goes_on(later: Work, earlier: Work) -> bool:
    """One with no task of its own said only "continue"."""
    return later.goal in ("", earlier.goal) or not set(later.changed).isdisjoint(earlier.changed or earlier.read)
