"""`rules` and `audit`."""

import json

from dshd.base.codec import Json
from dshd.base.language import counted, listed, tr
from dshd.base.ranges import Ranges
from dshd.base.text import clip
from dshd.cli.run import Run, say, warn
from dshd.guard.amounts import LIMIT_NAMES
from dshd.scalpel.messages import RuleEntry, ShowRules
from dshd.scalpel.outcomes import cuts_in_words, items_in_words
from dshd.scalpel.rules import Rule, Summary
from dshd.store import jsonl

SUMMARY_CHARS = 400
TURN_FIELDS = ("droppedTurns", "summarizedTurns", "workTurns")
PURPOSES = {"compaction": tr("compaction"), "summary": tr("summary")}
COMPACTIONS = {
    "extended": tr("DSH's request for a summary was sent so that it could hit the cache"),
    "shrunk": tr("DSH's request for a summary was shortened to fit the window"),
}
GUARD_CAUSES = {
    **LIMIT_NAMES,
    "loop": tr("a loop"),
    "text": tr("a reply that repeats itself"),
    "later": tr("the wait for off-peak"),
    "unpriced": tr("a model with no price"),
}
GUARD_ACTIONS = {
    "held": tr("a request was held"),
    "released": tr("the request that was held went out"),
    "stopped": tr("a request was stopped"),
    "retried": tr("a reply was cut and tried again"),
    "uncounted": tr("the limits could not count a request"),
}


def rules(run: Run) -> None:
    result = run.ask(ShowRules())
    if result.error:
        warn(tr("Warning: {message}", message=result.error.message))
        warn(tr("The last good rules hold until it is corrected."))
    if run.emit_json(result):
        return
    for session_id, entry in result.sessions.items():
        is_unknown = session_id in result.unknown_sessions
        say(
            tr("{session_id} (no such session; a rule needs the whole id)", session_id=session_id)
            if is_unknown
            else session_id
        )
        for source in (entry, *entry.inherited):
            for line in _lines(source):
                say(
                    tr("  {line}, inherited from {owner}", line=line, owner=source.owner)
                    if source.owner
                    else f"  {line}"
                )
    if not result.sessions:
        say(tr("No rules are in force."))


def _lines(entry: RuleEntry) -> list[str]:
    rule = Rule.of(entry)
    lines = [
        rule.drop and tr("drops {turns}", turns=rule.drop.as_turns()),
        rule.audit and tr("audits {turns}", turns=rule.audit.as_turns()),
        *(
            tr('sends for {turns} the summary "{text}"', turns=turns.as_turns(), text=clip(text, SUMMARY_CHARS))
            for turns, text in rule.summaries_in_order
        ),
        rule.work and tr("drops the work in {turns}", turns=rule.work.as_turns()),
        rule.items and tr("drops {items_in_words}", items_in_words=items_in_words(rule.items)),
        rule.swept and tr("has swept {items}", items=counted(len(rule.swept), "item")),
        entry.swept_by_ceiling
        and tr("the ceiling has swept {items}", items=counted(len(entry.swept_by_ceiling), "item")),
        rule.pins and tr("pins {turns}", turns=rule.pins.as_turns()),
        rule.keep and tr("keeps {turns}, whatever its ancestors drop", turns=rule.keep.as_turns()),
        rule.keep_items
        and tr(
            "keeps {items_in_words}, whatever its ancestors or the ceiling put away",
            items_in_words=items_in_words(rule.keep_items),
        ),
    ]
    return [line for line in lines if isinstance(line, str)]


def audit(run: Run) -> None:
    if run.args.follow:
        for entry in jsonl.follow(run.home.audit, run.args.limit):
            if not run.emit_json(entry):
                say(_audit_line(entry), flush=True)
        return
    entries = jsonl.last(run.home.audit, run.args.limit)
    if not run.emit_json({"entries": entries}) and run.args.limit:
        say("\n".join(map(_audit_line, entries)) or tr("No request has been touched by a rule or by the guard yet."))


def _audit_line(entry: Json) -> str:
    try:
        if "compaction" in entry:
            done = tr("turn {turn}: {done}", turn=entry["turn"], done=COMPACTIONS[entry["compaction"]])
            return f"{entry['time']}  {entry['sessionId']}  {done}"
        if "guard" in entry:
            cause, action = GUARD_CAUSES[entry["guard"]], GUARD_ACTIONS[entry["action"]]
            done = tr("turn {turn}: {action}, for {cause}", turn=entry["turn"], action=action, cause=cause)
            return f"{entry['time']}  {entry['sessionId']}  {done}"
        drop, summarized, work = (Ranges.of_numbers(entry.get(key) or ()) for key in TURN_FIELDS)
        summaries = frozenset([Summary(summarized, "")] if summarized else [])
        cuts = [
            cuts_in_words(Rule(drop=drop, work=work, summaries=summaries)),
            entry.get("droppedItems") and counted(entry["droppedItems"], "item"),
            entry.get("sweptItems") and counted(entry["sweptItems"], "swept item"),
        ]
        sizes = [
            entry["droppedMessages"] and counted(entry["droppedMessages"], "message"),
            counted(entry["savedChars"], "character"),
        ]
        what, size = listed(filter(None, cuts)), listed(filter(None, sizes))
        request = PURPOSES.get(entry.get("purpose", "")) or tr("turn {numbers}", numbers=entry["turn"])
        done = (
            tr("{request}: would leave out {what} ({size})", request=request, what=what, size=size)
            if entry["dryRun"]
            else tr("{request}: left out {what} ({size})", request=request, what=what, size=size)
        )
        return f"{entry['time']}  {entry['sessionId']}  {done}"
    except (KeyError, TypeError, ValueError):  # dsh-scalpel wrote to this file too.
        return json.dumps(entry, ensure_ascii=False)
