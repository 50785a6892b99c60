"""`edg`."""

import os
from pathlib import Path

from dshd.base.errors import DshdError
from dshd.base.text import plural
from dshd.base.userfile import parse_bytes, parse_json
from dshd.cli.run import Run, say
from dshd.platform.files import write_atomic
from dshd.router.graph.nodes import EXAMPLE, Graph, parse_graph
from dshd.store.lastgood import read_bytes


def checked(path: Path) -> Graph:
    data = read_bytes(path)
    if data is None:
        raise DshdError(f"there is no graph at {path}", fix="`dshd edg example --install` puts an example there")
    return parse_bytes(path, data, parse_graph)


def check(run: Run) -> None:
    path = Path(run.args.file) if run.args.file else run.home.graph
    names = [node.id for node in checked(path)]
    if not run.emit_json({"ok": True, "file": str(path), "nodes": names}):
        say(f"{path} is valid, with {plural(len(names), 'node')}: {', '.join(names)}")


def example(run: Run) -> None:
    if not run.args.install:
        if not run.emit_json(parse_json(text := EXAMPLE.read_text("utf-8"))):
            print(text, end="")
        return
    if os.path.lexists(run.home.graph):
        raise DshdError(f"{run.home.graph} exists already", fix="move it away, or copy nodes from `dshd edg example`")
    write_atomic(run.home.graph, EXAMPLE.read_bytes())
    if not run.emit_json({"file": str(run.home.graph)}):
        say(f"Wrote {run.home.graph}. It applies from the next tool call.")
