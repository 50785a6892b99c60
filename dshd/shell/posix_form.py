"""The POSIX command that would print what a PowerShell command prints, so that one set of rules judges both.

It is never run or shown. It has only what tells a view, a slice and a search apart, and says what they are of.
"""

import re
import shlex
from collections.abc import Callable, Iterator
from functools import lru_cache

from dshd.shell.cmdlets import Invocation, invocation
from dshd.shell.syntax import UNKNOWN, Command, Pipeline, Word, parse

Span = tuple[int, int | None]  # Lines, from 1.

SILENT = frozenset({"set-content", "add-content", "out-file", "out-null", "export-csv"})
READS_A_FILE = re.compile(r"\[(?:system\.)?io\.(?:file\]::(?:read|opentext)|streamreader\])")
RANGE = re.compile(r"\[?(\d{1,9})\.\.(\d{1,9})\]?")
INDEX = re.compile(rf"{UNKNOWN}\[[-\d{UNKNOWN}]|^\[(?:[-\d{UNKNOWN}]|$)|{UNKNOWN}\[$|\.substring$", re.IGNORECASE)
SHELL_FLAG = re.compile(r"[-/]c(?:o\w*)?|//c", re.IGNORECASE)
MAX_INNER_SHELLS = 3


def in_posix_terms(shell: str, command: str) -> str:
    return posix_form(command) if shell == "pwsh" else command


@lru_cache(maxsize=32)
def posix_form(command: str, inner_shells: int = 0) -> str:
    return " && ".join(_steps(parse(command), inner_shells))


def _steps(pipelines: list[Pipeline], inner_shells: int) -> Iterator[str]:
    for pipeline in map(_ungrouped, pipelines):
        last = pipeline[-1]
        if invocation(last).name in SILENT or any(stream in (">", ">>", "*>") for stream, _ in last.redirects):
            continue
        calls = list(map(invocation, pipeline))
        for call in calls:
            for word in call.words:
                yield from _steps(word.inside, inner_shells)
        if line := _file_slice(calls) or " | ".join(filter(None, (_form(call, inner_shells) for call in calls))):
            yield line if calls[0].name else f"true | {line}"


def _ungrouped(pipeline: Pipeline) -> Pipeline:
    """`(Get-Content a)[3..9]` as `Get-Content a | Select-Object -Index 3..9`."""
    group, *rest = pipeline[0].words
    if len(group.inside) != 1 or len(rest) > 1 or (rest and not RANGE.fullmatch(rest[0].text)):
        return pipeline
    index = [Command([Word("select"), Word("-index"), *rest])] if rest else []
    inner = [*group.inside[0], *index]
    return [*inner[:-1], Command(inner[-1].words, inner[-1].redirects + pipeline[0].redirects), *pipeline[1:]]


def _file_slice(calls: list[Invocation]) -> str:
    """As `sed`, if it is certain which lines of which file are printed."""
    if calls[0].name != "get-content" or any(call.name != "select-object" for call in calls[1:]):
        return ""
    span: Span | None = (1, None)
    for call in calls:
        span = span and _narrowed(span, call)
    paths = calls[0].parameters()["path"]
    return f"sed -n {span[0]},{span[1]}p {_joined(*paths)}" if span and span[1] and len(paths) == 1 else ""


def _narrowed(span: Span, call: Invocation) -> Span | None:
    (start, end), given = span, call.parameters()
    first, last, skip = ("".join(given[name]) for name in ("first", "last", "skip"))
    ranges = [text for word in call.words for text in _texts_in(word) if RANGE.fullmatch(text)]
    if given["index"] and (found := RANGE.fullmatch("".join(ranges))):
        skip, first = found[1], str(max(0, int(found[2]) - int(found[1]) + 1))
    elif given["index"] or given["skiplast"] or given["raw"]:
        return None
    if not re.fullmatch(r"\d{0,12}", first + last + skip, re.ASCII):
        return None
    if last:
        return (max(start, end - int(last) + 1), end) if end and not (first or skip) else None
    start += int(skip or 0)
    return start, min(start + int(first) - 1, end or start + int(first)) if first else end


def _texts_in(word: Word) -> list[str]:
    return [inner.text for pipeline in word.inside for inner in pipeline[0].words] or [word.text]


def _joined(*words: str) -> str:
    return shlex.join(word.replace(UNKNOWN, "$_") for word in words)


def _form(call: Invocation, inner_shells: int) -> str:
    if call.name in ("cmd", "pwsh", "powershell") and inner_shells < MAX_INNER_SHELLS:
        for at, text in enumerate(call.texts):
            if SHELL_FLAG.fullmatch(text):
                return posix_form(" ".join(call.texts[at + 1 :]), inner_shells + 1)
    if READS_A_FILE.match(call.name):
        return "cat"
    if not call.name:
        return "tail" if any(INDEX.search(word.text) for word in call.words if not word.is_quoted) else ""
    if {"-?", "/?"} & set(call.texts):
        return "man it"
    return FORMS[call.name](call) if call.name in FORMS else _joined(call.name, *call.texts)


def _is_partial(call: Invocation) -> bool:
    return bool(call.parameters().keys() & {"first", "last", "skip", "skiplast", "index"})


def _get_content(call: Invocation) -> str:
    return _joined("tail" if _is_partial(call) else "cat", *call.parameters()["path"])


def _select_string(call: Invocation) -> str:
    given = call.parameters()
    flags = [*(["-v"] if given["notmatch"] else []), *(["-C1"] if given["context"] else [])]
    return _joined("grep", *flags, *(word for text in given["pattern"] for word in ("-e", text)), *given["path"])


def _findstr(call: Invocation) -> str:
    """Spaces part its alternatives, unless they come after `/C:`."""
    phrases = [text[3:] for text in call.texts if text.lower().startswith("/c:")]
    patterns = phrases or next((text.split() for text in call.texts if not text.startswith("/")), [])
    flags = ["-v"] if "/v" in map(str.lower, call.texts) else []
    return _joined("grep", *flags, *(word for text in patterns for word in ("-e", text)))


def _where_object(call: Invocation) -> str:
    said = " ".join(text for word in call.words for text in _texts_in(word)).lower()
    return "grep -v" if re.search(r"-[ci]?(?:not(?:match|like)|ne)\b", said) and "-and" not in said else "grep"


def _get_childitem(call: Invocation) -> str:
    given = call.parameters()
    is_search = given["recurse"] and (given.keys() & {"filter", "include"} or "*" in "".join(call.texts))
    return _joined("find" if is_search else "ls", *call.texts)


def _change_folder(call: Invocation) -> str:
    return _joined("cd", *call.parameters()["path"])


FORMS: dict[str, Callable[[Invocation], str]] = {
    "get-content": _get_content,
    "select-object": lambda call: "head" if _is_partial(call) else "",
    "select-string": _select_string,
    "findstr": _findstr,
    "where-object": _where_object,
    "get-childitem": _get_childitem,
    "set-location": _change_folder,
    "push-location": _change_folder,
    "get-help": lambda _: "man it",
    **dict.fromkeys(("format-hex", "import-csv"), lambda _: "cat"),
    **dict.fromkeys(("compare-object", "fc"), lambda _: "diff"),
    **dict.fromkeys(("write-output", "write-host", "get-location", "pop-location", "test-path"), lambda _: "true"),
}
