"""`drop`, `undrop`, `rules`, `audit` and `sync`."""

import json
from collections.abc import Callable

from msgspec import structs

from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.base.ranges import Ranges
from dshd.base.text import plural
from dshd.cli.run import Run, say, warn
from dshd.scalpel import changes
from dshd.scalpel.messages import (
    Preview,
    PreviewBudget,
    PreviewDrop,
    PreviewUndrop,
    RuleEntry,
    RuleList,
    ShowRules,
    Sync,
)
from dshd.scalpel.rulefile import edit_rule
from dshd.scalpel.rules import MAX_TURN, Rule
from dshd.sessions.events import bare_id
from dshd.store import jsonl

DEFAULT_KEEP = 2


def _asked_range(run: Run) -> tuple[int, int] | None:
    first, last = run.args.first, run.args.last
    if first is None and last is not None:
        raise DshdError("--to needs --from", fix=f"use --from 1 --to {last}", code="usage")
    return None if first is None else (first, last or first)


def _drop_request(run: Run) -> PreviewDrop | PreviewBudget:
    args, asked = run.args, _asked_range(run)
    if asked and (args.budget, args.keep) != (None, None):
        raise DshdError("--from does not go with --budget or --keep", fix="give a range, or a budget", code="usage")
    if asked:
        return PreviewDrop(args.session, *asked, audit_only=args.audit_only)
    if args.budget is None:
        raise DshdError("say which turns to drop", fix="give --from N --to N, or --budget 200K --keep N", code="usage")
    return PreviewBudget(args.session, args.budget, DEFAULT_KEEP if args.keep is None else args.keep, args.audit_only)


def drop(run: Run) -> int:
    request, audit_only = _drop_request(run), run.args.audit_only
    asked = {name: value for name, value in request.to_json().items() if name in ("from", "to", "keep")}
    result = run.ask(request)
    if not (turns := Ranges.of(result.turns)):
        if not run.emit_json(result, **asked, written=False):
            _explain_budget(result, asked["keep"])
        return 0 if result.fits or run.args.dry else 1
    result, written = _write(run, result, lambda rule: changes.with_dropped(rule, turns, audit_only=audit_only))
    if run.emit_json(result, **asked, written=written):
        return 0
    verb = "Would drop" if run.args.dry else "Auditing what it would mean to drop" if audit_only else "Dropped"
    _describe(run, result, f"{verb} {turns.as_turns()} of {result.session_id}.")
    if compacted := Ranges.of(result.compacted_turns):
        say(f"DSH has already compacted {compacted.as_turns()}; its summary is still sent.")
    if retried := Ranges.of(result.questions_kept):
        say(f"The question of {retried.as_turns()} is still sent, as a later turn retries it.")
    if unaudited := Ranges.of(result.no_longer_audited):
        say(f"This replaces the audit-only rule for {unaudited.as_turns()}, which is still sent.")
    if not audit_only:
        say("`dshd undrop` brings the turns back, until DSH next compacts this session: that makes the drop final.")
    return 0


def _explain_budget(result: Preview, keep: int) -> None:
    if result.fits:
        say(f"It already fits: ~{result.tokens_before:,} tokens of {result.budget:,}. Nothing was dropped.")
        return
    say(f"The budget of {result.budget:,} tokens cannot be met, so nothing was dropped.")
    staying = f"the last {plural(keep, 'turn')}, standing context and tool schemas"
    say(f"What has to stay ({staying}) is ~{result.smallest_tokens:,} tokens. Lower --keep, or raise --budget.")


def undrop(run: Run) -> None:
    asked = _asked_range(run)
    if bare_id(run.args.session) in run.local.features.rules.current() and not run.local.features.catalog.find(
        run.args.session
    ):
        _undrop_without_log(run, changes.span(*asked or (1, MAX_TURN)))
        return
    result = run.ask(PreviewUndrop(run.args.session, *asked or ()))
    turns, inherited = Ranges.of(result.turns), Ranges.of(result.inherited_turns)
    result, written = _write(run, result, lambda rule: changes.with_restored(rule, turns, inherited))
    if run.args.json and run.emit_json(result, written=written, **_as_file(run.ask(ShowRules()))):
        return
    if not turns:
        say(f"Nothing to restore: no rule drops {'those turns' if asked else 'a turn'} of {result.session_id}.")
        return
    verb = "Would restore" if run.args.dry else "Restored"
    _describe(run, result, f"{verb} {turns.as_turns()} of {result.session_id}.")
    if compacted := Ranges.of(result.compacted_turns):
        say(f"DSH has compacted {compacted.as_turns()}, so that part cannot come back.")


def _undrop_without_log(run: Run, turns: Ranges) -> None:
    """A rule can outlive its session."""
    if not run.args.dry:
        edit_rule(run.home, run.args.session, lambda rule: changes.with_restored(rule, turns, Ranges()))
    if not run.emit_json(_as_file(run.ask(ShowRules()))):
        say(f"{'Would remove' if run.args.dry else 'Removed'} the rule for {run.args.session}, which has no log.")


def _write(run: Run, preview: Preview, change: Callable[[Rule], Rule]) -> tuple[Preview, bool]:
    """The change is made again under the lock, as another command may have written since the preview."""
    if run.args.dry:
        return preview, False
    edited = edit_rule(run.home, preview.session_id, change)
    if edited.backup:
        warn(f"Comments do not survive a rewrite; the file as it was is saved at {edited.backup}")
    try:
        run.ask(Sync(preview.session_id))
    except DshdError as error:
        warn(f"Warning: the rule is written, but {error.message}")
    return structs.replace(preview, **structs.asdict(edited.after.entry())), edited.after != edited.before


def _describe(run: Run, result: Preview, headline: str) -> None:
    say(headline)
    rule = RuleEntry(drop_turns=result.drop_turns, dry_run=result.dry_run, keep_turns=result.keep_turns)
    say(f"  Rule:    {json.dumps(rule.to_json())}{' (not written)' if run.args.dry else ''}")
    say(f"  Context: ~{result.tokens_before:,} -> ~{result.tokens_after:,} tokens")
    cache = f"~{result.cold_tokens:,} tokens go cold once" if result.cold_tokens else "nothing goes cold"
    if result.payback_requests:
        cache += f", earned back after about {plural(result.payback_requests, 'request')}"
    say(f"  Cache:   {cache}")
    if result.forks:
        say(f"  Forks that follow this rule: {', '.join(result.forks)}")


def _as_file(listed: RuleList) -> Json:
    """The file's shape, at the top and under `rules`, for scripts that read this as they would read the file."""
    fields = listed.to_json()
    return {**fields, "rules": {"version": listed.version, "sessions": fields["sessions"]}}


def rules(run: Run) -> None:
    result = run.ask(ShowRules())
    if result.error:
        warn(f"Warning: {result.error.message}")
        warn("The last good rules hold until it is corrected.")
    if run.emit_json(_as_file(result)):
        return
    for session_id, entry in result.sessions.items():
        say(session_id + " (no such session; a rule needs the whole id)" * (session_id in result.unknown_sessions))
        for source in (entry, *entry.inherited):
            if turns := Ranges.of(source.drop_turns):
                owner = f", inherited from {source.owner}" if source.owner else ""
                say(f"  {'audits' if source.dry_run else 'drops'} {turns.as_turns()}{owner}")
        if kept := Ranges.of(entry.keep_turns):
            say(f"  keeps {kept.as_turns()}, whatever its ancestors drop")
    if not result.sessions:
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
    if not run.emit_json(run.ask(Sync(run.args.session))):
        say("Saved. The shim applies the current rules even while the daemon is away.")
