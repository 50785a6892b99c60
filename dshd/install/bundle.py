"""Copy the shim into the DSH home, so that upgrading or removing the Python package cannot pull it from under DSH."""

import shutil
from pathlib import Path

from dshd.base.paths import Home
from dshd.platform.files import write_atomic

SOURCE = Path(__file__).resolve().parents[1] / "shim"


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def is_current(home: Home) -> bool:
    return _contents(home.shim) == _contents(SOURCE)


def install(home: Home) -> bool:
    """Returns whether anything changed."""
    wanted, present = _contents(SOURCE), _contents(home.shim)
    for name, data in wanted.items():
        if present.get(name) != data:
            write_atomic(home.shim / name, data)
    for name in present.keys() - wanted.keys():
        (home.shim / name).unlink()
    return wanted != present


def remove(home: Home) -> bool:
    if not home.shim.exists():
        return False
    shutil.rmtree(home.shim)
    return True
