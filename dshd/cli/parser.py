"""Every command, flag and help text."""

import argparse
import re
from datetime import date, timedelta

from dshd import __version__
from dshd.base.sizes import token_amount

SESSION_HELP = "`latest`, `here` (this workspace's newest), an id with or without `session-`, or a unique prefix of one"
PRESETS = ("off", "lossless", "balanced", "lean")
EXAMPLES = """\
examples:
  dshd demo                            see it work, without DSH
  dshd setup                           install the shim and start the daemon
  dshd cost --by project               see where the money went
  dshd explain here                    see why a session cost what it did
  dshd turns here                      see what fills the context
  dshd compare here                    set two answers side by side
  dshd drop here 2-3                   stop sending turns 2 and 3
  dshd undo here                       take that back
  dshd search redis timeout            find what any session worked out
  dshd stats                           see what was saved, and what it cost

`dshd COMMAND --help` says more. Exit status: 0 done, 1 failed, 2 wrong usage."""


def count(text: str) -> int:
    if not text.isdecimal() or len(text) > 15:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def turn_number(text: str) -> int:
    if count(text) < 1:
        raise argparse.ArgumentTypeError("turns count from 1")
    return int(text)


def token_count(text: str) -> int:
    try:
        return token_amount(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def turn_ranges(words: list[str]) -> list[tuple[int, int]]:
    """`2-3,7`, with any spacing, and the dashes and commas that keyboards give."""
    text = re.sub(r"\s*(?:[-–—－~～]|\.\.)\s*", "-", " ".join(words))
    ranges = []
    for part in filter(None, re.split(r"[\s,，、]+", text)):
        if not (found := re.fullmatch(r"(\d+)(?:-(\d+))?", part)):
            raise argparse.ArgumentTypeError(f"{part!r} names no turns; write them as in 3, 2-5 or 2-3,7")
        first, last = turn_number(found[1]), turn_number(found[2] or found[1])
        if first > last:
            raise argparse.ArgumentTypeError(f"the range {part} is reversed; write {last}-{first}")
        ranges.append((first, last))
    return ranges


def day(text: str) -> date:
    """`7d` is a week, today included."""
    found = re.fullmatch(r"([1-9]\d{0,3})d", {"today": "1d", "yesterday": "2d"}.get(text, text))
    try:
        return date.today() - timedelta(int(found[1]) - 1) if found else date.fromisoformat(text)  # noqa: DTZ011
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date; try 2026-12-01, today, yesterday or 7d") from None


def item_ids(text: str) -> list[str]:
    return re.findall(r"[^\s,，]+", text.lower())


def session_name(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("it is empty; try `here`")
    return text


def answer(text: str) -> tuple[int, str | None]:
    session, _, turn = text.rpartition(":")
    return turn_number(turn), session or None


def _add_common(parser: argparse.ArgumentParser, *, top: bool) -> None:
    """These go before or after the command. A command's parser must not reset what came before it."""
    text, flag = (None, False) if top else (argparse.SUPPRESS, argparse.SUPPRESS)
    parser.add_argument("--home", metavar="DIR", default=text, help="the DSH home (default: $DSH_HOME, or ~/.dsh)")
    parser.add_argument("--json", action="store_true", default=flag, help="print one JSON object")
    parser.add_argument("--no-daemon", action="store_true", default=flag, help="read the files without the daemon")


class _Commands:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._subparsers = parser.add_subparsers(metavar="COMMAND", required=True)

    def add(self, name: str, handler: str, summary: str, *examples: str) -> argparse.ArgumentParser:
        parser = self._subparsers.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog="\n  dshd ".join(["examples:", *(examples or [name])]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.set_defaults(handler=handler, command=name)
        _add_common(parser, top=False)
        return parser

    def add_for_session(self, name: str, handler: str, summary: str, *examples: str) -> argparse.ArgumentParser:
        parser = self.add(name, handler, summary, *(examples or [f"{name} here"]))
        parser.add_argument("session", type=session_name, metavar="SESSION", help=SESSION_HELP)
        return parser


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dshd",
        description="Control what the model reads in DeepSeek Harness (DSH).",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"dshd {__version__}")
    _add_common(parser, top=True)
    commands = _Commands(parser)
    _add_installing(commands)
    _add_spending(commands)
    _add_viewing(commands)
    _add_carrying(commands)
    _add_searching(commands)
    _add_dropping(commands)
    _add_routing(commands)
    return parser


def parse(argv: list[str] | None) -> argparse.Namespace:
    """argparse gives TURNS nothing once a flag has come between it and SESSION, so they are taken from the rest."""
    args, rest = (parser := build_parser()).parse_known_args(argv)
    if "words" in args:  # What looks like a flag may be what is searched for.
        args.words, rest = [*args.words, *(word for word in rest if word != "--")], []
    if unknown := [word for word in rest if "turns" not in args or (word[:1] == "-" and word != "-")]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        args.turns = turn_ranges([*getattr(args, "turns", ()), *rest])
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))
    args.item = [name for names in getattr(args, "item", ()) for name in names]
    return args


