"""The only writer of scalpel-drop.json: lock, read, change, write, fsync, rename."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.base.userfile import has_comments, parse_bytes, parse_json
from dshd.platform.files import rewrite, write_atomic
from dshd.platform.locks import edit_lock
from dshd.scalpel import actions
from dshd.scalpel.actions import Kind
from dshd.scalpel.rules import Marks, Rule, Rules
from dshd.scalpel.ruletext import OWN_KEYS, VERSION, rules_of
from dshd.sessions.ids import bare_id
from dshd.store.lastgood import read_bytes, refuse_if_too_large

SPREAD_IDS = re.compile(r'(?<="[0-9a-f]{8}",)\n +(?="[0-9a-f]{8}",?\n)')
SPREAD_MARKS = re.compile(r'(?<=: "[0-9a-f]{8}",)\n +(?="\d+": "[0-9a-f]{8}")')
SPREAD_RANGE = re.compile(r"\[\n\s+(\d+),\n\s+(\d+)\n\s+\]")


class Edited(NamedTuple):
    before: Rule
    after: Rule
    backup: Path | None


def edit_rule(
    home: Home, session_id: str, change: Callable[[Rule], Rule], marks: Marks | None = None, kind: Kind | None = None
) -> Edited:
    """`marks` are those of the session's turns. A change with a `kind` is recorded, so that it can be undone.

    Raises, and writes nothing, if the file is broken.
    """
    with edit_lock(home.rules_lock):
        data, marks = read_bytes(home.rules), marks or {}
        text, document, rules = ("", {}, {}) if data is None else parse_bytes(home.rules, data, _parse)
        stored = rules.get(bare_id(session_id), Rule(session_id))
        before = stored - stored.unlike(marks)
        after = change(before)
        if after == before == stored:
            return Edited(before, after, None)
        added = (after - before).numbered
        after = replace(after, marks={**stored.marks, **{turn: marks[turn] for turn in marks if int(turn) in added}})
        rendered, backup = _render(with_rule(document, after)), None
        refuse_if_too_large(
            home.rules, rendered, tr("`{dshd} rules` lists the rules; undrop those of sessions that are over")
        )
        if data and has_comments(text):
            backup = home.backups / f"{home.rules.stem}.{codec.digest(text)[:8]}.json"
            write_atomic(backup, data, durable=True)
        rewrite(home.rules, rendered)
        if kind and after != before:
            with suppress(OSError):  # The rule holds all the same, and `undrop` can name it.
                actions.record(home, session_id, actions.RuleChange.between(before, after), kind)
        return Edited(before, after, backup)


def _parse(text: str) -> tuple[str, Json, Rules]:
    document = parse_json(text)
    return text, document, rules_of(document, text)


def with_rule(document: Json, rule: Rule) -> Json:
    """The document with one session's entry replaced, and every key that dshd does not know left in."""
    sessions = dict(document.get("sessions", {}))
    spellings = [key for key in sessions if bare_id(key) == bare_id(rule.key)]
    unknown = {name: value for key in spellings for name, value in sessions[key].items() if name not in OWN_KEYS}
    sessions[rule.key] = {**rule.stored_entry().to_json(), **unknown}
    worth_keeping = rule or unknown
    for key in {*spellings, rule.key}:
        if key != rule.key or not worth_keeping:
            del sessions[key]
    return {"version": VERSION, **document, "sessions": sessions}


def _render(document: Json) -> bytes:
    text = json.dumps(document, indent=2, ensure_ascii=False)
    text = SPREAD_RANGE.sub(r"[\1, \2]", SPREAD_MARKS.sub(" ", SPREAD_IDS.sub(" ", text)))
    return (text + "\n").encode(errors="backslashreplace")  # A lone surrogate goes back as its JSON escape.
