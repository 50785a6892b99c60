"""The files that a PowerShell command changes, where its text names them."""

import ntpath
import re
from collections.abc import Iterator

from dshd.shell.cmdlets import Invocation, invocation
from dshd.shell.syntax import UNKNOWN, Command, Pipeline, parse

# The parameters that name a file which the command changes.
WRITERS = {
    **dict.fromkeys(("set-content", "add-content", "clear-content", "out-file", "tee-object"), ("path",)),
    **dict.fromkeys(("export-csv", "new-item", "remove-item"), ("path",)),
    **dict.fromkeys(("invoke-webrequest", "invoke-restmethod"), ("outfile",)),
    "copy-item": ("destination",),
    "move-item": ("path", "destination"),
    "rename-item": ("path",),
}
WRITES_A_FILE = re.compile(r"\[(?:system\.)?io\.file\]::(?:write|append)all")
NO_FILE = re.compile(
    rf"[{UNKNOWN}*?\n]|\w{{2}}:|(?:^|[\\/])(?:nul)?$", re.IGNORECASE
)  # `Env:` and `HKCU:` are drives too.
# How PowerShell 7 and 5.1 start to report an error.
REFUSAL = re.compile(r"^(?:\x1b\[[\d;]*m)*(\w+-\w+|ParserError|MethodInvocationException) ?: ", re.M)


def files_written(command: str, folder: str, result: str) -> tuple[str, ...]:
    """Relative to the workspace, like the `folder` that it ran in. A command that reported an error changed none."""
    failed = {found[1].lower() for found in REFUSAL.finditer(result)}
    if "parsererror" in failed:
        return ()
    folders, written = [folder], []
    for step in _commands(parse(command)):
        call = invocation(step)
        paths = [("out-file", word.text) for _, word in step.redirects] + list(_named_by(call))
        written += [_under(folders[-1], path) for name, path in paths if path and name not in failed]
        if call.name in ("set-location", "push-location"):
            moved = _under(folders[-1], "".join(call.parameters()["path"]))
            folders[len(folders) - (call.name == "set-location") :] = [moved]
        elif call.name == "pop-location":
            folders = folders[:-1] or folders
    return tuple(dict.fromkeys(path for path in written if not NO_FILE.search(path)))


def _under(folder: str, path: str) -> str:
    """With the slash that every system takes."""
    return ntpath.join(folder and f"{folder}/", path)


def _commands(pipelines: list[Pipeline]) -> Iterator[Command]:
    for pipeline in pipelines:
        for command in pipeline:
            for word in command.words:
                yield from _commands(word.inside)
            yield command


def _named_by(call: Invocation) -> Iterator[tuple[str, str]]:
    """Each with the name under which a failure would be reported."""
    if WRITES_A_FILE.match(call.name) and call.words and call.words[0].inside:
        yield "methodinvocationexception", call.words[0].inside[0][0].words[0].text
    if call.name not in WRITERS:
        return
    given = call.parameters()
    if given["whatif"] or "".join(given["itemtype"]).lower().startswith("d"):
        return
    if call.name == "new-item" and given["name"]:
        given["path"] = [_under(path, name) for path in given["path"] or [""] for name in given["name"]]
    yield from ((call.name, path) for name in WRITERS[call.name] for path in given[name])
    if call.name == "rename-item" and given["path"] and given["newname"]:
        yield call.name, _under(ntpath.dirname(given["path"][0]), ntpath.basename(given["newname"][0]))
