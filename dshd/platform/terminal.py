"""Standard output and error, made fit for text in any language."""

import codecs
import io
import os
import sys

if sys.platform == "win32":
    from dshd.platform.windows import terminal as windows


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # As at login on Windows.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115 - it is for good.
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            if sys.platform == "win32":
                windows.prepare(stream)


def shows_unicode() -> bool:
    """If not, JSON is escaped and tables are drawn in ASCII."""
    if sys.platform == "win32" and windows.may_garble_utf8():
        return False
    return codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8"


def is_closed_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and windows.is_closed_pipe(error))
