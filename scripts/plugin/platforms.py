"""The platforms that the plugin is built for, by Node's names for them."""

import re
from typing import NamedTuple

PYTHON = "3.12"


class Platform(NamedTuple):
    name: str
    conda: str
    uv: str
    wheel_tags: tuple[str, ...]  # The oldest system's first.
    system_libraries: re.Pattern[str]  # What the runtime may expect to find there.
    conda_specs: tuple[str, ...] = ()

    @property
    def is_windows(self) -> bool:
        return self.name.startswith("win32")

    @property
    def python(self) -> str:
        return "python.exe" if self.is_windows else f"bin/python{PYTHON}"

    @property
    def library(self) -> str:
        return "Lib" if self.is_windows else f"lib/python{PYTHON}"


def _linux_tags(cpu: str) -> tuple[str, ...]:
    return tuple(f"manylinux{version}_{cpu}" for version in ("2014", "_2_17", "_2_24", "_2_26", "_2_28"))


LINUX = re.compile(r"(?:ld-linux[\w-]*|lib(?:c|m|dl|rt|util|pthread|gcc_s|stdc\+\+))\.so\.\d")
MACOS = re.compile(r"/usr/lib/.*|/System/.*")
WINDOWS = re.compile(
    r"(?:api-ms-win-[\w-]+|advapi32|bcrypt|bcryptprimitives|crypt32|iphlpapi|kernel32|netapi32|ntdll|ole32|oleaut32|pdh"
    r"|powrprof|propsys|psapi|rpcrt4|shell32|user32|userenv|version|winmm|ws2_32)\.dll",
    re.IGNORECASE,
)

PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform("linux-x64", "linux-64", "x86_64-manylinux_2_28", _linux_tags("x86_64"), LINUX),
        # Its later builds of SQLite need ICU, which is as large as all the rest.
        Platform(
            "linux-arm64",
            "linux-aarch64",
            "aarch64-manylinux_2_28",
            _linux_tags("aarch64"),
            LINUX,
            ("libsqlite=3.52.0=h022381a_0",),
        ),
        Platform("darwin-x64", "osx-64", "x86_64-apple-darwin", ("macosx_11_0_x86_64",), MACOS),
        Platform("darwin-arm64", "osx-arm64", "aarch64-apple-darwin", ("macosx_11_0_arm64",), MACOS),
        Platform("win32-x64", "win-64", "x86_64-pc-windows-msvc", ("win_amd64",), WINDOWS),
    )
}
