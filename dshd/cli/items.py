"""`items`."""

from dshd.cli import render
from dshd.cli.run import Run, say
from dshd.scalpel.messages import ItemRow, ShowItems

SHOWN = 20
WHY = {"sweep": "swept", "summary": "summarised", "work": "work dropped", "dropped-turn": "turn dropped"}


def items(run: Run) -> None:
    limit = run.args.limit if run.args.limit is not None or run.args.json else SHOWN
    result = run.ask(ShowItems(run.args.session, limit))
    if run.emit_json(result):
        return
    if not result.total:
        say(f"{result.session_id} has no tool result, large argument or attachment yet.")
        return
    columns = [render.label("Item"), render.figure("Turn"), render.figure("Tokens"), render.label("State")]
    render.print_table([*columns, render.filler("What")], [_row(item) for item in result.items])
    more = f" These are the largest {len(result.items):,} of {result.total:,}." * (len(result.items) < result.total)
    say(f"\nThe next request holds ~{result.sent_tokens:,} tokens.{more}")
    say("`dshd drop SESSION --item ID` puts one away, and leaves a stub that names its original.")


def _row(item: ItemRow) -> list[str]:
    what = {"result": item.tool, "arguments": f"arguments of {item.tool}", "attachment": "attachment"}[item.kind]
    tokens = "-" if item.state == "compacted" else f"~{item.tokens:,}"
    state = WHY.get(item.cut or "", item.state) if item.state == "dropped" else item.state
    return [item.id, str(item.turn), tokens, state, f"{what} {item.label}"]
