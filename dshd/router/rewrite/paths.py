"""Say a path once for all the lines that start with it, as `rg --heading` does. Nothing is lost. No I/O."""

import re
from itertools import groupby

from dshd.router.draft import Draft

# `path:12:`, perhaps after a revision as in `git grep`; or `folder/name.ext:` with no number.
MATCH_LINE = re.compile(
    r"((?:[^\s:]{1,200}:(?!\d+:))??(?=[^\s:]{0,300}[./])[^\s:]{1,300}):(?=\d+:)"
    r"|((?:[A-Za-z]:(?=[\\/]))?(?=[^\s:]{0,300}[\\/])[^\s:]{1,300}\.\w{1,8}):"
)
CONTEXT_LINE = re.compile(r"((?:[A-Za-z]:(?=[\\/]))?[^\s:]{1,300}?\.\w{1,8})-(?=\d+-)")
NUMBERED = re.compile(r"\d+[:-](?!\d\d[:-]\d\d)|\d+[:-](?=\d{4}-)")  # Not a time or a date.
HEADED_MATCH = re.compile(rf"Line \d+: |{NUMBERED.pattern}")  # Under its file's name, as DSH's `grep` prints it.
PATH_LINE = re.compile(r"([^\s:]{2,400}/)[^\s:/]+/?|((?:[A-Za-z]:\\[^:\t]{0,400}|[^\s:]{2,400})\\)[^\s:\\/]+\\?")
MIN_SAVED_CHARS = 12


def file_of_match(line: str) -> str | None:
    """The path at the start of a line of `grep` or `rg` output."""
    found = MATCH_LINE.match(line)
    context = CONTEXT_LINE.match(line, 0, found.end() if found else len(line))
    return context[1] if context else found and (found[1] or found[2])


def folder_of_path(line: str) -> str | None:
    found = PATH_LINE.fullmatch(line)
    return found and (found[1] or found[2])


def _prefix(line: str) -> str | None:
    return file_of_match(line) or folder_of_path(line)


def group_paths(draft: Draft) -> None:
    """A grouped line starts with its number or is indented, so that it is plain where a group ends."""
    kept = [at for at, line in enumerate(draft.shown) if line is not None and line != "--"]  # grep's gap within a file.
    for prefix, group in groupby(kept, lambda at: _prefix(draft.lines.raw[at]) if draft.free[at] else None):
        members = list(group)
        if not prefix or len(prefix) * (len(members) - 1) < MIN_SAVED_CHARS:
            continue
        is_folder = prefix.endswith(("/", "\\"))
        skip = len(prefix) + (not is_folder)
        if any(not (draft.shown[at] or "").startswith(prefix) for at in members):
            continue  # A line was clipped inside its path.
        for at in members:
            heading = f"{prefix}\n" if at == members[0] else ""
            rest = (draft.shown[at] or "")[skip:]
            indent = "" if not is_folder and NUMBERED.match(rest) else " "
            draft.replace(at, 1, f"{heading}{indent}{rest}")
