"""Where a session works, which can change while it runs. No I/O."""

from dshd.base.codec import Json
from dshd.platform.spelling import joined
from dshd.sessions.calls import Call
from dshd.sessions.events import FolderChange, WorkspaceChange
from dshd.sessions.results import shell_was_reset
from dshd.sessions.tools import FOLDER_ARGUMENT, is_shell
from dshd.shell.programs import folders_entered


class Folders:
    def __init__(self, first: str | None) -> None:
        self.first = first
        self.workspace = first  # Only DSH moves this one. The model can move the current folder anywhere.
        self.current = first
        self._lasting_shells: frozenset[str] = frozenset()
        self._shell_folder: str | None = None

    def change(self, event: FolderChange) -> None:
        self.current = event.cwd
        if isinstance(event, WorkspaceChange):
            self.workspace = event.cwd

    def note_tools(self, schemas: list[Json]) -> None:
        self._lasting_shells = frozenset(schema["name"] for schema in schemas if _is_lasting_shell(schema))

    def place(self, call: Call) -> None:
        """Tell a call that is about to run where its relative paths start."""
        in_shell = self._shell_folder if call.tool in self._lasting_shells else None
        call.cwd = in_shell or self.current
        call.has_moved = call.cwd != self.first

    def follow(self, call: Call, result_text: str) -> bool:
        """A `cd` in a lasting shell holds for its later calls. Returns whether this call was such a shell's."""
        if call.tool not in self._lasting_shells:
            return False
        entered = folders_entered(call.tool, call.command, result_text)
        self._shell_folder = None if shell_was_reset(result_text) else joined(call.cwd, *entered)
        return True


def _is_lasting_shell(schema: Json) -> bool:
    """The Minimal preset's shell has the usual name. It takes no folder, as it stays where the last command left it."""
    arguments = (schema.get("parameters") or {}).get("properties") or {}
    return is_shell(str(schema.get("name"))) and "command" in arguments and FOLDER_ARGUMENT not in arguments
