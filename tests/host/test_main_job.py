"""From start to stop. CI also runs this with a `dshd` that was installed without the lock file."""

from tests.host.test_dropping import ask, turns_in
from tests.host.test_router import A_LINE, FILE, read, turn
from tests.support.product import WAIT_S, wait_for
from tests.support.system import posix_only


@posix_only
def test_a_repeat_is_folded_a_turn_is_dropped_and_the_daemon_ends_when_asked(host):
    (host.ws / "a.py").write_text(FILE)
    dshd = host.dshd
    dshd.run("stop")
    with dshd.spawn("serve") as daemon:
        try:
            wait_for(lambda: dshd.json("status", status=None)["responding"])
            with host.sdk() as dsh:
                ask(host, dsh, 1, session="s")
                first, repeat = turn(host, dsh, read(), read())
                dshd.drop("s", 1)
                ask(host, dsh, 3, session="s")
            assert A_LINE in first and A_LINE not in repeat and turns_in(host.prompt) == [3]
            assert dshd.json("stats")["net"] and dshd.problems() == {}
            daemon.terminate()
            assert daemon.wait(WAIT_S) == 0
        finally:
            daemon.kill()
