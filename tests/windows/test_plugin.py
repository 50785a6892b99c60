"""The plugin's own Python under Windows' DSH, from a path with spaces and Chinese."""

import json
import os
import subprocess
from pathlib import Path

from tests.support import plugin
from tests.support.host import Host
from tests.support.mock_model import call
from tests.support.plugin import daemon, installation, once_set_up, typed
from tests.support.product import wait_for
from tests.support.system import UNCONFINED


def test_it_sets_itself_up_serves_dsh_and_the_models_shell_and_ends_when_removed(tmp_path):
    with Host(tmp_path / "张 三") as host:
        folders = host.env["PATH"].split(os.pathsep)
        host.env["PATH"] = os.pathsep.join(
            f for f in folders if not any(Path(f).glob("python*.exe")) and "Library" not in f
        )
        with host.sdk() as dsh:
            dsh.run("So that the profile exists.", session_id="first")
        manifest = host.home / "profiles/sdk/package.json"
        without = manifest.read_bytes()
        plugin.copy_in(host, plugin.built("plugin-*-win32-x64"))
        with host.sdk(env=UNCONFINED) as dsh:
            dsh.run("QUESTION-1", session_id="s")
            assert "is running" in once_set_up(host)
            host.mock.script(call("write", file_path="a.py", content="x"), "缓存已经预热。")
            dsh.run("预热缓存", session_id="s")
            assert "Dropped turn 1" in typed(host, "/dshd drop 1") and "预热" in typed(host, "/dshd search 预热")
            dsh.run("QUESTION-3", session_id="s")
            assert "QUESTION-1" not in host.prompt
            dsh.run("继续", session_id="next")
            note = host.mock.requests[-1].body["messages"][-1]["content"][-1]["text"]
            command = f"{note.rpartition('dshd is ')[2]} show s --brief"
            host.mock.script(step := call("pwsh", command=command, description="Look"), "ok")
            dsh.run("Look it up.", session_id="next")
            assert "缓存已经预热" in host.mock.requests[-1].tool_results()[step["id"]]
        command = installation(host)["command"]
        assert Path(command[0]).is_relative_to(host.dshd.home.runtimes) and daemon(host)
        assert json.loads(subprocess.check_output([*command, "compare", "s", "--json"], env=host.env))["answers"]
        manifest.write_bytes(without)
        wait_for(lambda: not host.dshd.pid, "the daemon to end")
