"""A logged result as its tool gave it."""

from dshd.router.lines import is_short_form
from dshd.sessions.calls import Result
from dshd.store.originals import Originals
from dshd.store.receipts import receipt_key


def unshortened(result: Result, originals: Originals) -> Result:
    """A second failure may have been folded into a pointer to the first, and so look like something else."""
    receipt = originals.receipt(receipt_key(result.call, result.text)) if is_short_form(result.text) else None
    return Result(result.message, result.call, (receipt and originals.original(receipt.original)) or result.text)
