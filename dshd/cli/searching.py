"""`search` and `show`."""

import os
import sys
from datetime import date, datetime, time, timedelta
from itertools import groupby, pairwise

from msgspec.structs import replace

from dshd.base.errors import DshdError
from dshd.base.language import counted, listed, sentence, tr
from dshd.base.text import clip, printable
from dshd.cli.figures import local_time
from dshd.cli.run import Run, say
from dshd.search.messages import HITS, Hit, Search, ShowTranscript
from dshd.sessions.messages import Locate

BOLD, MARKED, PLAIN = "\x1b[1m", "\x1b[1;7m", "\x1b[0m"
TITLE_CHARS = 50
FIRST_DAY, LAST_DAY = date(1971, 1, 1), date(2999, 1, 1)  # Windows has no time stamps outside these.
KINDS = {
    "prompt": tr("prompt"),
    "answer": tr("answer"),
    "call": tr("call"),
    "result": tr("result"),
    "summary": tr("summary"),
    "title": tr("title"),
    "change": tr("change"),
}


def search(run: Run) -> None:
    args, asker = run.args, run.asker
    if not (args.words or args.file):
        raise DshdError(tr("there is nothing to search for"), fix=tr("give one word or more"), code="usage")
    # The shell has taken the quotes off a phrase.
    query = " ".join(f'"{word}"' if len(word.split()) > 1 and not {*word} & {*'"“'} else word for word in args.words)
    folder = os.getcwd() if args.here else args.beside and run.ask(Locate(args.beside, os.getcwd())).cwd
    if args.since and args.until and args.since > args.until:
        raise DshdError(tr("--since is after --until"), fix=tr("swap them"), code="usage")
    request = Search(query, folder, HITS if args.limit is None else args.limit, asker)
    request = replace(
        request,
        since_ms=_start_of(args.since) if args.since else 0,
        until_ms=_start_of(min(args.until, LAST_DAY) + timedelta(1)) - 1 if args.until else None,
        files=[os.path.abspath(args.file), args.file] if args.file else [],
    )
    result, query = run.ask(request), query or args.file
    if run.emit_json(result):
        return
    if result.partial:
        say(tr("No message has all of that. These come closest.\n"))
    elif result.hits:
        found = counted(len(result.hits), "hit")
        say(tr("The best {found}; --limit 0 shows all.\n", found=found) if result.more else f"{sentence(found)}\n")
    for _, hits in groupby(result.hits, lambda hit: hit.session):
        _print_hits(list(hits), with_project=not (folder or asker))
    if not result.hits:
        say(
            tr("Nothing in this workspace has {query}.", query=query)
            if folder or asker
            else tr("Nothing has {query}.", query=query)
        )
        if "*" in query or "OR" in args.words:
            say(tr("`*` and OR are searched for as text. Any part of a word matches as it is."))
        return
    say(
        tr(
            "`{dshd} show {name} {turn}` prints the first one's turn.",
            name=result.hits[0].name,
            turn=result.hits[0].turn,
        )
    )


def _start_of(day: date) -> int:
    """In the user's time zone, which need not be the daemon's."""
    return round(datetime.combine(min(max(day, FIRST_DAY), LAST_DAY), time()).timestamp() * 1000)


def _print_hits(hits: list[Hit], *, with_project: bool) -> None:
    """Those of one session."""
    first = hits[0]
    states = listed(
        state for state, holds in {tr("subagent"): first.subagent, tr("archived"): first.archived}.items() if holds
    )
    about = [clip(first.title, TITLE_CHARS), f"({states})" if states else "", first.cwd if with_project else ""]
    print(_styled(first.name, BOLD), *map(printable, filter(None, about)), sep="  ")
    for hit in hits:
        what = f"{hit.tool} {KINDS[hit.kind]}".strip() + (f" ({tr('dropped')})" if hit.dropped else "")
        print(" ", tr("turn {numbers}", numbers=hit.turn) + "  " + printable(what) + "  " + local_time(hit.time))
        edges = [0, *(edge for mark in hit.marks for edge in mark), None]
        pieces = (hit.snippet[start:end] for start, end in pairwise(edges))
        print("    " + "".join(_styled(piece, MARKED * (at % 2)) for at, piece in enumerate(pieces)))
    print()


def _styled(text: str, style: str) -> str:
    is_plain = not (style and sys.stdout.isatty()) or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return printable(text) if is_plain else f"{style}{printable(text)}{PLAIN}"


def show(run: Run) -> None:
    from dshd.router.signals import ANSI

    args = run.args
    result = run.ask(ShowTranscript(args.session, args.turns, args.as_sent, args.brief, run.asker))
    if run.emit_json(result):
        return
    for turn, group in groupby(result.messages, lambda message: message.turn):
        messages = list(group)
        is_dropped = any(message.dropped for message in messages)
        print(
            _styled(tr("# Turn {turn} (dropped)", turn=turn) if is_dropped else tr("# Turn {turn}", turn=turn), BOLD)
            + "\n"
        )
        for message in messages:
            heading = ": ".join(filter(None, [str(KINDS[message.kind]).capitalize(), message.tool]))
            print(_styled(f"## {heading}", BOLD))
            print(printable(ANSI.sub("", message.text).replace("\r\n", "\n").rstrip()) + "\n")
    if not result.messages:
        say(tr("Nothing of that is sent to the model.") if args.as_sent else tr("There is nothing to show."))
