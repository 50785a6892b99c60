"""DSH's list of workspaces: which sessions the user has archived, and which folders belong together.

Version 3 of the list is known only from reports, which do not give its layout. So nothing is looked for in one place.
"""

import os
from collections.abc import Iterator
from contextlib import suppress

from dshd.base import codec
from dshd.base.paths import Home
from dshd.platform.spelling import is_windows, workspace_identity

ARCHIVE_KEY = "archivedSessionIds"


def archived_ids(home: Home) -> frozenset[str]:
    """Empty where DSH has kept no such list, as without its web UI."""
    return frozenset(text for found in _values_under(ARCHIVE_KEY, _read(home)) for text in _texts_in(found))


def is_understood(home: Home) -> bool:
    """False if there is a list, and it does not say which sessions are archived in any way that dshd knows."""
    return not home.workspace_list.exists() or bool(list(_values_under(ARCHIVE_KEY, _read(home))))


def folders_with(home: Home, folder: str) -> list[str]:
    """The folders of each workspace that has this one among its own."""
    identity, document = workspace_identity(folder), _read(home)
    tables = document.get("tables") if isinstance(document, dict) else None
    records = {
        name: list(_texts_in(record))
        for table in (tables.values() if isinstance(tables, dict) else ())
        for name, record in (table.items() if isinstance(table, dict) else ())
    }
    found = []
    for texts in records.values():
        # A workspace may keep its further folders in a record of their own, which it names by id.
        with_named = [*texts, *(inner for text in texts for inner in records.get(text, ()))]
        paths = [text for text in with_named if os.path.isabs(text) or is_windows(text)]
        if identity in map(workspace_identity, paths):
            found += paths
    return list(dict.fromkeys(found))


def _read(home: Home) -> object:
    with suppress(OSError, ValueError):
        return codec.loads(home.workspace_list.read_bytes())
    return None


def _children(value: object) -> list[object]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _values_under(key: str, value: object) -> Iterator[object]:
    if isinstance(value, dict) and key in value:
        yield value[key]
    for child in _children(value):
        yield from _values_under(key, child)


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for child in _children(value):
        yield from _texts_in(child)
