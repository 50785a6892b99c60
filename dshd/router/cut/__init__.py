"""Trim: cut a result down by its shape. Every cut is marked, nothing is concluded, and errors stay. No I/O."""

import re

from dshd.router.calls import Purpose
from dshd.router.cut.documents import trim_json
from dshd.router.cut.logs import trim_log
from dshd.router.cut.prose import is_prose, trim_prose
from dshd.router.cut.searches import trim_search
from dshd.router.draft import Draft
from dshd.router.presets import Budgets

MIN_TRIMMED_CHARS = 1000
DIFF = re.compile(r"^(?:diff --git |@@ -\d)", re.MULTILINE)


def trim(draft: Draft, text: str, purpose: Purpose, budgets: Budgets) -> None:
    if purpose.is_slice or purpose.kind in ("view", "verbatim") or len(text) < MIN_TRIMMED_CHARS:
        return
    if "@@ -" in text and DIFF.search(text) and text.lstrip().startswith(("diff ", "commit ", "--- ", "From ")):
        return  # A patch is a file view, whatever printed it.
    if purpose.kind == "search":
        trim_search(draft, budgets, keep_errors=purpose.runs_more)
    elif trim_json(draft, budgets):
        return
    elif is_prose(draft):
        trim_prose(draft, budgets)
    else:
        trim_log(draft, budgets)
