"""`stats`."""

import math

from dshd.base.language import counted, tr
from dshd.base.text import money, signed
from dshd.cli.figures import amounts, left_out, print_figures, short_ids
from dshd.cli.run import Run, say
from dshd.costs.messages import Report, ShowStats

GROUPS_SHOWN = 10
WAYS = {"dedupe": tr("Repeats folded"), "trim": tr("Noise and long output cut"), "edg": tr("Your decision graph")}
PRICES = {
    "reread": tr("Originals opened or put back"),
    "inject": tr("Notes from earlier sessions"),
    "summary": tr("Summaries written"),
}


def stats(run: Run) -> None:
    result = run.ask(ShowStats(run.args.session))
    if run.emit_json(result):
        return
    say(_headline(result))
    if result.money["subagents"]:
        amount, share = (
            money(result.money["subagents"], result.currency),
            result.money["subagents"] / result.money["spent"],
        )
        say(tr("Subagents spent {amount} of that ({share:.0%}).", amount=amount, share=share))
    for line in left_out(result.unpriced_models, 0.0, result.currency, {}):
        say(line)
    if not (rows := _accounts(result)):
        return
    say(tr("\nAgainst what DSH alone would have sent. Plus is saved, minus is spent."))
    print_figures([[tr("What"), tr("Times"), tr("Tokens"), tr("Money")], *rows])
    if again := result.counts["asked-again"]:
        say(
            tr(
                "The model asked again for {results}, and got the whole text. That is not charged, as DSH alone may "
                "have sent it too. If shortening caused every one, that cost {amount}, and more in later requests.",
                results=counted(again, "shortened result"),
                amount=money(-result.money["asked-again"], result.currency),
            )
        )
    sections = [(tr("Tool"), "tool", result.by_tool[:GROUPS_SHOWN]), (tr("Day"), "day", result.by_day[-GROUPS_SHOWN:])]
    if not result.session_id:
        sections.insert(0, (tr("Session"), "session_id", result.by_session[:GROUPS_SHOWN]))
    for title, key, groups in sections:
        if groups:
            names = [getattr(group, key) for group in groups]
            names = short_ids(names) if key == "session_id" else names
            nets = amounts([group.money["net"] for group in groups], result.currency, sign=True)
            rows = [
                [name, signed(group.net), signed(group.drops["tokens"]), net]
                for name, group, net in zip(names, groups, nets, strict=True)
            ]
            say()
            print_figures([[title, tr("Net tokens"), tr("Dropped"), tr("Money")], *rows])


def _headline(result: Report) -> str:
    spent, net, requests = result.money["spent"], result.money["net"], counted(result.spent["requests"], "request")
    who = tr("This session") if result.session_id else tr("Your sessions")
    if not result.spent["requests"]:
        return tr("There has been no model request yet.")
    if not spent:
        tokens = result.net + result.carried_tokens + result.skipped["tokens"] + result.drops["tokens"]
        return tr(
            "{who} made {requests}, and dshd changed the tokens sent by {signed}.",
            who=who,
            requests=requests,
            signed=signed(-tokens),
        )
    start, amount = (
        tr("{who} spent {amount} on {requests}", who=who, amount=money(spent, result.currency), requests=requests),
        money(abs(net), result.currency),
    )
    if not net:
        return tr("{start}, and dshd has saved nothing yet (0%).", start=start)
    followed = result.money["followed"]
    share = tr("{abs:.1%} of what DSH alone would have cost", abs=abs(net) / max(followed + net, abs(net)))
    if not math.isclose(followed, spent, rel_tol=0.01):
        share = tr("{share} in the sessions that dshd was there for", share=share)
    return (
        tr("{start}, and dshd saved {amount}, {share}.", start=start, amount=amount, share=share)
        if net > 0
        else tr("{start}, and dshd added {amount}, {share}.", start=start, amount=amount, share=share)
    )


def _accounts(result: Report) -> list[list[str]]:
    counts, tokens, drops = result.counts, result.accounts, result.drops
    rows = [
        *((text, counts[name], tokens[name], name) for name, text in WAYS.items()),
        *((text, counts[name], -tokens[name], name) for name, text in PRICES.items()),
        (tr("Added by follow-ups"), 0, -tokens["follow-up"], "follow-up"),
        (tr("All that, in later requests"), 0, result.carried_tokens, "carried"),
        (tr("Requests that follow-ups skipped"), result.skipped["requests"], result.skipped["tokens"], "skipped"),
        (tr("Drops and sweeps"), drops["requests"], drops["tokens"], "drop"),
        (tr("Cold caches after them"), 0, -drops["coldTokens"], "cold"),
        (tr("Compactions read from the cache"), counts["warm-compaction"], 0, "warm-compaction"),
    ]
    shown = [row for row in rows if row[1] or row[2]]
    *column, total = amounts(
        [*(result.money[row[3]] for row in shown), result.money["net"]], result.currency, sign=True
    )
    table = [
        [text, f"{count:,}" if count else "", signed(amount) if amount else "", cost]
        for (text, count, amount, _), cost in zip(shown, column, strict=True)
    ]
    return table and [*table, [tr("In all"), "", "", total]]
