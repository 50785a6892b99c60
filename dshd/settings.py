"""config.toml: its keys, their defaults and their limits."""

import re
import tomllib
from typing import Annotated, Literal

import msgspec

from dshd.userfile import ContentError, line_of

Count = Annotated[int, msgspec.Meta(ge=0)]
TOML_POSITION = re.compile(r"(.*) \(at line (\d+), column \d+\)")
LAST_NAME = re.compile(r"unknown field `(.+?)`|(\w+)(?:\[[\d.]+\])*`$")


class Table(msgspec.Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """A misspelt key is an error, as ignoring it would leave the user believing that it holds."""


class DaemonSettings(Table, frozen=True):
    log_level: Literal["debug", "info", "warning", "error"] = "info"


class Settings(Table, frozen=True):
    version: Literal[1] = 1
    daemon: DaemonSettings = DaemonSettings()


def parse_settings(text: str) -> Settings:
    try:
        return msgspec.convert(tomllib.loads(text), Settings)
    except tomllib.TOMLDecodeError as error:
        if found := TOML_POSITION.fullmatch(str(error)):
            raise ContentError(f"not valid TOML: {found[1]}", int(found[2])) from error
        raise ContentError(f"not valid TOML: {error}", text.count("\n") + 1) from error
    except msgspec.ValidationError as error:
        named = LAST_NAME.search(str(error))
        raise ContentError(str(error), line_of(text, named[1] or named[2]) if named else None) from error
