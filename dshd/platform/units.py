"""The text of the login service's file. Paths stay paths, whatever characters they hold."""

import os
import re
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
SYSTEMD_ESCAPED = re.compile(r'["\\\x00-\x1f\x7f\udc80-\udcff]')


def _template(relative: str) -> bytes:
    """The wheel has these files inside the package; a checkout has them beside it."""
    shipped = PACKAGE / relative
    return (shipped if shipped.exists() else PACKAGE.parent / relative).read_bytes()


def systemd_unit(command: list[str]) -> bytes:
    if re.search(r"""["'\\$\x00-\x1f]""", command[0]):
        command = ["/usr/bin/env", *command]  # systemd allows these in an argument, but not in the program's path.
    start = "ExecStart=" + " ".join(map(_quoted, command))
    return re.sub(r"(?m)^ExecStart=.*$", lambda _: start, _template("systemd/dshd.service").decode()).encode()


def _quoted(argument: str) -> str:
    escaped = SYSTEMD_ESCAPED.sub(lambda found: f"\\x{os.fsencode(found[0]).hex()}", argument)
    escaped = escaped.replace("%", "%%").replace("$", "$$")
    return escaped if re.fullmatch(r"[\w./-]+", escaped) else f'"{escaped}"'


def launch_agent(label: str, command: list[str], stderr: Path) -> bytes:
    import plistlib

    agent = plistlib.loads(_template("launchd/dshd.plist"))
    return plistlib.dumps(agent | {"Label": label, "ProgramArguments": command, "StandardErrorPath": str(stderr)})
