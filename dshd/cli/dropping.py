"""`drop`, `undrop`, `rules`, `audit` and `sync`."""

import json
from collections.abc import Callable

from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.ranges import Ranges
from dshd.base.text import plural
from dshd.cli.run import Run, say, warn
from dshd.scalpel import changes
from dshd.scalpel.rulefile import edit_rule
from dshd.scalpel.rules import MAX_TURN, Rule
from dshd.sessions.events import bare_id
from dshd.store import jsonl

DEFAULT_KEEP = 2


def _asked_range(run: Run) -> Json:
    first, last = run.args.first, run.args.last
    if first is None and last is not None:
        raise DshdError("--to needs --from", fix=f"use --from 1 --to {last}", code="usage")
    return {} if first is None else {"from": first, "to": last or first}


def _preview_drop(run: Run) -> Json:
    args, asked = run.args, _asked_range(run)
    if asked and (args.budget, args.keep) != (None, None):
        raise DshdError("--from does not go with --budget or --keep", fix="give a range, or a budget", code="usage")
    if not asked and args.budget is None:
        raise DshdError(
            "say which turns to drop", fix="give --from N --to N, or else --budget 200K --keep N", code="usage"
        )
    if not asked:
        asked = {"budget": args.budget, "keep": DEFAULT_KEEP if args.keep is None else args.keep}
    op = "previewBudget" if "budget" in asked else "previewDrop"
    return {**run.ask(op, session=args.session, auditOnly=args.audit_only, **asked), **asked}


def drop(run: Run) -> int:
    result, audit_only = _preview_drop(run), run.args.audit_only
    turns = Ranges.of(result["turns"])
    if not turns:
        if not run.emit_json({**result, "written": False}):
            _explain_budget(result)
        return 0 if result["fits"] or run.args.dry else 1
    result |= _write(run, result["sessionId"], lambda rule: changes.with_dropped(rule, turns, audit_only=audit_only))
    if run.emit_json(result):
        return 0
    verb = "Would drop" if run.args.dry else "Auditing what it would mean to drop" if audit_only else "Dropped"
    _describe(run, result, f"{verb} {turns.as_turns()} of {result['sessionId']}.")
    if compacted := Ranges.of(result["compactedTurns"]):
        say(f"DSH has already compacted {compacted.as_turns()}; its summary is still sent.")
    if retried := Ranges.of(result.get("questionsKept", ())):
        say(f"The question of {retried.as_turns()} is still sent, as a later turn retries it.")
    if unaudited := Ranges.of(result["noLongerAudited"]):
        say(f"This replaces the audit-only rule for {unaudited.as_turns()}, which is still sent.")
    if not audit_only:
        say("`dshd undrop` brings the turns back, until DSH next compacts this session: that makes the drop final.")
    return 0


def _explain_budget(result: Json) -> None:
    if result["fits"]:
        say(f"It already fits: ~{result['tokensBefore']:,} tokens of {result['budget']:,}. Nothing was dropped.")
        return
    say(f"The budget of {result['budget']:,} tokens cannot be met, so nothing was dropped.")
    staying = f"the last {plural(result['keep'], 'turn')}, standing context and tool schemas"
    say(f"What has to stay ({staying}) is ~{result['smallestTokens']:,} tokens. Lower --keep, or raise --budget.")


def undrop(run: Run) -> None:
    asked = _asked_range(run)
    if bare_id(run.args.session) in run.state.rules.current() and not run.state.catalog.find(run.args.session):
        _undrop_without_log(run, changes.span(asked.get("from", 1), asked.get("to", MAX_TURN)))
        return
    result = run.ask("previewUndrop", session=run.args.session, **asked)
    turns, inherited = Ranges.of(result["turns"]), Ranges.of(result["inheritedTurns"])
    result |= _write(run, result["sessionId"], lambda rule: changes.with_restored(rule, turns, inherited))
    if run.emit_json({**result, **_rules(run)}):
        return
    if not turns:
        say(f"Nothing to restore: no rule drops {'those turns' if asked else 'a turn'} of {result['sessionId']}.")
        return
    verb = "Would restore" if run.args.dry else "Restored"
    _describe(run, result, f"{verb} {turns.as_turns()} of {result['sessionId']}.")
    if compacted := Ranges.of(result["compactedTurns"]):
        say(f"DSH has compacted {compacted.as_turns()}, so that part cannot come back.")


