"""Copy the shim into the DSH home, so that upgrading or removing the Python package cannot pull it from under DSH."""

import os
import shutil
from pathlib import Path

from dshd.platform.files import CAN_LINK, make_private_dir, write_atomic

SOURCE = Path(__file__).resolve().parents[1] / "shim"


def _contents(folder: Path) -> dict[Path, bytes]:
    """Without the panel's source, of which DSH needs only the bundle."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_relative_to(SOURCE / "panel"))
    return {path.relative_to(folder): path.read_bytes() for path in files}


def is_current(folder: Path) -> bool:
    return _contents(folder) == _contents(SOURCE)


def copy_to(folder: Path) -> bool:
    """Returns whether anything changed."""
    wanted, present = _contents(SOURCE), _contents(folder)
    for name, data in wanted.items():
        if present.get(name) != data:
            write_atomic(folder / name, data)
    for name in present.keys() - wanted.keys():
        (folder / name).unlink()
    return wanted != present


def make_available(copy: Path, place: Path) -> bool:
    """By a link to that copy, or where there are no links by another copy. Returns whether anything changed."""
    if not CAN_LINK:
        return copy_to(place)
    if place.is_symlink() and place.readlink() == copy:
        return False
    make_private_dir(place.parent)
    remove(place)
    place.symlink_to(copy)
    return True


def remove(place: Path) -> bool:
    """A copy, or a link. On Windows, pnpm may have put a junction there, which only `readlink` takes for one."""
    if not os.path.lexists(place):
        return False
    try:
        place.readlink()
    except (OSError, ValueError):
        shutil.rmtree(place)
    else:
        place.unlink()
    return True
