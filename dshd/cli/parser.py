"""Every command, flag and help text."""

import argparse
import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta
from typing import NoReturn

from dshd import __version__
from dshd.base.errors import DshdError
from dshd.base.language import sentence, tr, translated
from dshd.base.sizes import token_amount

SESSION_HELP = tr(
    "`latest`, `here` (this workspace's newest), an id with or without `session-`, or a unique prefix of one"
)
PRESETS = ("off", "lossless", "balanced", "lean")
DAY_NAMES = {"today": "1d", "yesterday": "2d", "今天": "1d", "今日": "1d", "昨天": "2d", "昨日": "2d"}
DAYS_BACK = re.compile(r"([1-9]\d{0,3}) ?(?:d|days?|天)")
DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)[日号]?|(\d\d)(\d\d))")
vars(argparse)["_"] = translated  # argparse has its own words pass through this.


class UsageError(DshdError):
    def __init__(self, message: str, command: str) -> None:
        super().__init__(message, fix=f"`{command} --help`", code="usage")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message, self.prog)

    def _check_value(self, action: argparse.Action, value: str) -> None:
        if action.metavar == "COMMAND" and value not in (action.choices or ()):
            self.error(tr("there is no command {value!r}", value=value))
        super()._check_value(action, value)


def count(text: str) -> int:
    if not text.isdecimal() or len(text) > 15:
        raise argparse.ArgumentTypeError(tr("{text!r} is not a whole number", text=text))
    return int(text)


def turn_number(text: str) -> int:
    if count(text) < 1:
        raise argparse.ArgumentTypeError(tr("turns count from 1"))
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
            raise argparse.ArgumentTypeError(tr("{part!r} names no turns", part=part))
        first, last = turn_number(found[1]), turn_number(found[2] or found[1])
        if first > last:
            raise argparse.ArgumentTypeError(
                tr("the range {part} is reversed; write {last}-{first}", part=part, last=last, first=first)
            )
        ranges.append((first, last))
    return ranges


def day(text: str) -> date:
    """`7d` is a week, today included."""
    spelt = unicodedata.normalize("NFKC", text).strip().lower()
    if found := DAYS_BACK.fullmatch(DAY_NAMES.get(spelt, spelt)):
        return date.today() - timedelta(int(found[1]) - 1)  # noqa: DTZ011 - the user's own day.
    if found := DATE.fullmatch(spelt):
        with suppress(ValueError):
            return date(*map(int, filter(None, found.groups())))
    raise argparse.ArgumentTypeError(tr("{text!r} is not a date; try 2026-12-01, today, yesterday or 7d", text=text))


def item_ids(text: str) -> list[str]:
    return re.findall(r"[^\s,，]+", text.lower())


