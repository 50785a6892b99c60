"""Windows' consoles and code pages. Python writes to a console in UTF-16, so the code page matters most in a pipe."""

import ctypes
import errno
import io
import msvcrt
import os
import sys
from contextlib import suppress
from ctypes import byref
from ctypes.wintypes import DWORD

from dshd.platform.windows import api

assert sys.platform == "win32"

UTF8_PAGE = 65001
CHINESE_PAGES = {936: "gbk", 950: "cp950", 54936: "gb18030"}
OBEY_ESCAPES = 4
PRIMARY_LANGUAGE, CHINESE = 0x3FF, 0x04  # In a language's id.


def _encoding_was_chosen() -> bool:
    is_set = bool(os.environ.get("PYTHONIOENCODING")) or os.environ.get("PYTHONUTF8") == "1"
    return is_set and not sys.flags.ignore_environment


def prepare(stream: io.TextIOWrapper) -> None:
    """PowerShell, `findstr` and `more` read a pipe in the console's code page. If that has no Chinese, UTF-8."""
    if stream.isatty():
        with suppress(OSError):  # NUL passes for a terminal.
            handle, mode = msvcrt.get_osfhandle(stream.fileno()), DWORD()
            api.get_console_mode(handle, byref(mode))
            api.set_console_mode(handle, mode.value | OBEY_ESCAPES)
        return
    is_file = os.path.isfile(stream.fileno())
    page = "utf-8" if is_file else CHINESE_PAGES.get(api.console_code_page(), "utf-8")
    stream.reconfigure(encoding=stream.encoding if _encoding_was_chosen() else page, errors=stream.errors, newline="\n")


def may_garble_utf8() -> bool:
    """A Chinese console draws lines and dots two cells wide, and the reader of a pipe may go by any code page."""
    page = api.console_code_page()
    return page in CHINESE_PAGES if sys.stdout.isatty() else page != UTF8_PAGE and not _encoding_was_chosen()


def is_closed_pipe(error: OSError) -> bool:
    """The C runtime calls that an invalid argument."""
    return error.errno == errno.EINVAL and not (error.filename or error.winerror)


def displays_chinese() -> bool:
    return int(ctypes.windll.kernel32.GetUserDefaultUILanguage()) & PRIMARY_LANGUAGE == CHINESE
