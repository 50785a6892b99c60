"""Places that DSH's sandbox neither hides nor opens for writing, as it does the system's temporary folders."""

import os
import shutil
import sys
import sysconfig
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import REPOSITORY
from tests.support.system import SCRIPTS, WINDOWS

HIDDEN = ("/tmp", "/dev/shm")


@contextmanager
def visible_folder():
    with tempfile.TemporaryDirectory(dir=None if WINDOWS else "/var/tmp") as folder:
        yield Path(folder).resolve()


@contextmanager
def visible_scripts():
    """The folder of `dsh` and `dshd`. If the sandbox would hide either, it is that of a copy of the environment."""
    prefix = Path(sys.prefix)
    if WINDOWS or not any(place.is_relative_to(hidden) for place in (prefix, REPOSITORY) for hidden in HIDDEN):
        yield SCRIPTS
        return
    with visible_folder() as folder:
        copy = folder / "env"
        shutil.copytree(prefix, copy, symlinks=True, ignore=shutil.ignore_patterns("playwright", "mypy*", "*dshd*.pth"))
        packages = copy / Path(sysconfig.get_path("purelib")).relative_to(prefix)
        shutil.copytree(REPOSITORY / "dshd", packages / "dshd", dirs_exist_ok=True)
        scripts = copy / SCRIPTS.relative_to(prefix)
        for script in (scripts / "dsh", scripts / "dshd"):
            script.write_bytes(script.read_bytes().replace(os.fsencode(prefix), os.fsencode(copy)))
        yield scripts
