"""What each of DSH's tools is and does, in every preset. No other file names one. `results.py` has their wordings."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal[
    "shell",  # Runs the command in `command`. The tool's name is its language.
    "terminal",  # Types `text` into a shell that is already open.
    "program",  # Runs code that calls the other tools, and returns what that code chose to.
    "view",
    "search",
    "write",
    "verbatim",  # Instructions, or what a person or another agent chose to say. Every word of these is meant.
    "other",
]


class Tool(NamedTuple):
    role: Role = "other"
    is_read: bool = False  # It numbers a file's lines inside an envelope, and DSH never spills its result.
    is_write: bool = False  # Its `content` is the whole of a file.
    takes_patch: bool = False  # Its `input` is a patch, which may name several files.
    sets_todos: bool = False
    asks_user: bool = False  # Its result is what the user answered.
    loads_skill: bool = False  # Its `name` is the skill's.
    delegates: bool = False  # Another agent does the work.
    polls: bool = False  # It waits for something that is running, or looks whether that has ended.
    always_runs: bool = False  # A skipped read does not count as a read in DSH, and a skipped write would be a lie.

    @property
    def shows_whole_file(self) -> bool:
        return self.is_read or self.is_write


TOOLS = {
    "bash": Tool("shell"),
    "pwsh": Tool("shell"),
    "terminal_send": Tool("terminal"),
    "run_code": Tool("program", always_runs=True),
    "read": Tool("view", is_read=True, always_runs=True),
    "read_image": Tool(always_runs=True),
    "read_mcp_resource": Tool("view"),
    "session_event_read": Tool("view"),
    "grep": Tool("search"),
    "glob": Tool("search"),
    "write": Tool("write", is_write=True, always_runs=True),
    "edit": Tool("write", always_runs=True),
    "apply_patch": Tool("write", takes_patch=True, always_runs=True),
    "str_replace_editor": Tool("write", always_runs=True),  # With the command `view`, it is a view.
    "working_directory": Tool(always_runs=True),
    "todo_write": Tool("verbatim", sets_todos=True, always_runs=True),
    "ask_user_question": Tool("verbatim", asks_user=True),
    "skill": Tool("verbatim", loads_skill=True),
    "exit_plan_mode": Tool("verbatim"),
    "wait_agent": Tool("verbatim", polls=True),
    "list_agents": Tool(polls=True),
    "job_list": Tool(polls=True),
    "team_task_list": Tool("verbatim", polls=True),
    "team_task_get": Tool("verbatim", polls=True),
    "terminal_read": Tool(polls=True),
    "ralph": Tool("verbatim", delegates=True),
    "spawn_teammate": Tool("verbatim", delegates=True),
}
# These come in families, or have names that a profile can set.
DELEGATING_NAME = re.compile(r"subagent|workflow", re.IGNORECASE)
VERBATIM_NAME = re.compile(r"skill|ask_user|agent$|send_message|todo_|plan$|\w*goal$|task$|team_task_", re.IGNORECASE)

MCP_NAME = re.compile(r"mcp__(.+?)__")

# The arguments that mean the same in every tool that has them.
SUBJECT_ARGUMENTS = (
    "file_path",
    "command",
    "pattern",
    "url",
    "path",
)  # The first that a call has says what it is about.
FILE_ARGUMENTS = ("file_path", "path")
FOLDER_ARGUMENT = "workdir"
PATH_ARGUMENTS = frozenset({*FILE_ARGUMENTS, FOLDER_ARGUMENT})
CODE_ARGUMENTS = frozenset({"command", "cmd", "code", "script"})
CAPTION_ARGUMENT = "description"  # The model's words for the user, which change nothing.
PATIENCE_ARGUMENTS = frozenset({"timeoutMs", "timeout_ms", "timeout"})  # How long to wait.
ESCALATION_ARGUMENTS = frozenset({"sandbox_permissions", "justification"})  # These ask to leave the sandbox.


@lru_cache(maxsize=512)
def tool_named(name: str) -> Tool:
    if name in TOOLS:
        return TOOLS[name]
    if DELEGATING_NAME.match(name):
        return Tool("verbatim", delegates=True)
    return Tool("verbatim") if VERBATIM_NAME.match(name) else Tool()


def is_shell(name: str) -> bool:
    return tool_named(name).role == "shell"


def server_of(name: str) -> str | None:
    """The MCP server that a tool comes from."""
    found = MCP_NAME.match(name)
    return found[1] if found else None
