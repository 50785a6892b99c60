"""Files by Windows' rules. Each is opened in binary mode, and so that others can still rename or delete it."""

import _winapi
import ctypes
import msvcrt
import os
import sys
from pathlib import Path

from dshd.base.clock import wait_until
from dshd.base.language import tr
from dshd.platform.spelling import LITERAL
from dshd.platform.windows import api, security

assert sys.platform == "win32"

CAN_LINK = False  # It takes an administrator, or developer mode.
SHARE_ALL = 7
READ_CONTROL = 0x2_0000
OPENS_FOLDERS = 0x200_0000
LOCK_AT_ONCE, LOCK_EXCLUSIVE = 1, 2
LOCKED_BYTE = 1 << 30  # Past the content, as locked bytes cannot be read.
LONGEST_PATH = 32_768
REPLACE_WAIT_S = 0.1  # Time for a reader or a virus scanner to finish, and well within a hook's deadline.


def literal(path: Path) -> Path:
    text = str(path)
    if text.startswith(LITERAL):
        return path
    return Path(f"{LITERAL}UNC{text[1:]}" if text.startswith("\\\\") else LITERAL + text)


def make_private_folder(path: Path) -> None:
    try:
        api.create_directory(str(path), ctypes.byref(security.private_folder()))
    except OSError as error:
        if not path.is_dir():
            raise OSError(error.errno, error.strerror, str(path)) from error


def _handle(path: Path, access: int, disposition: int) -> int:
    if "\0" in str(path):
        raise ValueError("embedded null byte")
    try:
        flags = OPENS_FOLDERS if disposition == api.OPEN_EXISTING else 0
        handle: int = api.create_file(str(path), access, SHARE_ALL, None, disposition, flags, None)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    return handle


def open_or_create(path: Path, flags: int) -> int:
    disposition = api.CREATE_ALWAYS if flags & os.O_TRUNC else api.OPEN_ALWAYS
    handle = _handle(path, api.GENERIC_READ | api.GENERIC_WRITE, disposition)
    return msvcrt.open_osfhandle(handle, flags & os.O_APPEND | os.O_NOINHERIT)


def open_to_read(path: Path) -> int:
    return msvcrt.open_osfhandle(_handle(path, api.GENERIC_READ, api.OPEN_EXISTING), os.O_NOINHERIT)


def open_without_links(path: Path) -> int:
    """Asks the open file where it is, so that a link swapped in after the path was checked is refused."""
    descriptor, found = open_to_read(path), ctypes.create_unicode_buffer(LONGEST_PATH)
    try:
        api.final_path(msvcrt.get_osfhandle(descriptor), found, len(found), 0)
        if Path(found.value) != literal(path):
            raise OSError(0, tr("a link is in the way"), str(path))
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def read_at(descriptor: int, offset: int, length: int) -> bytes:
    os.lseek(descriptor, offset, os.SEEK_SET)
    return os.read(descriptor, length)


def set_mode(descriptor: int, mode: int) -> None:
    """A file has its folder's access list instead."""


def sync_folder(path: Path) -> None:
    """NTFS journals a rename by itself."""


def replace(scratch: Path, path: Path) -> None:
    """No file can take the place of one that is open. If that lasts, as under a viewer, it is overwritten instead."""

    def renamed() -> bool:
        try:
            os.replace(scratch, path)
        except PermissionError:
            return False
        return True

    if not wait_until(renamed, REPLACE_WAIT_S):
        data = scratch.read_bytes()
        with open(open_or_create(path, os.O_RDWR), "r+b", buffering=0) as file:
            file.write(data)
            file.truncate()
            os.fsync(file.fileno())
        scratch.unlink()


def _strangers(path: Path) -> list[str]:
    handle = _handle(path, READ_CONTROL, api.OPEN_EXISTING)
    try:
        return sorted(security.access_to(handle).allowed - security.NO_STRANGERS - {security.own_sid()})
    finally:
        _winapi.CloseHandle(handle)


def keep_private(path: Path) -> None:
    if _strangers(path):
        security.make_private(path)


def exposure(path: Path) -> tuple[str, str] | None:
    if strangers := _strangers(path):
        quoted = str(path).replace("'", "''")
        return tr(
            "{path} is open to {strangers}", path=path, strangers=", ".join(strangers)
        ), f"icacls '{quoted}' /reset /t /q; dshd restart"
    return None


def try_lock(descriptor: int, *, exclusive: bool) -> bool:
    flags, place = LOCK_AT_ONCE | LOCK_EXCLUSIVE * exclusive, api.Overlapped(offset=LOCKED_BYTE)
    try:
        api.lock_file(msvcrt.get_osfhandle(descriptor), flags, 0, 1, 0, ctypes.byref(place))
    except PermissionError:
        return False
    return True
