"""Every message for people that the source has."""

import ast

from tests.support.needs import REPOSITORY

# Those of argparse's own that dshd's commands can show.
ARGPARSE = (
    "usage: ",
    "options",
    "positional arguments",
    "show this help message and exit",
    "argument %(argument_name)s: %(message)s",
    "the following arguments are required: %s",
    "invalid choice: %(value)r (choose from %(choices)s)",
    "expected one argument",
    "expected at least one argument",
    "ambiguous option: %(option)s could match %(matches)s",
    "ignored explicit argument %r",
)


def calls_in(path):
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    return sorted(calls, key=lambda call: (call.lineno, call.col_offset))


def name_of(call):
    return getattr(call.func, "id", "")


def messages():
    """A template that is not written out in its call cannot be found, and raises here."""
    found = list(ARGPARSE)
    for path in sorted((REPOSITORY / "dshd").rglob("*.py")):
        for call in calls_in(path):
            if name_of(call) == "tr" and not (path.name == "language.py" and isinstance(call.args[0], ast.Name)):
                found.append(call.args[0].value)
            elif name_of(call) == "counted":
                found.append("{n} " + call.args[1].value)
    return list(dict.fromkeys(found))
