"""What only Windows' DSH can show, judged by what the mock model receives."""

import pytest

from dshd.demo.samples import failing_test_run
from tests.support.agent import numbered_file, original_of
from tests.support.follow_ups import after, write_graph
from tests.support.host import Host
from tests.support.mock_model import call
from tests.support.product import BALANCED, wait_for
from tests.support.system import UNCONFINED


@pytest.fixture
def host(tmp_path):
    with Host(tmp_path / "张 三") as host:
        host.dshd.run("setup", "--no-service")
        yield host


def pwsh(command):
    return call("pwsh", command=command, description="Run it")


def test_powershells_output_is_shortened_and_its_work_is_carried_over(host):
    host.dshd.configure(BALANCED)
    (host.ws / "a.py").write_text(numbered_file(), newline="\r\n")
    (host.ws / "run.txt").write_text(failing_test_run().removesuffix("[exit code: 1]"))
    (host.ws / "tests.ps1").write_text("Get-Content run.txt; Get-Item missing; exit 1")
    steps = [
        call("read", file_path="a.py"),
        pwsh("gc A.PY"),
        pwsh("gc a.py | select -Skip 29 -First 70"),
        pwsh("'x' | Set-Content '新 文件.txt'; .\\tests.ps1; exit 1"),
    ]
    host.mock.script(*steps, "One test fails.")
    with host.sdk(env=UNCONFINED) as dsh:
        dsh.run("Get the refund tests to pass", session_id="s")
        _, again, asked, tests = (host.mock.requests[-1].tool_results()[step["id"]] for step in steps)
        assert "same as 1-120 in earlier read" in again and "v_60 =" not in again
        assert "v_60 =" in asked and "[dshd" not in asked
        assert "passing tests" in tests and "E       assert 10.0 == 10.01\r\n" in tests and "Cannot find path" in tests
        assert b"test_case_200 PASSED [ 66%]\r\n" in original_of(tests).read_bytes()
        dsh.run("Continue.", session_id="next")
    note = host.mock.requests[-1].body["messages"][-1]["content"][-1]["text"]
    assert "Changed: 新 文件.txt" in note and r".\tests.ps1" in note


def test_a_follow_up_puts_a_file_name_into_powershell_as_text(host):
    command = """Write-Output ${args.file_path} '${args.file_path}' "${args.file_path}" """
    write_graph(host.dshd.home, [after("write", "pwsh", command=command)])
    names = ["it's $(1+1); `a.py", "‘新’ $x.py"]
    host.mock.script([call("write", file_path=name, content="") for name in names])
    with host.sdk(env=UNCONFINED) as dsh:
        dsh.run("Go on.", session_id="s")
    printed = list(host.mock.requests[-1].tool_results().values())[len(names) :]
    assert [text.splitlines() for text in printed] == [[name] * 3 for name in names] and len(host.prompts()) == 2


def test_the_shim_starts_the_daemon_and_doctor_leaves_dsh_running(host):
    host.dshd.kill(for_good=False)
    with host.sdk() as dsh:
        dsh.run("One.", session_id="con")
        wait_for(lambda: host.dshd.json("status", status=None)["responding"], "the shim to start the daemon")
        assert "ok    shim heard from" in host.dshd.run("doctor", status=None).stdout
        assert "One." in host.remote("command", session="con", text="/dshd turns")["result"]["text"]
        host.dshd.drop("con", 1)
        host.dshd.run("stop")
        assert dsh.run("Two.", session_id="con").finish_reason == "completed"
    assert "One." not in host.prompt
