"""`standing`, and the same table in `explain` and `turns`."""

from collections.abc import Sequence

from dshd.base.language import command_on, tr
from dshd.base.text import printable
from dshd.cli.figures import amounts, print_figures, short_ids
from dshd.cli.run import Run, say
from dshd.explain.messages import ShowStanding
from dshd.scalpel.messages import Outlook, StandingRow


def standing(run: Run) -> None:
    result = run.ask(ShowStanding(run.args.session, run.args.name))
    if run.emit_json(result):
        return
    if result.text is not None:
        print(printable(result.text))
    elif result.standing:
        print_standing(result.standing, result.currency, result.session_id)
    else:
        say(tr("This session's log shows no standing context."))


def print_standing(rows: Sequence[StandingRow], currency: str, session_id: str) -> None:
    costs = amounts([row.cost for row in rows], currency)
    table = [
        [_in_words(row), f"~{row.tokens:,}", "" if row.kind in ("system", "instructions") else f"{row.calls:,}", cost]
        for row, cost in zip(rows, costs, strict=True)
    ]
    print_figures([[tr("In every request"), tr("Tokens"), tr("Calls"), tr("Cost so far")], *table], keeps_end=True)
    command = command_on(short_ids([session_id])[0], "standing", "NAME")
    say(tr("`{command}` shows a part's text.", command=command))


def _in_words(row: StandingRow) -> str:
    notes = {
        "system": tr("the system prompt"),
        "instructions": tr("instructions"),
        "skills": tr("the list of them"),
        "tools": tr("DSH's own"),
        "server": tr("MCP server"),
    }
    return tr("{name} ({note})", name=row.name, note=notes[row.kind])


def say_outlook(outlook: Outlook) -> None:
    for line in filter(None, (outlook.compaction, outlook.cache)):
        say(line)
