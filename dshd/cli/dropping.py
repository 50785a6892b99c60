"""`drop`, `undrop`, `undo`, `sweep`, `pin` and `unpin`: the commands that change a session's rule."""

from dataclasses import replace

from msgspec import structs

from dshd.base.errors import DshdError
from dshd.base.ranges import Range, Ranges
from dshd.base.text import clip, money, plural
from dshd.cli.rules import as_file
from dshd.cli.run import Run, say, warn
from dshd.scalpel import changes
from dshd.scalpel.actions import Action, Kind
from dshd.scalpel.messages import (
    Preview,
    PreviewBudget,
    PreviewDrop,
    PreviewPin,
    PreviewSweep,
    PreviewUndo,
    PreviewUndrop,
    ShowRules,
    Sync,
)
from dshd.scalpel.rulefile import edit_rule
from dshd.scalpel.rules import Rule
from dshd.scalpel.wording import cuts_in_words
from dshd.sessions.ids import bare_id

DEFAULT_KEEP = 2
UNDO = "`dshd undo SESSION` takes it back."
PROMPT_CHARS = 70


def _asked_turns(run: Run) -> list[Range]:
    first, last = run.args.first, run.args.last
    if first is None and last is not None:
        raise DshdError("--to needs --from", fix=f"use --from 1 --to {last}", code="usage")
    return [*run.args.turns, *([] if first is None else [(first, last or first)])]


def _refuse_both(**given: object) -> None:
    named = ["TURNS" if name == "turns" else f"--{name.replace('_', '-')}" for name, value in given.items() if value]
    if len(named) > 1:
        raise DshdError(f"{named[0]} does not go with {named[1]}", fix="give one of them", code="usage")


def _drop_request(run: Run) -> PreviewDrop | PreviewBudget:
    args, turns = run.args, _asked_turns(run)
    has_summary, for_budget = args.summary is not None, args.keep is not None or args.gentle
    _refuse_both(**{"from" if args.first else "turns": turns}, item=args.item, budget=args.budget or for_budget)
    _refuse_both(item=args.item, work=args.work, summary=has_summary, audit_only=args.audit_only, gentle=args.gentle)
    _refuse_both(budget=args.budget, work=args.work, summary=has_summary)
    if turns or args.item:
        finer = {"items": args.item, "work": args.work, "summary": args.summary}
        return PreviewDrop(args.session, turns=turns, audit_only=args.audit_only, **finer)
    if args.budget is None:
        fix = "give turns as in 2-3,7, or --item ID, or --budget 200K --keep N"
        raise DshdError("say which turns to drop", fix=fix, code="usage")
    keep = DEFAULT_KEEP if args.keep is None else args.keep
    return PreviewBudget(args.session, args.budget, keep, args.audit_only, args.gentle)


def drop(run: Run) -> int:
    request = _drop_request(run)
    result, written = _write(run, run.ask(request), "cut")
    ends = {"from": result.turns[0][0], "to": result.turns[-1][1]} if result.turns else {}
    asked = {"keep": request.keep} if isinstance(request, PreviewBudget) else ends
    status = int(result.fits is False and not run.args.dry)
    if run.emit_json(result, **asked, written=written):
        return status
    if not Rule.of(result.about):
        _explain_budget(result, asked["keep"])
        return status
    verb = "Would drop" if run.args.dry else "Auditing what it would mean to drop" if run.args.audit_only else "Dropped"
    _describe(result, "Saved a rule to drop" if result.obstacle and verb == "Dropped" else verb)
    if isinstance(result.summary, str):
        say(f"In their place:\n\n{result.summary}\n")
    _say_what_dsh_keeps(result)
    if retried := Ranges.of(result.questions_kept):
        say(f"The question of {retried.as_turns()} is still sent, as a later turn retries it.")
    if unaudited := Ranges.of(result.no_longer_audited):
        say(f"This replaces the audit-only rule for {unaudited.as_turns()}, which is still sent.")
    if not run.args.audit_only:
        say("Nothing was written." if run.args.dry else UNDO if written else "That was so already.")
    return status


def _say_what_dsh_keeps(result: Preview) -> None:
    if compacted := Ranges.of(result.compacted_turns):
        say(f"DSH has already compacted {compacted.as_turns()}; its summary is still sent.")
    if partly := Ranges.of(result.partly_compacted_turns):
        say(f"DSH has compacted part of {partly.as_turns()}, and that part lives on in its summary.")