def _add_installing(commands: _Commands) -> None:
    summary = "install the shim into DSH, and the daemon as a login service"
    setup = commands.add("setup", "installing:setup", summary, "setup", "setup --profile web --no-service")
    setup.add_argument("--profile", action="append", metavar="P", help="only this profile; may be repeated")
    setup.add_argument("--no-service", action="store_true", help="start the daemon detached, with no login service")
    commands.add("uninstall", "installing:uninstall", "undo setup, keeping your rules, logs and stored outputs")
    commands.add("doctor", "installing:doctor", "find what is wrong, and say how to fix it")
    commands.add("demo", "touring:demo", "take a tour on a made-up session; needs no DSH and no key")
    commands.add("serve", "running:serve", "run the daemon in the foreground")
    call = commands.add(
        "call", "running:call", "perform a socket operation here, from the files", """call '{"op": "rules"}'"""
    )
    call.add_argument("request", metavar="REQUEST", help="a JSON object, as docs/protocol.md has it")
    commands.add("start", "running:start", "start the daemon")
    commands.add("stop", "running:stop", "stop the daemon; saved drops still hold")
    commands.add("restart", "running:restart", "stop the daemon and start it again")
    commands.add("status", "running:status", "say whether the daemon runs, and name any broken file")


def _add_spending(commands: _Commands) -> None:
    examples = ("cost", "cost --by project --since 7d", "cost --by session --csv > cost.csv")
    cost = commands.add("cost", "cost:cost", "show what all sessions cost", *examples)
    cost.add_argument(
        "--by", choices=("day", "week", "project", "session", "model"), default="day", help="default: day"
    )
    cost.add_argument("--since", type=day, metavar="DATE", help="such as 2026-12-01, today, yesterday or 7d")
    cost.add_argument("--until", type=day, metavar="DATE", help="the last day to count")
    cost.add_argument("--session", type=session_name, metavar="SESSION", help="only this one, with its subagents")
    cost.add_argument("--limit", type=count, metavar="N", help="rows in the table (default: 30; 0 is all)")
    cost.add_argument("--csv", action="store_true", help="print every row for a spreadsheet")
    explain = commands.add_for_session("explain", "explain:explain", "show why a session cost what it did")
    for parser in (cost, explain):
        parser.add_argument("--short", action="store_true", help="a few lines, as inside DSH")


def _add_viewing(commands: _Commands) -> None:
    sessions = commands.add("sessions", "sessions:sessions", "list sessions, newest first", "sessions --limit 5")
    sessions.add_argument("--limit", type=count, metavar="N", help="how many (default: 20, or all with --json)")
    commands.add_for_session("turns", "turns:turns", "show what fills a session's context")
    summary = "list the largest results, arguments and attachments"
    items = commands.add_for_session("items", "items:items", summary, "items here --limit 5")
    items.add_argument("--limit", type=count, metavar="N", help="how many (default: 20, or all with --json)")
    examples = ("compare here", "compare here --a 2 --b 4 --diff-only", "compare here --a 3 --b 7f3a:3")
    compare = commands.add_for_session(
        "compare", "comparing:compare", "set two or three answers side by side", *examples
    )
    for flag, which in (("--a", "first"), ("--b", "second"), ("--c", "third")):
        compare.add_argument(flag, type=answer, metavar="[SESSION:]N", help=f"the {which} answer's turn")
    compare.add_argument("--diff-only", action="store_true", help="fold equal paragraphs")
    compare.add_argument("--search", default="", metavar="WORD", help="keep the paragraphs that contain it")


