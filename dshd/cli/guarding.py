"""`limit`, `allow` and `later`."""

from dshd.base.errors import DshdError
from dshd.base.language import listed, sentence, tr, voice
from dshd.base.text import money
from dshd.cli.run import Run, say, warn
from dshd.config.messages import ShowConfig
from dshd.guard import editing
from dshd.guard.amounts import LIMIT_NAMES, amount_in, clock_time, in_words
from dshd.guard.messages import Amount, Limits, PreviewAllow, ShowLimits
from dshd.install.messages import ShowStatus

OFF = ("off", "关", "关闭")
SPANS = {"session": tr("A session with its subagents"), "hour": tr("The last hour"), "day": tr("Today")}


def limit(run: Run) -> None:
    kind, typed = run.args.kind, " ".join(run.args.amount)
    if kind:
        editing.set_limit(run.home, kind, None if typed.lower() in OFF else _amount(run, typed))
    result = _limits(run, run.args.session, suggest=True)
    if kind and result.limits[kind]:
        _warn_of_gaps(run, result)
    if run.emit_json(result):
        return
    for name, span in SPANS.items():
        say(_line(span, result, name))
    if not any(result.limits.values()):
        amount = result.suggested["day"]
        say(
            tr(
                "`{dshd} limit day {amount:g}` sets one. The suggestions come from your last 30 days.",
                amount=amount.amount,
            )
        )
    elif kind:
        say(tr("At a limit, no further request goes out until you allow it. A model with no price cannot be limited."))


def _limits(run: Run, session: str | None, *, suggest: bool = False) -> Limits:
    """Inside DSH, a session has no log before its first message."""
    try:
        return run.ask(ShowLimits(session, suggest))
    except DshdError as error:
        if error.code != "unknown-session" or not voice.get().in_dsh:
            raise
    result = run.ask(ShowLimits(None, suggest))
    result.session_id = session
    return result


def _amount(run: Run, typed: str) -> Amount:
    return amount_in(typed, "CNY" if run.ask(ShowConfig()).currency == "CNY" else "USD")


def _line(span: str, result: Limits, kind: str) -> str:
    amount, suggested = result.limits[kind], result.suggested[kind]
    if amount is None:
        state = tr("no limit ({amount} suggested)", amount=in_words(suggested.amount, suggested.currency))
    else:
        state = tr("limit {amount}", amount=in_words(amount.amount, amount.currency))
    parts = [state]
    if kind in result.spent:
        parts.append(
            tr("spent {amount}", amount=money(result.spent[kind], amount.currency if amount else result.currency))
        )
    if any(reading.kind == kind and reading.is_reached for reading in result.readings):
        parts.append(tr("reached"))
    return tr("{name}: {line}", name=span, line=listed(parts))


def in_short(result: Limits) -> str:
    """For the overview."""
    limits = [
        tr("{name} is {amount}", name=LIMIT_NAMES[kind], amount=in_words(amount.amount, amount.currency))
        for kind, amount in result.limits.items()
        if amount
    ]
    reached = [LIMIT_NAMES[reading.kind] for reading in result.readings if reading.is_reached]
    if reached:
        return tr("Requests are stopped by {limits}; see `{dshd} limit`.", limits=listed(reached, with_and=True))
    return sentence(listed(limits)) if limits else tr("No spending limit is set; `{dshd} limit` suggests some.")


def _warn_of_gaps(run: Run, result: Limits) -> None:
    if result.unpriced_models:
        warn(
            tr(
                "Warning: the limit cannot count {models}, which you use, as there is no price in its currency. "
                "Give a price or a rate in config.toml.",
                models=listed(result.unpriced_models),
            )
        )
    if not run.home.installation.exists():
        warn(tr("Warning: no limit holds until dshd is set up; run `dshd setup`."))
    elif obstacle := run.ask(ShowStatus()).obstacle:
        warn(
            tr(
                "Warning: the limit may not hold, as {message}. To mend that, {fix}.",
                message=obstacle.message,
                fix=obstacle.fix,
            )
        )


def allow(run: Run) -> None:
    typed = " ".join(run.args.amount)
    lifted = run.ask(PreviewAllow(run.args.session, _amount(run, typed) if run.args.amount else None))
    kinds = [*lifted.amounts, *(["loop"] if lifted.loops else []), *(["later"] if lifted.is_held else [])]
    if kinds:
        editing.lift(run.home, lifted)
    if run.emit_json(lifted, lifted=kinds):
        return
    for kind, more in lifted.amounts.items():
        amount = in_words(more.amount, more.currency)
        say(tr("This session may spend another {amount} past {limit}.", amount=amount, limit=LIMIT_NAMES[kind]))
    if lifted.loops:
        say(tr("The loop may go on for as many rounds again."))
    if lifted.is_held:
        say(tr("The session is no longer held."))
    say(
        tr("A turn that is waiting goes on by itself. After one that has ended, send a message.")
        if kinds
        else tr("Nothing is stopping this session, so nothing has changed.")
    )


def later(run: Run) -> None:
    result = _limits(run, run.args.session)
    if not (run.args.off or result.has_peak_prices):
        message = tr("this session's model costs the same at every hour, so there is nothing to wait for")
        raise DshdError(message, code="no-peak-prices")
    until = result.off_peak_at if result.is_peak and not run.args.off else None
    if until or result.held_until:
        editing.hold(run.home, str(result.session_id), until)
    if run.emit_json({"sessionId": result.session_id, "until": until}):
        return
    if until:
        say(tr("This session's requests wait until {time}, when off-peak begins.", time=clock_time(until)))
        say(tr("Send your message now, and leave DSH running. `{dshd} later{SESSION} --off` goes on at once."))
    elif run.args.off:
        say(tr("The session is no longer held.") if result.held_until else tr("The session was not held."))
    else:
        say(tr("It is off-peak now, so there is nothing to wait for."))
