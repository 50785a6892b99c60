"""A short soak, and proof that a soak can fail."""

import pytest

from tests.soak.driver import Soak
from tests.soak.promises import BrokenPromiseError
from tests.support.needs import program
from tests.support.system import linux_only

pytestmark = linux_only

PLANTED = {
    "a stub tells the time": (4, "filter.js", "stubs.get(undefined))", "stubs.get(undefined) + Date.now())"),
    "a pointer outlives its target": (6, "filter.js", "if (text === undefined ||", "if (true ||"),
}


def test_a_short_soak_keeps_promises_3_4_and_6(host):
    program("bwrap")
    counts = Soak(host, seed=1).run(250)
    assert all(counts[what] for what in ("pointers", "follow-up calls", "requests changed by a rule"))


def test_the_soaks_guard_stops_a_limit_and_a_loop_with_the_daemon_dead(host):
    program("bwrap")
    soak = Soak(host, seed=1)
    soak.run(5)
    host.dshd.kill()
    for accident in (soak.reach_limit, soak.get_stuck):
        accident(next(session for session in soak.live if session.questions))
    assert soak.failure is None and soak.done["turns that a limit stopped"] and soak.done["loops that were stopped"]


@pytest.mark.parametrize("bug", PLANTED)
def test_the_soak_catches_a_planted_bug(host, bug):
    program("bwrap")
    promise, name, right, wrong = PLANTED[bug]
    source = (path := host.dshd.home.shim / "host" / name).read_text()
    assert right in source
    path.write_text(source.replace(right, wrong))
    with pytest.raises(BrokenPromiseError, match=f"promise {promise}"):
        Soak(host, seed=1).run(2000)
