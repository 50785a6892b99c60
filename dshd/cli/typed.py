"""What the user typed after `/dshd`, as a command line.

Nothing typed can name another home or change another session.
"""

import re
from typing import NamedTuple

from dshd.base.errors import DshdError
from dshd.base.language import tr

OTHER_NAMES = {"summarise": "summarize", "restore": "undrop", "": "turns", "?": "help", "-h": "help", "--help": "help"}
TURNS = re.compile(r"(?=.*\d)(?:\d{1,7}(?!\d)|[,，、.~～–—－-])+|[–—-]")
SIZE = re.compile(r"\d[\d.]*[kmw万]", re.IGNORECASE)
ITEMS = re.compile(r"(?:[0-9a-f]{8},?)+", re.IGNORECASE)
SEARCH_FLAG = re.compile(r'(?<!\S)--(?:here|(limit|since|until|file)[\s=]+("[^"]+"|\S+))(?!\S)')
PHRASE = re.compile(r'"[^"]*"|“[^”]*”|\S+')
# All that follows is the text, but for a `--dry` at its end.
SUMMARY = re.compile(r"\s--summary(?:[\s=]+|$)(.*?)((?:^|\s*)--dry(?:-run)?)?\s*$", re.DOTALL)
QUOTED = re.compile(r"""\A(?:"(.*)"|'(.*)'|“(.*)”)\Z""", re.DOTALL)


class Form(NamedTuple):
    flags: str  # One that ends in `=` takes a value.
    usages: dict[str, str]  # What follows the name, and what that does.
    takes: str = "session"  # Or `turns` after the session, or `words` with no session.


FORMS = {
    "cost": Form("by= since= until= limit= forget-deleted", {"[--by project]": tr("what was spent")}, "words"),
    "explain": Form("", {"": tr("why this session cost what it did")}),
    "standing": Form("", {"[NAME]": tr("what every request carries")}),
    "advise": Form("since=", {"[--since 30d]": tr("what would lower the bill")}, "words"),
    "limit": Form("", {"[day AMOUNT|off]": tr("show or set the spending limits")}, "words"),
    "allow": Form("", {"[AMOUNT]": tr("go on past a limit or a loop")}),
    "later": Form("off", {"[--off]": tr("wait for off-peak, at half price")}),
    "turns": Form("", {"": tr("what fills the context, by turn")}),
    "items": Form("limit=", {"": tr("the largest results and attachments")}),
    "drop": Form(
        "dry audit-only work gentle from= to= budget= keep= item=",
        {
            "TURNS": tr("stop sending those turns"),
            "TURNS --work": tr("keep only their prompts and final answers"),
            "TURNS --summary TEXT": tr("send that instead; with no text, a digest"),
            "--item ID": tr("put one item away"),
            "--budget SIZE": tr("drop the oldest turns until this fits"),
        },
        "turns",
    ),
    "summarize": Form("dry from= to=", {"TURNS": tr("have the model write their summary")}, "turns"),
    "sweep": Form("dry to=", {"[--to SIZE]": tr("put old results away")}),
    "pin": Form("dry", {"TURNS": tr("keep turns from budgets and sweeps")}, "turns"),
    "unpin": Form("dry", {"[TURNS]": tr("take pins off")}, "turns"),
    "undo": Form("dry", {"": tr("take back the last change")}),
    "undrop": Form(
        "dry swept last from= to= item= only=",
        {"[TURNS | ID]": tr("send that again; alone, everything")},
        "turns",
    ),
    "preset": Form("all", {"[NAME] [--all]": tr("off, lossless, balanced, lean or default")}, "words"),
    "note": Form("", {"": tr("what the next session would be told")}),
    "handoff": Form("next turns=", {"[--next]": tr("a hand-over for a new session")}),
    "remember": Form("", {"TEXT": tr("a rule for every session here")}, "words"),
    "search": Form("", {"WORDS [--here]": tr("find words in every session")}, "words"),
    "show": Form("as-sent brief", {"[SESSION] TURNS": tr("print turns")}, "turns"),
    "sessions": Form("limit=", {"": tr("list sessions, newest first")}, "words"),
    "stats": Form("", {"": tr("what was saved, and what it cost")}, "words"),
    "rules": Form("", {"": tr("show the drop rules in force")}, "words"),
    "config": Form("", {"[NAME VALUE]": tr("show or change a setting")}, "words"),
    "status": Form("", {"": tr("whether dshd runs")}, "words"),
    "doctor": Form("", {"": tr("find what is wrong, and say how to fix it")}, "words"),
    "start": Form("", {}, "words"),
    "restart": Form("", {"": tr("stop the daemon and start it again")}, "words"),
}


class Typed(NamedTuple):
    name: str
    flags: list[str]
    words: list[str]

    @property
    def argv(self) -> list[str]:
        return [self.name, *self.flags, *(["--", *self.words] if self.words else [])]


def mistake(what: str, name: str = "") -> DshdError:
    """Its hint is only ever a way to read more: an example could be taken for what was meant, and run."""
    return DshdError(what, fix=" ".join(["`/dshd", "help", *name.split()]) + "`", code="usage")


