"""Remove what is recognised as noise, and nothing else. No I/O.

A recogniser is a file here with a `find`, and a row in the table below. It yields a `Noise` for each line that can go.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from dshd.router.draft import Draft
from dshd.router.noise import bars, encoded, minified, passing_tests, redraws, repeats, steps, vendored
from dshd.router.noise.found import Noise
from dshd.router.output import Output
from dshd.router.rewrite.paths import file_of_match
from dshd.router.signals import FAILURE

MIN_CHARS = 600  # Below this, no cut could save enough.


class Recogniser(NamedTuple):
    find: Callable[[Output], Iterable[Noise]]
    in_runs: bool = True
    in_searches: bool = False  # Lines that the model searched for are not noise, whatever they say.
    among_tests: bool = False  # What a test printed stays, whatever it looks like.
    before_tests: bool = True


RECOGNISERS = (
    Recogniser(passing_tests.find, among_tests=True),
    Recogniser(redraws.find),
    Recogniser(bars.find),
    Recogniser(steps.find),
    Recogniser(repeats.find, before_tests=False),
    Recogniser(encoded.find),
    Recogniser(vendored.find, in_runs=False, in_searches=True),
    Recogniser(minified.find, in_searches=True),
)


def remove_noise(draft: Draft, output: Output) -> None:
    if len(output.text) < MIN_CHARS:
        return
    doomed: dict[int, str | None] = {}
    for noise in _recognised(output):
        if not draft.free[noise.at] or noise.at in doomed:
            continue
        if noise.kept is not None:
            draft.clip_line(noise.at, noise.kept, noise.noun or "characters")
        elif noise.is_match or not FAILURE.search(output.plain[noise.at]):
            doomed[noise.at] = noise.noun
    blank = [
        at for at in draft.free_indexes() if not output.plain[at].strip() and at - 1 in doomed and at + 1 in doomed
    ]
    draft.cut(doomed | dict.fromkeys(blank))


def _recognised(output: Output) -> Iterable[Noise]:
    is_search = output.purpose.kind == "search"
    is_run = not is_search or output.purpose.runs_more
    first_test = passing_tests.first_test(output) if is_run else None
    for recogniser in RECOGNISERS:
        if is_search and recogniser.in_searches:
            yield from recogniser.find(output)
        elif is_run and recogniser.in_runs and (first_test is None or recogniser.before_tests):
            for noise in recogniser.find(output):
                printed_by_a_test = first_test is not None and noise.at > first_test and not recogniser.among_tests
                if not (printed_by_a_test or (is_search and file_of_match(output.plain[noise.at]))):
                    yield noise
