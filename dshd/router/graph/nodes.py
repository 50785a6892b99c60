"""edg.json: the decision graph's nodes, checked when the file is read. No I/O."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from dshd.base.codec import Json
from dshd.base.language import tr
from dshd.base.patterns import Pattern
from dshd.base.userfile import ContentError, line_of, parse_json
from dshd.sessions.tools import ESCALATION_ARGUMENTS
from dshd.store.matching import CallMatch

VERSION = 1
EXAMPLE = Path(__file__).with_name("edg.example.json")
MAX_NODES = 500
ACTION_NAMES = ("readJson", "readFileSlice", "grep", "stat")

TEMPLATE = re.compile(r"\$\{(.*?)\}")
KNOWN_TEMPLATE = re.compile(r"cwd|args\.\w+")
PATTERN_IN_PATH = re.compile(r"=~|\b(?:match|search)\s*\(")  # The JSONPath library would run these with no time limit.

Size = Annotated[int, msgspec.Meta(ge=1, le=500)]


class Strict(msgspec.Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    comment: Any = None


class Guard(Strict, frozen=True):
    """Every test that is given has to hold."""

    exit_code: int | None = None
    file_exists: str | None = None
    regex: str | None = None
    flags: str = ""
    min_chars: int | None = None
    json_path: str | None = None
    eq: Any = msgspec.UNSET
    gt: float | None = None
    all: "tuple[Guard, ...]" = ()
    any: "tuple[Guard, ...]" = ()

    def __post_init__(self) -> None:
        if self.regex is not None:
            Pattern.compile(self.regex, self.flags)
        if self.json_path is not None:
            compile_json_path(self.json_path)
        _check_template(self.file_exists or "")

    @property
    def reads_result(self) -> bool:
        return self.regex is not None or any(part.reads_result for part in (*self.all, *self.any))


class Action(Strict, frozen=True, tag_field="act"):
    path: str

    def __post_init__(self) -> None:
        _check_template(self.path)


class ReadJson(Action, frozen=True, tag="readJson"):
    limit: Size = 20
    pick: tuple[str, ...] = ()


class ReadFileSlice(Action, frozen=True, tag="readFileSlice"):
    skip: int = msgspec.field(name="from", default=0)  # Negative counts from the end.
    lines: Size = 20


class Grep(Action, frozen=True, tag="grep"):
    pattern: str = "."
    flags: str = ""
    max_lines: Size = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        Pattern.compile(self.pattern, self.flags)


class Stat(Action, frozen=True, tag="stat"):
    pass


AnyAction = ReadJson | ReadFileSlice | Grep | Stat


class Next(Strict, frozen=True):
    """The call that follows a match, in place of a request to the model."""

    tool: Annotated[str, msgspec.Meta(pattern=r"^[\w.:-]{1,200}\Z")]
    args: Json = {}
    max: Annotated[int, msgspec.Meta(ge=1)] = 1

    def __post_init__(self) -> None:
        if asked := ESCALATION_ARGUMENTS & self.args.keys():
            raise ValueError(tr("a follow-up cannot ask to leave the sandbox; remove `{asked}`", asked=min(asked)))
        for text in texts_in(self.args):
            _check_template(text)


class _Match(Strict, frozen=True):
    tool: str | None = None
    args: Json = {}


class _Node(Strict, frozen=True):
    id: Annotated[str, msgspec.Meta(pattern=r'^[^\n"\]]{1,80}\Z')]
    match: _Match
    then: Annotated[tuple[AnyAction, ...], msgspec.Meta(max_length=10)] = ()
    next: Next | None = None
    guard: Guard | None = None
    description: Any = None
    note: Any = None
    terminal: bool = False  # dsh-memory-router's files have it; it means nothing there either.
    seen: Any = None  # `dshd edg suggest` gives these three with each node.
    followed: Any = None
    sessions: Any = None

    def __post_init__(self) -> None:
        if not (self.then or self.next):
            raise ValueError(tr("it does nothing; give it `then`, a list of actions, or `next`, a call"))


@dataclass(frozen=True)
class Node:
    id: str
    match: CallMatch
    guard: Guard
    actions: tuple[AnyAction, ...]
    next: Next | None


Graph = tuple[Node, ...]


def parse_graph(text: str) -> Graph:
    document = parse_json(text)
    if isinstance(document, dict):
        if document.get("version", VERSION) != VERSION:
            raise ContentError(
                tr("version is {version!r}; this dshd reads {version2}", version=document["version"], version2=VERSION),
                line_of(text, "version"),
            )
        document = document.get("nodes")
    if not isinstance(document, list):
        raise ContentError(tr('expected a list of nodes, or an object with that list under "nodes"'), 1)
    if len(document) > MAX_NODES:
        raise ContentError(tr("more than the limit of {max_nodes} nodes", max_nodes=MAX_NODES))
    return tuple(_parse_node(record, number, text) for number, record in enumerate(document, 1))


def _parse_node(record: Any, number: int, text: str) -> Node:
    name = record.get("id") if isinstance(record, dict) else None
    try:
        node = msgspec.convert(record, _Node)
        match = CallMatch.parse(node.match.tool, node.match.args)
        return Node(node.id, match, node.guard or Guard(), node.then, node.next)
    except ValueError as error:
        hint = (
            tr("; the actions are {action_names}, and none runs a command", action_names=", ".join(ACTION_NAMES))
            if ".act`" in str(error)
            else ""
        )
        if isinstance(name, str):
            raise ContentError(
                tr("node {name!r}: {error}{hint}", name=name, error=error, hint=hint), line_of(text, name)
            ) from error
        raise ContentError(tr("node {number}: {error}{hint}", number=number, error=error, hint=hint)) from error


def compile_json_path(source: str) -> Any:
    """Takes `$.a[0].b`, and dsh-memory-router's `a.0.b`."""
    import jsonpath

    if PATTERN_IN_PATH.search(source):
        raise ValueError(tr("a jsonPath cannot hold a pattern; add a `regex` guard instead"))
    if not source.startswith("$"):
        source = "$" + "".join(f"[{key}]" if key.isdecimal() else f"[{key!r}]" for key in source.split("."))
    try:
        return jsonpath.compile(source)
    except jsonpath.JSONPathError as error:
        raise ValueError(
            tr(
                "the jsonPath {source!r} is not valid: {splitlines}",
                source=source,
                splitlines=str(error).splitlines()[0],
            )
        ) from error


def texts_in(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in texts_in(part)]
    return [value] if isinstance(value, str) else []


def _check_template(template: str) -> None:
    for name in TEMPLATE.findall(template):
        if not KNOWN_TEMPLATE.fullmatch(name):
            raise ValueError(tr("unknown template ${{{name}}}; use ${{args.NAME}} or ${{cwd}}", name=name))
