"""What a rule and a preview mean, for people. The command and the panel only show these words. No I/O."""

from collections.abc import Iterator

from dshd.base.language import counted, listed, tr, voice
from dshd.base.ranges import Ranges
from dshd.scalpel.messages import (
    Notice,
    Outcome,
    Preview,
    PreviewBudget,
    PreviewDrop,
    PreviewPin,
    PreviewSweep,
    PreviewUndrop,
)
from dshd.scalpel.rules import Rule

IDS_SHOWN = 6
CUTS = (PreviewDrop, PreviewBudget, PreviewSweep)


def cuts_in_words(rule: Rule) -> str:
    parts = [
        (rule.drop | rule.audit) and (rule.drop | rule.audit).as_turns(),
        rule.summaries and tr("summarised {turns}", turns=rule.summarized.as_turns()),
        rule.work and tr("the work in {turns}", turns=rule.work.as_turns()),
        rule.items and items_in_words(rule.items),
        rule.swept and counted(len(rule.swept), "swept item"),
    ]
    return listed([part for part in parts if isinstance(part, str)], with_and=True)


def items_in_words(ids: frozenset[str]) -> str:
    if len(ids) > IDS_SHOWN:
        return counted(len(ids), "item")
    named = " ".join(sorted(ids))
    return tr("items {ids}", ids=named) if len(ids) > 1 else tr("item {ids}", ids=named)


def stale_rule_warning(stale: Rule) -> str:
    turns = stale.numbered.as_turns()
    return tr(
        "the rule for {turns} is not applied: it was made for other turns, which the log no longer has", turns=turns
    )


def outcome_of(request: object, preview: Preview) -> Outcome:
    if isinstance(request, CUTS) and preview.obstacle and preview.obstacle.forbids_cuts:
        return Outcome("obstacle", preview.obstacle.text)
    if Rule.of(preview.added) or Rule.of(preview.removed):
        return Outcome()
    if isinstance(request, PreviewBudget):
        return _of_budget(request, preview)
    if isinstance(request, PreviewSweep):
        return _of_sweep(request, preview)
    if isinstance(request, PreviewUndrop) and not Rule.of(preview.about):
        return Outcome("not-out", tr("Nothing to restore: no rule leaves that out."))
    if isinstance(request, PreviewPin) and not request.pinned:
        inherited = Ranges.of(request.turns or preview.pinned) & Ranges.of(preview.pinned)
        if inherited:
            return Outcome(
                "inherited-pin",
                tr("The pin on {turns} is an ancestor's; take it off there.", turns=inherited.as_turns()),
            )
    return Outcome("already-so", tr("That was so already."))


def _already_fits(tokens: int, size: int) -> Outcome:
    return Outcome("already-fits", tr("It already fits: ~{tokens:,} tokens of {size:,}.", tokens=tokens, size=size))


def _of_budget(request: PreviewBudget, preview: Preview) -> Outcome:
    if preview.fits:
        return _already_fits(preview.tokens_before, request.budget)
    staying = [tr("the last {turns}", turns=counted(request.keep, "turn")), tr("standing context"), tr("tool schemas")]
    if preview.pinned:
        staying.insert(1, tr("pinned {turns}", turns=Ranges.of(preview.pinned).as_turns()))
    parts = listed(staying, with_and=True)
    text = tr(
        "The budget of {budget:,} tokens cannot be met, so nothing is dropped. What has to stay"
        " ({parts}) is ~{smallest_tokens:,} tokens. Keep fewer turns, take pins off, or raise the"
        " budget.",
        budget=request.budget,
        parts=parts,
        smallest_tokens=preview.smallest_tokens,
    )
    return Outcome("cannot-fit", text)


def _of_sweep(request: PreviewSweep, preview: Preview) -> Outcome:
    if preview.fits and request.to:
        return _already_fits(preview.tokens_before, request.to)
    freed = preview.tokens_before - (preview.smallest_tokens or 0)
    text = tr(
        "Nothing is put away: a sweep would free too little, ~{freed:,} of ~{tokens_before:,}"
        " tokens. Prompts, answers, pinned turns, the latest steps and the files being worked on"
        " stay.",
        freed=freed,
        tokens_before=preview.tokens_before,
    )
    return Outcome("frees-little", text)


