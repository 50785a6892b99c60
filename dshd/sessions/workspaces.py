"""The workspace that a folder belongs to, and its newest session."""

import os
from collections.abc import Sequence
from pathlib import Path

from dshd.base.errors import DshdError
from dshd.platform.spelling import workspace_identity
from dshd.sessions.catalog import Catalog
from dshd.sessions.entries import Entry
from dshd.sessions.events import Header
from dshd.sessions.messages import Locate, Located


def folders_up(folder: str) -> list[str]:
    """As far as the repository's root, so that one project is not taken for part of a workspace above it."""
    found = []
    for path in (Path(folder), *Path(folder).parents):
        found.append(workspace_identity(str(path)))
        if os.path.exists(path / ".git"):
            break
    return [workspace_identity(folder), *found]


async def newest_in(catalog: Catalog, folder: str, newest_first: Sequence[Entry] = ()) -> tuple[Entry, Header] | None:
    """Of the nearest workspace that has the folder in it."""
    folders, newest = folders_up(folder), dict[str, tuple[Entry, Header]]()
    async for entry, header in catalog.with_headers(newest_first or await catalog.newest_first()):
        if not header.is_subagent:
            newest.setdefault(workspace_identity(header.cwd), (entry, header))
            if folders[0] in newest:
                break
    return next((newest[name] for name in folders if name in newest), None)


async def locate(catalog: Catalog, request: Locate) -> Located:
    here = await newest_in(catalog, request.folder)
    if request.session != "here" or catalog.find("here"):
        header = catalog.header(await catalog.resolve(request.session))
    elif here:
        header = here[1]
    else:
        raise no_workspace(request.folder)
    workspace = here[1].cwd if here else None
    is_here = bool(here) and workspace_identity(workspace) == workspace_identity(header.cwd)
    return Located(header.id, header.cwd, is_here, workspace)


def no_workspace(folder: str) -> DshdError:
    fix = "go to the folder that DSH worked in; `dshd sessions` lists them"
    return DshdError(f"no session has {folder} as its workspace", fix=fix, code="unknown-session")
