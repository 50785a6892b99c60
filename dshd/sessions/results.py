"""DSH's own words in a tool's result, in every preset. No I/O."""

import re

# How DSH says that a command did not simply succeed. The shell of the Minimal preset has wordings of its own.
COMMAND_STATUS = re.compile(
    r"^\[(?:(?:exit code:|Command finished with exit code|shell exited: code) (?P<code>-?\d{1,10})"
    r"|(?:shell |Command )?(?P<words>killed by signal|timed out|stopped|still running|exited|exit code: null)[^\n]*)\]$"
    r"|\A(?P<started>started background job)",
    re.MULTILINE,
)
FINISHED = re.compile(r"\[Command finished with exit code (-?\d{1,10})\]\Z")
SHELL_WAS_RESET = re.compile(r"\nThe persistent \w+ shell was reset;[^\n]*\Z")
STATUS_CHARS = 300
STILL_RUNNING = "still running"
STDERR_LINE = "[stderr]"
JOB_IS_RUNNING = r"\[status: running"  # As a pattern, for a guard in the user's graph.

# What DSH puts around a tool's own output.
HOST_LINE = re.compile(
    r"</?(?:path|type|content)>|\((?:End of file|Showing |Full \w+ result|Output capped)"
    r"|\[(?:stderr\]|exit code: |sandbox: |timed out|killed by|stopped: |status: |output truncated|some output"
    r"|still running after |shell (?:killed|exited)|Command (?:finished with exit code|timed out or OOM))"
    r"|The command keeps running in the background|The persistent \w+ shell was reset|Your command timed out after "
    r"|<response clipped>|Found \d+ (?:of \d+ )?match(?:es)?$|\(Omitted \d+ bytes"
)
READ_OPENING = re.compile(r"<path>[^\n]*</path>\n<type>file</type>\n<content>\n")
READ_NUMBER = re.compile(r"(\d{1,9}): ")
READ_CLOSING_LINES = 3  # A blank line, a footer and `</content>` follow the file's text.
PRUNED = "[... tool result middle pruned ...]"

USER_REFUSAL = re.compile(r"Error: [^\n]*(?:the user rejected|was cancelled|requires approval|aborted)")
SANDBOX_DENIAL = re.compile(r"\[sandbox: (?:file access denied|the sandbox runner)")

# DSH cuts any result but a read to this many tokens of four UTF-16 units, four of them for the block itself.
SPILL_TOKENS = 12_500
SPILL_NOTE = " bytes. Full formatted result stored at: "
SPILL_UNITS = (SPILL_TOKENS - 4) * 4


def command_status(result_text: str) -> int | str:
    """A command's exit code, or in a few words why it has none."""
    text = result_text.rstrip()
    start = max(0, len(text) - STATUS_CHARS)
    if finished := FINISHED.search(text, start):
        return int(finished[1])
    has_marker = text.endswith(("]", "job_kill.")) or text.startswith("started background job")
    found = COMMAND_STATUS.search(text, start) if has_marker or shell_was_reset(text) else None
    if found is None:
        return 0
    if found["code"]:
        return int(found["code"])
    return STILL_RUNNING if found["started"] else found["words"]


def shows_running_job(result_text: str) -> bool:
    return re.search(JOB_IS_RUNNING, result_text[-STATUS_CHARS:]) is not None


def shell_was_reset(result_text: str) -> bool:
    """Whether a shell that keeps its state from call to call has been started anew."""
    return bool(SHELL_WAS_RESET.search(result_text, max(0, len(result_text) - STATUS_CHARS)))


def output_before_status(result_text: str) -> str:
    return COMMAND_STATUS.split(result_text)[0]


def sandbox_interfered(result_text: str) -> bool:
    return "\n[sandbox: " in f"\n{result_text[-1000:]}"


def was_refused(result_text: str, *, failed: bool) -> bool:
    """By the user, or by the sandbox."""
    return bool((failed and USER_REFUSAL.match(result_text)) or SANDBOX_DENIAL.search(result_text))


def shows_part_of_file(read_text: str) -> bool:
    return "(Showing " in read_text[-200:]


def would_spill(text: str) -> bool:
    return len(text) * 2 > SPILL_UNITS and len(text.encode("utf-16-le", "surrogatepass")) // 2 > SPILL_UNITS


def was_spilled(result_text: str) -> bool:
    return SPILL_NOTE in result_text[-1000:]


def without_spill_path(result_text: str) -> str:
    """Each result that DSH cuts gets a file with a name of its own."""
    return result_text.rpartition(SPILL_NOTE)[0] if was_spilled(result_text) else result_text
