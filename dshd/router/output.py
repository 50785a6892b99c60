"""A tool's result, with what the stages need to know about it, each worked out when first asked for. No I/O."""

import re
from functools import cached_property

from dshd.router import lines
from dshd.router.outline import Record, outline, table_rows
from dshd.router.signals import is_source, without_colour
from dshd.sessions.calls import Call
from dshd.shell.purpose import Purpose

PATCH_OPENINGS = ("diff --git ", "@@ -")
# What a CI service, a task runner or Compose puts before each line of a program's output.
LABEL = re.compile(
    r"(?:[^\t]+\t[^\t]+\t\ufeff?)?\d{4}-\d\d-\d\dT[\d:.]+Z |[\w.-]+[-_]\d+ +\| "
    r"|(?:[@\w/.-]+[ :](?:build|test|lint|typecheck|check|compile|install)[\w:-]*: )+"
)


class Output:
    def __init__(self, call: Call, text: str) -> None:
        self.call = call
        self.command, self.asked_for = call.posix_command, call.purpose
        self.lines = lines.split(text, is_read=call.kind.is_read)
        self.text = "\n".join(self.lines.raw) if "\r" in text else text  # With LF, however it came.

    @cached_property
    def purpose(self) -> Purpose:
        """A patch or source code is a file view, whatever printed it."""
        purpose, raw = self.asked_for, self.lines.raw
        is_patch = "@@ -" in self.text and any(line.startswith(PATCH_OPENINGS) for line in raw[:20])
        return (
            Purpose("view", purpose.is_slice) if purpose.kind == "other" and (is_patch or is_source(raw)) else purpose
        )

    @property
    def may_be_cut(self) -> bool:
        return self.purpose.kind in ("search", "other") and not self.purpose.is_slice

    @cached_property
    def plain(self) -> list[str]:
        """The lines without colour."""
        return [without_colour(line).removesuffix("\r") for line in self.lines.raw]  # A colour may end after the CR.

    @cached_property
    def unlabelled(self) -> list[str]:
        return [text[label.end() :] if (label := LABEL.match(text, 0, 300)) else text for text in self.plain]

    @cached_property
    def rows(self) -> dict[int, tuple[int, ...]]:
        return table_rows(self.unlabelled)

    @cached_property
    def records(self) -> list[Record]:
        return outline(self.plain)

    @cached_property
    def record_at(self) -> list[Record]:
        return [record for record in self.records for _ in record.lines]
