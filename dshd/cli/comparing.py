"""`compare`."""

from rich import box
from rich.table import Column, Table
from rich.text import Text

from dshd.base.text import plural, printable
from dshd.cli import render
from dshd.cli.figures import short_ids
from dshd.cli.run import Run, say
from dshd.compare.messages import Answer, AnswerRef, Compare, Row, Span
from dshd.platform.terminal import shows_unicode

CHANGED = "bold underline"  # One look for every column, as neither is the right one.
MISSING = "missing"
USAGE_ROWS = (
    ("Uncached input", "inputTokens"),
    ("Cache read", "cacheReadTokens"),
    ("Cache write", "cacheWriteTokens"),
    ("Output", "outputTokens"),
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
    shown_to, hidden_as = 0, "hidden" if args.search else "equal"
    for row in [*result.rows, Row(result.total_rows, True, [])]:
        if skipped := row.index - shown_to:
            table.add_row("", Text(f"({plural(skipped, f'{hidden_as} paragraph')})", "dim"))
        shown_to = row.index + 1
        if row.cells:
            cells = [_cell(cell, coloured).append(_twin(row, at, titles), "dim") for at, cell in enumerate(row.cells)]
            table.add_row("=" if row.same else "!", *cells)
    render.show(table)
    if args.search and not result.rows:
        say(f"No paragraph contains {args.search!r}.")
    legend = (
        " Underlining marks changes."
        if coloured
        else f" {('…' if shows_unicode() else '...').join(_marks())} marks changes."
    )
    say(f"{result.different_rows:,} of {plural(result.total_rows, 'paragraph')} differ.{legend}")


def _twin(row: Row, at: int, titles: list[str]) -> str:
    twins = [title for other, title in enumerate(titles) if other != at and row.groups[other] == row.groups[at]]
    return f"\n(same as t{twins[0][1:]})" if twins and row.cells[at] and not row.same else ""


def _marks() -> tuple[str, str]:
    return ("«", "»") if shows_unicode() else ("[[", "]]")


def _titles(answers: list[Answer]) -> list[str]:
    ids = [answer.session_id for answer in answers]
    owners = [f" of {name}" for name in short_ids(ids)] if len(set(ids)) > 1 else [""] * len(ids)
    return [printable(f"Turn {answer.turn}{owner}") for owner, answer in zip(owners, answers, strict=True)]


def _facts(answers: list[Answer]) -> list[list[str]]:
    def count(answer: Answer, name: str) -> str:
        return MISSING if not answer.usage or name in answer.unreported else f"{answer.usage[name]:,}"

    rows = [
        ["Question", *(answer.prompt for answer in answers)],
        ["Model", *(answer.model or MISSING for answer in answers)],
        ["Total tokens", *(f"{answer.total_tokens:,}" if answer.usage else MISSING for answer in answers)],
        *([title, *(count(answer, name) for answer in answers)] for title, name in USAGE_ROWS),
        ["Hit rate", *(MISSING if answer.hit_rate is None else f"{answer.hit_rate:.1%}" for answer in answers)],
    ]
    if any(answer.ending != "completed" for answer in answers):
        rows.append(["Ended", *(str(answer.ending) for answer in answers)])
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
