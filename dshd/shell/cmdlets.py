"""Which command a name stands for, and which of its parameters each word is for."""

import ntpath
import re
from collections import defaultdict
from dataclasses import dataclass

from dshd.shell.syntax import UNKNOWN, Command, Word

ALIASES = {
    alias: name
    for name, aliases in {
        "add-content": "ac",
        "clear-content": "clc",
        "copy-item": "copy cp cpi",
        "export-csv": "epcsv",
        "foreach-object": "% foreach",
        "get-childitem": "dir gci ls",
        "get-content": "cat gc type",
        "get-help": "help man",
        "get-location": "gl pwd",
        "invoke-restmethod": "irm",
        "invoke-webrequest": "iwr",
        "move-item": "mi move mv",
        "new-item": "ni",
        "pop-location": "popd",
        "push-location": "pushd",
        "remove-item": "del erase rd ri rm rmdir",
        "rename-item": "ren rni",
        "select-object": "select",
        "select-string": "sls",
        "set-location": "cd chdir sl",
        "tee-object": "tee",
        "where-object": "? where",
        "write-output": "echo write",
    }.items()
    for alias in aliases.split()
}
# The parameters that words without a name are for, in order.
POSITIONS = {
    "select-string": ("pattern", "path"),
    "copy-item": ("path", "destination"),
    "move-item": ("path", "destination"),
    "rename-item": ("path", "newname"),
}
# Any other takes a value. A parameter may be given by the start of its name, and the first here that fits is meant.
SWITCHES = (
    *("raw", "recurse", "force", "append", "nonewline", "noclobber", "passthru", "whatif", "confirm", "verbose"),
    *("wait", "unique", "simplematch", "casesensitive", "notmatch", "allmatches", "list", "quiet", "noemphasis"),
    *("asbytestream", "notypeinformation", "usebasicparsing", "container"),
)
NAMED = (
    *("first", "last", "path", "pattern", "tail", "totalcount", "head", "skip", "skiplast", "index", "context"),
    *("literalpath", "lp", "filepath", "destination", "newname", "name", "itemtype", "type", "outfile", "value"),
)
SYNONYMS = {
    **dict.fromkeys(("literalpath", "lp", "filepath"), "path"),
    **dict.fromkeys(("totalcount", "head"), "first"),
    "tail": "last",
    "type": "itemtype",
}
PARAMETER = re.compile(r"-([A-Za-z]+)(?::(.*))?", re.DOTALL)
PROGRAM_ENDING = re.compile(r"\.(?:exe|cmd|bat|com)$")


@dataclass(frozen=True, slots=True)
class Invocation:
    name: str  # In lower case. Empty for an expression.
    words: list[Word]
    path: str = ""  # As typed, if it has a folder. PowerShell runs no script of the current one without that.

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words if not word.says(",")]

    def parameters(self) -> defaultdict[str, list[str]]:
        """A switch that is given has one value, which is empty."""
        bound: defaultdict[str, list[str]] = defaultdict(list)
        unnamed: list[list[str]] = []
        values, wants_more = [], False
        for word in self.words:
            if not word.is_quoted and (found := PARAMETER.fullmatch(word.text)):
                name = _full_name(found[1].lower())
                values = bound[name]
                values += [found[2]] if found[2] else ([""] if name in SWITCHES else [])
                wants_more = not values
            elif word.says(","):
                wants_more = True
            else:
                if not wants_more:
                    values = []
                    unnamed.append(values)
                values.append(word.text)
                wants_more = False
        open_positions = [name for name in POSITIONS.get(self.name, ("path",)) if name not in bound]
        bound.update(zip(open_positions, unnamed, strict=False))
        return bound


def _full_name(given: str) -> str:
    known = (*NAMED, *SWITCHES)
    name = given if given in known else next((name for name in known if name.startswith(given)), given)
    return SYNONYMS.get(name, name)


def invocation(command: Command) -> Invocation:
    first, *rest = command.words
    if first.says("&", ".") and rest:
        first, *rest = rest
    elif first.is_quoted or first.text.startswith((UNKNOWN, *"-0123456789")):
        return Invocation("", command.words)
    name = first.text.lower()
    path = first.text if ntpath.dirname(name) else ""
    return Invocation(ALIASES.get(name) or PROGRAM_ENDING.sub("", ntpath.basename(name)), rest, path)
