"""Show only every twentieth line number of a file view."""

from dshd.router.draft import Draft
from dshd.router.lines import MARK, SHELL_NUMBER
from dshd.sessions.results import HOST_LINE, READ_NUMBER

NUMBER_EVERY = 20


def thin_line_numbers(draft: Draft) -> None:
    """A number stays after a gap, and on a line whose own text could be taken for a number, a marker or the wrapper."""
    bodies, numbers, free = draft.lines.bodies, draft.lines.numbers, draft.free
    for at in draft.free_indexes():
        follows = at > 0 and free[at - 1] and numbers[at - 1] and numbers[at] == numbers[at - 1] + 1
        body = bodies[at]
        misleads = READ_NUMBER.match(body) or SHELL_NUMBER.match(body) or HOST_LINE.match(body) or body.startswith(MARK)
        if follows and numbers[at] % NUMBER_EVERY and not misleads:
            draft.shown[at] = body
            draft.thinned = True
