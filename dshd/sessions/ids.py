"""The spellings of a session's id. No I/O."""

import re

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
