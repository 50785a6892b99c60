"""`turns`."""

from rich.text import Text

from dshd.base.language import counted, listed, tr, voice
from dshd.cli import render
from dshd.cli.figures import ending_in_words
from dshd.cli.run import Run, say, warn
from dshd.cli.standing import print_standing, say_outlook
from dshd.scalpel.messages import ShowTurns, TurnRow

# Each part has a character of its own, so that the bar reads without colour.
PARTS = {"prompt": (">", "blue"), "answer": ("=", "green"), "reasoning": ("~", "magenta"), "tool": ("#", "yellow")}
STATES = {"sent": tr("sent"), "dropped": tr("dropped"), "compacted": tr("compacted"), "running": tr("running")}
LEGEND = tr("Size: > prompt  = answer  ~ reasoning  # tool results")
BAR_SHARE = 5  # A fifth of the terminal.


def turns(run: Run) -> None:
    result = run.ask(ShowTurns(run.args.session))
    if result.obstacle:
        warn(tr("Warning: {warning}", warning=result.obstacle.warning))
    if run.emit_json(result):
        return
    size, in_dsh = (
        tr("The next request holds ~{sent_tokens:,} tokens.", sent_tokens=result.sent_tokens),
        voice.get().in_dsh,
    )
    say(size if in_dsh else f"{result.session_id}  {result.title or ''}".rstrip())  # DSH folds an answer to this line.
    rows = result.turns
    tokens_per_cell = max([1, *(row.tokens for row in rows)]) / (render.console().width // BAR_SHARE)
    columns = [
        render.figure(tr("Turn")),
        render.label(tr("State")),
        render.figure(tr("Chars")),
        render.figure(tr("Tokens")),
    ]
    render.print_table(
        [*columns, render.label(tr("Size")), render.filler(tr("Prompt"))], [_row(row, tokens_per_cell) for row in rows]
    )
    fixed = result.overhead
    say(f"{LEGEND}\n")
    if not in_dsh:
        say(size)
    parts = [
        tr("tool schemas ~{tool_schemas:,}", tool_schemas=fixed.tool_schemas),
        tr("instructions ~{tokens:,}", tokens=fixed.instructions),
    ]
    if fixed.summaries:
        parts.append(tr("summaries ~{tokens:,}", tokens=fixed.summaries))
    say(tr("Fixed overhead: ~{tokens:,} ({parts}).", tokens=fixed.tokens, parts=listed(parts)))
    say_outlook(result.outlook)
    for notice in result.notices:
        say(notice)
    if result.standing:
        say()
        print_standing(result.standing, result.currency, result.session_id)
    if largest := result.largest_results:
        say(tr("\nLargest tool results:"))
        render.print_table(
            [
                render.label(tr("Item")),
                render.figure(tr("Turn")),
                render.figure(tr("Tokens")),
                render.filler(tr("Call")),
            ],
            [[item.id, str(item.turn), f"~{item.tokens:,}", f"{item.tool} {item.subject}"] for item in largest],
        )


def _row(row: TurnRow, tokens_per_cell: float) -> list[str | Text]:
    style = "" if row.state in ("sent", "running") else "dim"
    bar, total = Text(), 0
    for name, (character, colour) in PARTS.items():
        total += row.parts[name]
        bar.append(character * (round(total / tokens_per_cell) - len(bar)), style or colour)
    notes = [
        tr("pinned") if row.pinned else "",
        tr("work dropped") if row.cut == "work" else "",
        tr("{items} put away", items=counted(row.items_put_away, "item")) if row.items_put_away else "",
        "" if row.ending in ("completed", None) else ending_in_words(row.ending),
    ]
    ending = f"({listed(filter(None, notes))}) " if any(notes) else ""
    state = tr("summarised") if (row.cut, row.state) == ("summary", "dropped") else STATES[row.state]
    sizes = ["-", "-"] if row.state == "compacted" else [f"{row.chars:,}", f"~{row.tokens:,}"]
    cells = [render.plain(text, style) for text in (str(row.turn), state, *sizes)]
    return [*cells, bar, render.plain(ending + row.prompt, style)]
