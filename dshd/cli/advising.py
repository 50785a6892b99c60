"""`advise`."""

from dshd.base.language import tr
from dshd.base.text import money
from dshd.cli.run import Run, say
from dshd.explain.messages import Advise


def advise(run: Run) -> None:
    result = run.ask(Advise(run.args.since))
    if run.emit_json(result):
        return
    bill, saving = money(result.cost, result.currency), sum(finding.saving for finding in result.advice)
    if not result.cost:
        say(tr("No request with a price is logged for that period, so there is nothing to advise."))
    elif saving:
        amount, share = money(saving, result.currency), saving / result.cost
        say(
            tr(
                "Of {bill}, these changes would have saved {amount} ({share:.0%}).",
                bill=bill,
                amount=amount,
                share=share,
            )
        )
    else:
        say(tr("Of {bill}, dshd finds no waste that comes to 2% or more.", bill=bill))
    for number, finding in enumerate(result.advice, 1):
        figures = {"number": number, "amount": money(finding.at_stake, result.currency), "share": finding.share}
        if finding.saving:
            say(tr("\n{number}. {amount} to save ({share:.0%} of the bill)", **figures))
        else:
            say(tr("\n{number}. {amount} spent ({share:.0%} of the bill)", **figures))
        say(finding.evidence)
        say(f"-> {finding.action}")
