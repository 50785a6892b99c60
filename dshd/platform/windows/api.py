"""The Win32 functions that the standard library lacks, or has only for ASCII names. One that fails raises OSError."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import wintypes
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPCWSTR, LPVOID, UINT
from typing import Any

assert sys.platform == "win32"

INVALID_HANDLE = HANDLE(-1).value
GENERIC_READ, GENERIC_WRITE = 0x8000_0000, 0x4000_0000
CREATE_ALWAYS, OPEN_EXISTING, OPEN_ALWAYS = 2, 3, 4

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_advapi32 = ctypes.WinDLL("advapi32", use_last_error=True)


class SecurityAttributes(ctypes.Structure):
    _fields_ = (("length", DWORD), ("descriptor", LPVOID), ("is_inherited", BOOL))


class Overlapped(ctypes.Structure):
    _fields_ = (("status", LPVOID), ("size", LPVOID), ("offset", DWORD), ("offset_high", DWORD), ("event", HANDLE))


def _last_error(result: Any, *_: Any) -> Any:
    if not result or result == INVALID_HANDLE:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _returned_error(result: Any, *_: Any) -> Any:
    if result:
        raise ctypes.WinError(result)
    return result


def _bind(function: Any, result: Any, *arguments: Any, check: Callable[..., Any] | None = _last_error) -> Any:
    function.restype, function.argtypes = result, arguments
    if check:
        function.errcheck = check
    return function


create_file = _bind(_kernel32.CreateFileW, HANDLE, LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE)
create_directory = _bind(_kernel32.CreateDirectoryW, BOOL, LPCWSTR, LPVOID)
final_path = _bind(_kernel32.GetFinalPathNameByHandleW, DWORD, HANDLE, wintypes.LPWSTR, DWORD, DWORD)
lock_file = _bind(_kernel32.LockFileEx, BOOL, HANDLE, DWORD, DWORD, DWORD, DWORD, LPVOID)
local_free = _bind(_kernel32.LocalFree, LPVOID, LPVOID, check=None)

create_event = _bind(_kernel32.CreateEventW, HANDLE, LPVOID, BOOL, BOOL, LPCWSTR)
open_event = _bind(_kernel32.OpenEventW, HANDLE, DWORD, BOOL, LPCWSTR)
set_event = _bind(_kernel32.SetEvent, BOOL, HANDLE)
set_priority_class = _bind(_kernel32.SetPriorityClass, BOOL, HANDLE, DWORD)

console_code_page = _bind(_kernel32.GetConsoleOutputCP, UINT, check=None)  # 0 with no console.
get_console_mode = _bind(_kernel32.GetConsoleMode, BOOL, HANDLE, LPVOID)
set_console_mode = _bind(_kernel32.SetConsoleMode, BOOL, HANDLE, DWORD)

open_process_token = _bind(_advapi32.OpenProcessToken, BOOL, HANDLE, DWORD, LPVOID)
token_information = _bind(_advapi32.GetTokenInformation, BOOL, HANDLE, DWORD, LPVOID, DWORD, LPVOID)
sid_to_text = _bind(_advapi32.ConvertSidToStringSidW, BOOL, LPVOID, LPVOID)
parse_descriptor = _bind(
    _advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW, BOOL, LPCWSTR, DWORD, LPVOID, LPVOID
)
access_list_of = _bind(_advapi32.GetSecurityDescriptorDacl, BOOL, LPVOID, LPVOID, LPVOID, LPVOID)
access_entry = _bind(_advapi32.GetAce, BOOL, LPVOID, DWORD, LPVOID, check=None)  # False past the last.
get_security = _bind(_advapi32.GetSecurityInfo, DWORD, HANDLE, DWORD, DWORD, *[LPVOID] * 5, check=_returned_error)
set_named_security = _bind(
    _advapi32.SetNamedSecurityInfoW, DWORD, LPCWSTR, DWORD, DWORD, *[LPVOID] * 4, check=_returned_error
)
