"""The first line of a log, in format versions 0 to 4. No I/O."""

from dataclasses import dataclass
from typing import Any, Self

from dshd.base.language import tr
from dshd.sessions.usage import LARGEST

NEWEST_VERSION = 4


class NewerFormatError(ValueError):
    def __init__(self, version: int) -> None:
        super().__init__(
            tr(
                "log format v{version} is newer than this dshd reads (v{newest_version})",
                version=version,
                newest_version=NEWEST_VERSION,
            )
        )


@dataclass(frozen=True, slots=True)
class Header:
    id: str
    version: int
    created_ms: int
    cwd: str | None  # Where the session began. It stays the same when the session moves.
    parent: str | None  # From DSH 0.2.2 on, only a subagent names its parent.
    is_fork: bool
    is_subagent: bool
    seed_length: int  # Formats 0 and 1 count a fork's inherited events here; later ones mark their end.

    @classmethod
    def parse(cls, record: Any) -> Self:
        if not isinstance(record, dict) or record.get("type") != "session" or not isinstance(record.get("id"), str):
            raise ValueError(tr("the first line is not a session header"))
        version, parent, cwd = _integer(record.get("version")), record.get("parentSession"), record.get("cwd")
        if version > NEWEST_VERSION:
            raise NewerFormatError(version)
        seed_length = _integer(record.get("seedLength"))
        return cls(
            id=record["id"],
            version=version,
            created_ms=_integer(record.get("createdAt")),
            cwd=cwd if isinstance(cwd, str) else None,
            parent=parent if isinstance(parent, str) else None,
            is_fork=bool(record.get("isSeeded") or seed_length),
            is_subagent=record.get("origin") == "subagent",
            seed_length=seed_length,
        )


def _integer(value: object) -> int:
    return value if type(value) is int and 0 <= value < LARGEST else 0
