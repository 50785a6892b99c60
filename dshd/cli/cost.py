"""`cost`."""

import sys
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from msgspec.structs import replace

from dshd.base.errors import DshdError
from dshd.base.language import counted, listed, tr, voice
from dshd.base.text import money, printable
from dshd.cli.figures import NO_PRICE, amounts, compact, left_out, print_figures, short_ids
from dshd.cli.run import Run, say, warn
from dshd.costs.bill import Bill, id_on_record
from dshd.costs.direct import Reading
from dshd.costs.hours import peak_hours
from dshd.costs.messages import CostReport, Row, ShowCost
from dshd.costs.prices import Pricer
from dshd.costs.report import report
from dshd.sessions.entries import STALE_WARNING
from dshd.sessions.usage import Usage
from dshd.store.lastgood import LastGood
from dshd.store.settings import LedgerSettings, Settings, parse_settings

ROWS_SHOWN = 30
CSV_NO_PRICE = "no price"  # Programs read it, so it is not translated.
FORMULA_STARTS = ("=", "+", "-", "@")
HEADINGS = {
    "day": tr("Day"),
    "week": tr("Week of"),
    "project": tr("Project"),
    "session": tr("Session"),
    "model": tr("Model"),
}


def cost(run: Run) -> None:
    args = run.args
    if args.csv and (args.json or args.short):
        raise DshdError(
            tr("{one} does not go with {other}", one="--csv", other="--json" if args.json else "--short"),
            fix=tr("give one of them"),
            code="usage",
        )
    if args.since and args.until and args.since > args.until:
        raise DshdError(tr("--since is after --until"), fix=tr("swap them"), code="usage")
    if args.forget_deleted:
        _forget_deleted(run)
        return
    bill = _read(run)
    request = ShowCost(args.by, args.since, args.until, args.session and _id_of(run, args.session, bill))
    ask = partial(report, bill, pricer=Pricer(_settings(run)))
    result = ask(request)
    if run.home.session_database.exists():
        result.warnings.append(STALE_WARNING)
    for warning in result.warnings:
        warn(tr("Warning: {warning}", warning=warning))
    if args.csv:
        _write_csv(result)
    elif run.emit_json(result):
        return
    elif args.short:
        _say_short(result, request, ask)
    elif result.rows:
        _print_table(result, args.limit)
        _say_total(result)
    elif args.since or args.until:
        say(tr("No model request is logged for those days."))
    else:
        say(tr("No model request is logged in {sessions}.", sessions=run.home.sessions))


def spent_today(run: Run) -> CostReport:
    return report(_read(run), ShowCost(since=date.today()), Pricer(_settings(run)))  # noqa: DTZ011 - the user's own day.


def _forget_deleted(run: Run) -> None:
    count = Reading(run.home).forget_deleted()
    if not run.emit_json({"forgotten": count}):
        say(
            tr(
                "Took {sessions} off the record. Sessions that have a log still count.",
                sessions=counted(count, "deleted session"),
            )
        )


def _id_of(run: Run, name: str, bill: Bill) -> str:
    import asyncio

    from dshd.sessions.catalog import Catalog

    try:
        return asyncio.run(Catalog(run.home).id_of(name))
    except DshdError as error:
        if error.code == "unknown-session" and (deleted := id_on_record(bill, name)):
            return deleted
        raise


def _settings(run: Run) -> LedgerSettings:
    file = LastGood(run.home.settings, run.home.last_good, parse_settings, Settings(), None)
    settings = file.current().ledger
    if file.error:
        warn(tr("Warning: the last good currency and prices hold: {message}", message=file.error.message))
    return settings


def _read(run: Run) -> Bill:
    reading = Reading(run.home)
    if not sys.stderr.isatty():
        return reading.bill()
    from dshd.cli.waiting import showing_progress

    with showing_progress(lambda _request: reading.progress):
        return reading.bill()


def _print_table(result: CostReport, limit: int | None) -> None:
    """Days and weeks end with the latest; the others start with the costliest."""
    limit, by_time = len(result.rows) if limit == 0 else limit or ROWS_SHOWN, result.by in ("day", "week")
    shown = slice(-limit, None) if by_time else slice(limit)
    names = [row.key or tr("(unknown)") for row in result.rows]
    if result.by == "session":
        names = [_session_name(name, row) for name, row in zip(short_ids(names), result.rows, strict=True)]
    rows = [*result.rows[shown], result.total]
    costs, added = (amounts([getattr(row, name) for row in rows], result.currency) for name in ("cost", "peak_added"))
    table: list[list[str]] = [
        [
            HEADINGS[result.by],
            tr("Requests"),
            tr("Hits"),
            tr("Misses"),
            tr("Output"),
            tr("Hit rate"),
            tr("Peak added"),
            tr("Cost"),
        ]
    ]
    for name, row, amount, peak in zip([*names[shown], tr("Total")], rows, costs, added, strict=True):
        usage, rate = Usage.parse(row.usage), "-" if row.hit_rate is None else f"{row.hit_rate:.1%}"
        tokens, mark = map(compact, (usage.cache_read, usage.missed, usage.output)), "*" if _is_partial(row) else ""
        table.append([name, f"{row.requests:,}", *tokens, rate, peak if row.peak_added else "-", mark + amount])
    if voice.get().in_dsh:  # Its box is narrow, and the names need the room.
        table = [[name, requests, hit_rate, amount] for name, requests, *_, hit_rate, _, amount in table]
    if result.total.subagents:
        shares = [f"{row.subagents / row.cost:.0%}" if row.subagents and row.cost else "-" for row in rows]
        for line, share in zip(table, [tr("Subagents"), *shares], strict=True):
            line.insert(-1, share)
    print_figures(table, keeps_end=result.by == "project")
    if limit < len(result.rows):
        total = len(result.rows)
        say(
            tr("The latest {limit} of {total:,}; --limit 0 shows all.", limit=limit, total=total)
            if by_time
            else tr("The costliest {limit} of {total:,}; --limit 0 shows all.", limit=limit, total=total)
        )


