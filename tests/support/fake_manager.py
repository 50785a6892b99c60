"""Stands in for `systemctl` and `launchctl`: records each call, and runs the command in the installed file.

It shows what dshd asks of a manager, not that a real one would agree.
"""

import os
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

state = Path.home() / "manager"
state.mkdir(exist_ok=True)
verb, *rest = [word for word in sys.argv[1:] if word != "--user"]
with (state / "calls").open("a") as calls:
    print(verb, *rest, file=calls)
enabled, running = state / "enabled", state / "pid"
units = Path.home() / ".config/systemd/user"  # Whatever the caller's XDG_CONFIG_HOME is.

if verb == "show":
    print(shlex.join([f"{units}.control", "/run/user/1000/systemd/user.control", str(units), "/etc/systemd/user"]))
elif verb == "enable":
    enabled.touch()
elif verb == "disable":
    enabled.unlink(missing_ok=True)
elif verb == "is-enabled":
    sys.exit(not enabled.exists())
elif verb == "print":
    sys.exit(rest[0].count("/") == 2 and not running.exists())
elif verb in ("start", "bootstrap"):
    if verb == "start":
        unit = (units / rest[0]).read_text()
        command = shlex.split(unit.partition("\nExecStart=")[2].partition("\n")[0].replace("%%", "%"))
    else:
        command = plistlib.loads(Path(rest[1]).read_bytes())["ProgramArguments"]
    running.write_text(str(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid))
elif verb in ("stop", "bootout") and running.exists():
    os.kill(int(running.read_text()), 15)
    running.unlink()
