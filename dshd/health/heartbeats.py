"""What the shim in each DSH process has reported of itself."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec

from dshd.base import codec
from dshd.base.messages import Shape
from dshd.base.paths import Home
from dshd.platform.processes import has_run_since

SLACK_S = 3  # The shim touches its file at most once a second.


class CompactionPolicy(Shape):
    provider: str = ""  # With `model`, only in a policy that is for one model.
    model: str = ""
    threshold_ratio: float | None = None
    headroom_tokens: int | None = None


class CompactionSettings(CompactionPolicy):
    auto: bool = True
    model_policies: tuple[CompactionPolicy, ...] = ()


class ShimReport(Shape):
    profile: str = "unknown"
    pid: int = 0
    shim_version: str | None = None
    dsh_version: str | None = None
    missing: dict[str, str] = {}  # noqa: RUF012 - Each feature that is off, with what DSH lacks for it.
    compaction: CompactionSettings | None = None


@dataclass(frozen=True)
class Heartbeat:
    time: float  # When the shim last saw DSH at work.
    report: ShimReport

    @property
    def is_alive(self) -> bool:
        return has_run_since(self.report.pid, self.time + SLACK_S)


def read_heartbeats(home: Home) -> list[Heartbeat]:
    """Newest first."""
    beats = []
    for path in home.heartbeats.glob("*.json"):
        with suppress(OSError, ValueError):
            beats.append(Heartbeat(path.stat().st_mtime, msgspec.convert(codec.loads(path.read_bytes()), ShimReport)))
    return sorted(beats, key=lambda beat: -beat.time)
