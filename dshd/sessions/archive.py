"""The sessions that the user has archived in DSH. Their logs do not show it."""

from contextlib import suppress

from dshd.base import codec
from dshd.base.paths import Home


def archived_ids(home: Home) -> frozenset[str]:
    """None where DSH has kept no such list, as without its web UI."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return frozenset(codec.loads(home.workspace_list.read_bytes())["global"]["archivedSessionIds"])
    return frozenset()