def _undrop_without_log(run: Run, turns: Ranges) -> None:
    """A rule can outlive its session."""
    if not run.args.dry:
        edit_rule(run.home, run.args.session, lambda rule: changes.with_restored(rule, turns, Ranges()))
    if not run.emit_json(_rules(run)):
        say(f"{'Would remove' if run.args.dry else 'Removed'} the rule for {run.args.session}, which has no log.")


def _write(run: Run, session_id: str, change: Callable[[Rule], Rule]) -> Json:
    """The change is made again under the lock, as another command may have written since the preview."""
    if run.args.dry:
        return {"written": False}
    edited = edit_rule(run.home, session_id, change)
    if edited.backup:
        warn(f"Comments do not survive a rewrite; the file as it was is saved at {edited.backup}")
    run.ask("sync", session=session_id)
    return {**edited.after.to_json(), "written": edited.after != edited.before}


def _describe(run: Run, result: Json, headline: str) -> None:
    say(headline)
    rule = {name: result[name] for name in ("dropTurns", "keepTurns", "dryRun") if name in result}
    say(f"  Rule:    {json.dumps(rule)}{' (not written)' if run.args.dry else ''}")
    say(f"  Context: ~{result['tokensBefore']:,} -> ~{result['tokensAfter']:,} tokens")
    cache = f"~{result['coldTokens']:,} tokens go cold once" if result["coldTokens"] else "nothing goes cold"
    if result["paybackRequests"]:
        cache += f", earned back after about {plural(result['paybackRequests'], 'request')}"
    say(f"  Cache:   {cache}")
    if result["forks"]:
        say(f"  Forks that follow this rule: {', '.join(result['forks'])}")


def _rules(run: Run) -> Json:
    """The file's shape, at the top and under `rules`, for scripts that read this as they would read the file."""
    result = run.ask("rules")
    return {**result, "rules": {"version": result["version"], "sessions": result["sessions"]}}


def rules(run: Run) -> None:
    result = _rules(run)
    if result["error"]:
        warn(f"Warning: {result['error']['message']}")
        warn("The last good rules hold until it is corrected.")
    if run.emit_json(result):
        return
    for session_id, entry in result["sessions"].items():
        say(
            session_id
            + (" (no such session; a rule needs the whole id)" if session_id in result["unknownSessions"] else "")
        )
        for source in (entry, *entry.get("inherited", ())):
            if turns := Ranges.of(source["dropTurns"]):
                owner = f", inherited from {source['owner']}" if "owner" in source else ""
                say(f"  {'audits' if source['dryRun'] else 'drops'} {turns.as_turns()}{owner}")
        if kept := Ranges.of(entry.get("keepTurns", ())):
            say(f"  keeps {kept.as_turns()}, whatever its ancestors drop")
    if not result["sessions"]:
        say("No rules are in force.")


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
        turns = Ranges.of_numbers(entry["droppedTurns"]).as_turns()
        request = "compaction" if entry.get("purpose") == "compaction" else f"turn {entry['turn']}"
        verb = "would leave out" if entry["dryRun"] else "left out"
        size = f"{plural(entry['droppedMessages'], 'message')}, {plural(entry['savedChars'], 'character')}"
        return f"{entry['time']}  {entry['sessionId']}  {request}: {verb} {turns} ({size})"
    except (KeyError, TypeError, ValueError):  # dsh-scalpel wrote to this file too.
        return json.dumps(entry, ensure_ascii=False)


def sync(run: Run) -> None:
    if not run.emit_json(run.ask("sync", session=run.args.session)):
        say("Saved. The shim applies the current rules even while the daemon is away.")
