"""Owners and access lists. Accounts are named by their SIDs, as text."""

import _winapi
import ctypes
import sys
from ctypes import byref
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID, LPWSTR
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dshd.platform.windows import api

assert sys.platform == "win32"

EVERYONE = "S-1-1-0"
# The system and administrators can take any file, as root can. The last two stand for the owner.
NO_STRANGERS = frozenset({"S-1-5-18", "S-1-5-32-544", "S-1-3-0", "S-1-3-4"})
TOKEN_QUERY, TOKEN_USER = 8, 1
FILE_OBJECT = 1
OWNER, ACCESS_LIST, NOT_INHERITED = 1, 4, 0x8000_0000
ALLOWING_ENTRY, SID_OFFSET = b"\0", 8


class Access(NamedTuple):
    owner: str
    allowed: frozenset[str]


def _text_of(sid: int | None) -> str:
    text = LPWSTR()
    api.sid_to_text(sid, byref(text))
    try:
        return text.value or ""
    finally:
        api.local_free(text)


@cache
def own_sid() -> str:
    token, user = HANDLE(), (LPVOID * 32)()
    api.open_process_token(_winapi.GetCurrentProcess(), TOKEN_QUERY, byref(token))
    try:
        api.token_information(token, TOKEN_USER, user, ctypes.sizeof(user), byref(DWORD()))
    finally:
        _winapi.CloseHandle(token.value or 0)
    return _text_of(user[0])


@cache
def _attributes(description: str) -> api.SecurityAttributes:
    descriptor = LPVOID()
    api.parse_descriptor(description, 1, byref(descriptor), None)
    return api.SecurityAttributes(ctypes.sizeof(api.SecurityAttributes), descriptor, False)


def for_user_alone() -> int:
    """The address of attributes for a pipe. It names the owner, which in an elevated shell would be a group."""
    return ctypes.addressof(_attributes(f"O:{own_sid()}D:P(A;;GA;;;{own_sid()})"))


def private_folder() -> api.SecurityAttributes:
    """As a user's profile is, and inherited by all inside. Backups and virus scanners need the other two."""
    return _attributes("D:P" + "".join(f"(A;OICI;FA;;;{sid})" for sid in (own_sid(), "SY", "BA")))


def make_private(path: Path) -> None:
    entries = LPVOID()
    api.access_list_of(private_folder().descriptor, byref(BOOL()), byref(entries), byref(BOOL()))
    api.set_named_security(str(path), FILE_OBJECT, ACCESS_LIST | NOT_INHERITED, None, None, entries, None)


def access_to(handle: int) -> Access:
    """A disk that keeps no access lists lets everyone in."""
    owner, entries, descriptor, entry = LPVOID(), LPVOID(), LPVOID(), LPVOID()
    api.get_security(
        handle, FILE_OBJECT, OWNER | ACCESS_LIST, byref(owner), None, byref(entries), None, byref(descriptor)
    )
    try:
        allowed, index = set() if entries else {EVERYONE}, 0
        while entries and api.access_entry(entries, index, byref(entry)):
            if entry.value and ctypes.string_at(entry, 1) == ALLOWING_ENTRY:
                allowed.add(_text_of(entry.value + SID_OFFSET))
            index += 1
        return Access(_text_of(owner.value) if owner else EVERYONE, frozenset(allowed))
    finally:
        api.local_free(descriptor)