def _explain_budget(result: Preview, keep: int) -> None:
    if result.fits:
        say(f"It already fits: ~{result.tokens_before:,} tokens of {result.budget:,}. Nothing was dropped.")
        return
    say(f"The budget of {result.budget:,} tokens cannot be met, so nothing was dropped.")
    pins = f", pinned {Ranges.of(result.pinned).as_turns()}" if result.pinned else ""
    staying = f"the last {plural(keep, 'turn')}{pins}, standing context and tool schemas"
    say(f"What has to stay ({staying}) is ~{result.smallest_tokens:,} tokens. Lower --keep, or raise --budget.")


def sweep(run: Run) -> int:
    result, written = _write(run, run.ask(PreviewSweep(run.args.session, run.args.to)), "cut")
    status = int(not (result.fits or result.about.swept_items or run.args.dry))
    if run.emit_json(result, written=written):
        return status
    if result.about.swept_items:
        _describe(
            result, "Would put away" if run.args.dry else "Saved a rule to put away" if result.obstacle else "Put away"
        )
        if not result.fits:
            say(f"That is still above {run.args.to:,}. To go further, drop turns or their work.")
        say("Nothing was written." if run.args.dry else UNDO)
    elif result.fits and run.args.to:
        say(f"It already fits: ~{result.tokens_before:,} tokens of {run.args.to:,}. Nothing was put away.")
    else:
        freed = result.tokens_before - (result.smallest_tokens or 0)
        amount = f"only ~{freed:,}" if freed else "none"
        say(f"Nothing was put away: a sweep could free {amount} of ~{result.tokens_before:,} tokens.")
        say("Prompts, answers, pinned turns, the latest `keepRequests` steps and the files being worked on stay.")
    return status


def undrop(run: Run) -> None:
    args, turns, features = run.args, _asked_turns(run), run.local.features
    _refuse_both(turns=turns, item=args.item, swept=args.swept, last=args.latest)
    if bare_id(args.session) in features.rules.current() and not features.catalog.find(args.session):
        _undrop_without_log(run, turns)
        return
    request = PreviewUndrop(
        args.session, turns=turns, items=args.item, swept=args.swept, latest=args.latest, only=args.only
    )
    result, written = _write(run, run.ask(request), "other")
    if args.json and run.emit_json(result, written=written, **as_file(run.ask(ShowRules()))):
        return
    if not Rule.of(result.about):
        what = "those turns" if turns else "that item" if args.item else "anything by a sweep" * args.swept or "a turn"
        say(f"Nothing to restore: no rule drops {what} of {result.session_id}.")
        return
    _describe(result, "Would restore" if args.dry else "Restored")
    if result.added.summaries:
        say("The summary that it had replaced is sent again.")
    if compacted := Ranges.of(result.compacted_turns):
        say(f"DSH's summary stands for {compacted.as_turns()}, as it was written with that in view.")
    if still_out := Rule.of(result.still_out):
        say(f"Other rules still leave out {cuts_in_words(still_out)}.")
    if written:
        say(UNDO)


def undo(run: Run) -> None:
    preview = run.ask(PreviewUndo(run.args.session))
    added, removed = Rule.of(preview.added), Rule.of(preview.removed)
    result, written = _write(run, preview, "undo")
    if run.emit_json(result, written=written):
        return
    say(f"{'Would take' if run.args.dry else 'Took'} back the last change of {result.session_id}.")
    restored = replace(removed, drop=removed.drop | added.keep, items=removed.items | added.keep_items)
    dropped = replace(added, drop=added.drop | removed.keep, items=added.items | removed.keep_items)
    for label, rule in (("Restored", restored), ("Left out again", dropped)):
        if rule.turns or rule.items or rule.swept:
            say(f"  {label}: {cuts_in_words(rule)}")
    for label, pins in (("Unpinned", removed.pins), ("Pinned again", added.pins)):
        if pins:
            say(f"  {label}: {pins.as_turns()}")
    _describe_effect(result)


def _undrop_without_log(run: Run, asked: list[Range]) -> None:
    """A rule can outlive its session."""
    if run.args.item or run.args.swept or run.args.latest:
        raise DshdError(f"{run.args.session} has no log", fix="name turns, or nothing to remove its whole rule")
    turns = Ranges.of(pair for first, last in asked for pair in changes.span(first, last))
    if not run.args.dry:
        edit_rule(run.home, run.args.session, lambda rule: rule - (rule.within(turns) if turns else rule))
    if not run.emit_json(as_file(run.ask(ShowRules()))):
        say(f"{'Would remove' if run.args.dry else 'Removed'} the rule for {run.args.session}, which has no log.")


