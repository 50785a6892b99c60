"""The text of scalpel-drop.json, as rules or as the reason why not. No I/O."""

from typing import Annotated, Any

import msgspec

from dshd.base.codec import Json
from dshd.base.language import tr
from dshd.base.userfile import ContentError, line_of, parse_json
from dshd.scalpel.messages import RuleEntry
from dshd.scalpel.rules import MAX_TURN, Rule, Rules
from dshd.sessions.ids import bare_id

VERSION = 1
TurnNumber = Annotated[int, msgspec.Meta(ge=1, le=MAX_TURN)]
Turns = list[tuple[TurnNumber, TurnNumber]]
Ids = list[Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{8}$")]]


class _Summary(msgspec.Struct, forbid_unknown_fields=True):
    turns: Annotated[Turns, msgspec.Meta(min_length=1)]
    text: str


class _StoredRule(msgspec.Struct, rename="camel"):
    drop_turns: Turns = []
    dry_run: bool = False
    keep_turns: Turns = []
    drop_work: Turns = []
    summaries: list[_Summary] = []
    drop_items: Ids = []
    swept_items: Ids = []
    keep_items: Ids = []
    pin_turns: Turns = []
    turn_marks: dict[Annotated[str, msgspec.Meta(pattern="^[1-9][0-9]{0,15}$")], str] = {}


OWN_KEYS = _StoredRule.__struct_encode_fields__


def parse_rules(text: str) -> Rules:
    return rules_of(parse_json(text), text)


def rules_of(document: Any, text: str) -> Rules:
    """`text` is only for finding the line of a mistake."""
    if not isinstance(document, dict) or not isinstance(document.get("sessions", {}), dict):
        raise ContentError(
            tr('expected an object like {{"version": 1, "sessions": {{"<id>": {{"dropTurns": [[2, 3]]}}}}}}'), 1
        )
    if document.get("version", VERSION) != VERSION:
        raise ContentError(
            tr("version is {version!r}; this dshd reads {version2}", version=document["version"], version2=VERSION),
            line_of(text, "version"),
        )
    _refuse_near_misses(document, ("sessions",), text)
    for key, value in document.items():
        if key == "dropTurns" or (key != "sessions" and isinstance(value, dict) and "dropTurns" in value):
            raise ContentError(tr('rules belong under "sessions", each under its session\'s id'), line_of(text, key))
    rules: dict[str, Rule] = {}
    for key, record in document.get("sessions", {}).items():
        rule = _rule_of(key, record, text)
        if twin := rules.get(bare_id(key)):  # The same session, with and without its prefix.
            rule = twin | rule
        rules[bare_id(key)] = rule
    return rules


def _rule_of(key: str, record: Any, text: str) -> Rule:
    try:
        entry = msgspec.convert(record, _StoredRule)
    except msgspec.ValidationError as error:
        cause = tr(
            'session {key}: {error}; an entry looks like {{"dropTurns": [[2, 3], [5, 5]], "dryRun": false}}',
            key=key,
            error=error,
        )
        raise ContentError(cause, line_of(text, key)) from error
    _refuse_near_misses(record, OWN_KEYS, text)
    typo = next((name for name in record if "drop" in name.lower() and name not in OWN_KEYS), None)
    if typo and "dropTurns" not in record:
        raise ContentError(
            tr("{typo!r} should be spelt 'dropTurns', 'dropWork' or 'dropItems'", typo=typo), line_of(text, typo)
        )
    summarized = [pair for summary in entry.summaries for pair in summary.turns]
    for first, last in entry.drop_turns + entry.keep_turns + entry.drop_work + entry.pin_turns + summarized:
        if first > last:
            cause = tr(
                "session {key}: the range [{first}, {last}] is reversed; write [{last}, {first}]",
                key=key,
                first=first,
                last=last,
            )
            raise ContentError(cause, line_of(text, key))
    return Rule.of(msgspec.convert(entry, RuleEntry, from_attributes=True), key)


def _refuse_near_misses(record: Json, names: tuple[str, ...], text: str) -> None:
    """Unknown keys are kept, but `dry_run` taken for one would really drop turns."""
    for key in record.keys() - names:
        for name in names:
            if key.replace("_", "").replace("-", "").strip().lower().removesuffix("s") == name.lower().removesuffix(
                "s"
            ):
                raise ContentError(tr("{key!r} should be spelt {name!r}", key=key, name=name), line_of(text, key))
