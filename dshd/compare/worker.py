"""One comparison, in a thread or in a process."""

from dshd.base import codec
from dshd.base.codec import Json


def compared(arguments: Json) -> Json:
    """Each row comes encoded by itself, as to take them all in at once would hold up the daemon's hooks."""
    from dshd.compare import table  # Its matcher is 8 MB that an idle daemon does not need.

    comparison = table.compare(**arguments)
    return comparison | {"rows": [codec.dumps(row) for row in comparison["rows"]]}
