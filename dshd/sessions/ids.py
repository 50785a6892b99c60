"""The spellings of a session's id. No I/O."""

import re
from collections.abc import Callable

ID_PREFIX = "session-"
SHORT_ID_CHARS = 8
UNSAFE_IN_NAME = re.compile(r"[^A-Za-z0-9._-]")


def bare_id(session_id: str) -> str:
    return session_id.removeprefix(ID_PREFIX)


def folder_name(session_id: str) -> str:
    """DSH's spelling of an id as one path segment: `~XXXX` for each unusual UTF-16 unit."""
    if session_id in (".", ".."):
        return "~002E" * len(session_id)
    return UNSAFE_IN_NAME.sub(_escape, session_id)


def _escape(match: re.Match[str]) -> str:
    return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()


def line_of(session_id: str, parent_of: Callable[[str], str | None]) -> list[str]:
    """The session, and the parents of a subagent up to the user's own."""
    line = [session_id]
    while (parent := parent_of(line[-1])) and parent not in line:
        line.append(parent)
    return line
