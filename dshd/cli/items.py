"""`items`."""

from dshd.base.language import tr, voice
from dshd.cli import render
from dshd.cli.run import Run, say
from dshd.cli.turns import STATES
from dshd.scalpel.messages import ItemRow, ShowItems

SHOWN = 20
WHY = {
    "sweep": tr("swept"),
    "summary": tr("summarised"),
    "work": tr("work dropped"),
    "dropped-turn": tr("turn dropped"),
}


def items(run: Run) -> None:
    limit = run.args.limit if run.args.limit is not None or run.args.json else SHOWN
    result = run.ask(ShowItems(run.args.session, limit))
    if run.emit_json(result):
        return
    if not result.total:
        say(tr("{session_id} has no tool result, large argument or attachment yet.", session_id=result.session_id))
        return
    size = tr("The next request holds ~{sent_tokens:,} tokens.", sent_tokens=result.sent_tokens)
    if voice.get().in_dsh:  # DSH folds an answer to its first line.
        say(size)
    columns = [
        render.label(tr("Item")),
        render.figure(tr("Turn")),
        render.figure(tr("Tokens")),
        render.label(tr("State")),
    ]
    render.print_table([*columns, render.filler(tr("What"))], [_row(item) for item in result.items])
    if not voice.get().in_dsh:
        say(f"\n{size}")
    if len(result.items) < result.total:
        say(tr("These are the largest {count:,} of {total:,}.", count=len(result.items), total=result.total))
    say(tr("`{dshd} drop{SESSION} --item ID` puts one away, and leaves a stub that names its original."))


def _row(item: ItemRow) -> list[str]:
    what = {
        "result": item.tool,
        "arguments": tr("arguments of {tool}", tool=item.tool),
        "attachment": tr("attachment"),
    }[item.kind]
    tokens = "-" if item.state == "compacted" else f"~{item.tokens:,}"
    state = WHY.get(item.cut or "", STATES["dropped"]) if item.state == "dropped" else STATES[item.state]
    return [item.id, str(item.turn), tokens, state, f"{what} {item.label}"]
