"""`rules`, `audit` and `sync`."""

import json

from dshd.base.codec import Json
from dshd.base.ranges import Ranges
from dshd.base.text import clip, plural
from dshd.cli.run import Run, say, warn
from dshd.scalpel.messages import RuleEntry, RuleList, ShowRules, Sync
from dshd.scalpel.rules import Rule
from dshd.scalpel.wording import items_in_words
from dshd.store import jsonl

SUMMARY_CHARS = 400


def as_file(listed: RuleList) -> Json:
    """The file's shape, at the top and under `rules`, for scripts that read this as they would read the file."""
    fields = listed.to_json()
    return {**fields, "rules": {"version": listed.version, "sessions": fields["sessions"]}}


def rules(run: Run) -> None:
    result = run.ask(ShowRules())
    if result.error:
        warn(f"Warning: {result.error.message}")
        warn("The last good rules hold until it is corrected.")
    if run.emit_json(as_file(result)):
        return
    for session_id, entry in result.sessions.items():
        say(session_id + " (no such session; a rule needs the whole id)" * (session_id in result.unknown_sessions))
        for source in (entry, *entry.inherited):
            for line in _lines(source):
                say(f"  {line}{f', inherited from {source.owner}' if source.owner else ''}")
    if not result.sessions:
        say("No rules are in force.")


def _lines(entry: RuleEntry) -> list[str]:
    rule = Rule.of(entry)
    lines = [
        rule.drop and f"drops {rule.drop.as_turns()}",
        rule.audit and f"audits {rule.audit.as_turns()}",
        *(
            f'sends for {turns.as_turns()} the summary "{clip(text, SUMMARY_CHARS)}"'
            for turns, text in rule.summaries_in_order
        ),
        rule.work and f"drops the work in {rule.work.as_turns()}",
        rule.items and f"drops {items_in_words(rule.items)}",
        rule.swept and f"has swept {plural(len(rule.swept), 'item')}",
        entry.swept_by_ceiling and f"the ceiling has swept {plural(len(entry.swept_by_ceiling), 'item')}",
        rule.pins and f"pins {rule.pins.as_turns()}",
        rule.keep and f"keeps {rule.keep.as_turns()}, whatever its ancestors drop",
        rule.keep_items and f"keeps {items_in_words(rule.keep_items)}, whatever its ancestors or the ceiling put away",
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
        say("\n".join(map(_audit_line, entries)) or "No request has been touched by a rule yet.")


def _audit_line(entry: Json) -> str:
    try:
        turns = (("", "droppedTurns"), ("summarised ", "summarizedTurns"), ("the work in ", "workTurns"))
        cuts = [f"{words}{Ranges.of_numbers(entry[key]).as_turns()}" for words, key in turns if entry.get(key)]
        items = (("item", "droppedItems"), ("swept item", "sweptItems"))
        cuts += [plural(entry[key], noun) for noun, key in items if entry.get(key)]
        request = entry["purpose"] if entry.get("purpose") in ("compaction", "summary") else f"turn {entry['turn']}"
        verb = "would leave out" if entry["dryRun"] else "left out"
        messages = f"{plural(entry['droppedMessages'], 'message')}, " if entry["droppedMessages"] else ""
        size = f"{messages}{plural(entry['savedChars'], 'character')}"
        return f"{entry['time']}  {entry['sessionId']}  {request}: {verb} {', '.join(cuts)} ({size})"
    except (KeyError, TypeError, ValueError):  # dsh-scalpel wrote to this file too.
        return json.dumps(entry, ensure_ascii=False)


def sync(run: Run) -> None:
    if not run.emit_json(run.ask(Sync(run.args.session))):
        say("Saved. The shim applies the current rules even while the daemon is away.")
