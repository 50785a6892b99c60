"""A node's `next`, filled in from the call that matched. No I/O."""

from typing import Any

from dshd.base.codec import Json
from dshd.router.graph.nodes import TEMPLATE, Next
from dshd.sessions.calls import Call
from dshd.sessions.tools import (
    CAPTION_ARGUMENT,
    CODE_ARGUMENTS,
    ESCALATION_ARGUMENTS,
    PATH_ARGUMENTS,
    is_shell,
    tool_named,
)
from dshd.shell.quoting import PLAIN_WORD, CannotQuoteError, command_with
from dshd.store.matching import as_text

SAME_COMMAND = "${args.command}"


def call_for(then: Next, matched: Call, cwd: str | None) -> Call | None:
    """None if a value is missing, or cannot be put there safely."""
    values = {f"args.{name}": value for name, value in matched.arguments.items() if value is not None}
    values |= {"cwd": cwd} if cwd else {}
    arguments: Json = {}
    try:
        for name, template in then.args.items():
            if name == "command" and template == SAME_COMMAND and then.tool == matched.tool:
                # The same command again, and so in the same folder and with the same time limit.
                arguments = {**matched.arguments, **arguments}
            elif name == "command" and is_shell(then.tool) and isinstance(template, str):
                pieces = TEMPLATE.split(template)
                arguments[name] = command_with(then.tool, pieces[::2], [_word(key, values) for key in pieces[1::2]])
            else:
                is_code = name in CODE_ARGUMENTS or tool_named(then.tool).role == "terminal"
                arguments[name] = _filled(template, values, must_be_plain=is_code)
    except (KeyError, CannotQuoteError):
        return None
    if is_shell(then.tool):
        arguments.setdefault(CAPTION_ARGUMENT, "Follow-up")  # DSH refuses a command without one.
    return None if ESCALATION_ARGUMENTS & arguments.keys() else Call("", then.tool, arguments)


def _word(key: str, values: Json) -> str:
    """No program may take it for an option."""
    text = as_text(values[key])
    if not text.startswith(("-", "–", "—", "―")):  # PowerShell takes any of these dashes.
        return text
    if key.removeprefix("args.") not in PATH_ARGUMENTS:
        raise CannotQuoteError
    return f"./{text}"


def _filled(template: Any, values: Json, *, must_be_plain: bool) -> Any:
    if isinstance(template, dict):
        return {name: _filled(part, values, must_be_plain=must_be_plain) for name, part in template.items()}
    if isinstance(template, list):
        return [_filled(part, values, must_be_plain=must_be_plain) for part in template]
    if not isinstance(template, str):
        return template
    if must_be_plain and not all(PLAIN_WORD.fullmatch(_word(key, values)) for key in TEMPLATE.findall(template)):
        raise CannotQuoteError
    pieces = TEMPLATE.split(template)
    if len(pieces) == 3 and not (pieces[0] or pieces[2]):
        return values[pieces[1]]  # A number stays a number.
    return TEMPLATE.sub(lambda found: as_text(values[found[1]]), template)
