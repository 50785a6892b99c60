"""Which releases of DSH load the shim, and which of them dshd has been run on. No I/O."""

import re

OLDEST = "0.2.1-rc.1"  # As `engines.dsh` in the shim's package.json. There is no newest: the shim checks what DSH has.
NEWEST_TESTED = "0.2.1-rc.2"
SEMVER = re.compile(r"(\d+)\.(\d+)\.(\d+)-?([^+]*)")


def _precedence(version: str) -> tuple[object, ...]:
    """As in semver: a prerelease comes before its release, and a number before a word."""
    found = SEMVER.match(version)
    if found is None:
        return ()
    parts = [(0, int(part), "") if part.isdecimal() else (1, 0, part) for part in re.findall(r"\d+|[^\d.]+", found[4])]
    return (int(found[1]), int(found[2]), int(found[3]), not parts, parts)


def is_supported(version: str) -> bool:
    return _precedence(OLDEST) <= _precedence(version)


def is_untested(version: str) -> bool:
    return _precedence(version) > _precedence(NEWEST_TESTED)
