"""`doctor`'s judgements. No I/O."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from dshd import __version__
from dshd.base.text import plural
from dshd.health import heartbeats
from dshd.install import profiles, versions
from dshd.install.facts import Facts
from dshd.platform.client import BARRED
from dshd.sessions.entries import STALE_LOGS
from dshd.store.originals import HEADROOM_BYTES

FAULT_WINDOW_S = 3600
SETUP = "run `dshd setup`, then restart DSH"
UPDATE_PLUGIN = "add this version of the plugin on DSH's Plugins page, then restart DSH"
UPDATE_OTHER = "upgrade the dshd that you installed without the plugin, or run its `dshd uninstall`"
MINIMAL_PROFILE = "sdk-minimal"  # It has no commands and no meter, and never compacts.
FEATURES = {
    "drops": "drops are",
    "shortening": "shortening is",
    "reuse": "reusing calls is",
    "summaries": "summaries by the model are",
    "ring": "correcting the context ring after a compaction is",
    "follow-ups": "follow-ups are",
    "notes": "notes are",
    "mentions": "keeping dropped turns out of mentions is",
    "command": "/dshd is",
    "panel": "the panel is",
}


class Finding(NamedTuple):
    """One that is `ok` and has a `fix` is a warning."""

    name: str
    ok: bool
    detail: str
    fix: str = ""
    note: bool = False  # Worth knowing, with nothing to do about it.


def judge(facts: Facts) -> list[Finding]:
    return [
        *(check(facts) for check in (_daemon, _permissions, _service, _dsh_version, _shim, _shim_version, _heard)),
        *(check(facts) for check in (_features, _hooks, _meter, _session_store, _logs, _store, _rivals, _workspace)),
        _workspace_list(facts),
        *_failures(facts),
        *_files(facts),
    ]


def _daemon(facts: Facts) -> Finding:
    if facts.hello:
        if facts.hello.version != __version__:
            return Finding(
                "daemon", False, f"version {facts.hello.version} runs, but {__version__} is installed", SETUP
            )
        return Finding("daemon", True, f"version {__version__} answers (pid {facts.hello.pid})")
    if facts.pid and facts.is_barred:
        return Finding("daemon", True, f"running (pid {facts.pid}), but {BARRED}", note=True)
    if facts.pid:
        return Finding("daemon", False, f"running (pid {facts.pid}) but hung: it does not answer", "run `dshd restart`")
    return Finding("daemon", False, "not running", "run `dshd start`")


def _permissions(facts: Facts) -> Finding:
    if not facts.exposed:
        return Finding("permissions", True, "the socket and dshd's folders are private")
    details, fixes = zip(*facts.exposed, strict=True)
    return Finding("permissions", False, "; ".join(details), "; ".join(fixes))


def _service(facts: Facts) -> Finding:
    if facts.record_error:
        return Finding("service", False, facts.record_error.message, facts.record_error.fix)
    if facts.installed_at is None:
        return Finding("service", False, "dshd is not set up for this home", "run `dshd setup`")
    if facts.is_plugins:
        return Finding("service", True, "installed as a plugin; DSH starts the daemon on demand")
    if facts.service is None:
        return Finding("service", True, "no login service; DSH starts the daemon on demand")
    kind, enabled = facts.service
    if not enabled:
        return Finding(
            "service", False, f"the {kind} service is not enabled, so it will not start at login", "run `dshd setup`"
        )
    return Finding("service", True, f"enabled in {kind}")


def _dsh_version(facts: Facts) -> Finding:
    if not facts.dsh_versions:
        return Finding("DSH version", True, "not known yet: `dsh` is not on PATH, and has not run with the shim")
    if refused := ", ".join(version for version in facts.dsh_versions if not versions.is_supported(version)):
        detail = f"{refused} is older than {versions.OLDEST}, so DSH skips the shim"
        return Finding("DSH version", False, detail, "upgrade DSH")
    if untested := ", ".join(filter(versions.is_untested, facts.dsh_versions)):
        detail = f"{untested} is newer than any that dshd was run on ({versions.NEWEST_TESTED})"
        return Finding("DSH version", True, detail, note=True)
    return Finding("DSH version", True, ", ".join(facts.dsh_versions))


def _session_store(facts: Facts) -> Finding:
    if not facts.status.logs_are_stale:
        return Finding("session store", True, "DSH writes its sessions as logs")
    fix = (
        "to use dshd, export the sessions that you need and quit DSH; take `storage: sqlite` out of its"
        f" cordis.patch.yml, and move {facts.home.session_database.parent} elsewhere."
        " DSH does not copy turns from there back into the logs"
    )
    return Finding("session store", False, STALE_LOGS, fix)


def _shim(facts: Facts) -> Finding:
    problems = {}
    for profile in facts.profiles:
        if profile.error:
            problems[profile.name] = profile.error
        elif profile.present and not profile.listed:
            problems[profile.name] = f"in profile {profile.name} it is present but not in dsh.profile.bundles"
        elif not profile.present and (profile.listed or not profile.left_out):
            problems[profile.name] = f"it is missing from profile {profile.name}"
    working = [profile.name for profile in facts.profiles if profile.has_shim]
    if problems or not working:
        detail = "; ".join(problems.values()) or "it is missing from every profile"
        return Finding("shim", False, detail, profiles.advice(problems))
    detail = f"in the profiles {', '.join(working)}"
    if left_out := [profile.name for profile in facts.profiles if not profile.has_shim]:
        return Finding("shim", True, f"{detail}; left out of {', '.join(left_out)}, as you chose", note=True)
    return Finding("shim", True, detail)


def _features(facts: Facts) -> Finding:
    """The meter has a check of its own."""
    off = {
        f"in profile {beat.report.profile}, {FEATURES[feature]} off, as DSH has no working {need}": feature
        for beat in facts.heartbeats
        for feature, need in beat.report.missing.items()
        if feature in FEATURES and not (beat.report.profile == MINIMAL_PROFILE and feature in ("command", "ring"))
    }
    if not off:
        detail = "DSH offers all that they need" if facts.heartbeats else "not known until DSH runs"
        return Finding("features", True, detail)
    if set(off.values()) == {"ring"}:  # The next answer sets the ring right.
        return Finding("features", True, "; ".join(off), note=True)
    return Finding("features", False, "; ".join(off), "enable that in DSH, or upgrade dshd; then restart DSH")


def _shim_version(facts: Facts) -> Finding:
    wanted = facts.hello.version if facts.hello else __version__
    if facts.shim_version != wanted:
        detail = f"the shim is {facts.shim_version or 'missing'}, the daemon is {wanted}"
        return Finding("shim version", False, detail, UPDATE_PLUGIN if facts.has_plugin else SETUP)
    if stale := facts.stale_shims:
        detail = f"the files in {stale[0]} are not the ones that dshd ships"
        return Finding("shim version", False, detail, UPDATE_OTHER if facts.is_plugins else SETUP)
    for report in facts.running:
        if report.shim_version != wanted:
            detail = f"DSH (pid {report.pid}) still runs shim {report.shim_version}"
            return Finding("shim version", False, detail, "restart DSH")
    return Finding("shim version", True, wanted)


def _heard(facts: Facts) -> Finding:
    written = max((session.modified_at / 1000 for session in facts.listing.sessions), default=0.0)
    since = max([facts.installed_at or facts.now, *(beat.time + heartbeats.SLACK_S for beat in facts.heartbeats)])
    is_in_every_profile = all(profile.has_shim for profile in facts.profiles)
    if written > since and (is_in_every_profile or not facts.is_plugins):
        fix = "restart DSH and read its stderr for a line on dshd-shim; `dshd setup` adds it to new profiles"
        return Finding("shim heard from", False, f"DSH wrote a session at {_clock(written)} with no shim running", fix)
    last = (
        f"at {_clock(facts.heartbeats[0].time)}" if facts.heartbeats else "not yet; DSH has written nothing since setup"
    )
    return Finding("shim heard from", True, last)


def _clock(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC).astimezone():%Y-%m-%d %H:%M:%S}"


def _hooks(facts: Facts) -> Finding:
    recent: Counter[tuple[str, str]] = Counter()
    for fault in facts.faults:
        with suppress(KeyError, TypeError, ValueError):
            age_s = facts.now - datetime.fromisoformat(fault["time"]).timestamp()
            if age_s < FAULT_WINDOW_S:
                recent[fault["hook"], fault["code"]] += 1
    if not recent:
        return Finding("hooks", True, "no timeout or fault in the last hour")
    detail = "in the last hour: " + ", ".join(f"{hook} {code} ({count}x)" for (hook, code), count in recent.items())
    if all(code == "down" for _, code in recent):  # The first check says whether it still is.
        return Finding("hooks", True, detail)
    return Finding(
        "hooks", False, detail, f"run `dshd restart`, and read {facts.home.daemon_log}; this clears in an hour"
    )


def _meter(facts: Facts) -> Finding:
    reports = (beat.report for beat in facts.heartbeats if beat.report.profile != MINIMAL_PROFILE)
    if lacking := next((report for report in reports if "meter" in report.missing), None):
        detail = (
            f"in profile {lacking.profile}, the discount is off, as DSH has no working {lacking.missing['meter']};"
            " dropped turns may bring compaction on"
        )
        return Finding("token meter", False, detail, "enable DSH's token-meter row, or upgrade dshd; then restart DSH")
    return Finding(
        "token meter", True, "dropped turns are discounted" if facts.heartbeats else "not known until DSH runs"
    )


def _logs(facts: Facts) -> Finding:
    sessions = facts.listing.sessions
    problems = [*facts.listing.skipped, *(f"{row.id}: {row.problem}" for row in sessions if row.problem)]
    if problems:
        fix = "upgrade dshd for a newer format; otherwise restore the log, or move its folder out of sessions/"
        return Finding("session logs", False, f"{len(problems)} unreadable: {'; '.join(problems[:3])}", fix)
    return Finding("session logs", True, f"read the latest {plural(len(sessions), 'log')}")


def _store(facts: Facts) -> Finding:
    detail = f"{facts.stored_bytes / 2**20:,.1f} of {facts.max_stored_bytes / 2**20:,.1f} MB"
    if facts.stored_bytes + HEADROOM_BYTES > facts.max_stored_bytes:
        fix = f"raise maxStoreMb under [router] in {facts.home.settings}, or delete old sessions"
        return Finding("stored outputs", False, f"at the cap ({detail}), so results are no longer shortened", fix)
    return Finding("stored outputs", True, detail)


def _rivals(facts: Facts) -> Finding:
    if facts.rivals:
        detail = "; ".join(f"{rival} is still loaded by {path}" for rival, path in facts.rivals)
        return Finding(
            "other plugins", False, detail, "remove it there and restart DSH: both would change each request"
        )
    return Finding("other plugins", True, "neither of the plugins that dshd replaces is loaded")


def _workspace(facts: Facts) -> Finding:
    for session in facts.listing.sessions:
        if session.cwd and facts.home.root.is_relative_to(Path(session.cwd)):
            detail = f"the DSH home is inside the workspace {session.cwd}, where the model can edit dshd's rules"
            return Finding("workspace", True, detail, "start DSH in a project folder instead")
    return Finding("workspace", True, "the DSH home is outside every recent workspace")


def _workspace_list(facts: Facts) -> Finding:
    if facts.knows_workspace_list:
        return Finding("workspace list", True, "read, or absent")
    detail = f"{facts.home.workspace_list} is in a form that dshd does not know, so archived sessions count as open"
    return Finding("workspace list", False, detail, "upgrade dshd")


def _failures(facts: Facts) -> list[Finding]:
    failed = [Finding("work", False, failure.message, failure.fix) for failure in facts.status.failures]
    return failed or [Finding("work", True, "dshd can write its files, and nothing has failed in the last hour")]


def _files(facts: Facts) -> Iterator[Finding]:
    errors = {error.file: error.message for error in facts.status.errors}
    for path in (facts.home.rules, facts.home.settings, facts.home.graph):
        error = errors.get(str(path))
        fix = "correct the file; its last good version holds until then"
        notices = "; ".join(facts.status.notices) if path == facts.home.settings else ""
        valid = Finding(path.name, True, notices or "valid, or absent", note=bool(notices))
        yield Finding(path.name, False, error, fix) if error else valid
