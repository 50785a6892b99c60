"""`edg`."""

import os
from pathlib import Path

from dshd.base.errors import DshdError
from dshd.base.language import counted, tr
from dshd.base.userfile import parse_bytes, parse_json
from dshd.cli.run import Run, say
from dshd.platform.files import write_atomic
from dshd.router.graph.nodes import EXAMPLE, Graph, parse_graph
from dshd.store.lastgood import read_bytes


def checked(path: Path) -> Graph:
    data = read_bytes(path)
    if data is None:
        raise DshdError(
            tr("there is no graph at {path}", path=path), fix=tr("`dshd edg example --install` puts an example there")
        )
    return parse_bytes(path, data, parse_graph)


def check(run: Run) -> None:
    path = Path(run.args.file) if run.args.file else run.home.graph
    names = [node.id for node in checked(path)]
    if not run.emit_json({"ok": True, "file": str(path), "nodes": names}):
        say(
            tr(
                "{path} is valid, with {nodes}: {names}",
                path=path,
                nodes=counted(len(names), "node"),
                names=", ".join(names),
            )
        )


def example(run: Run) -> None:
    if not run.args.install:
        text = EXAMPLE.read_text("utf-8")
        if not run.emit_json(parse_json(text)):
            print(text, end="")
        return
    if os.path.lexists(run.home.graph):
        raise DshdError(
            tr("{graph} exists already", graph=run.home.graph),
            fix=tr("move it away, or copy nodes from `dshd edg example`"),
        )
    write_atomic(run.home.graph, EXAMPLE.read_bytes())
    if not run.emit_json({"file": str(run.home.graph)}):
        say(tr("Wrote {graph}. It applies from the next tool call.", graph=run.home.graph))
