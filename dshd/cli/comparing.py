"""`compare`."""

from rich import box
from rich.table import Column, Table
from rich.text import Text

from dshd.base.language import counted, tr
from dshd.base.text import printable
from dshd.cli import render
from dshd.cli.figures import ending_in_words, short_ids
from dshd.cli.run import Run, say
from dshd.compare.messages import Answer, AnswerRef, Compare, Row, Span
from dshd.platform.terminal import shows_unicode

CHANGED = "bold underline"  # One look for every column, as neither is the right one.
MISSING = tr("missing")
USAGE_ROWS = (
    (tr("Uncached input"), "inputTokens"),
    (tr("Cache read"), "cacheReadTokens"),
    (tr("Cache write"), "cacheWriteTokens"),
    (tr("Output"), "outputTokens"),
)


def compare(run: Run) -> None:
    args = run.args
    named = tuple(ref and AnswerRef(*ref) for ref in (args.a, args.b, args.c))
    result = run.ask(Compare(args.session, named, args.diff_only, args.search))
    if run.emit_json(result):
        return
    answers = result.answers
    titles = _titles(answers)
    render.print_table([render.label(""), *map(render.filler, titles)], _facts(answers))
    say()
    coloured = render.has_colour()
    table = Table(
        Column("", width=1),
        *(Column(render.plain(title), ratio=1, overflow="fold") for title in titles),
        box=box.MINIMAL,
        show_edge=False,
        pad_edge=False,
        expand=True,
        show_lines=True,
    )
    shown_to = 0
    for row in [*result.rows, Row(result.total_rows, True, [])]:
        if skipped := row.index - shown_to:
            left_out = counted(skipped, "hidden paragraph") if args.search else counted(skipped, "equal paragraph")
            table.add_row("", Text(f"({left_out})", "dim"))
        shown_to = row.index + 1
        if row.cells:
            is_reworded = all(cell and len(cell) == 1 and cell[0].changed for cell in row.cells)
            cells = [
                (Text(printable(cell[0].text)) if cell and is_reworded else _cell(cell, coloured)).append(
                    tr("\n(moved)") if cell and row.moved else _twin(row, at, titles), "dim"
                )
                for at, cell in enumerate(row.cells)
            ]
            table.add_row("=" if row.same else "~" if is_reworded else "!", *cells)
    render.show(table)
    if args.search and not result.rows:
        say(tr("No paragraph contains {search!r}.", search=args.search))
    legend = (
        tr(" Underlining marks changes.")
        if coloured
        else tr(" {marks} marks changes.", marks=("…" if shows_unicode() else "...").join(_marks()))
    )
    say(
        tr(
            "{different_rows:,} of {paragraphs} differ.{legend}",
            different_rows=result.different_rows,
            paragraphs=counted(result.total_rows, "paragraph"),
            legend=legend,
        )
    )


def _twin(row: Row, at: int, titles: list[str]) -> str:
    twins = [title for other, title in enumerate(titles) if other != at and row.groups[other] == row.groups[at]]
    return (
        tr("\n(same as {lower})", lower=twins[0][0].lower() + twins[0][1:])
        if twins and row.cells[at] and not row.same
        else ""
    )


def _marks() -> tuple[str, str]:
    return ("«", "»") if shows_unicode() else ("[[", "]]")


def _titles(answers: list[Answer]) -> list[str]:
    ids = [answer.session_id for answer in answers]
    if len(set(ids)) == 1:
        return [str(tr("Turn {turn}", turn=answer.turn)) for answer in answers]
    return [
        printable(tr("Turn {turn} of {name}", turn=answer.turn, name=name))
        for name, answer in zip(short_ids(ids), answers, strict=True)
    ]


def _facts(answers: list[Answer]) -> list[list[str]]:
    def count(answer: Answer, name: str) -> str:
        return MISSING if not answer.usage or name in answer.unreported else f"{answer.usage[name]:,}"

    rows = [
        [tr("Question"), *(answer.prompt for answer in answers)],
        [tr("Model"), *(answer.model or MISSING for answer in answers)],
        [tr("Total tokens"), *(f"{answer.total_tokens:,}" if answer.usage else MISSING for answer in answers)],
        *([title, *(count(answer, name) for answer in answers)] for title, name in USAGE_ROWS),
        [tr("Hit rate"), *(MISSING if answer.hit_rate is None else f"{answer.hit_rate:.1%}" for answer in answers)],
    ]
    if any(answer.ending != "completed" for answer in answers):
        rows.append([tr("Ended"), *(ending_in_words(answer.ending) for answer in answers)])
    return rows


def _cell(spans: list[Span] | None, coloured: bool) -> Text:
    cell = Text()
    for span in spans or ():
        text = printable(span.text)
        if span.changed and coloured:
            cell.append(text, CHANGED if text.strip() else "reverse")
        else:
            body = text.rstrip("\n")
            cell.append(body.join(_marks()) + text[len(body) :] if span.changed else text)
    return cell
