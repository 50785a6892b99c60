"""`stats`."""

from dshd.base.text import money, plural, signed
from dshd.cli.run import Run, say
from dshd.costs.messages import Group, Report, ShowStats

GROUPS_SHOWN = 10
ACCOUNTS = (
    ("trim", 1, "cut by shape"),
    ("dedupe", 1, "repeats folded"),
    ("edg", 1, "decision graph"),
    ("reread", -1, "asked again or put back, with the extra request"),
    ("inject", -1, "notes from earlier sessions"),
    ("summary", -1, "summaries that you had the model write"),
)


def stats(run: Run) -> None:
    result = run.ask(ShowStats(run.args.session))
    if run.emit_json(result):
        return
    from dshd.cli import render

    say(f"Ledger for {result.session_id or 'all sessions'}, against what DSH alone would have sent.")
    say("Plus is saved, minus is spent. Tokens and money are estimates.\n")
    figures = [render.figure("Tokens"), render.figure("Money")]
    render.print_table(
        [render.label("Account"), render.figure("Count"), *figures, render.filler("")], _accounts(result)
    )
    if requests := result.spent["requests"]:
        bill = money(result.money["spent"], result.currency)
        say(f"\nFor scale: the {plural(requests, 'model request')} in these sessions cost {bill}.")
    if unpriced := ", ".join(name or "(unnamed)" for name in result.unpriced_models):
        say(f"The money leaves out {unpriced}: add [[ledger.prices]] to config.toml.")

    sections = [("Tool", "tool", result.by_tool[:GROUPS_SHOWN]), ("Day", "day", result.by_day[-GROUPS_SHOWN:])]
    if not result.session_id:
        sections.insert(0, ("Session", "session_id", result.by_session[:GROUPS_SHOWN]))
    for title, key, groups in sections:
        if groups:
            say()
            names = [getattr(group, key) for group in groups]
            names = render.short_ids(names) if key == "session_id" else names
            columns = [render.label(title), *map(render.figure, ("Net tokens", "Dropped", "Money"))]
            render.print_table(
                columns, [[name, *_group(group, result.currency)] for name, group in zip(names, groups, strict=True)]
            )


def _accounts(result: Report) -> list[list[str]]:
    def row(name: str, count: int | None, tokens: int, amount: str, meaning: str) -> list[str]:
        shown = "" if count is None else f"{count:,}"
        return [name, shown, signed(tokens), money(result.money[amount], result.currency, sign=True), meaning]

    drops, skipped = result.drops, result.counts["trim-skip"]
    return [
        *(row(name, result.counts[name], sign * result.accounts[name], name, text) for name, sign, text in ACCOUNTS),
        row(
            "net",
            None,
            result.net,
            "router",
            f"money includes {signed(result.carried_tokens)} in later cache hits",
        ),
        row(
            "drops",
            drops["requests"],
            drops["tokens"],
            "drops",
            f"every kind of cut, after ~{drops['coldTokens']:,} went cold",
        ),
        ["trim-skip", f"{skipped:,}", "", "", "too small to be worth it"],
    ]


def _group(group: Group, currency: str) -> list[str]:
    return [signed(group.net), signed(group.drops["tokens"]), money(group.money["net"], currency, sign=True)]
