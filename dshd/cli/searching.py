"""`search` and `show`."""

import os
import sys
from itertools import groupby, pairwise

from dshd.base.errors import DshdError
from dshd.base.text import plural, printable
from dshd.cli.figures import local_time
from dshd.cli.run import Run, say
from dshd.search.messages import HITS, Hit, Search, ShowTranscript
from dshd.sessions.messages import Locate

BOLD, MARKED, PLAIN = "\x1b[1m", "\x1b[1;7m", "\x1b[0m"
TITLE_CHARS = 50


def search(run: Run) -> None:
    args, asker = run.args, run.asker
    if not args.words:
        raise DshdError("there is nothing to search for", fix="`dshd search redis timeout`", code="usage")
    # The shell has taken the quotes off a phrase.
    query = " ".join(f'"{word}"' if len(word.split()) > 1 and not {*word} & {*'"“'} else word for word in args.words)
    folder = os.getcwd() if args.here else args.beside and run.ask(Locate(args.beside, os.getcwd())).cwd
    result = run.ask(Search(query, folder, HITS if args.limit is None else args.limit, asker))
    if run.emit_json(result):
        return
    if result.hits:
        found = plural(len(result.hits), "hit")
        say(f"The best {found}; --limit 0 shows all.\n" if result.more else f"{found}.\n")
    for hit in result.hits:
        _print_hit(hit, with_project=not (folder or asker))
    if not result.hits:
        say(f"Nothing {'in this workspace ' * bool(folder or asker)}has {query}.")
        if "*" in query or "OR" in args.words:
            say("`*` and OR are searched for as text. Any part of a word matches as it is.")
        return
    say(f"`dshd show {result.hits[0].name} {result.hits[0].turn}` prints the first one's turn.")


def _print_hit(hit: Hit, *, with_project: bool) -> None:
    title = hit.title if len(hit.title) <= TITLE_CHARS else f"{hit.title[: TITLE_CHARS - 1]}…"
    states = [
        state
        for state, holds in (("dropped", hit.dropped), ("subagent", hit.subagent), ("archived", hit.archived))
        if holds
    ]
    what = f"{hit.tool} {hit.kind}".strip() + f" ({', '.join(states)})" * bool(states)
    about = [what, local_time(hit.time), hit.cwd if with_project else "", title]
    print(_styled(f"{hit.name} turn {hit.turn}", BOLD), *map(printable, filter(None, about)), sep="  ")
    edges = [0, *(edge for mark in hit.marks for edge in mark), None]
    pieces = (hit.snippet[start:end] for start, end in pairwise(edges))
    print("  " + "".join(_styled(piece, MARKED * (at % 2)) for at, piece in enumerate(pieces)) + "\n")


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
        print(_styled(f"# Turn {turn}" + " (dropped)" * any(message.dropped for message in messages), BOLD) + "\n")
        for message in messages:
            print(_styled(f"## {message.kind.capitalize()}" + f": {message.tool}" * bool(message.tool), BOLD))
            print(printable(ANSI.sub("", message.text).replace("\r\n", "\n").rstrip()) + "\n")
    if not result.messages:
        say("Nothing of that is sent to the model." if args.as_sent else "There is nothing to show.")