def _add_carrying(commands: _Commands) -> None:
    note = commands.add("note", "handoff:note", "show what the next new session would be told", "note", "note 7f3a")
    note.add_argument("session", nargs="?", type=session_name, metavar="SESSION", help="default: this folder's newest")
    summary, examples = "print a hand-over for a clean new session", ("handoff here", "handoff here --turns 4-6 --next")
    handoff = commands.add_for_session("handoff", "handoff:handoff", summary, *examples)
    handoff.add_argument("--turns", action="append", default=[], metavar="TURNS", help="only these, such as 4-6")
    handoff.add_argument("--next", action="store_true", help="give it to the workspace's next new session, once")


def _add_searching(commands: _Commands) -> None:
    examples = ("search redis timeout", "search --here 登录", 'search "connection refused" --limit 5')
    search = commands.add("search", "searching:search", "find words in every session", *examples)
    search.allow_abbrev = False
    search.add_argument("words", nargs="*", metavar="WORDS", help="all must occur; a quoted phrase must occur whole")
    search.add_argument("--here", action="store_true", help="only in this folder's workspace")
    search.add_argument("--beside", type=session_name, metavar="SESSION", help="only in that session's workspace")
    search.add_argument("--limit", type=count, metavar="N", help="how many hits (default: 20; 0 is all)")
    show = commands.add_for_session("show", "searching:show", "print turns", "show here 4-6", "show 7f3a --brief")
    show.add_argument("turns", nargs="*", metavar="TURNS", help="such as 3, 2-5 or 2-3,7 (default: all)")
    show.add_argument("--as-sent", action="store_true", help="as the next request has them, and not as logged")
    show.add_argument("--brief", action="store_true", help="only the prompts and final answers")


