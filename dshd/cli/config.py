"""`config`."""

from contextlib import suppress

from dshd.base.errors import DshdError
from dshd.base.language import sentence, tr
from dshd.cli.run import Run, say
from dshd.config import values
from dshd.config.messages import ShowConfig


def config(run: Run) -> None:
    name, typed = run.args.name, run.args.value
    if typed is not None:
        from dshd.config.editing import set_currency, set_value

        value = values.value_of(name, typed, _standing_tokens(run) if name == "ceiling" else 0)
        if name == "currency":
            set_currency(run.home, value)
        else:
            set_value(run.home, *values.PLACES[name], value)
    result = run.ask(ShowConfig())
    if run.emit_json(result):
        return
    ceiling = tr("{ceiling:,} tokens", ceiling=result.ceiling) if result.ceiling else tr("off")
    shown = {"ceiling": ceiling, "notes": tr("on") if result.notes else tr("off"), "currency": result.currency}
    shown["rate"] = f"$1 = ¥{result.rate:g}" if result.rate else tr("off")
    shown["loops"] = tr("stop after {times} times", times=result.loops) if result.loops else tr("off")
    shown["repeats"] = tr("cut a reply that repeats itself") if result.repeats else tr("off")
    for key in [name] if name else shown:
        say(f"{key}: {shown[key]}")
    for notice in result.notices:
        say(sentence(tr("in config.toml, {notice}", notice=notice)))
    for error in result.errors:
        say(tr("Broken, so its last good version holds: {message}", message=error.message))
    if not name:
        say(tr("These and further settings are in {file}.", file=result.file))


def _standing_tokens(run: Run) -> int:
    """What every request of the latest session holds. 0 if there is none to go by."""
    from dshd.scalpel.messages import ShowTurns

    with suppress(DshdError):
        overhead = run.ask(ShowTurns("latest")).overhead
        return overhead.tool_schemas + overhead.instructions
    return 0
