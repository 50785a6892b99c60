"""`cost`."""

import sys
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from msgspec.structs import replace

from dshd.base.errors import DshdError
from dshd.base.text import money, plural, printable
from dshd.cli.figures import NO_PRICE, amounts, compact, print_figures, short_ids
from dshd.cli.run import Run, say, warn
from dshd.costs.prices import peak_hours
from dshd.index.spending import Spending
from dshd.sessions.entries import STALE_LOGS
from dshd.sessions.usage import Usage
from dshd.spending.direct import Reading
from dshd.spending.messages import CostReport, Row, ShowCost
from dshd.spending.report import report
from dshd.store.lastgood import LastGood
from dshd.store.settings import LedgerSettings, Settings, parse_settings

ROWS_SHOWN = 30
FORMULA_STARTS = ("=", "+", "-", "@")
SIDE_CALLS = {"title": "title call", "search": "web search"}


def cost(run: Run) -> None:
    args = run.args
    if args.csv and (args.json or args.short):
        raise DshdError(f"--csv does not go with --{'json' if args.json else 'short'}", fix="give one", code="usage")
    if args.since and args.until and args.since > args.until:
        raise DshdError("--since is after --until", fix="swap them", code="usage")
    request = ShowCost(args.by, args.since, args.until, args.session and _id_of(run, args.session))
    ask = partial(report, _read(run), settings=_settings(run))
    result = ask(request)
    if run.home.session_database.exists():
        result.warnings.append(f"{STALE_LOGS}; see `dshd doctor`")
    for warning in result.warnings:
        warn(f"Warning: {warning}")
    if args.csv:
        _write_csv(result)
    elif run.emit_json(result):
        return
    elif args.short:
        _say_short(result, request, ask)
    elif result.rows:
        _print_table(result, args.limit)
        _say_total(result)
    else:
        say(
            f"No model request is logged {'for those days' if args.since or args.until else f'in {run.home.sessions}'}."
        )


def _id_of(run: Run, name: str) -> str:
    import asyncio

    from dshd.sessions.catalog import Catalog

    return asyncio.run(Catalog(run.home).id_of(name))


def _settings(run: Run) -> LedgerSettings:
    file = LastGood(run.home.settings, run.home.last_good, parse_settings, Settings(), None)
    settings = file.current().ledger
    if file.error:
        warn(f"Warning: the last good currency and prices hold: {file.error.message}")
    return settings


def _read(run: Run) -> list[Spending | str]:
    reading = Reading(run.home)
    if not sys.stderr.isatty():
        return reading.spendings()
    from dshd.cli.waiting import showing_progress

    with showing_progress(lambda _request: reading.progress):
        return reading.spendings()


def _print_table(result: CostReport, limit: int | None) -> None:
    """Days and weeks end with the latest; the others start with the costliest."""
    limit, by_time = len(result.rows) if limit == 0 else limit or ROWS_SHOWN, result.by in ("day", "week")
    shown = slice(-limit, None) if by_time else slice(limit)
    names = [row.key or "(unknown)" for row in result.rows]
    if result.by == "session":
        names = [
            f"{name} {row.title or row.cwd or ''}" for name, row in zip(short_ids(names), result.rows, strict=True)
        ]
    rows = [*result.rows[shown], result.total]
    costs, added = (amounts([getattr(row, name) for row in rows], result.currency) for name in ("cost", "peak_added"))
    heading = "Week of" if result.by == "week" else result.by.capitalize()
    table = [[heading, "Requests", "Hits", "Misses", "Output", "Hit rate", "Peak added", "Cost"]]
    for name, row, amount, peak in zip([*names[shown], "Total"], rows, costs, added, strict=True):
        usage, rate = Usage.parse(row.usage), "-" if row.hit_rate is None else f"{row.hit_rate:.1%}"
        tokens, mark = map(compact, (usage.cache_read, usage.missed, usage.output)), "*" * _is_partial(row)
        table.append([name, f"{row.requests:,}", *tokens, rate, peak if row.peak_added else "-", mark + amount])
    print_figures(table, keeps_end=result.by == "project")
    if limit < len(result.rows):
        say(f"The {'latest' if by_time else 'costliest'} {limit} of {len(result.rows):,}; --limit 0 shows all.")


def _is_partial(row: Row) -> bool:
    return row.cost is not None and bool(row.unpriced_models)


def _say_total(result: CostReport) -> None:
    total, amount = result.total, partial(money, currency=result.currency)
    say()
    if total.cost and (split := total.split):
        parts = {"Hits": split.cache_hit, "misses": split.cache_miss, "output": split.output}
        say(", ".join(f"{name} {amount(part)} ({part / total.cost:.0%})" for name, part in parts.items()) + ".")
    if total.peak_added:
        hours = peak_hours(date.today())  # noqa: DTZ011 - the user's own day.
        say(f"Peak hours added {amount(total.peak_added)} ({hours} local, on weekdays).")
    if models := ", ".join(name or "(unknown)" for name in total.unpriced_models):
        say(f"* There is {NO_PRICE} for {models}, so the money leaves that out.")
        say("  To set one, add [[ledger.prices]] to config.toml.")
    if calls := " and ".join(plural(count, SIDE_CALLS[name]) for name, count in result.without_usage.items()):
        say(f"Not counted, as DSH logs no usage for them: {calls}.")
    say("`dshd explain SESSION` says why." if result.by == "session" else "`--by session` finds the costliest work.")


def _say_short(result: CostReport, request: ShowCost, ask: Callable[[ShowCost], CostReport]) -> None:
    today, everything = date.today(), replace(request, session=None)  # noqa: DTZ011 - the user's own day.
    spans = {"This session" if request.session else "In all": result.total}
    for name, days in (("All sessions today", 0), ("In the last 7 days", 6)):
        spans[name] = ask(replace(everything, since=today - timedelta(days))).total
    for name, row in spans.items():
        amount = NO_PRICE if row.cost is None else money(row.cost, result.currency)
        hits = "" if row.hit_rate is None else f", {row.hit_rate:.0%} from cache"
        unpriced = f" (without {', '.join(row.unpriced_models)}: {NO_PRICE})" * _is_partial(row)
        size = f"{plural(row.requests, 'request')}, {compact(sum(row.usage.values()))} tokens{hits}"
        say(f"{name}: {amount}{unpriced} for {size}" if row.requests else f"{name}: nothing")


def _write_csv(result: CostReport) -> None:
    import csv

    writer = csv.writer(sys.stdout, lineterminator="\n")
    money_names = ["cost", "cacheHitCost", "cacheMissCost", "outputCost", "peakAdded"]
    writer.writerow(
        [result.by, "title", "requests", *result.total.usage, "hitRate", *money_names, "currency", "noPrice"]
    )
    for row in result.rows:
        split = row.split and (row.cost, row.split.cache_hit, row.split.cache_miss, row.split.output, row.peak_added)
        costs = [f"{amount:.8f}" for amount in split] if split else [NO_PRICE] + [""] * (len(money_names) - 1)
        figures = [row.requests, *row.usage.values(), row.hit_rate, *costs, result.currency]
        writer.writerow(
            [_as_text(row.key), _as_text(row.title or ""), *figures, _as_text(" ".join(row.unpriced_models))]
        )


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" * cell.lstrip().startswith(FORMULA_STARTS) + printable(cell)