def _session_name(name: str, row: Row) -> str:
    if not row.key:
        return tr("(no session)")
    return " ".join([name, *([tr("(deleted)")] if row.is_deleted else []), row.title or row.cwd or ""])


def _is_partial(row: Row) -> bool:
    return row.cost is not None and bool(row.unpriced_models)


def _say_total(result: CostReport) -> None:
    total, amount = result.total, partial(money, currency=result.currency)
    say()
    if total.cost and (split := total.split):
        hits, misses, output = (
            f"{amount(part)} ({part / total.cost:.0%})" for part in (split.cache_hit, split.cache_miss, split.output)
        )
        say(tr("Hits {hits}, misses {misses}, output {output}.", hits=hits, misses=misses, output=output))
    if total.split and total.split.fees:
        say(tr("Fees for web searches and fetches: {amount}.", amount=amount(total.split.fees)))
    if total.peak_added:
        hours = peak_hours(date.today())  # noqa: DTZ011 - the user's own day.
        say(tr("Peak hours added {amount} ({hours} local, on workdays).", amount=amount(total.peak_added), hours=hours))
    for line in left_out(
        total.unpriced_models, total.in_other_currency, result.currency, result.without_usage, mark="* "
    ):
        say(line)
    lists = result.price_lists
    if "others" in lists:
        say(tr("The newest price lists: DeepSeek's of {deepseek}, and other providers' of {others}.", **lists))
    else:
        say(tr("The newest price list is DeepSeek's of {deepseek}.", **lists))
    say(
        tr("`{dshd} explain{SESSION}` says why.")
        if result.by == "session"
        else tr("`--by session` finds the costliest work.")
    )


def _say_short(result: CostReport, request: ShowCost, ask: Callable[[ShowCost], CostReport]) -> None:
    today, everything = date.today(), replace(request, session=None)  # noqa: DTZ011 - the user's own day.
    spans = {tr("This session") if request.session else tr("In all"): result.total}
    for name, days in ((tr("All sessions today"), 0), (tr("In the last 7 days"), 6)):
        spans[name] = ask(replace(everything, since=today - timedelta(days))).total
    for name, row in spans.items():
        say(in_short(name, row, result.currency))


def in_short(name: str, row: Row, currency: str) -> str:
    if not row.requests:
        return tr("{name}: nothing", name=name)
    amount = NO_PRICE if row.cost is None else money(row.cost, currency)
    if _is_partial(row):
        amount = tr(
            "{amount} (without {unpriced_models}: no price)", amount=amount, unpriced_models=listed(row.unpriced_models)
        )
    requests, tokens = counted(row.requests, "request"), compact(sum(row.usage.values()))
    line = tr(
        "{name}: {amount} for {requests}, {tokens} tokens", name=name, amount=amount, requests=requests, tokens=tokens
    )
    if row.hit_rate is not None:
        line = tr("{line}, {hit_rate:.0%} from cache", line=line, hit_rate=row.hit_rate)
    if row.subagents and row.cost:
        line = tr("{line}; subagents spent {share:.0%} of it", line=line, share=row.subagents / row.cost)
    return line


def _write_csv(result: CostReport) -> None:
    import csv

    writer = csv.writer(sys.stdout, lineterminator="\n")
    money_names = ["cost", "cacheHitCost", "cacheMissCost", "outputCost", "peakAdded"]
    writer.writerow(
        [
            result.by,
            "title",
            "requests",
            *result.total.usage,
            "hitRate",
            *money_names,
            "currency",
            "noPrice",
            "fees",
            "subagents",
        ]
    )
    for row in result.rows:
        split = row.split and (row.cost, row.split.cache_hit, row.split.cache_miss, row.split.output, row.peak_added)
        costs = [f"{amount:.8f}" for amount in split] if split else [CSV_NO_PRICE] + [""] * (len(money_names) - 1)
        figures = [row.requests, *row.usage.values(), row.hit_rate, *costs, result.currency]
        parts = [f"{row.split.fees:.8f}", f"{row.subagents:.8f}"] if row.split else ["", ""]
        writer.writerow(
            [_as_text(row.key), _as_text(row.title or ""), *figures, _as_text(" ".join(row.unpriced_models)), *parts]
        )


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return printable(f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell)