def session_name(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError(tr("it is empty; try `here`"))
    return text


def answer(text: str) -> tuple[int, str | None]:
    session, _, turn = text.rpartition(":")
    return turn_number(turn), session or None


def _add_common(parser: argparse.ArgumentParser, *, top: bool) -> None:
    """These go before or after the command. A command's parser must not reset what came before it."""
    text, flag = (None, False) if top else (argparse.SUPPRESS, argparse.SUPPRESS)
    parser.add_argument("--home", metavar="DIR", default=text, help=tr("the DSH home (default: $DSH_HOME, or ~/.dsh)"))
    parser.add_argument("--json", action="store_true", default=flag, help=tr("print one JSON object"))
    parser.add_argument("--no-daemon", action="store_true", default=flag, help=tr("read the files without the daemon"))


class _Commands:
    def __init__(self, parser: argparse.ArgumentParser, *, required: bool) -> None:
        self._subparsers = parser.add_subparsers(
            metavar="COMMAND", required=required, help=argparse.SUPPRESS, prog=parser.prog
        )
        self.listing: list[str] = []

    def heading(self, job: str) -> None:
        self.listing.append(f"\n{job}")

    def add(self, name: str, handler: str, summary: str, *examples: str) -> argparse.ArgumentParser:
        """One with no summary is for the shim alone, and is not listed."""
        parser = self._subparsers.add_parser(
            name,
            description=summary and sentence(summary),
            epilog="\n  dshd ".join([tr("examples:"), *(examples or [name])]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if summary:
            self.listing.append(f"  {name:<11}{summary}")
        parser.set_defaults(handler=handler, command=name)
        _add_common(parser, top=False)
        return parser

    def add_for_session(self, name: str, handler: str, summary: str, *examples: str) -> argparse.ArgumentParser:
        parser = self.add(name, handler, summary, *(examples or [f"{name} here"]))
        parser.add_argument("session", type=session_name, metavar="SESSION", help=str(SESSION_HELP))
        return parser


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="dshd", usage="dshd [COMMAND] ...", formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", action="version", version=f"dshd {__version__}", help=tr("show the version"))
    parser.set_defaults(handler="overview:overview", command="dshd")
    _add_common(parser, top=True)
    commands = _Commands(parser, required=False)
    for job, add_commands in (
        (tr("See what it costs:"), _add_spending),
        (tr("Stop waste while it happens:"), _add_guarding),
        (tr("See what the model reads:"), _add_viewing),
        (tr("Cut what the model no longer needs:"), _add_dropping),
        (tr("Find earlier work, and carry it over:"), _add_carrying),
        (tr("Shorten tool output, and change settings:"), _add_routing),
        (tr("Install it, and keep it running:"), _add_installing),
    ):
        commands.heading(job)
        add_commands(commands)
    opening = tr("See and control what the model reads in DeepSeek Harness (DSH). With no command, show an overview.")
    parser.description = "\n".join([opening, *commands.listing])
    parser.epilog = tr("`dshd COMMAND --help` says more. Exit status: 0 done, 1 failed, 2 wrong usage.")
    return parser


def parse(argv: list[str] | None) -> argparse.Namespace:
    """argparse gives TURNS nothing once a flag has come between it and SESSION, so they are taken from the rest."""
    args, rest = build_parser().parse_known_args(argv)
    command = " ".join(dict.fromkeys(["dshd", args.command]))
    if "words" in args:  # What looks like a flag may be what is searched for.
        args.words, rest = [*args.words, *(word for word in rest if word != "--")], []
    if unknown := [word for word in rest if "turns" not in args or (word[:1] == "-" and word != "-")]:
        raise UsageError(tr("unrecognized arguments: {unknown}", unknown=" ".join(unknown)), command)
    try:
        args.turns = turn_ranges([*getattr(args, "turns", ()), *rest])
    except argparse.ArgumentTypeError as error:
        raise UsageError(str(error), command) from error
    args.item = [name for names in getattr(args, "item", ()) for name in names]
    return args


def _add_installing(commands: _Commands) -> None:
    summary = tr("install the shim into DSH, and the daemon as a login service")
    setup = commands.add("setup", "installing:setup", summary, "setup", "setup --profile web --no-service")
    setup.add_argument("--profile", action="append", metavar="P", help=tr("only this profile; may be repeated"))
    setup.add_argument("--no-service", action="store_true", help=tr("start the daemon detached, with no login service"))
    commands.add("uninstall", "installing:uninstall", tr("undo setup, keeping your rules, logs and stored outputs"))
    commands.add("doctor", "installing:doctor", tr("find what is wrong, and say how to fix it"))
    commands.add("demo", "touring:demo", tr("take a tour on a made-up session; needs no DSH and no key"))
    commands.add("serve", "running:serve", tr("run the daemon in the foreground"))
    commands.add("call", "running:call", "").add_argument("request", metavar="REQUEST")
    slash = commands.add("slash", "slash:slash", "")
    for argument in ("session_id", "text", "--summary", "--failure"):
        slash.add_argument(argument)
    commands.add("start", "running:start", tr("start the daemon"))
    commands.add("stop", "running:stop", tr("stop the daemon; saved drops still hold"))
    commands.add("restart", "running:restart", tr("stop the daemon and start it again"))
    commands.add("status", "running:status", tr("say whether the daemon runs, and name any broken file"))


def _add_spending(commands: _Commands) -> None:
    examples = ("cost", "cost --by project --since 7d", "cost --by session --csv > cost.csv")
    cost = commands.add("cost", "cost:cost", tr("show what all sessions cost"), *examples)
    cost.add_argument(
        "--by", choices=("day", "week", "project", "session", "model"), default="day", help=tr("default: day")
    )
    cost.add_argument("--since", type=day, metavar="DATE", help=tr("such as 2026-12-01, today, yesterday or 7d"))
    cost.add_argument("--until", type=day, metavar="DATE", help=tr("the last day to count"))
    cost.add_argument("--session", type=session_name, metavar="SESSION", help=tr("only this one, with its subagents"))
    cost.add_argument("--limit", type=count, metavar="N", help=tr("rows in the table (default: 30; 0 is all)"))
    cost.add_argument("--csv", action="store_true", help=tr("print every row for a spreadsheet"))
    cost.add_argument(
        "--forget-deleted", action="store_true", help=tr("clear the record of what deleted sessions cost")
    )
    explain = commands.add_for_session("explain", "explain:explain", tr("show why a session cost what it did"))
    explain.add_argument("--money", action="store_true", help=tr("chart what each request cost, not its size"))
    standing = commands.add_for_session(
        "standing",
        "standing:standing",
        tr("show what every request carries"),
        "standing here",
        "standing here AGENTS.md",
    )
    standing.add_argument("name", nargs="?", metavar="NAME", help=tr("the part whose text to show"))
    advise = commands.add(
        "advise", "advising:advise", tr("show what would lower the bill"), "advise", "advise --since 30d"
    )
    advise.add_argument("--since", type=day, metavar="DATE", help=tr("such as 2026-12-01, today, yesterday or 7d"))
    stats = commands.add("stats", "stats:stats", tr("show what dshd saved"), "stats", "stats --session here")
    stats.add_argument("--session", metavar="SESSION", help=str(SESSION_HELP))
    for parser in (cost, explain):
        parser.add_argument("--short", action="store_true", help=tr("a few lines, as inside DSH"))


def _add_guarding(commands: _Commands) -> None:
    examples = ("limit", "limit day 20", "limit session 3USD", "limit hour off")
    limit = commands.add("limit", "guarding:limit", tr("show or set the spending limits"), *examples)
    limit.add_argument("kind", nargs="?", type=str.lower, choices=("session", "hour", "day"))
    limit.add_argument(
        "amount", nargs="*", metavar="AMOUNT", help=tr("such as 20, 0.5, ¥20 or 3USD; `off` takes it away")
    )
    limit.add_argument("--session", type=session_name, metavar="SESSION", help=tr("also show what this one has spent"))
    summary = tr("let a session go on past a limit or a loop")
    allow = commands.add_for_session("allow", "guarding:allow", summary, "allow here", "allow here 5")
    allow.add_argument("amount", nargs="*", metavar="AMOUNT", help=tr("how much more (default: as much as the limit)"))
    summary = tr("hold a session's requests until off-peak, at half price")
    later = commands.add_for_session("later", "guarding:later", summary, "later here", "later here --off")
    later.add_argument("--off", action="store_true", help=tr("go on now"))


def _add_viewing(commands: _Commands) -> None:
    sessions = commands.add("sessions", "sessions:sessions", tr("list sessions, newest first"), "sessions --limit 5")
    sessions.add_argument("--limit", type=count, metavar="N", help=tr("how many (default: 20, or all with --json)"))
    sessions.add_argument("--here", action="store_true", help=tr("only in this folder's workspace"))
    commands.add_for_session("turns", "turns:turns", tr("show what fills a session's context"))
    summary = tr("list the largest results, arguments and attachments")
    items = commands.add_for_session("items", "items:items", summary, "items here --limit 5")
    items.add_argument("--limit", type=count, metavar="N", help=tr("how many (default: 20, or all with --json)"))
    examples = ("compare here", "compare here --a 2 --b 4 --diff-only", "compare here --a 3 --b 7f3a:3")
    compare = commands.add_for_session(
        "compare", "comparing:compare", tr("set two or three answers side by side"), *examples
    )
    for flag, which in (("--a", 1), ("--b", 2), ("--c", 3)):
        compare.add_argument(
            flag, type=answer, metavar="[SESSION:]N", help=tr("the turn of answer {which}", which=which)
        )
    compare.add_argument("--diff-only", action="store_true", help=tr("fold equal paragraphs"))
    compare.add_argument("--search", default="", metavar="WORD", help=tr("keep the paragraphs that contain it"))


def _add_carrying(commands: _Commands) -> None:
    note = commands.add("note", "handoff:note", tr("show what the next new session would be told"), "note", "note 7f3a")
    note.add_argument(
        "session", nargs="?", type=session_name, metavar="SESSION", help=tr("default: this folder's newest")
    )
    summary, examples = (
        tr("print a hand-over for a clean new session"),
        ("handoff here", "handoff here --turns 4-6 --next"),
    )
    handoff = commands.add_for_session("handoff", "handoff:handoff", summary, *examples)
    handoff.add_argument("--turns", action="append", default=[], metavar="TURNS", help=tr("only these, such as 4-6"))
    handoff.add_argument("--next", action="store_true", help=tr("give it to the workspace's next new session, once"))
    summary = tr("give every session of this workspace a rule")
    remember = commands.add("remember", "remembering:remember", summary, 'remember "Never use npm here, always pnpm"')
    remember.add_argument("words", nargs="+", metavar="TEXT", help=tr("one sentence, for AGENTS.local.md"))
    remember.add_argument("--session", type=session_name, metavar="SESSION", help=tr("in that session's workspace"))
    search_examples = ("search redis timeout", "search --here 登录", 'search "connection refused" --limit 5')
    search = commands.add("search", "searching:search", tr("find words in every session"), *search_examples)
    search.allow_abbrev = False
    search.add_argument(
        "words", nargs="*", metavar="WORDS", help=tr("all must occur; a quoted phrase must occur whole")
    )
    search.add_argument("--here", action="store_true", help=tr("only in this folder's workspace"))
    search.add_argument("--beside", type=session_name, metavar="SESSION", help=tr("only in that session's workspace"))
    search.add_argument("--since", type=day, metavar="DATE", help=tr("such as 2026-12-01, today, yesterday or 7d"))
    search.add_argument("--until", type=day, metavar="DATE", help=tr("the last day to count"))
    search.add_argument("--file", metavar="PATH", help=tr("only in sessions that changed this file"))
    search.add_argument("--limit", type=count, metavar="N", help=tr("how many hits (default: 20; 0 is all)"))
    show = commands.add_for_session("show", "searching:show", tr("print turns"), "show here 4-6", "show 7f3a --brief")
    show.add_argument(
        "turns", nargs="*", default=[], metavar="TURNS", help=tr("such as 3, 2-5 or 2-3,7 (default: all)")
    )
    show.add_argument("--as-sent", action="store_true", help=tr("as the next request has them, and not as logged"))
    show.add_argument("--brief", action="store_true", help=tr("only the prompts and final answers"))


def _add_turns(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("turns", nargs="*", default=[], metavar="TURNS", help=tr("such as 3, 2-5 or 2-3,7"))
    _add_dry(parser)


def _add_dry(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dry", "--dry-run", action="store_true", help=tr("show what it would do and cost, and write nothing")
    )
    parser.add_argument(
        "--expect", metavar="KEY", help=tr("only if it is still the change whose preview had this `key`")
    )


def _add_selection(parser: argparse.ArgumentParser) -> None:
    _add_turns(parser)
    parser.add_argument("--from", dest="first", type=turn_number, metavar="N", help=tr("the first turn"))
    parser.add_argument(
        "--to", dest="last", type=turn_number, metavar="N", help=tr("the last turn (default: the first)")
    )
    parser.add_argument(
        "--item",
        nargs="+",
        action="extend",
        type=item_ids,
        default=[],
        metavar="ID",
        help=tr("as `dshd items` lists them"),
    )


def _add_dropping(commands: _Commands) -> None:
    summary = tr("stop sending turns, their work or single items to the model")
    ways = ("2-3,7", "4 --work", "3-9 --summary 'Redis was too slow.'", "--item 1f0c9a2e", "--budget 200K --dry")
    drop = commands.add_for_session("drop", "dropping:drop", summary, *(f"drop here {rest}" for rest in ways))
    _add_selection(drop)
    drop.add_argument("--work", action="store_true", help=tr("keep each prompt and final answer, and drop the steps"))
    drop.add_argument(
        "--summary", nargs="?", const="", metavar="TEXT", help=tr("send this instead (default: a digest)")
    )
    drop.add_argument("--budget", type=token_count, metavar="TOKENS", help=tr("drop the oldest turns until this fits"))
    drop.add_argument("--keep", type=count, metavar="N", help=tr("with --budget: recent turns that stay (default: 2)"))
    drop.add_argument("--gentle", action="store_true", help=tr("with --budget: sweep and drop work before whole turns"))
    drop.add_argument("--audit-only", action="store_true", help=tr("write a rule that is audited but not applied"))
    examples = ("undrop here", "undrop here 3", "undrop here --last")
    undrop = commands.add_for_session("undrop", "dropping:undrop", tr("send again what was dropped"), *examples)
    _add_selection(undrop)
    undrop.add_argument("--last", dest="latest", action="store_true", help=tr("only the latest drop or sweep of yours"))
    undrop.add_argument("--swept", action="store_true", help=tr("only what sweeps put away"))
    undrop.add_argument(
        "--only", choices=("turns", "summary", "work"), help=tr("which rule, where several name the turns")
    )
    _add_dry(commands.add_for_session("undo", "dropping:undo", tr("take back the last change of a session's rules")))
    summary = tr("put old results and large arguments away, in one batch")
    sweep = commands.add_for_session("sweep", "dropping:sweep", summary, "sweep here --dry", "sweep here --to 200K")
    sweep.add_argument(
        "--to", type=token_count, metavar="TOKENS", help=tr("stop once this fits (default: all that may go)")
    )
    _add_dry(sweep)
    _add_turns(
        commands.add_for_session("pin", "dropping:pin", tr("keep turns from budgets and sweeps"), "pin here 1,4")
    )
    _add_turns(commands.add_for_session("unpin", "dropping:unpin", tr("take pins off; with no turns, all of them")))
    commands.add("rules", "rules:rules", tr("show the drop rules in force"))
    audit = commands.add("audit", "rules:audit", tr("show the requests that a rule touched"), "audit --follow")
    audit.add_argument("--limit", type=count, default=20, metavar="N", help=tr("how many (default: 20)"))
    audit.add_argument("--follow", "-f", action="store_true", help=tr("keep printing; with --json, an object a line"))


def _add_routing(commands: _Commands) -> None:
    summary = tr("show or switch how far tool output is shortened")
    preset = commands.add("preset", "preset:preset", summary, "preset", "preset lossless", "preset off --session here")
    preset.add_argument("name", nargs="?", choices=(*PRESETS, "default"), help=tr("`default` removes a session's own"))
    preset.add_argument(
        "--session",
        type=session_name,
        metavar="SESSION",
        help=tr("only this one: {session_help}", session_help=SESSION_HELP),
    )
    examples = ("config", "config ceiling 400K", "config notes off", "config currency CNY")
    config = commands.add("config", "config:config", tr("show or change a setting"), *examples)
    config.add_argument("name", nargs="?", choices=("ceiling", "notes", "currency", "rate", "loops", "repeats"))
    config.add_argument(
        "value", nargs="?", metavar="VALUE", help=tr("`off` takes the ceiling or the rate, in yuan for a dollar, away")
    )
    summary = tr("replay session logs and report what each preset would have done to the bill")
    ab = commands.add("ab", "replaying:ab", summary, "ab", "ab --preset lean", "ab --cases")
    ab.add_argument(
        "paths", nargs="*", metavar="PATH|SESSION", help=tr("logs, folders of them, or sessions (default: all)")
    )
    ab.add_argument("--cases", action="store_true", help=tr("run ten built-in examples instead"))
    ab.add_argument(
        "--preset", choices=PRESETS, help=tr("only this one (default: all, beginning with the one in config.toml)")
    )
    ab.add_argument("--emit", metavar="FILE", help=tr("write each changed result there, as JSON lines"))
    ab.add_argument(
        "--ceiling", type=token_count, metavar="TOKENS", help=tr("sweep there (default: as in config.toml)")
    )
    ab.add_argument("--emit-sweeps", metavar="FILE", help=tr("write each message that a sweep changes there, likewise"))

    graph = commands.add("edg", "", tr("work with the decision graph"), "edg check", "edg example --install")
    edg = _Commands(graph, required=True)
    check = edg.add("check", "graph:check", tr("check a graph file and list its nodes"), "edg check")
    check.add_argument("file", nargs="?", metavar="FILE", help=tr("default: memory-router/edg.json in the home"))
    suggest = edg.add(
        "suggest", "followups:suggest", tr("find follow-ups in what the model nearly always did"), "edg suggest"
    )
    suggest.add_argument("paths", nargs="*", metavar="PATH|SESSION", help=tr("as for `ab` (default: all sessions)"))
    example = edg.add("example", "graph:example", tr("print the example graph"), "edg example --install")
    example.add_argument("--install", action="store_true", help=tr("make it your graph, unless you have one"))
    graph.description = "\n".join([str(graph.description), "", *edg.listing])
