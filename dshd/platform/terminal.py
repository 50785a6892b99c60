"""Standard output and error, made fit for text in any language."""

import codecs
import io
import os
import sys

from dshd.base.language import is_chinese

if sys.platform == "win32":
    from dshd.platform.windows import terminal as windows


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # As at login on Windows.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115 - it is for good.
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            if sys.platform == "win32":
                windows.prepare(stream)


def reads_chinese() -> bool:
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None)
    if sys.platform == "win32" and locale is None:
        return windows.displays_chinese()
    return is_chinese(locale or "")


def shows_unicode() -> bool:
    """If not, JSON is escaped and tables are drawn in ASCII."""
    if isinstance(sys.stdout, io.StringIO):  # The output is being gathered for an answer inside DSH.
        return True
    if sys.platform == "win32" and windows.may_garble_utf8():
        return False
    return codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8"


def is_closed_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and windows.is_closed_pipe(error))
