"""A tool call: what it is about, what it is for, and which files it names. No I/O."""

from dataclasses import dataclass, field

from dshd.base import codec
from dshd.base.codec import Json
from dshd.platform.spelling import identity, joined
from dshd.sessions import results
from dshd.sessions.content import CallBlock
from dshd.sessions.tools import (
    CAPTION_ARGUMENT,
    FILE_ARGUMENTS,
    FOLDER_ARGUMENT,
    SUBJECT_ARGUMENTS,
    Tool,
    is_shell,
    tool_named,
)
from dshd.sessions.turns import NO_MESSAGE, Message
from dshd.shell import bash_writes, pwsh_writes
from dshd.shell.bash_writes import PATCHED_FILE, Writes
from dshd.shell.posix_form import in_posix_terms
from dshd.shell.purpose import Purpose, file_viewed_by, patterns_sought_by, purpose_of, sleeps

SUBJECT_CHARS = 300


@dataclass(slots=True)
class Call:
    id: str
    tool: str
    arguments: Json
    asked_in: Message = NO_MESSAGE  # For one that is judged by itself.
    cwd: str | None = None  # Where its relative paths start.
    has_moved: bool = False  # Whether that is not where the session began.
    _arguments_digest: str = field(default="", init=False, compare=False)

    @classmethod
    def of(cls, block: CallBlock, asked_in: Message = NO_MESSAGE) -> "Call":
        try:
            arguments = codec.loads(block.arguments)
        except ValueError:
            arguments = None
        return cls(block.id, block.tool, arguments if isinstance(arguments, dict) else {}, asked_in)

    @classmethod
    def of_command(cls, shell: str, command: str, cwd: str | None) -> "Call":
        return cls("", shell, {"command": command}, cwd=cwd)

    @property
    def kind(self) -> Tool:
        return tool_named(self.tool)

    def _text(self, *names: str) -> str | None:
        """The first of these arguments that is a text."""
        for name in names:
            value = self.arguments.get(name)
            if isinstance(value, str):
                return value
        return None

    def _located(self, path: str) -> str:
        """As the model spelt it, unless the session has moved: then in full, so that it still names that file."""
        return joined(self.cwd, path) if self.has_moved else path

    @property
    def path(self) -> str | None:
        path = self._text(*FILE_ARGUMENTS)
        return path and self._located(path)

    @property
    def subject(self) -> str:
        subject = self.path if self.kind.role in ("view", "write") else None
        subject = subject or self._text(*SUBJECT_ARGUMENTS) or ", ".join(self.changed_paths)
        return subject[:SUBJECT_CHARS]

    @property
    def folder(self) -> str:
        """Where a command runs. Empty if that is where the session began."""
        return self._located(self._text(FOLDER_ARGUMENT) or "")

    @property
    def key(self) -> str:
        """Equal for calls that do the same."""
        if not self._arguments_digest:
            arguments = sorted([item for item in self.arguments.items() if item[0] != CAPTION_ARGUMENT])
            self._arguments_digest = codec.digest(self.tool, codec.dumps(arguments).decode())
        return self._arguments_digest + self._located("")

    @property
    def command(self) -> str:
        """Empty unless the tool is a shell."""
        return (self._text("command") or "") if is_shell(self.tool) else ""

    @property
    def posix_command(self) -> str:
        """What `shell/` judges."""
        if self.kind.role == "terminal":
            return self._text("text") or ""
        return in_posix_terms(self.tool, self.command)

    @property
    def purpose(self) -> Purpose:
        role = self.kind.role
        if self._is_viewer:
            return Purpose("view", any(self.arguments.get(name) for name in ("offset", "limit", "view_range")))
        if role == "program":  # It may return any file that it read, in any form.
            return Purpose("view")
        if role == "search":
            return Purpose("search")
        if role in ("write", "verbatim"):
            return Purpose("verbatim")
        purpose = purpose_of(self.posix_command)
        return purpose._replace(is_slice=True) if self.arguments.get("offset") else purpose

    @property
    def _is_viewer(self) -> bool:
        role = self.kind.role
        return role == "view" or (role == "write" and self.arguments.get("command") == "view")

    @property
    def patterns(self) -> list[str]:
        """What a search looks for."""
        pattern = self._text("pattern")
        return patterns_sought_by(self.posix_command) if pattern is None else [pattern]

    @property
    def viewed_file(self) -> str | None:
        """The one file that it reads, in a form that is equal for all its spellings."""
        if self._is_viewer:
            return self.path and identity(self.cwd, self.path)
        view = file_viewed_by(self.posix_command)
        return view and identity(self.cwd, self.folder, *view.path_parts)

    @property
    def lines_asked(self) -> tuple[int, int] | None:
        """The range of a file that it asks for, if it names both ends."""
        if view := file_viewed_by(self.posix_command):
            return view.lines
        first, count = self.arguments.get("offset") or 1, self.arguments.get("limit")
        return (first, first + count - 1) if isinstance(first, int) and isinstance(count, int) else None

    def shows_part_of_file(self, result_text: str) -> bool:
        return self.kind.is_read and bool(self.arguments.get("offset") or results.shows_part_of_file(result_text))

    @property
    def changes_files(self) -> bool:
        """By its tool alone. A command may do so too: see `files_written`."""
        return self.kind.role == "write" and not self._is_viewer

    @property
    def changed_paths(self) -> tuple[str, ...]:
        if not self.changes_files:
            return ()
        if self.kind.takes_patch:
            named = PATCHED_FILE.findall(self._text("input", "patch") or "")
            return tuple(dict.fromkeys(self._located(path.strip()) for path in named))
        return (self.path,) if self.path else ()

    @property
    def written_text(self) -> str | None:
        """The whole of the file that it writes."""
        return self._text("content") if self.kind.is_write else None

    def files_written(self, result_text: str) -> Writes:
        if not self.command:
            return Writes(self.changed_paths)
        if results.sandbox_interfered(result_text):
            return Writes()
        if self.tool == "pwsh":
            return Writes(pwsh_writes.files_written(self.command, self.folder, result_text))
        return bash_writes.files_written(self.command, self.folder, result_text)

    def waits_on_purpose(self, result_text: str) -> bool:
        sends_nothing = self.kind.role == "terminal" and not self.posix_command.strip()
        return self.kind.polls or sends_nothing or results.shows_running_job(result_text) or sleeps(self.posix_command)

    def exit_code(self, result_text: str) -> int | None:
        """None unless it is a command that has ended with one."""
        status = results.command_status(result_text) if is_shell(self.tool) else None
        return status if isinstance(status, int) else None

    @property
    def open_todos(self) -> list[str]:
        return [str(todo["content"]) for todo in self.arguments["todos"] if todo.get("status") != "completed"]


@dataclass(slots=True)
class Result:
    message: Message
    call: Call
    text: str
