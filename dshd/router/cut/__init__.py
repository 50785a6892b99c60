"""Cut long output by its shape, between records. Every cut is marked, nothing is concluded, and errors stay. No I/O."""

from dshd.router.cut.documents import cut_json
from dshd.router.cut.logs import cut_log
from dshd.router.cut.prose import cut_prose, is_prose
from dshd.router.cut.searches import cut_search
from dshd.router.draft import Draft
from dshd.router.output import Output
from dshd.router.presets import Budgets


def cut_by_shape(draft: Draft, output: Output, budgets: Budgets) -> None:
    if output.purpose.kind == "search":
        cut_search(draft, output, budgets)
    elif cut_json(draft, output, budgets):
        return
    elif is_prose(output):
        cut_prose(draft, output, budgets)
    else:
        cut_log(draft, output, budgets)
