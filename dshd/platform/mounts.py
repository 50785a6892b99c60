"""Whether the system reports changes in a folder."""

import os
import re
import sys
from pathlib import Path

# Windows watches a tree as cheaply as one folder, and a watch on a folder keeps others from moving what holds it.
WATCHES_TREES = sys.platform == "win32"
MOUNTS = Path("/proc/self/mounts")
OCTAL = re.compile(r"\\([0-7]{3})")
# Linux hears nothing of what another system writes there. WSL has Windows' drives as one of the first three.
SILENT_FILE_SYSTEMS = re.compile(r"9p|drvfs|virtiofs|cifs|smb3|nfs4?|vboxsf|fuse\.(?:sshfs|grpcfuse)")


def has_native_events(folder: Path) -> bool:
    try:
        mounts = os.fsdecode(MOUNTS.read_bytes())
    except OSError:  # Not Linux.
        return True
    return not SILENT_FILE_SYSTEMS.fullmatch(_file_system_of(folder.resolve(), mounts))


def _file_system_of(folder: Path, mounts: str) -> str:
    rows = (line.split(" ") for line in mounts.split("\n") if line)
    kinds = {Path(OCTAL.sub(lambda code: chr(int(code[1], 8)), place)): kind for _, place, kind, *_ in rows}
    return next((kinds[place] for place in (folder, *folder.parents) if place in kinds), "")
