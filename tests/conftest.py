import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from dshd.base.clock import now_ms
from dshd.base.language import Voice, voice
from dshd.cli.main import main
from tests.support.agent import Agent, InProcess
from tests.support.logs import Log
from tests.support.product import BALANCED, Dshd, put_on_path
from tests.support.system import SCRIPTS, user_environment
from tests.support.visible import visible_folder, visible_scripts


@pytest.fixture(autouse=True)
def in_english(monkeypatch):
    """Whatever the developer's language, and whatever the test before spoke."""
    for name in ("LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", "C.UTF-8")
    voice.set(Voice())


@pytest.fixture
def dshd(tmp_path):
    """The command, pointed at an empty home. No daemon runs yet, and none is left behind."""
    (tmp_path / "home").mkdir()
    product = Dshd(tmp_path / "home", user_environment(tmp_path / "user", SCRIPTS))
    yield product
    product.kill()


@pytest.fixture
def cli(dshd, capfd, monkeypatch):
    """The command in this process, which is quicker. It gives the JSON, or with `as_text` all that it printed."""
    for name in ("COLUMNS", "DSH_SESSION_ID"):
        monkeypatch.delenv(name, raising=False)

    def run(*args, status=0, as_text=False):
        capfd.readouterr()
        assert main([*map(str, args), "--home", str(dshd.home.root), *["--json"] * (not as_text)]) == status
        out, err = capfd.readouterr()
        return out + err if as_text or not out else json.loads(out)

    return run


@pytest.fixture
def balanced(dshd):
    dshd.configure(BALANCED)


@pytest.fixture
def daemon(dshd):
    dshd.run("start")
    return dshd


@pytest.fixture
def new_log(dshd):
    return lambda session_id="session-abc", *args, **header: Log(dshd.home.sessions, session_id, *args, **header)


@pytest.fixture(params=[True, False], ids=["fork names its parent", "fork as from DSH 0.2.2"])
def names_parent(request):
    return request.param


@pytest.fixture
def bare_host(tmp_path):
    """The real DSH and a mock model, without dshd."""
    from tests.support.host import Host

    with Host(tmp_path / "host") as host:
        yield host
    assert not [request.problem for request in host.mock.requests if request.problem], "the model refused a request"


@pytest.fixture
def host(bare_host):
    """The same, set up as a user would."""
    bare_host.dshd.run("setup", "--no-service")
    return bare_host


@pytest.fixture(scope="session")
def scripts_in_sight():
    with visible_scripts() as scripts:
        yield scripts


@pytest.fixture
def host_in_sight(scripts_in_sight):
    """A host whose home and programs are, to DSH's sandbox, where a user's would be: in sight, and read-only."""
    from tests.support.host import Host

    with visible_folder() as root, Host(root, scripts_in_sight) as host:
        host.dshd.run("setup", "--no-service")
        yield host


@pytest.fixture
def service(dshd):
    service = InProcess(dshd.home)
    yield service
    service.close()


@pytest.fixture
def agent(new_log, service, tmp_path):
    (tmp_path / "ws").mkdir()
    yield Agent(new_log("s", str(tmp_path / "ws")), service)
    assert not service.failures


@pytest.fixture
def say(service):
    """Send a message as the shim would, and return the note that it gets."""

    def send(log, text="Continue. Rename the module.", *, ends=True):
        log.turn_number += 1
        log.add("turn/start", {"turn": log.turn_number})
        log.flush()
        note = service.call("stepStart", sessionId=log.id, text=text).get("text")
        log.say("user", text)
        if note:
            log.say("dshd", note)
        if ends:
            log.end_turn("ok")
        return note

    return send


@pytest.fixture
def clock(monkeypatch):
    """Made-up logs are dated from `clock.ms`, which starts an hour ago and moves on with each event."""
    clock = SimpleNamespace(ms=now_ms() - 3_630_000)  # Mid-minute, so that a note's age holds during a test.

    def tick():
        clock.ms += 10
        return clock.ms

    monkeypatch.setattr("dshd.demo.synthetic.now_ms", tick)
    return clock


@pytest.fixture
def archive(dshd):
    """Archive sessions as DSH's web UI does."""

    def write(*session_ids):
        dshd.home.workspace_list.parent.mkdir(exist_ok=True)
        dshd.home.workspace_list.write_text(json.dumps({"global": {"archivedSessionIds": session_ids}}))

    return write


@pytest.fixture
def manager_calls(dshd, tmp_path):
    """Puts a stand-in `systemctl` and `launchctl` first on the PATH. Returns a function that takes their calls."""
    for name in ("systemctl", "launchctl"):
        put_on_path(dshd, name, f'exec "{sys.executable}" -P "{Path(__file__).parent}/support/fake_manager.py" "$@"')

    def take():
        path = tmp_path / "user/manager/calls"
        calls = path.read_text().splitlines()
        path.write_text("")
        return calls

    return take
