"""Run the decision graph's guards and actions. They only read, and only regular files inside the allowed roots."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.patterns import Pattern
from dshd.base.text import plural
from dshd.platform.files import read_regular
from dshd.router import lines
from dshd.router.graph import nodes
from dshd.router.graph.nodes import TEMPLATE, AnyAction, Guard, Node
from dshd.router.pipeline import GraphHit
from dshd.sessions.calls import Call
from dshd.sessions.folders import Folders
from dshd.sessions.results import HOST_LINE
from dshd.store.matching import as_text

MAX_FILE_BYTES = 16 << 20
MAX_OUTPUT_CHARS = 8000
MAX_LINE_CHARS = 300
TIME_LIMIT_S = 0.18  # For all nodes together; the shim gives up at 0.25.


@dataclass(frozen=True)
class Situation:
    call: Call
    text: str
    exit_code: int | None
    folders: Folders  # From the log, never from the caller.
    roots: Sequence[str]
    deadline: float = field(default_factory=lambda: time.monotonic() + TIME_LIMIT_S)

    @property
    def time_left_s(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def resolve(self, template: str) -> Path:
        """A path starts where the call ran. As the model can go anywhere, that folder is not allowed for it."""
        arguments, cwd = self.call.arguments, self.call.cwd
        filled = TEMPLATE.sub(lambda m: str(cwd) if m[1] == "cwd" else as_text(arguments[m[1][5:]]), template)
        path = Path(os.path.realpath(os.path.join(cwd or "/", filled)))
        workspaces = filter(None, (self.folders.first, self.folders.workspace))
        allowed = [*workspaces, *map(os.path.expanduser, self.roots)]
        if not any(path.is_relative_to(os.path.realpath(root)) for root in allowed):
            raise PermissionError(0, "outside the workspace and the configured roots")
        return path


def first_hit(graph: Iterable[Node], here: Situation, on_failure: Callable[[str, Exception], None]) -> GraphHit | None:
    """The first node whose guard holds and whose actions succeed."""
    for node in graph:
        try:
            if here.time_left_s and holds(node.guard, here):
                text = "\n".join(_run(action, here) for action in node.actions)
                if len(text) > MAX_OUTPUT_CHARS:
                    text = f"{text[:MAX_OUTPUT_CHARS]}\n[dshd: the rest of the extract is cut]"
                return GraphHit(node.id, text)
        except Exception as error:
            on_failure(node.id, error)
    return None


def holds(guard: Guard, here: Situation) -> bool:
    return (
        (guard.min_chars is None or len(here.text) >= guard.min_chars)
        and (guard.exit_code is None or here.exit_code == guard.exit_code)
        and (guard.file_exists is None or _exists(guard.file_exists, here))
        and (guard.regex is None or Pattern.compile(guard.regex, guard.flags).search(here.text))
        and (guard.json_path is None or _json_path_holds(guard.json_path, guard, here))
        and all(holds(part, here) for part in guard.all)
        and (not guard.any or any(holds(part, here) for part in guard.any))
    )


def _exists(template: str, here: Situation) -> bool:
    try:
        return here.resolve(template).exists()
    except PermissionError:
        return False


def _json_path_holds(path: str, guard: Guard, here: Situation) -> bool:
    shown = lines.split(here.text, is_read=here.call.kind.is_read)
    kept = [body for body in shown.bodies if not HOST_LINE.match(body)]
    try:
        document = codec.loads("\n".join(kept))
    except ValueError:
        return False
    found = nodes.compile_json_path(path).findall(document) if isinstance(document, dict | list) else []
    if guard.eq is not msgspec.UNSET:
        return any(as_text(value) == as_text(guard.eq) for value in found)
    if guard.gt is not None:
        return any(isinstance(value, int | float) and value > guard.gt for value in found)
    return any(value is not None for value in found)


def _run(action: AnyAction, here: Situation) -> str:
    path = here.resolve(action.path)
    if isinstance(action, nodes.Stat):
        if not path.is_file():
            raise OSError(0, "not a regular file")
        facts = path.stat()
        modified = datetime.fromtimestamp(facts.st_mtime, UTC).isoformat(timespec="seconds")
        return as_text({"file": path.name, "size": facts.st_size, "mtime": modified})
    content = read_regular(path, MAX_FILE_BYTES, resolved=True).decode("utf-8-sig")
    if isinstance(action, nodes.ReadJson):
        return as_text({"file": path.name, **_sample(codec.loads(content), action)})
    rows = list(enumerate(lines.rows(content.removesuffix("\n")), 1))
    if isinstance(action, nodes.ReadFileSlice):
        return _listing(f"{path.name} has {plural(len(rows), 'line')}", rows[action.skip :][: action.lines])
    pattern = Pattern.compile(action.pattern, action.flags)
    hits = [row for row in rows if pattern.search(row[1], here.time_left_s)]
    title = f"{path.name} has {plural(len(rows), 'line')}, of which {len(hits):,} match /{action.pattern}/"
    return _listing(title, hits[: action.max_lines])


def _listing(title: str, rows: list[tuple[int, str]]) -> str:
    clipped = [
        f"{n}: {line if len(line) <= MAX_LINE_CHARS else line[:MAX_LINE_CHARS] + '[dshd: cut]'}" for n, line in rows
    ]
    return "\n".join([f"{title}; {len(rows)} shown:", *clipped])


def _sample(document: Any, action: nodes.ReadJson) -> Json:
    """A table is the document itself, or the longest list in it."""
    table, under = document, {}
    if not isinstance(document, list):
        lists = (
            {key: value for key, value in document.items() if isinstance(value, list)}
            if isinstance(document, dict)
            else {}
        )
        wanted_at_top = isinstance(document, dict) and action.pick and all(key in document for key in action.pick)
        if lists and not wanted_at_top:
            longest = max(lists, key=lambda key: len(lists[key]))
            table, under = lists[longest], {"under": longest, "otherKeys": [key for key in document if key != longest]}
        else:
            table = [document]
    rows = table[: action.limit]
    keys = list(dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row))
    if action.pick:
        rows = [{key: row[key] for key in action.pick if key in row} if isinstance(row, dict) else row for row in rows]
    return {**under, "total": len(table), "keys": keys, "sample": rows}
