"""`turns`."""

from rich.text import Text

from dshd.base.text import plural
from dshd.cli import render
from dshd.cli.run import Run, say, warn
from dshd.scalpel.messages import ShowTurns, TurnRow

# Each part has a character of its own, so that the bar reads without colour.
PARTS = {"prompt": (">", "blue"), "answer": ("=", "green"), "reasoning": ("~", "magenta"), "tool": ("#", "yellow")}
LEGEND = "Size: > prompt  = answer  ~ reasoning  # tool results"
BAR_SHARE = 5  # A fifth of the terminal.


def turns(run: Run) -> None:
    result = run.ask(ShowTurns(run.args.session))
    if result.obstacle:
        warn(f"Warning: {result.obstacle.warning}")
    if run.emit_json(result):
        return
    say(f"{result.session_id}  {result.title or ''}".rstrip())
    rows = result.turns
    tokens_per_cell = max([1, *(row.tokens for row in rows)]) / (render.console().width // BAR_SHARE)
    columns = [render.figure("Turn"), render.label("State"), render.figure("Chars"), render.figure("Tokens")]
    render.print_table(
        [*columns, render.label("Size"), render.filler("Prompt")], [_row(row, tokens_per_cell) for row in rows]
    )
    fixed = result.overhead
    summaries = f", summaries ~{fixed.summaries:,}" if fixed.summaries else ""
    say(f"{LEGEND}\n")
    say(f"The next request holds ~{result.sent_tokens:,} tokens.")
    split = f"tool schemas ~{fixed.tool_schemas:,}, instructions ~{fixed.instructions:,}{summaries}"
    say(f"Fixed overhead: ~{fixed.tokens:,} ({split}).")
    for notice in result.notices:
        say(notice)
    if largest := result.largest_results:
        say("\nLargest tool results:")
        render.print_table(
            [render.label("Item"), render.figure("Turn"), render.figure("Tokens"), render.filler("Call")],
            [[item.id, str(item.turn), f"~{item.tokens:,}", f"{item.tool} {item.subject}"] for item in largest],
        )


def _row(row: TurnRow, tokens_per_cell: float) -> list[str | Text]:
    style = "" if row.state in ("sent", "running") else "dim"
    bar, total = Text(), 0
    for name, (character, colour) in PARTS.items():
        total += row.parts[name]
        bar.append(character * (round(total / tokens_per_cell) - len(bar)), style or colour)
    notes = [
        "pinned" * row.pinned,
        "work dropped" * (row.cut == "work"),
        f"{plural(row.items_put_away, 'item')} put away" * bool(row.items_put_away),
        "" if row.ending == "completed" else row.ending,
    ]
    ending = f"({', '.join(filter(None, notes))}) " if any(notes) else ""
    state = "summarised" if (row.cut, row.state) == ("summary", "dropped") else row.state
    sizes = ["-", "-"] if row.state == "compacted" else [f"{row.chars:,}", f"~{row.tokens:,}"]
    cells = [render.plain(text, style) for text in (str(row.turn), state, *sizes)]
    return [*cells, bar, render.plain(ending + row.prompt, style)]
