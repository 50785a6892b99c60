import json
import re

from tests.support.needs import REPOSITORY

PAGE = (REPOSITORY / "docs/follow-ups.md").read_text("utf-8")
EXAMPLES = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])
# Each would do harm, or be taken apart, if a shell read it as more than text.
AWKWARD_NAMES = [
    "a b.py",
    "it's.py",
    "$(touch pwned).py",
    "`touch pwned`.py",
    "x; touch pwned; .py",
    "-n.py",
    "‘新’ $x.py",
]


def write_graph(home, nodes):
    home.graph.parent.mkdir(exist_ok=True)
    home.graph.write_text(json.dumps(nodes))


def after(tool, then, most=1, guard=None, name="rule", **arguments):
    return {"id": name, "match": {"tool": tool}, "guard": guard, "next": {"tool": then, "args": arguments, "max": most}}
