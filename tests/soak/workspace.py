"""Files in which every line has a tag of its own, so that it is plain what text the model can see."""

import re

from dshd.demo.samples import failing_test_run
from tests.support.follow_ups import after, write_graph
from tests.support.mock_model import call

HOUSE_RULE = "HOUSE-RULE"
TAG = re.compile(r"\btag_\d+_\d+\b")
LINES = {"a.py": 40, "b.py": 90, "c.py": 130, "long.py": 320}  # DSH prunes a read of the last.


class Workspace:
    def __init__(self, host, rng):
        self.folder, self.rng, self.texts = host.ws, rng, 0
        (host.ws / "AGENTS.md").write_text(HOUSE_RULE)
        (host.ws / "tests.log").write_text(failing_test_run())
        (host.ws / "pytest").write_text("#!/bin/sh\ncat tests.log; exit 1")
        (host.ws / "pytest").chmod(0o755)
        for name, count in LINES.items():
            (host.ws / name).write_text(self._text(count))
        write_graph(host.dshd.home, [after("write", "read", name="read-back", file_path="a.py")])

    def _text(self, count):
        self.texts += 1
        return "".join(f"    tag_{self.texts}_{n} = compute_the_value({n}, scale={n * 7 % 13})\n" for n in range(count))

    def random_call(self):
        """With the tags that its result has to show."""
        rng, name = self.rng, self.rng.choice(list(LINES))
        tags = TAG.findall((self.folder / name).read_text())
        first = rng.randrange(len(tags) // 2)
        match rng.choices(["read", "part", "cat", "test", "write", "fail"], [8, 3, 3, 1, 2, 1])[0]:
            case "read":
                return call("read", file_path=name), set(tags)
            case "part":
                return call("read", file_path=name, offset=first + 1, limit=20), set(tags[first : first + 20])
            case "cat":
                return call("bash", command=f"cat {name}", description="Show it"), set(tags)
            case "test":
                return call("bash", command="./pytest -v", description="Test it"), set()
            case "write":
                return call("write", file_path=f"new-{self.texts}.py", content=self._text(40)), set()
        return call("read", file_path="absent.py"), set()
