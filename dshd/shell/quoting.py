"""Put values into a shell command so that they stay text. No I/O.

Only the plain parts of each shell's grammar are followed. Anywhere else a value has to need no quotes at all.
"""

import re
import shlex
from collections.abc import Sequence

PLAIN_WORD = re.compile(r"[\w./:+@%=-]+")
PLAIN = {"bash": PLAIN_WORD, "pwsh": re.compile(r"[\w./:\\-]+")}
# Here a quote may not mean what it seems to, or another program reads the text as code.
UNCERTAIN = re.compile(
    r"""[`#‘-„]|\$[('"\[]|<<|\(\(|\[\[|\w\[|@['"]|--%|\$$|\\$"""
    r"|\b(?:eval|ssh|su|watch|xargs|let|declare|trap|awk|sed|cmd|wsl|iex|Invoke-Expression|powershell|pwsh)\b"
    r"|\b(?:(?:ba|da|z)?sh|python[\d.]*|node|perl|ruby)(?:\.exe)?(?:\s+-\S+)*\s+-\w*[cep]\b|\|\s*(?:ba|da|z)?sh\b",
    re.IGNORECASE,
)
CLOSED = {
    "bash": re.compile(r"""(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*+""", re.DOTALL),
    "pwsh": re.compile(r"""(?:[^'"]|'[^']*'|"[^"]*")*+"""),
}
# PowerShell passes these on unescaped, to `.cmd` files such as `npx` and in its older versions to any program.
UNSAFE = {"bash": re.compile(r"\0"), "pwsh": re.compile(r"""[\0\r\n"“-„&|<>^%!]|\\$""")}


class CannotQuoteError(ValueError):
    pass


def command_with(shell: str, parts: Sequence[str], values: Sequence[str]) -> str:
    """The values go between the parts."""
    command, outline = parts[0], parts[0]
    is_certain = not any(UNCERTAIN.search(part.removesuffix("\\") if shell == "pwsh" else part) for part in parts)
    for value, after in zip(values, parts[1:], strict=True):
        if PLAIN[shell].fullmatch(value):
            command += value + after
        elif is_certain and not UNSAFE[shell].search(value):
            closed = CLOSED[shell].match(outline)
            open_quote = outline[closed.end() :][:1] if closed else ""
            quote = _for_bash if shell == "bash" else _for_pwsh
            command += quote(value, open_quote, outline, after) + after
        else:
            raise CannotQuoteError
        outline += "x" + after
    return command


def _for_bash(value: str, open_quote: str, _before: str, _after: str) -> str:
    return open_quote + shlex.quote(value) + open_quote


def _for_pwsh(value: str, open_quote: str, before: str, after: str) -> str:
    if open_quote == '"':
        return re.sub(r"[`$]", r"`\g<0>", value)
    doubled = re.sub(r"['‘-‛]", r"\g<0>\g<0>", value)
    if open_quote:
        return doubled
    if before[-1:].strip() or after[:1].strip(" ;|)"):  # It does not join a quoted text to what stands beside it.
        raise CannotQuoteError
    return f"'{doubled}'"
