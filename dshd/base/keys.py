"""The known shapes of API keys, which no title or snippet shows. No I/O."""

import re

from dshd.base.text import clip

HIDDEN = "[hidden]"
PREFIX = r"(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|xapp|hf|whsec|shp[a-z]{2}|pypi)[-_]"
CAPITAL_PREFIX = r"(?:AKIA|ASIA|AKID|LTAI|AIza|eyJ|ya29\.|SG\.)"
# DSH cuts a title short, so less of a key is enough at the end of a text. A name such as `pypi-release-notes` is none.
KEY = re.compile(
    rf"(?<![A-Za-z0-9])(?:{PREFIX}(?=[\w-]*?[\dA-Z])|{CAPITAL_PREFIX})(?:[\w.-]{{11,}}\w|[\w-]{{6,}}(?=(?:…|\.\.\.)?\Z))"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]*-----|\Z)"
    r"|(?<=[Bb]earer )(?=[\w.~+/=-]*?\d)[\w.~+/=-]{16,}",
    re.ASCII,
)


def without_keys(text: str) -> str:
    return KEY.sub(HIDDEN, text)


def heading(text: str, chars: int) -> str:
    """The start of a text, on one line and with no key in it."""
    return clip(without_keys(clip(text, 2 * chars)), chars)
