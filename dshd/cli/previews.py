"""A change of a rule, as the command shows it."""

from collections.abc import Sequence

from dshd.base.language import counted, tr, voice
from dshd.base.text import clip, money
from dshd.cli.run import say
from dshd.scalpel.messages import Preview

PROMPT_CHARS = 70


def about_session(headline: str, session_id: str) -> str:
    """Inside DSH it can only be the current one."""
    return (
        tr("{words}.", words=headline)
        if voice.get().in_dsh
        else tr("{headline} of {session_id}.", headline=headline, session_id=session_id)
    )


def show_change(result: Preview, headline: str, details: Sequence[str] = ()) -> None:
    sizes = tr(
        "~{tokens_before:,} -> ~{tokens_after:,} tokens",
        tokens_before=result.tokens_before,
        tokens_after=result.tokens_after,
    )
    if voice.get().in_dsh:  # DSH folds an answer to its first line.
        say(tr("{headline}: {sizes}", headline=headline, sizes=sizes))
    else:
        say(about_session(headline, result.session_id))
        say(tr("  Context: {sizes}", sizes=sizes))
    say(tr("  Cache:   {price}", price=_price(result)))
    for line in details:
        say(f"  {line}")
    for number, prompt in result.prompts:
        say(tr("  Turn {number}:  {prompt}", number=number, prompt=clip(prompt, PROMPT_CHARS) or tr("(no prompt)")))
    if isinstance(result.summary, str):
        say(tr("In their place:\n\n{summary}\n", summary=result.summary))
    for notice in result.notices:
        say(notice.text)


def _price(result: Preview) -> str:
    if result.is_cold:
        return tr("it has probably expired already, so this change is free now")
    cold = (
        tr("~{cold_tokens:,} tokens go cold once", cold_tokens=result.cold_tokens)
        if result.cold_tokens
        else tr("nothing goes cold")
    )
    if result.cold_cost:
        cold = tr("{cold} ({cost})", cold=cold, cost=money(result.cold_cost, result.currency))
    if result.payback_requests:
        return tr(
            "{cold}, earned back after about {requests}",
            cold=cold,
            requests=counted(result.payback_requests, "request"),
        )
    return cold
