"""`doctor`'s judgements. No I/O."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from dshd import __version__
from dshd.base.language import counted, listed, tr
from dshd.health import heartbeats
from dshd.install import profiles, versions
from dshd.install.facts import Facts
from dshd.platform.client import BARRED
from dshd.sessions.entries import STALE_LOGS
from dshd.store.originals import HEADROOM_BYTES

FAULT_WINDOW_S = 3600
SETUP = tr("run `dshd setup`, then restart DSH")
UPDATE_PLUGIN = tr("add this version of the plugin on DSH's Plugins page, then restart DSH")
UPDATE_OTHER = tr("upgrade the dshd that you installed without the plugin, or run its `dshd uninstall`")
MINIMAL_PROFILE = "sdk-minimal"  # It has no commands and no meter, and never compacts.
FEATURES = {
    "drops": tr("drops are off"),
    "shortening": tr("shortening is off"),
    "reuse": tr("reusing calls is off"),
    "summaries": tr("summaries by the model are off"),
    "ring": tr("correcting the context ring after a compaction is off"),
    "follow-ups": tr("follow-ups are off"),
    "notes": tr("notes are off"),
    "guard": tr("limits and the guard against loops are off"),
    "model costs": tr("counting the cost of titles and summaries is off"),
    "web costs": tr("counting the cost of web searches is off"),
    "mentions": tr("keeping dropped turns out of mentions is off"),
    "command": tr("/dshd is off"),
    "panel": tr("the panel is off"),
}


# A check's name is its code, and is the same in every language.
TITLES = {
    "DSH version": tr("DSH version"),
    "daemon": tr("daemon"),
    "features": tr("features"),
    "hooks": tr("hooks"),
    "other plugins": tr("other plugins"),
    "permissions": tr("permissions"),
    "service": tr("service"),
    "session logs": tr("session logs"),
    "session store": tr("session store"),
    "shim": tr("shim"),
    "shim heard from": tr("shim heard from"),
    "shim version": tr("shim version"),
    "stored outputs": tr("stored outputs"),
    "token meter": tr("token meter"),
    "work": tr("work"),
    "workspace": tr("workspace"),
    "workspace list": tr("workspace list"),
}


class Finding(NamedTuple):
    """One that is `ok` and has a `fix` is a warning."""

    name: str
    ok: bool
    detail: str
    fix: str = ""
    note: bool = False  # Worth knowing, with nothing to do about it.

    @property
    def title(self) -> str:
        return TITLES.get(self.name, self.name)

    def to_json(self) -> dict[str, object]:
        return self._asdict() | {"title": str(self.title), "detail": str(self.detail), "fix": str(self.fix)}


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
                "daemon",
                False,
                tr(
                    "version {version} runs, but {version2} is installed",
                    version=facts.hello.version,
                    version2=__version__,
                ),
                SETUP,
            )
        return Finding(
            "daemon", True, tr("version {version} answers (pid {pid})", version=__version__, pid=facts.hello.pid)
        )
    if facts.pid and facts.is_barred:
        return Finding("daemon", True, tr("running (pid {pid}), but {barred}", pid=facts.pid, barred=BARRED), note=True)
    if facts.pid:
        return Finding(
            "daemon",
            False,
            tr("running (pid {pid}) but hung: it does not answer", pid=facts.pid),
            tr("run `{dshd} restart`"),
        )
    return Finding("daemon", False, tr("not running"), tr("run `{dshd} start`"))


def _permissions(facts: Facts) -> Finding:
    if not facts.exposed:
        return Finding("permissions", True, tr("the socket and dshd's folders are private"))
    details, fixes = zip(*facts.exposed, strict=True)
    return Finding("permissions", False, "; ".join(details), "; ".join(fixes))


def _service(facts: Facts) -> Finding:
    if facts.record_error:
        return Finding("service", False, facts.record_error.message, facts.record_error.fix)
    if facts.installed_at is None:
        return Finding("service", False, tr("dshd is not set up for this home"), tr("run `dshd setup`"))
    if facts.is_plugins:
        return Finding("service", True, tr("installed as a plugin; DSH starts the daemon on demand"))
    if facts.service is None:
        return Finding("service", True, tr("no login service; DSH starts the daemon on demand"))
    kind, enabled = facts.service
    if not enabled:
        return Finding(
            "service",
            False,
            tr("the {kind} service is not enabled, so it will not start at login", kind=kind),
            tr("run `dshd setup`"),
        )
    return Finding("service", True, tr("enabled in {kind}", kind=kind))


def _dsh_version(facts: Facts) -> Finding:
    if not facts.dsh_versions:
        return Finding("DSH version", True, tr("not known yet: `dsh` is not on PATH, and has not run with the shim"))
    if refused := ", ".join(version for version in facts.dsh_versions if not versions.is_supported(version)):
        detail = tr("{refused} is older than {OLDEST}, so DSH skips the shim", refused=refused, OLDEST=versions.OLDEST)
        return Finding("DSH version", False, detail, tr("upgrade DSH"))
    if untested := ", ".join(filter(versions.is_untested, facts.dsh_versions)):
        detail = tr(
            "{untested} is newer than any that dshd was run on ({NEWEST_TESTED})",
            untested=untested,
            NEWEST_TESTED=versions.NEWEST_TESTED,
        )
        return Finding("DSH version", True, detail, note=True)
    return Finding("DSH version", True, ", ".join(facts.dsh_versions))


def _session_store(facts: Facts) -> Finding:
    if not facts.status.logs_are_stale:
        return Finding("session store", True, tr("DSH writes its sessions as logs"))
    fix = tr(
        "to use dshd, export the sessions that you need and quit DSH; take `storage: sqlite` out"
        " of its cordis.patch.yml, and move {parent} elsewhere. DSH does not copy turns from"
        " there back into the logs",
        parent=facts.home.session_database.parent,
    )
    return Finding("session store", False, STALE_LOGS, fix)


def _shim(facts: Facts) -> Finding:
    problems = {}
    for profile in facts.profiles:
        if profile.error:
            problems[profile.name] = profile.error
        elif profile.present and not profile.listed:
            problems[profile.name] = tr(
                "in profile {name} it is present but not in dsh.profile.bundles", name=profile.name
            )
        elif not profile.present and (profile.listed or not profile.left_out):
            problems[profile.name] = tr("it is missing from profile {name}", name=profile.name)
    working = [profile.name for profile in facts.profiles if profile.has_shim]
    if problems or not working:
        detail = "; ".join(problems.values()) or tr("it is missing from every profile")
        return Finding("shim", False, detail, profiles.advice(problems))
    detail = tr("in the profiles {working}", working=", ".join(working))
    if left_out := [profile.name for profile in facts.profiles if not profile.has_shim]:
        return Finding(
            "shim",
            True,
            tr("{detail}; left out of {left_out}, as you chose", detail=detail, left_out=", ".join(left_out)),
            note=True,
        )
    return Finding("shim", True, detail)


def _features(facts: Facts) -> Finding:
    """The meter has a check of its own."""
    off = {
        tr(
            "in profile {profile}, {features}, as DSH has no working {need}",
            profile=beat.report.profile,
            features=FEATURES[feature],
            need=need,
        ): feature
        for beat in facts.heartbeats
        for feature, need in beat.report.missing.items()
        if feature in FEATURES and not (beat.report.profile == MINIMAL_PROFILE and feature in ("command", "ring"))
    }
    if not off:
        detail = tr("DSH offers all that they need") if facts.heartbeats else tr("not known until DSH runs")
        return Finding("features", True, detail)
    if set(off.values()) == {"ring"}:  # The next answer sets the ring right.
        return Finding("features", True, "; ".join(off), note=True)
    return Finding("features", False, "; ".join(off), tr("enable that in DSH, or upgrade dshd; then restart DSH"))


def _shim_version(facts: Facts) -> Finding:
    wanted = facts.hello.version if facts.hello else __version__
    if facts.shim_version != wanted:
        version = facts.shim_version or tr("missing")
        detail = tr("the shim is {version}, the daemon is {wanted}", version=version, wanted=wanted)
        return Finding("shim version", False, detail, UPDATE_PLUGIN if facts.has_plugin else SETUP)
    if stale := facts.stale_shims:
        detail = tr("the files in {stale} are not the ones that dshd ships", stale=stale[0])
        return Finding("shim version", False, detail, UPDATE_OTHER if facts.is_plugins else SETUP)
    for report in facts.running:
        if report.shim_version != wanted:
            detail = tr(
                "DSH (pid {pid}) still runs shim {shim_version}", pid=report.pid, shim_version=report.shim_version
            )
            return Finding("shim version", False, detail, tr("restart DSH"))
    return Finding("shim version", True, wanted)


def _heard(facts: Facts) -> Finding:
    written = max((session.modified_at / 1000 for session in facts.listing.sessions), default=0.0)
    since = max([facts.installed_at or facts.now, *(beat.time + heartbeats.SLACK_S for beat in facts.heartbeats)])
    is_in_every_profile = all(profile.has_shim for profile in facts.profiles)
    if written > since and (is_in_every_profile or not facts.is_plugins):
        fix = tr("restart DSH and read its stderr for a line on dshd-shim; `dshd setup` adds it to new profiles")
        return Finding(
            "shim heard from",
            False,
            tr("DSH wrote a session at {clock} with no shim running", clock=_clock(written)),
            fix,
        )
    last = (
        tr("at {clock}", clock=_clock(facts.heartbeats[0].time))
        if facts.heartbeats
        else tr("not yet; DSH has written nothing since setup")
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
        return Finding("hooks", True, tr("no timeout or fault in the last hour"))
    detail = tr(
        "in the last hour: {faults}",
        faults=listed(f"{hook} {code} ({count}x)" for (hook, code), count in recent.items()),
    )
    if all(code == "down" for _, code in recent):  # The first check says whether it still is.
        return Finding("hooks", True, detail)
    return Finding(
        "hooks",
        False,
        detail,
        tr("run `{dshd} restart`, and read {daemon_log}; this clears in an hour", daemon_log=facts.home.daemon_log),
    )


def _meter(facts: Facts) -> Finding:
    reports = (beat.report for beat in facts.heartbeats if beat.report.profile != MINIMAL_PROFILE)
    if lacking := next((report for report in reports if "meter" in report.missing), None):
        detail = tr(
            "in profile {profile}, the discount is off, as DSH has no working {meter}; dropped turns"
            " may bring compaction on",
            profile=lacking.profile,
            meter=lacking.missing["meter"],
        )
        return Finding(
            "token meter", False, detail, tr("enable DSH's token-meter row, or upgrade dshd; then restart DSH")
        )
    return Finding(
        "token meter", True, tr("dropped turns are discounted") if facts.heartbeats else tr("not known until DSH runs")
    )


def _logs(facts: Facts) -> Finding:
    sessions = facts.listing.sessions
    problems = [*facts.listing.skipped, *(f"{row.id}: {row.problem}" for row in sessions if row.problem)]
    if problems:
        fix = tr("upgrade dshd for a newer format; otherwise restore the log, or move its folder out of sessions/")
        return Finding(
            "session logs",
            False,
            tr("{count} unreadable: {problems}", count=len(problems), problems="; ".join(problems[:3])),
            fix,
        )
    return Finding("session logs", True, tr("read the latest {logs}", logs=counted(len(sessions), "log")))


def _store(facts: Facts) -> Finding:
    detail = tr(
        "{stored_bytes:,.1f} of {max_stored_bytes:,.1f} MB",
        stored_bytes=facts.stored_bytes / 2**20,
        max_stored_bytes=facts.max_stored_bytes / 2**20,
    )
    if facts.stored_bytes + HEADROOM_BYTES > facts.max_stored_bytes:
        fix = tr("raise maxStoreMb under [router] in {settings}, or delete old sessions", settings=facts.home.settings)
        return Finding(
            "stored outputs", False, tr("at the cap ({detail}), so results are no longer shortened", detail=detail), fix
        )
    return Finding("stored outputs", True, detail)


def _rivals(facts: Facts) -> Finding:
    if facts.rivals:
        detail = "; ".join(
            tr("{rival} is still loaded by {path}", rival=rival, path=path) for rival, path in facts.rivals
        )
        return Finding(
            "other plugins", False, detail, tr("remove it there and restart DSH: both would change each request")
        )
    return Finding("other plugins", True, tr("neither of the plugins that dshd replaces is loaded"))


def _workspace(facts: Facts) -> Finding:
    for session in facts.listing.sessions:
        if session.cwd and facts.home.root.is_relative_to(Path(session.cwd)):
            detail = tr(
                "the DSH home is inside the workspace {cwd}, where the model can edit dshd's rules", cwd=session.cwd
            )
            return Finding("workspace", True, detail, tr("start DSH in a project folder instead"))
    return Finding("workspace", True, tr("the DSH home is outside every recent workspace"))


def _workspace_list(facts: Facts) -> Finding:
    if facts.knows_workspace_list:
        return Finding("workspace list", True, tr("read, or absent"))
    detail = tr(
        "{workspace_list} is in a form that dshd does not know, so archived sessions count as open",
        workspace_list=facts.home.workspace_list,
    )
    return Finding("workspace list", False, detail, tr("upgrade dshd"))


def _failures(facts: Facts) -> list[Finding]:
    failed = [Finding("work", False, failure.message, failure.fix) for failure in facts.status.failures]
    return failed or [Finding("work", True, tr("dshd can write its files, and nothing has failed in the last hour"))]


def _files(facts: Facts) -> Iterator[Finding]:
    errors = {error.file: error.message for error in facts.status.errors}
    for path in (facts.home.rules, facts.home.settings, facts.home.graph):
        error = errors.get(str(path))
        fix = tr("correct the file; its last good version holds until then")
        notices = "; ".join(facts.status.notices) if path == facts.home.settings else ""
        valid = Finding(path.name, True, notices or tr("valid, or absent"), note=bool(notices))
        yield Finding(path.name, False, error, fix) if error else valid
