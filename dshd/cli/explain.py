"""`explain`."""

from collections import Counter
from functools import partial

from rich import box
from rich.table import Column, Table

from dshd.base.language import counted, listed, tr
from dshd.base.text import money
from dshd.cli import render
from dshd.cli.chart import LOOKS, draw_money, draw_sizes
from dshd.cli.figures import amounts, calls_of, compact, left_out, short_ids
from dshd.cli.run import Run, say
from dshd.cli.standing import print_standing, say_outlook
from dshd.explain.messages import Cause, Explain, Explanation
from dshd.guard.messages import loop_in_words
from dshd.sessions.usage import Usage

CAUSES: dict[Cause, str] = {
    "model": tr("model"),
    "effort": tr("effort"),
    "plugin": tr("plugin"),
    "tools": tr("tools"),
    "system-prompt": tr("system-prompt"),
    "compaction": tr("compaction"),
    "pruner": tr("pruner"),
    "rule": tr("rule"),
    "sweep": tr("sweep"),
    "idle": tr("idle"),
    "unknown": tr("unknown"),
}
TOP = 5


def explain(run: Run) -> None:
    result = run.ask(Explain(run.args.session))
    if run.emit_json(result):
        return
    if not run.args.short:
        say(f"{result.session_id}  {result.title or ''}".rstrip())
    if not result.requests:
        say(tr("This session has had no answer of its own yet."))
        return
    _say_total(result)
    if run.args.short:
        _say_short(result)
    else:
        if run.args.money and result.cost:
            draw_money(result.requests, result.currency)
        else:
            draw_sizes(result.requests)
        if result.standing:
            say()
            print_standing(result.standing, result.currency, result.session_id)
        _print_costliest(result)
        _print_dear_requests(result)
        _print_subagents(result)
        _print_colds(result)
    _say_loops(result)
    if result.advice or result.outlook.compaction or result.outlook.cache:
        say()
    say_outlook(result.outlook)
    for advice in result.advice:
        say(tr("* {advice}: `{command}`", advice=advice.text, command=advice.command))


def _say_total(result: Explanation) -> None:
    usage, others = Usage.parse(result.usage), Counter[str]()
    for call in result.other_calls:
        others[call.purpose] += call.calls
    calls = [counted(len(result.requests), "request"), *(calls_of(purpose, n) for purpose, n in others.items())]
    if result.subagents:
        calls.append(counted(len(result.subagents), "subagent"))
    spent = (
        listed(calls)
        if result.cost is None
        else tr("{calls} cost {amount}", calls=listed(calls), amount=money(result.cost, result.currency))
    )
    read, share, written = compact(usage.prompt), usage.cache_read / max(1, usage.prompt), compact(usage.output)
    say(
        tr(
            "{spent}: {read} tokens read, {share:.1%} of them from cache, {written} written.",
            spent=spent,
            read=read,
            share=share,
            written=written,
        )
    )
    if result.subagents_cost and result.cost:
        amount, share = money(result.subagents_cost, result.currency), result.subagents_cost / result.cost
        say(tr("Subagents spent {amount} of that ({share:.0%}).", amount=amount, share=share))
    for line in left_out(result.unpriced_models, result.in_other_currency, result.currency, result.without_usage):
        say(line)


def _say_short(result: Explanation) -> None:
    last = result.requests[-1]
    size = sum(last.parts.values())
    shares = sorted(last.parts.items(), key=lambda part: -part[1])
    parts = listed(f"{LOOKS[name][2]} {n / size:.0%}" for name, n in shares if n * 200 > size)
    say(tr("The latest held {size} tokens: {parts}.", size=compact(size), parts=parts))
    colds = [request.cold for request in result.requests if request.cold]
    for cause, count in Counter(cold.cause for cold in colds).most_common():
        own = [cold for cold in colds if cold.cause == cause]
        cost = sum(cold.cost or 0 for cold in own)
        price = (
            money(cost, result.currency) if cost else tr("{sum} tokens", sum=compact(sum(cold.tokens for cold in own)))
        )
        why = tr("the latest as {detail}", detail=own[-1].detail) if count > 1 else own[-1].detail
        requests, name = counted(count, "cold request"), CAUSES[cause]
        say(tr("{requests} ({cause}), {price}: {why}.", requests=requests, cause=name, price=price, why=why))
    if not colds:
        say(tr("No request went cold."))