def pin(run: Run) -> None:
    if not run.args.turns:
        raise DshdError("say which turns to pin", fix="give them as in 2-3,7", code="usage")
    result = _set_pins(run, pinned=True)
    if not run.args.json and (cut := Rule.of(result.about)):
        say(f"A pin brings nothing back, and these are still out: {cuts_in_words(cut)}. `dshd undrop` restores them.")


def unpin(run: Run) -> None:
    result = _set_pins(run, pinned=False)
    if not run.args.json and (inherited := Ranges.of(result.pinned) - Ranges.of(result.pin_turns)):
        say(f"The pin on {inherited.as_turns()} is an ancestor's; take it off there.")


def _set_pins(run: Run, *, pinned: bool) -> Preview:
    result, written = _write(run, run.ask(PreviewPin(run.args.session, run.args.turns, pinned)), "other")
    if not run.emit_json(result, written=written):
        turns = Ranges.of(result.pinned).as_turns() if result.pinned else "no turn"
        say(f"Budgets and sweeps {'would ' * run.args.dry}spare {turns} of {result.session_id}.")
    return result


def _write(run: Run, preview: Preview, kind: Kind) -> tuple[Preview, bool]:
    """The change is applied under the lock, as another command may have written since the preview."""
    if run.args.expect not in (None, preview.key):
        raise DshdError("the rules have changed since that preview", fix="preview it again", code="changed")
    if preview.obstacle:
        is_cut = kind == "cut" or (kind == "undo" and bool(Rule.of(preview.added).turns or preview.added.drop_items))
        if is_cut and preview.obstacle.forbids_cuts and not run.args.dry:
            # Written now, it would apply unannounced at some later time.
            raise DshdError(f"nothing was dropped, as {preview.obstacle.message}", fix=preview.obstacle.fix)
        warn(f"Warning: {preview.obstacle.warning}")
    if run.args.dry or not (Rule.of(preview.about) or Rule.of(preview.added) or Rule.of(preview.removed)):
        return preview, False
    action = Action(Rule.of(preview.added), Rule.of(preview.removed))
    edited = edit_rule(run.home, preview.session_id, action.applied_to, preview.marks, kind)
    if edited.backup:
        warn(f"Comments do not survive a rewrite; the file as it was is saved at {edited.backup}")
    try:
        run.ask(Sync(preview.session_id))
    except DshdError as error:
        if error.code == "not-stored" and _needs_originals(action.added):
            # Left in the file, it would apply unannounced once there is room, and break the cache.
            edit_rule(
                run.home, preview.session_id, Action.between(edited.after, edited.before).applied_to, preview.marks
            )
            raise DshdError(f"nothing was dropped, as {error.message}", fix=error.fix) from error
        warning = f"the rule is written and holds, but {error.message}. See `dshd doctor`"
        warn(f"Warning: {warning}")
        preview = structs.replace(preview, warnings=[*preview.warnings, warning])
    return structs.replace(preview, **structs.asdict(edited.after.entry())), edited.after != edited.before


def _needs_originals(rule: Rule) -> bool:
    return bool(rule.work or rule.summaries or rule.items or rule.swept)


def _describe(result: Preview, verb: str) -> None:
    what = cuts_in_words(Rule.of(result.about))
    if isinstance(result.summary, str):
        verb = verb.replace("Dropped", "Summarised").replace("drop", "summarise")
        what = Ranges.of(result.turns).as_turns()
    say(f"{verb} {what} of {result.session_id}.")
    _describe_effect(result)


def _describe_effect(result: Preview) -> None:
    say(f"  Context: ~{result.tokens_before:,} -> ~{result.tokens_after:,} tokens")
    cache = f"~{result.cold_tokens:,} tokens go cold once" if result.cold_tokens else "nothing goes cold"
    if result.cold_cost:
        cache += f" ({money(result.cold_cost, result.currency)})"
    if result.payback_requests:
        cache += f", earned back after about {plural(result.payback_requests, 'request')}"
    say(f"  Cache:   {cache}")
    if tokens := result.put_back.tokens:
        where = Ranges.of(result.put_back.turns).as_turns()
        say(f"  ~{tokens:,} tokens are put back into {where}, where a pointer stood for text that now goes.")
    if result.tokens_after > result.tokens_before and not Rule.of(result.removed):
        say("  This makes the context larger: a stub, a summary or text that is put back outweighs what goes.")
    if back := Ranges.of(result.brought_back):
        say(f"  DSH's summary was written without it, so what was out of {back.as_turns()} now follows that summary.")
    for number, prompt in result.prompts:
        say(f"  Turn {number}:  {clip(prompt, PROMPT_CHARS) or '(no prompt)'}")
    if result.forks:
        say(f"  Forks that follow this rule: {', '.join(result.forks)}")
