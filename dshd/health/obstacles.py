"""Why a drop would not reach the model. While there is such a reason, no cut is made, and none is reported as made."""

from collections.abc import Sequence

from dshd import __version__
from dshd.base.language import tr
from dshd.base.messages import Obstacle
from dshd.health.heartbeats import SLACK_S, Heartbeat
from dshd.sessions.entries import STALE_LOGS

SQLITE_STORE = Obstacle("sqlite-store", STALE_LOGS, tr("go back to DSH's logs, as `{dshd} doctor` describes"))
NO_SHIM = Obstacle(
    "no-shim", tr("DSH last ran this session without the shim"), tr("restart DSH; if this stays, run `{dshd} doctor`")
)


def obstacle_in(heartbeats: Sequence[Heartbeat]) -> Obstacle | None:
    """A DSH that has ended counts only if it was the last to run, as the next will most likely be the same."""
    for beat in heartbeats:
        report = beat.report
        if report.shim_version != __version__:
            if beat.is_alive:
                message = tr(
                    "DSH (pid {pid}) still runs shim {shim_version}, and dshd is {version}",
                    pid=report.pid,
                    shim_version=report.shim_version,
                    version=__version__,
                )
                return Obstacle("older-shim", message, tr("run `dshd setup` if you have not yet, then restart DSH"))
        elif "drops" in report.missing and (beat is heartbeats[0] or beat.is_alive):
            message = tr(
                "DSH in profile {profile} has no working {drops}", profile=report.profile, drops=report.missing["drops"]
            )
            return Obstacle("lacking-host", message, tr("upgrade dshd, or enable that in DSH; then restart DSH"))
    return None


def ran_without_shim(active_ms: int, installed_ms: int, heartbeats: Sequence[Heartbeat]) -> bool:
    """Whether a session's latest message came after `setup`, and no shim has been at work since."""
    return all(
        active_ms > time_ms for time_ms in (installed_ms, *((beat.time + SLACK_S) * 1000 for beat in heartbeats))
    )
