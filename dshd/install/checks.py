"""`doctor`'s judgements. No I/O."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dshd import __version__
from dshd.install.facts import Facts
from dshd.text import plural

# As `engines.dsh` in the shim's package.json says.
SUPPORTED_DSH = "0.2.1, from rc.1 on"
SUPPORTED_DSH_PATTERN = re.compile(r"0\.2\.1(?:-?rc\.?[1-9]\d*)?(?:\+\S+)?")
HEARTBEAT_SLACK_S = 3
FAULT_WINDOW_S = 3600
STORE_HEADROOM_BYTES = 128 << 10
SETUP = "run `dshd setup`, then restart DSH"


class Finding(NamedTuple):
    """One that is `ok` and has a `fix` is a warning."""

    name: str
    ok: bool
    detail: str
    fix: str = ""


def judge(facts: Facts) -> list[Finding]:
    return [
        *(check(facts) for check in (_daemon, _permissions, _service, _dsh_version, _shim, _shim_version, _heard)),
        *(check(facts) for check in (_hooks, _meter, _logs, _store, _rivals, _workspace)),
        *_files(facts),
    ]


def _daemon(facts: Facts) -> Finding:
    if facts.hello:
        if facts.hello["version"] != __version__:
            return Finding(
                "daemon", False, f"version {facts.hello['version']} runs, but {__version__} is installed", SETUP
            )
        return Finding("daemon", True, f"version {__version__} answers (pid {facts.hello['pid']})")
    if facts.pid:
        return Finding("daemon", False, f"running (pid {facts.pid}) but hung: it does not answer", "run `dshd restart`")
    return Finding("daemon", False, "not running", "run `dshd start`")


def _permissions(facts: Facts) -> Finding:
    if not facts.exposed:
        return Finding("permissions", True, "the socket and dshd's folders are private")
    details = [
        f"{path} {f'has mode {mode:o}' if ours else 'belongs to another user'}" for path, mode, ours in facts.exposed
    ]
    fixes = [
        f"{'chmod go-rwx' if ours else 'sudo chown $USER'} {shlex.quote(str(path))}" for path, _, ours in facts.exposed
    ]
    return Finding("permissions", False, "; ".join(details), " && ".join(fixes))


def _service(facts: Facts) -> Finding:
    if facts.record_error:
        return Finding("service", False, facts.record_error.message, facts.record_error.fix)
    if facts.installed_at is None:
        return Finding("service", False, "dshd is not set up for this home", "run `dshd setup`")
    if facts.service is None:
        return Finding("service", True, "no login service; DSH starts the daemon on demand")
    kind, enabled = facts.service
    if not enabled:
        return Finding(
            "service", False, f"the {kind} service is not enabled, so it will not start at login", "run `dshd setup`"
        )
    return Finding("service", True, f"enabled in {kind}")


def _dsh_version(facts: Facts) -> Finding:
    if facts.dsh_version is None:
        return Finding("DSH version", True, "not known yet: `dsh` is not on PATH, and has not run with the shim")
    if SUPPORTED_DSH_PATTERN.fullmatch(facts.dsh_version):
        return Finding("DSH version", True, facts.dsh_version)
    detail = f"{facts.dsh_version} is outside the supported range ({SUPPORTED_DSH}), so DSH skips the shim"
    return Finding("DSH version", False, detail, "upgrade dshd, or install a supported DSH")


def _shim(facts: Facts) -> Finding:
    problems = []
    for profile in facts.profiles:
        if profile.error:
            problems.append(profile.error)
        elif profile.linked and not profile.listed:
            problems.append(f"in profile {profile.name} it is linked but not in dsh.profile.bundles")
        elif not profile.linked and (profile.listed or profile.expected):
            problems.append(f"it is missing from profile {profile.name}")
    working = [profile.name for profile in facts.profiles if profile.linked and profile.listed]
    if problems or not working:
        return Finding("shim", False, "; ".join(problems) or "it is missing from every profile", SETUP)
    return Finding("shim", True, f"in the profiles {', '.join(working)}")


def _shim_version(facts: Facts) -> Finding:
    wanted = facts.hello["version"] if facts.hello else __version__
    if facts.shim_version != wanted:
        return Finding(
            "shim version", False, f"the shim is {facts.shim_version or 'missing'}, the daemon is {wanted}", SETUP
        )
    if not facts.shim_is_current:
        return Finding("shim version", False, f"the files in {facts.home.shim} are not the ones that dshd ships", SETUP)
    for beat in facts.heartbeats:
        if beat.alive and (loaded := beat.report.get("shimVersion")) != wanted:
            return Finding(
                "shim version", False, f"DSH (pid {beat.report['pid']}) still runs shim {loaded}", "restart DSH"
            )
    return Finding("shim version", True, wanted)


def _heard(facts: Facts) -> Finding:
    written = max((session["modifiedAt"] / 1000 for session in facts.listing["sessions"]), default=0.0)
    since = max([facts.installed_at or facts.now, *(beat.time + HEARTBEAT_SLACK_S for beat in facts.heartbeats)])
    if written > since:
        fix = "restart DSH and read its stderr for a line on dshd-shim; `dshd setup` adds it to new profiles"
        return Finding("shim heard from", False, f"DSH wrote a session at {_clock(written)} with no shim running", fix)
    last = (
        f"at {_clock(facts.heartbeats[0].time)}" if facts.heartbeats else "not yet; DSH has written nothing since setup"
    )
    return Finding("shim heard from", True, last)


def _clock(time: float) -> str:
    return f"{datetime.fromtimestamp(time).astimezone():%Y-%m-%d %H:%M:%S}"


def _hooks(facts: Facts) -> Finding:
    recent: Counter[tuple[str, str]] = Counter()
    for fault in facts.faults:
        with suppress(KeyError, TypeError, ValueError):
            if facts.now - datetime.fromisoformat(fault["time"]).timestamp() < FAULT_WINDOW_S:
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
    lacking = [str(beat.report.get("profile")) for beat in facts.heartbeats if beat.report.get("meter") is False]
    if lacking := [name for name in lacking if name != "sdk-minimal"]:  # That one has no meter, and never compacts.
        detail = (
            f"the discount is unavailable in profile {', '.join(lacking)}, so dropped turns may bring compaction on"
        )
        return Finding("token meter", False, detail, "enable DSH's token-meter row, or upgrade dshd; then restart DSH")
    return Finding(
        "token meter", True, "dropped turns are discounted" if facts.heartbeats else "not known until DSH runs"
    )


def _logs(facts: Facts) -> Finding:
    sessions = facts.listing["sessions"]
    problems = [*facts.listing["skipped"], *(f"{row['id']}: {row['problem']}" for row in sessions if row["problem"])]
    if problems:
        fix = "upgrade dshd for a newer format; otherwise restore the log, or move its folder out of sessions/"
        return Finding("session logs", False, f"{len(problems)} unreadable: {'; '.join(problems[:3])}", fix)
    return Finding("session logs", True, f"read the latest {plural(len(sessions), 'log')}")


def _store(facts: Facts) -> Finding:
    detail = f"{facts.stored_bytes / 2**20:,.1f} of {facts.max_stored_bytes / 2**20:,.1f} MB"
    if facts.stored_bytes + STORE_HEADROOM_BYTES > facts.max_stored_bytes:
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
    for session in facts.listing["sessions"]:
        if session["cwd"] and facts.home.root.is_relative_to(Path(session["cwd"])):
            detail = f"the DSH home is inside the workspace {session['cwd']}, where the model can edit dshd's rules"
            return Finding("workspace", True, detail, "start DSH in a project folder instead")
    return Finding("workspace", True, "the DSH home is outside every recent workspace")


def _files(facts: Facts) -> Iterator[Finding]:
    for path, error in facts.broken.items():
        fix = "correct the file; its last good version holds until then"
        yield Finding(path.name, False, error, fix) if error else Finding(path.name, True, "valid, or absent")
