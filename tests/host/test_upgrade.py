"""What earlier releases stored, and the first one's shim in a DSH that is still running, go on working."""

import subprocess
import sys

import pytest

from dshd.demo.samples import failing_test_run
from dshd.install import bundle
from tests.host.test_router import A_LINE, FILE, bash, read, turn
from tests.support.agent import numbered_file, original_of
from tests.support.mock_model import call
from tests.support.needs import released
from tests.support.product import Dshd, wait_for

ROTATE = """
import asyncio, pathlib, sys
from dshd.ledger import book
from dshd.paths import Home
book.MAX_PART_BYTES, home = 0, Home(pathlib.Path(sys.argv[1]))
for path in (home.metrics, home.requests, home.audit):
    for _ in range(book.KEPT_PARTS + 2):
        asyncio.run(book.Book(path, home.totals).rotate())
        path.write_text("\\n")
"""


@pytest.fixture
def old(bare_host):
    host = bare_host
    (host.ws / "a.py").write_text(FILE)
    (host.ws / "run.txt").write_text(failing_test_run().removesuffix("[exit code: 1]"))
    (host.ws / "tests.sh").write_text("cat run.txt; exit 1")
    old = Dshd(host.home, host.env | {"PYTHONPATH": str(released(host.root / "released"))})
    assert old.run("--version").stdout == "dshd 0.1.0\n"
    old.run("setup", "--no-service")
    return old


def work_and_drop(host, dsh, old):
    turn(host, dsh, read())
    pointer, short = turn(host, dsh, read(), bash("sh tests.sh"))
    assert pointer.startswith("[dshd") and "cut lines" in short
    old.drop("s", 1)
    turn(host, dsh)
    assert host.prompt.count(A_LINE) == 1
    wait_for(lambda: old.json("stats")["counts"]["reread"])
    return short


GONE = ("rules", "from", "to", "trim-skip")
# Sizes now follow the provider's count further, and a session's row in `stats` has what it spent.
REWORKED = (
    "sentTokens",
    "tokensBefore",
    "tokensAfter",
    "paybackRequests",
    "parts",
    "tokens",
    "coldTokens",
    "bySession",
)


def covers(new, old):
    """Fields are only added, but for those that the changelog names."""
    if isinstance(old, dict):
        kept = {key: value for key, value in old.items() if key not in GONE}
        return all(key in new and (key in REWORKED or covers(new[key], value)) for key, value in kept.items())
    return len(new) == len(old) and all(map(covers, new, old)) if isinstance(old, list) else new == old


def test_a_running_older_shim_the_ledger_and_every_view_carry_on(bare_host, old):
    host, new = bare_host, bare_host.dshd
    views = (
        "stats",
        "turns s",
        "sessions",
        "rules",
        "handoff s",
        "compare s",
        "drop s --from 2 --dry",
        "undrop s --dry",
    )
    with host.sdk() as dsh:
        short = work_and_drop(host, dsh, old)
        old.json("stats")
        old.run("stop")
        subprocess.run([sys.executable, "-P", "-c", ROTATE, host.home], env=old.env, check=True)
        before, sent = {view: old.json(*view.split()) for view in views}, host.prompt
        new.run("setup", "--no-service")
        new.run("preset", "balanced")  # As the changelog says.
        before["handoff s"] |= {name: new.json("handoff", "s")[name] for name in ("markdown", "forNextSession")}
        assert [view for view in views if not covers(new.json(*view.split()), before[view])] == []

        [again] = turn(host, dsh, bash("sh ./tests.sh"))
        assert (
            host.prompt.startswith(sent)
            and "passing tests" in again
            and "test_case_9 " in original_of(short).read_text("utf-8")
        )
        stats = new.json("stats")
        assert stats["drops"]["tokens"] > before["stats"]["drops"]["tokens"] > 0
        assert stats["drops"]["coldTokens"] == before["stats"]["drops"]["coldTokens"] > 0
        assert stats["accounts"]["reread"] == before["stats"]["accounts"]["reread"]
        refused = new.run("drop", "s", "2", "--work", status=1)
        assert "still runs shim 0.1.0" in refused.stderr and "restart DSH" in refused.stderr and not refused.stdout
        assert "still runs shim 0.1.0" in new.run("status").stdout
        new.run("undrop", "s")
        turn(host, dsh)
    assert host.prompt.startswith(host.prompts()[1])
    assert new.json("drop", "s", "2", "--work")["written"]


def test_the_new_shim_applies_a_plan_that_the_older_daemon_saved(bare_host, old):
    host = bare_host
    with host.sdk() as dsh:
        work_and_drop(host, dsh, old)
    sent = host.prompt
    old.run("stop")
    bundle.copy_to(host.dshd.home.shim)
    host.dshd.home.installation.unlink()
    with host.sdk() as dsh:
        dsh.resume_session("s")
        turn(host, dsh)
    assert host.prompt.startswith(sent)


def cuts_by_item(dshd):
    return {row["id"]: row["cut"] for row in dshd.json("items", "s")["items"]}


def test_a_home_with_the_fields_of_the_second_release_opens_whole(bare_host):
    host, new = bare_host, bare_host.dshd
    old = Dshd(host.home, host.env | {"PYTHONPATH": str(released(host.root / "released", "cf35b71"))})
    assert old.run("--version").stdout != new.run("--version").stdout
    old.run("setup", "--no-service")
    old.run("config", "ceiling", "400K")
    old.run("preset", "lean")
    host.dshd.home.graph.parent.mkdir(exist_ok=True)
    host.dshd.home.graph.write_text(old.run("edg", "example").stdout)
    with host.sdk() as dsh:
        for name in "abcde":
            (host.ws / f"{name}.py").write_text(numbered_file(200, name))
            turn(host, dsh, read(f"{name}.py"), read(f"{name}.py"))
        item = next(row["id"] for row in old.json("items", "s")["items"] if row["turn"] == 4)
        for cut in (["1"], ["2", "--work"], ["3", "--summary", "SUMMED UP"], ["--item", item]):
            old.run("drop", "s", *cut)
        old.run("pin", "s", "5")
        turn(host, dsh, call("write", file_path="new.py", content="x = 1\n"))
    sent = host.prompt
    old.run("handoff", "s", "--next")
    views = ("rules", "audit", "config", "search Go", "edg check")
    before = {view: old.json(*view.split()) for view in views}
    booked, cuts = old.json("stats")["accounts"], cuts_by_item(old)
    old.run("stop")
    new.run("setup", "--no-service")
    assert cuts_by_item(new) == cuts
    assert [view for view in views if not covers(new.json(*view.split()), before[view])] == []
    assert new.json("stats")["accounts"] == booked and not new.problems()
    with host.sdk() as dsh:
        dsh.resume_session("s")
        turn(host, dsh)
        assert host.prompt.startswith(sent) and "SUMMED UP" in sent
        dsh.run("Hello.", session_id="next")
        assert "Hand-over from s" in host.prompt
    assert new.json("undrop", "s", "--last")["removed"]["dropItems"] == [item]
