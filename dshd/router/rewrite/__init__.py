"""Say the same in fewer tokens. No fact is lost, and no file view is touched. No I/O."""

from dshd.router.draft import Draft
from dshd.router.output import Output
from dshd.router.rewrite.json_text import compact_json
from dshd.router.rewrite.paths import group_paths
from dshd.router.rewrite.prefixes import factor_prefixes


def rewrite(draft: Draft, output: Output) -> None:
    if output.purpose.kind == "search":
        group_paths(draft)
    if output.purpose.kind in ("search", "other"):
        compact_json(draft, output)
        factor_prefixes(draft)