def help_text(name: str = "") -> str:
    usages = {
        " ".join(["/dshd", command, *usage.split()]): meaning
        for command, form in FORMS.items()
        for usage, meaning in form.usages.items()
        if name in ("", command)
    }
    width = max(map(len, usages), default=0)
    lines = [f"{usage:<{width}}  {meaning}" for usage, meaning in usages.items()]
    if not name:
        lines.insert(0, tr("See what this session costs, and cut what the model no longer needs:"))
    if not name or "dry" in FORMS[name].flags:
        lines.append(tr("TURNS is 3, 2-5 or 2-3,7, and SIZE is 200K. Add --dry to preview any change."))
    return "\n".join(lines)


def understand(text: str, session_id: str) -> Typed:
    first, _, rest = re.sub(r"\s", " ", text.strip(), count=1).partition(" ")
    name = OTHER_NAMES.get(first.lower(), first.lower())
    if name == "help" or (rest.strip() in ("--help", "-h", "help") and name != "search"):
        topic = rest.strip().lower() if name == "help" else name
        return Typed("help", [], [_known(OTHER_NAMES.get(topic, topic))] if topic else [])
    if _known(name) == "search":
        return _searching(rest, session_id)
    if name == "remember":
        return Typed(name, [f"--session={session_id}"], [QUOTED.sub(r"\1\2\3", rest.strip())])
    if name == "standing":
        return Typed(name, [], [session_id, *filter(None, [rest.strip()])])
    if name == "undo" and re.sub(r"\S*dry\S*", "", rest).strip():
        name = "undrop"  # It names what to take back.
    summary = SUMMARY.search(f" {rest}") if name == "drop" else None
    if summary:
        rest = f" {rest}"[: summary.start()] + (summary[2] or "").replace("--", " --")
    flags, words = _flags_and_words(name, rest)
    if summary:
        flags.append("--summary=" + QUOTED.sub(r"\1\2\3", summary[1]))
    return _for_session(Typed(name, flags, words), session_id)


def _known(name: str) -> str:
    if name not in FORMS:
        raise mistake(tr("there is no /dshd {name}", name=name))
    return name


def _for_session(typed: Typed, session_id: str) -> Typed:
    name, flags, words = typed
    own = [f"--session={session_id}"]
    if name == "preset":
        return Typed(name, [] if flags else own, words)
    if name == "limit":
        return Typed(name, own, words)
    if name == "allow":
        return Typed(name, [], [session_id, *words])
    if name == "later" and words == ["off"]:
        return Typed(name, ["--off"], [session_id])
    if name == "show" and words and not TURNS.fullmatch(words[0]):
        session_id, *words = words
    takes = FORMS[name].takes
    for word in () if name == "config" else words:
        if takes != "turns":
            raise mistake(tr("“{word}” does not go with {name}", word=word, name=name), name)
        if not TURNS.fullmatch(word):
            raise mistake(tr("“{word}” names no turns", word=word), name)
    if takes == "words":
        return Typed(name, flags or {"cost": ["--short", *own], "stats": own}.get(name, []), words)
    return Typed(name, ["--short"] if name == "explain" else flags, [session_id, *words])


def _flags_and_words(name: str, text: str) -> tuple[list[str], list[str]]:
    """An item's id says by itself which flag it belongs to."""
    known, flags, words = FORMS[name].flags.split(), [], []
    spelt = re.sub(r"(?<!\S)[—–](?=[a-z])", "--", text).replace("--dry-run", "--dry")
    waiting = iter(re.sub(r"(--[\w-]+)=", r"\1 ", spelt).split())
    for word in waiting:
        flag = word.lstrip("-") if re.match(r"--?[a-z]", word) else ""
        if flag:
            flags.append(f"--{flag}" if flag in known else _with_value(name, flag, next(waiting, None)))
        elif SIZE.fullmatch(word) and name == "sweep":
            flags.append(f"--to={word}")
        elif SIZE.fullmatch(word) and name == "drop":  # It could be what is to go, or what is to stay.
            raise mistake(tr("“{word}” is a size, not turns", word=word), name)
        elif ITEMS.fullmatch(word) and "item=" in known:
            flags.append(f"--item={word}")
        elif word.lower() not in ("turn", "turns"):
            words.append(word)
    return flags, words


def _with_value(name: str, flag: str, value: str | None) -> str:
    if f"{flag}=" not in FORMS[name].flags.split():
        raise mistake(tr("{name} has no --{flag}", name=name, flag=flag), name)
    if value is None:
        raise mistake(tr("--{flag} needs a value", flag=flag), name)
    return f"--{flag}={value}"


def _searching(text: str, session_id: str) -> Typed:
    found = {name: value.strip('"') for name, value in SEARCH_FLAG.findall(text)}
    flags = [f"--{name}={value}" if name else f"--beside={session_id}" for name, value in found.items()]
    words = PHRASE.findall(SEARCH_FLAG.sub("", text))
    if not (words or "file" in found):
        raise mistake(tr("there is nothing to search for"), "search")
    return Typed("search", flags, words)