def _print_costliest(result: Explanation) -> None:
    turns, tools, column = result.turns[:TOP], result.tools[:TOP], partial(amounts, currency=result.currency)
    say(tr("\nThe costliest turns, and the time that the model and the tools took:"))
    render.print_table(
        [
            *map(render.figure, (tr("Turn"), tr("Requests"), tr("Tokens"), tr("Cost"), tr("Model"), tr("Tools"))),
            render.filler(tr("Prompt")),
        ],
        [
            [
                str(row.turn),
                f"{row.requests:,}",
                compact(row.tokens),
                cost,
                _clock(row.model_ms),
                _clock(row.tools_ms),
                row.prompt,
            ]
            for row, cost in zip(turns, column([row.cost for row in turns]), strict=True)
        ],
    )
    if tools:
        say(tr("\nThe costliest tools, by their results in every request that held them:"))
        render.print_table(
            [render.label(tr("Tool")), *map(render.figure, (tr("Calls"), tr("Tokens"), tr("Cost")))],
            [
                [row.tool, f"{row.calls:,}", f"~{compact(row.tokens)}", cost]
                for row, cost in zip(tools, column([row.cost for row in tools]), strict=True)
            ],
        )


def _clock(time_ms: int) -> str:
    minutes, seconds = divmod(round(time_ms / 1000), 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _print_dear_requests(result: Explanation) -> None:
    dear = [(number, row, row.split) for number, row in enumerate(result.requests, 1) if row.reason and row.split]
    dear = sorted(dear, key=lambda found: -(found[1].cost or 0))[:TOP]
    if dear:
        say(tr("\nRequests that cost far more than those around them:"))
    for number, row, split in dear:
        cost, hits, misses, output, peak = (
            money(amount or 0.0, result.currency)
            for amount in (row.cost, split.cache_hit, split.cache_miss, split.output, row.peak_added)
        )
        parts = tr("hits {hits}, misses {misses}, output {output}", hits=hits, misses=misses, output=output)
        if row.peak_added:
            parts = tr("{parts}; peak hours made {peak} of it", parts=parts, peak=peak)
        say(
            tr(
                "  Request {number:,} in turn {turn}: {cost} ({parts})",
                number=number,
                turn=row.turn,
                cost=cost,
                parts=parts,
            )
        )
        say(f"    {row.reason}")


def _say_loops(result: Explanation) -> None:
    if result.loops:
        say()
    for loop in sorted(result.loops, key=lambda loop: -loop.requests)[:TOP]:
        requests = counted(loop.requests, "request")
        cost = requests if loop.cost is None else listed([requests, money(loop.cost, result.currency)])
        say(
            tr(
                "A loop in turn {turn} gave the same result {times} times running ({cost}): {calls}",
                turn=loop.turn,
                times=loop.times,
                cost=cost,
                calls=loop_in_words(loop.calls),
            )
        )


def _print_subagents(result: Explanation) -> None:
    if not result.subagents:
        return
    rows = result.subagents[:TOP]
    names, costs = short_ids([row.session_id for row in rows]), amounts([row.cost for row in rows], result.currency)
    say(tr("\nThe costliest subagents:"))
    figures = map(render.figure, (tr("Requests"), tr("Tokens"), tr("Cost")))
    render.print_table(
        [render.label(tr("Session")), *figures, render.filler(tr("Title"))],
        [
            [name, f"{row.requests:,}", compact(row.tokens), cost, row.title or ""]
            for row, name, cost in zip(rows, names, costs, strict=True)
        ],
    )


def _print_colds(result: Explanation) -> None:
    colds = [(number, row.turn, row.cold) for number, row in enumerate(result.requests, 1) if row.cold]
    if not colds:
        say(tr("\nNo request went cold."))
        return
    say(tr("\nCold requests, which paid again for text that the one before had sent:"))
    costs = amounts([cold.cost for _, _, cold in colds], result.currency)
    figures = (
        Column(str(title), justify="right", no_wrap=True)
        for title in (tr("Request"), tr("Turn"), tr("Tokens"), tr("Price"))
    )
    causes = Column(str(tr("Cause")), ratio=1, overflow="fold")
    table = Table(
        *figures, causes, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, expand=True
    )
    for (number, turn, cold), cost in zip(colds, costs, strict=True):
        cause = tr("{cause}: {detail}", cause=CAUSES[cold.cause], detail=cold.detail)
        table.add_row(*map(render.plain, (f"{number:,}", str(turn), f"~{cold.tokens:,}", cost, cause)))
    render.show(table)