def notices_on(request: object, preview: Preview) -> list[Notice]:
    notices = [*_on_size(request, preview), *_on_compaction(request, preview), *_on_other_rules(request, preview)]
    if retried := Ranges.of(preview.questions_kept):
        text = tr("The question of {turns} is still sent, as a later turn retries it.", turns=retried.as_turns())
        notices.append(Notice("question-kept", text))
    if isinstance(request, CUTS) and (shared := Ranges.of(preview.still_summarized)):
        text = tr(
            "Your summary of several turns is still sent, and may speak of {turns}. Edit it to leave that out.",
            turns=shared.as_turns(),
        )
        notices.append(Notice("still-summarized", text))
    if with_keys := Ranges.of(preview.turns_with_keys):
        text = tr(
            "There seems to be a key in {turns}. It was already sent, and stays in DSH's log, so replace it.",
            turns=with_keys.as_turns(),
        )
        notices.append(Notice("key", text))
    if preview.forks:
        named = zip(preview.forks, preview.fork_titles, strict=True)
        # DSH's sidebar shows only titles, and a command takes only ids.
        names = [f"“{title}”" if title and voice.get().in_dsh else session_id for session_id, title in named]
        forks, ids = counted(len(preview.forks), "fork"), listed(names)
        notices.append(Notice("forks", tr("This also changes {forks}: {ids}", forks=forks, ids=ids)))
    return notices


def _on_size(request: object, preview: Preview) -> Iterator[Notice]:
    if tokens := preview.put_back.tokens:
        turns = Ranges.of(preview.put_back.turns).as_turns()
        yield Notice(
            "put-back",
            tr(
                "~{tokens:,} tokens are put back into {turns}, where a pointer stood for text that goes.",
                tokens=tokens,
                turns=turns,
            ),
        )
    if isinstance(request, CUTS) and preview.tokens_after > preview.tokens_before:
        yield Notice("larger", tr("This makes the context larger: what is sent instead outweighs what goes."))
    if isinstance(request, PreviewSweep) and request.to and preview.about.swept_items and not preview.fits:
        yield Notice(
            "still-above", tr("That is still above {to:,}. To go further, drop turns or their work.", to=request.to)
        )


def _on_compaction(request: object, preview: Preview) -> Iterator[Notice]:
    if not isinstance(request, PreviewPin) and (compacted := Ranges.of(preview.compacted_turns)):
        yield Notice(
            "in-summary",
            tr("DSH has already compacted {turns}; its summary is still sent.", turns=compacted.as_turns()),
        )
    if isinstance(request, CUTS) and (partly := Ranges.of(preview.partly_compacted_turns)):
        text = tr("DSH has compacted part of {turns}, and that part lives on in its summary.", turns=partly.as_turns())
        yield Notice("partly-in-summary", text)
    if back := Ranges.of(preview.brought_back):
        text = tr(
            "DSH's summary was written without it, so what was out of {turns} follows that summary.",
            turns=back.as_turns(),
        )
        yield Notice("follows-summary", text)


def _on_other_rules(request: object, preview: Preview) -> Iterator[Notice]:
    if isinstance(request, PreviewUndrop) and preview.added.summaries:
        yield Notice("summary-back", tr("The summary that it had replaced is sent again."))
    if isinstance(request, PreviewUndrop) and (still_out := Rule.of(preview.still_out)):
        yield Notice("still-out", tr("Other rules still leave out {cuts}.", cuts=cuts_in_words(still_out)))
    if isinstance(request, PreviewPin) and request.pinned and (out := Rule.of(preview.about)):
        yield Notice(
            "pinned-but-out", tr("A pin brings nothing back, and these are still out: {cuts}.", cuts=cuts_in_words(out))
        )
    if isinstance(request, CUTS) and (audited := Ranges.of(preview.no_longer_audited)):
        yield Notice(
            "no-longer-audited",
            tr("This replaces the audit-only rule for {turns}, which is still sent.", turns=audited.as_turns()),
        )