def _add_turns(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("turns", nargs="*", metavar="TURNS", help="such as 3, 2-5 or 2-3,7")
    _add_dry(parser)


def _add_dry(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry", action="store_true", help="show what it would do and cost, and write nothing")
    parser.add_argument("--expect", metavar="KEY", help="only if it is still the change whose preview had this `key`")


def _add_selection(parser: argparse.ArgumentParser) -> None:
    _add_turns(parser)
    parser.add_argument("--from", dest="first", type=turn_number, metavar="N", help="the first turn")
    parser.add_argument("--to", dest="last", type=turn_number, metavar="N", help="the last turn (default: the first)")
    parser.add_argument(
        "--item", nargs="+", action="extend", type=item_ids, default=[], metavar="ID", help="as `dshd items` lists them"
    )


def _add_dropping(commands: _Commands) -> None:
    summary = "stop sending turns, their work or single items to the model"
    ways = ("2-3,7", "4 --work", "3-9 --summary 'Redis was too slow.'", "--item 1f0c9a2e", "--budget 200K --dry")
    drop = commands.add_for_session("drop", "dropping:drop", summary, *(f"drop here {rest}" for rest in ways))
    _add_selection(drop)
    drop.add_argument("--work", action="store_true", help="keep each prompt and final answer, and drop the steps")
    drop.add_argument("--summary", nargs="?", const="", metavar="TEXT", help="send this instead (default: a digest)")
    drop.add_argument("--budget", type=token_count, metavar="TOKENS", help="drop the oldest turns until this fits")
    drop.add_argument("--keep", type=count, metavar="N", help="with --budget: recent turns that stay (default: 2)")
    drop.add_argument("--gentle", action="store_true", help="with --budget: sweep and drop work before whole turns")
    drop.add_argument("--audit-only", action="store_true", help="write a rule that is audited but not applied")
    examples = ("undrop here", "undrop here 3", "undrop here --last")
    undrop = commands.add_for_session("undrop", "dropping:undrop", "send again what was dropped", *examples)
    _add_selection(undrop)
    undrop.add_argument("--last", dest="latest", action="store_true", help="only the latest drop or sweep of yours")
    undrop.add_argument("--swept", action="store_true", help="only what sweeps put away")
    undrop.add_argument("--only", choices=("turns", "summary", "work"), help="which rule, where several name the turns")
    _add_dry(commands.add_for_session("undo", "dropping:undo", "take back the last change of a session's rules"))
    summary = "put old results and large arguments away, in one batch"
    sweep = commands.add_for_session("sweep", "dropping:sweep", summary, "sweep here --dry", "sweep here --to 200K")
    sweep.add_argument(
        "--to", type=token_count, metavar="TOKENS", help="stop once this fits (default: all that may go)"
    )
    _add_dry(sweep)
    _add_turns(commands.add_for_session("pin", "dropping:pin", "keep turns from budgets and sweeps", "pin here 1,4"))
    _add_turns(commands.add_for_session("unpin", "dropping:unpin", "take pins off; with no turns, all of them"))
    commands.add("rules", "rules:rules", "show the drop rules in force")
    audit = commands.add("audit", "rules:audit", "show the requests that a rule touched", "audit --follow")
    audit.add_argument("--limit", type=count, default=20, metavar="N", help="how many (default: 20)")
    audit.add_argument("--follow", "-f", action="store_true", help="keep printing; with --json, an object a line")
    commands.add_for_session(
        "sync", "rules:sync", "save a session's current drops for the shim, which runs this itself"
    )


def _add_routing(commands: _Commands) -> None:
    stats = commands.add("stats", "stats:stats", "show what dshd saved", "stats", "stats --session latest")
    stats.add_argument("--session", metavar="SESSION", help=SESSION_HELP)
    summary = "show or switch how far tool output is shortened"
    preset = commands.add("preset", "preset:preset", summary, "preset", "preset lossless", "preset off --session here")
    preset.add_argument("name", nargs="?", choices=(*PRESETS, "default"), help="`default` removes a session's own")
    preset.add_argument("--session", type=session_name, metavar="SESSION", help=f"only this one: {SESSION_HELP}")
    examples = ("config", "config ceiling 400K", "config notes off", "config currency CNY")
    config = commands.add("config", "config:config", "show or change the ceiling, notes or currency", *examples)
    config.add_argument("name", nargs="?", choices=("ceiling", "notes", "currency"))
    config.add_argument("value", nargs="?", metavar="VALUE", help="`off` takes the ceiling away")
    summary = "replay session logs and report what each preset would have done to the bill"
    ab = commands.add("ab", "replaying:ab", summary, "ab", "ab --preset lean", "ab --cases")
    ab.add_argument(
        "paths", nargs="*", metavar="PATH|SESSION", help="logs, folders of them, or sessions (default: all)"
    )
    ab.add_argument("--cases", action="store_true", help="run ten built-in examples instead")
    ab.add_argument(
        "--preset", choices=PRESETS, help="only this one (default: all, beginning with the one in config.toml)"
    )
    ab.add_argument("--emit", metavar="FILE", help="write each changed result there, as JSON lines")
    ab.add_argument("--ceiling", type=token_count, metavar="TOKENS", help="sweep there (default: as in config.toml)")
    ab.add_argument("--emit-sweeps", metavar="FILE", help="write each message that a sweep changes there, likewise")

    edg = _Commands(commands.add("edg", "", "work with the decision graph", "edg check", "edg example --install"))
    check = edg.add("check", "graph:check", "check a graph file and list its nodes", "edg check")
    check.add_argument("file", nargs="?", metavar="FILE", help="default: memory-router/edg.json in the home")
    suggest = edg.add(
        "suggest", "followups:suggest", "find follow-ups in what the model nearly always did", "edg suggest"
    )
    suggest.add_argument("paths", nargs="*", metavar="PATH|SESSION", help="as for `ab` (default: all sessions)")
    example = edg.add("example", "graph:example", "print the example graph", "edg example --install")
    example.add_argument("--install", action="store_true", help="make it your graph, unless you have one")
