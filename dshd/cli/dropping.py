"""`drop`, `undrop`, `undo`, `sweep`, `pin` and `unpin`: the commands that change a session's rule."""

from dataclasses import replace

from msgspec import structs

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.ranges import Range, Ranges
from dshd.cli.previews import about_session, show_change
from dshd.cli.run import Run, say, warn
from dshd.scalpel import changes
from dshd.scalpel.actions import Kind, RuleChange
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
from dshd.scalpel.outcomes import cuts_in_words
from dshd.scalpel.rulefile import edit_rule
from dshd.scalpel.rules import Rule
from dshd.sessions.ids import bare_id

DEFAULT_KEEP = 2


def asked_turns(run: Run) -> list[Range]:
    first, last = run.args.first, run.args.last
    if first is None and last is not None:
        raise DshdError(tr("--to needs --from"), fix=tr("name the first turn too"), code="usage")
    return [*run.args.turns, *([] if first is None else [(first, last or first)])]


def _refuse_both(**given: object) -> None:
    named = ["TURNS" if name == "turns" else f"--{name.replace('_', '-')}" for name, value in given.items() if value]
    if len(named) > 1:
        raise DshdError(
            tr("{named} does not go with {named2}", named=named[0], named2=named[1]),
            fix=tr("give one of them"),
            code="usage",
        )


def _drop_request(run: Run) -> PreviewDrop | PreviewBudget:
    args, turns = run.args, asked_turns(run)
    has_summary, for_budget = args.summary is not None, args.keep is not None or args.gentle
    _refuse_both(**{"from" if args.first else "turns": turns}, item=args.item, budget=args.budget or for_budget)
    _refuse_both(item=args.item, work=args.work, summary=has_summary, audit_only=args.audit_only, gentle=args.gentle)
    _refuse_both(budget=args.budget, work=args.work, summary=has_summary)
    if turns or args.item:
        finer = {"items": args.item, "work": args.work, "summary": args.summary}
        return PreviewDrop(args.session, turns=turns, audit_only=args.audit_only, **finer)
    if args.budget is None:
        fix = tr("`{dshd} drop --help` shows the ways")
        raise DshdError(tr("say which turns to drop"), fix=fix, code="usage")
    keep = DEFAULT_KEEP if args.keep is None else args.keep
    return PreviewBudget(args.session, args.budget, keep, args.audit_only, args.gentle)


def drop(run: Run) -> int:
    request = _drop_request(run)
    result, written = _write(run, run.ask(request), "cut")
    asked = {"keep": request.keep} if isinstance(request, PreviewBudget) else {}
    if not run.emit_json(result, **asked, written=written):
        _show(run, result, _drop_headline(run, result))
    return int(result.fits is False and not run.args.dry)


def _drop_headline(run: Run, result: Preview) -> str:
    if isinstance(result.summary, str):
        turns = Ranges.of(result.turns).as_turns()
        return _tense(
            run,
            result,
            tr("Would summarise {turns}", turns=turns),
            tr("Saved a rule to summarise {turns}", turns=turns),
            tr("Summarised {turns}", turns=turns),
        )
    cuts = cuts_in_words(Rule.of(result.about))
    if run.args.audit_only and not run.args.dry:
        return tr("Auditing what it would mean to drop {cuts}", cuts=cuts)
    return _tense(
        run,
        result,
        tr("Would drop {cuts}", cuts=cuts),
        tr("Saved a rule to drop {cuts}", cuts=cuts),
        tr("Dropped {cuts}", cuts=cuts),
    )


def _tense(run: Run, result: Preview, if_dry: str, if_only_saved: str, if_done: str) -> str:
    if run.args.dry:
        return if_dry
    return if_only_saved if result.obstacle else if_done


def sweep(run: Run) -> int:
    result, written = _write(run, run.ask(PreviewSweep(run.args.session, run.args.to)), "cut")
    if not run.emit_json(result, written=written):
        cuts = cuts_in_words(Rule.of(result.about))
        _show(
            run,
            result,
            _tense(
                run,
                result,
                tr("Would put away {cuts}", cuts=cuts),
                tr("Saved a rule to put away {cuts}", cuts=cuts),
                tr("Put away {cuts}", cuts=cuts),
            ),
        )
    return int(not (result.fits or result.about.swept_items or run.args.dry))


def undrop(run: Run) -> None:
    from dshd.api.user_files import UserFiles
    from dshd.sessions.catalog import Catalog

    args, turns = run.args, asked_turns(run)
    _refuse_both(turns=turns, item=args.item, swept=args.swept, last=args.latest)
    if bare_id(args.session) in UserFiles(run.home).rules.current() and not Catalog(run.home).find(args.session):
        _undrop_without_log(run, turns)
        return
    request = PreviewUndrop(
        args.session, turns=turns, items=args.item, swept=args.swept, latest=args.latest, only=args.only
    )
    result, written = _write(run, run.ask(request), "other")
    if args.json:
        run.emit_json(result, written=written, **run.ask(ShowRules()).to_json())
    else:
        cuts = cuts_in_words(Rule.of(result.about))
        _show(run, result, tr("Would restore {cuts}", cuts=cuts) if args.dry else tr("Restored {cuts}", cuts=cuts))


