"""`stats`."""

from dshd.base.text import money, plural, signed
from dshd.cli.figures import print_figures, short_ids
from dshd.cli.run import Run, say
from dshd.costs.messages import Group, Report, ShowStats

GROUPS_SHOWN = 10
WAYS = {"dedupe": "Repeats folded", "trim": "Noise and long output cut", "edg": "Your decision graph"}
PRICES = {"reread": "Read again or put back", "inject": "Notes from earlier sessions", "summary": "Summaries written"}


def stats(run: Run) -> None:
    result = run.ask(ShowStats(run.args.session))
    if run.emit_json(result):
        return
    say(_headline(result))
    if unpriced := ", ".join(name or "(unknown)" for name in result.unpriced_models):
        say(f"There is no price for {unpriced}, so the money leaves that out: add [[ledger.prices]] to config.toml.")
    if not (rows := _accounts(result)):
        return
    say("\nAgainst what DSH alone would have sent. Plus is saved, minus is spent.")
    print_figures([["What", "Times", "Tokens", "Money"], *rows])
    sections = [("Tool", "tool", result.by_tool[:GROUPS_SHOWN]), ("Day", "day", result.by_day[-GROUPS_SHOWN:])]
    if not result.session_id:
        sections.insert(0, ("Session", "session_id", result.by_session[:GROUPS_SHOWN]))
    for title, key, groups in sections:
        if groups:
            names = [getattr(group, key) for group in groups]
            names = short_ids(names) if key == "session_id" else names
            rows = [[name, *_group(group, result.currency)] for name, group in zip(names, groups, strict=True)]
            say()
            print_figures([[title, "Net tokens", "Dropped", "Money"], *rows])


def _headline(result: Report) -> str:
    spent, net, requests = result.money["spent"], result.money["net"], plural(result.spent["requests"], "request")
    who = "This session" if result.session_id else "With dshd, your sessions"
    if not result.spent["requests"]:
        return "dshd has seen no model request yet; `dshd cost` covers the sessions from before it."
    if not spent:
        tokens = result.net + result.carried_tokens + result.skipped["tokens"] + result.drops["tokens"]
        return f"{who} made {requests}, and dshd changed the tokens sent by {signed(-tokens)}."
    start, amount = f"{who} spent {money(spent, result.currency)} on {requests}", money(abs(net), result.currency)
    if not net:
        return f"{start}, and dshd has saved nothing yet (0%)."
    share = f"{abs(net) / max(spent + net, abs(net)):.1%} of what DSH alone would have cost"
    return f"{start}, and dshd saved {amount}, {share}." if net > 0 else f"{start}, and dshd added {amount}, {share}."


def _accounts(result: Report) -> list[list[str]]:
    counts, tokens, drops = result.counts, result.accounts, result.drops
    rows = [
        *((text, counts[name], tokens[name], name) for name, text in WAYS.items()),
        *((text, counts[name], -tokens[name], name) for name, text in PRICES.items()),
        ("Added by follow-ups", 0, -tokens["follow-up"], "follow-up"),
        ("All that, in later requests", 0, result.carried_tokens, "carried"),
        ("Requests that follow-ups skipped", result.skipped["requests"], result.skipped["tokens"], "skipped"),
        ("Drops and sweeps", drops["requests"], drops["tokens"], "drop"),
        ("Cold caches after them", 0, -drops["coldTokens"], "cold"),
    ]
    table = [
        [text, f"{count:,}" if count else "", signed(amount), money(result.money[name], result.currency, sign=True)]
        for text, count, amount, name in rows
        if count or amount
    ]
    return table and [*table, ["In all", "", "", money(result.money["net"], result.currency, sign=True)]]


def _group(group: Group, currency: str) -> list[str]:
    return [signed(group.net), signed(group.drops["tokens"]), money(group.money["net"], currency, sign=True)]
