"""Add a line to the instruction file that DSH loads for one user in one workspace."""

import re
from pathlib import Path

from dshd.base import codec
from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.text import printable
from dshd.platform.files import open_regular

FILE_NAME = "AGENTS.local.md"
MAX_CHARS = 1000
BULLET = re.compile(r"^[-*+] +")


def line_of(text: str) -> str:
    line = BULLET.sub("", printable(" ".join(text.split())))
    if not line:
        raise DshdError(tr("there is nothing to remember"), fix=tr("give one sentence"), code="usage")
    if len(line) > MAX_CHARS:
        problem = tr("that is longer than {chars:,} characters, and would go into every request", chars=MAX_CHARS)
        raise DshdError(problem, fix=tr("give one sentence"), code="usage")
    return line


def addition(existing: str, line: str) -> str:
    """What to append, in the file's own line endings. Nothing if it says that already."""

    def gist(text: str) -> str:
        return BULLET.sub("", " ".join(text.split())).casefold().rstrip(".!。！")

    if gist(line) in map(gist, existing.splitlines()):
        return ""
    ending = "\r\n" if "\r\n" in existing else "\n"
    return f"{ending if existing and not existing.endswith(ending[-1]) else ''}- {line}{ending}"


def remember(path: Path, line: str) -> bool:
    """False if the file had it already."""
    if path.is_symlink():  # A repository could point it at any file of the user's.
        raise DshdError(tr("{path} is a link", path=path), fix=tr("add the line yourself"))
    added = addition(_read(path) if path.exists() else "", line)
    if added:
        with path.open("ab") as file:
            file.write(codec.utf8(added))
    return bool(added)


def _read(path: Path) -> str:
    with open_regular(path) as file:
        data = file.read()
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DshdError(tr("{path} is not UTF-8, which DSH expects", path=path), fix=tr("save it as UTF-8")) from error