def undo(run: Run) -> None:
    preview = run.ask(PreviewUndo(run.args.session))
    added, removed = Rule.of(preview.added), Rule.of(preview.removed)
    result, written = _write(run, preview, "undo")
    if run.emit_json(result, written=written):
        return
    restored = cuts_in_words(replace(removed, drop=removed.drop | added.keep, items=removed.items | added.keep_items))
    dropped = cuts_in_words(replace(added, drop=added.drop | removed.keep, items=added.items | removed.keep_items))
    details = [
        restored and tr("Restored: {restored}", restored=restored),
        dropped and tr("Left out again: {dropped}", dropped=dropped),
        removed.pins and tr("Unpinned: {turns}", turns=removed.pins.as_turns()),
        added.pins and tr("Pinned again: {turns}", turns=added.pins.as_turns()),
    ]
    headline = tr("Would take back the last change") if run.args.dry else tr("Took back the last change")
    show_change(result, headline, [line for line in details if line and isinstance(line, str)])


def _show(run: Run, result: Preview, headline: str) -> None:
    if result.outcome.code not in ("changes", "already-so", "obstacle"):
        say(result.outcome.text)
        return
    show_change(result, headline)
    if run.args.dry:
        say(tr("Nothing was written."))
    else:
        say(result.outcome.text or tr("`{dshd} undo{SESSION}` takes it back."))


def _undrop_without_log(run: Run, asked: list[Range]) -> None:
    """A rule can outlive its session."""
    session = run.args.session
    if run.args.item or run.args.swept or run.args.latest:
        raise DshdError(
            tr("{session} has no log", session=session), fix=tr("name turns, or nothing to remove its whole rule")
        )
    turns = Ranges.of(pair for first, last in asked for pair in changes.span(first, last))
    if not run.args.dry:
        edit_rule(run.home, session, lambda rule: rule - (rule.within(turns) if turns else rule))
    if run.emit_json(run.ask(ShowRules())):
        return
    if run.args.dry:
        say(tr("Would remove the rule for {session}, which has no log.", session=session))
    else:
        say(tr("Removed the rule for {session}, which has no log.", session=session))


def pin(run: Run) -> None:
    if not run.args.turns:
        raise DshdError(
            tr("say which turns to pin"), fix=tr("give their numbers, as `{dshd} turns` shows them"), code="usage"
        )
    _set_pins(run, pinned=True)


def unpin(run: Run) -> None:
    _set_pins(run, pinned=False)


def _set_pins(run: Run, *, pinned: bool) -> None:
    result, written = _write(run, run.ask(PreviewPin(run.args.session, run.args.turns, pinned)), "other")
    if run.emit_json(result, written=written):
        return
    turns = Ranges.of(result.pinned).as_turns()
    spared = (
        tr("Budgets and sweeps would spare {turns}", turns=turns)
        if run.args.dry
        else tr("Budgets and sweeps spare {turns}", turns=turns)
    )
    say(about_session(spared if result.pinned else tr("Budgets and sweeps spare no turn"), result.session_id))
    for text in filter(None, [result.outcome.text, *(notice.text for notice in result.notices)]):
        say(text)


def _write(run: Run, preview: Preview, kind: Kind) -> tuple[Preview, bool]:
    """The change is applied under the lock, as another command may have written since the preview."""
    if run.args.expect not in (None, preview.key):
        raise DshdError(tr("the rules have changed since that preview"), fix=tr("preview it again"), code="changed")
    if preview.obstacle:
        is_cut = kind == "cut" or (kind == "undo" and bool(Rule.of(preview.added).turns or preview.added.drop_items))
        if is_cut and preview.obstacle.forbids_cuts and not run.args.dry:
            # Written now, it would apply unannounced at some later time.
            raise DshdError(
                tr("nothing was dropped, as {message}", message=preview.obstacle.message), fix=preview.obstacle.fix
            )
        warn(tr("Warning: {warning}", warning=preview.obstacle.warning))
    if run.args.dry or not (Rule.of(preview.about) or Rule.of(preview.added) or Rule.of(preview.removed)):
        return preview, False
    action = RuleChange(Rule.of(preview.added), Rule.of(preview.removed))
    edited = edit_rule(run.home, preview.session_id, action.applied_to, preview.marks, kind)
    if edited.backup:
        warn(tr("Comments do not survive a rewrite; the file as it was is saved at {backup}", backup=edited.backup))
    try:
        run.ask(Sync(preview.session_id))
    except DshdError as error:
        if error.code == "not-stored" and _needs_originals(action.added):
            # Left in the file, it would apply unannounced once there is room, and break the cache.
            edit_rule(
                run.home, preview.session_id, RuleChange.between(edited.after, edited.before).applied_to, preview.marks
            )
            raise DshdError(tr("nothing was dropped, as {message}", message=error.message), fix=error.fix) from error
        warning = tr("the rule is written and holds, but {message}. See `{dshd} doctor`", message=error.message)
        warn(tr("Warning: {warning}", warning=warning))
        preview = structs.replace(preview, warnings=[*preview.warnings, warning])
    return structs.replace(preview, **structs.asdict(edited.after.entry())), edited.after != edited.before


def _needs_originals(rule: Rule) -> bool:
    return bool(rule.work or rule.summaries or rule.items or rule.swept)
