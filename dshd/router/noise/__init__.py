"""Remove what is recognised as noise, and nothing else. No I/O.

A recogniser is a file here with a `find`, and a row in the table below. It yields a `Noise` for each line that can go.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dshd.router.draft import Draft
from dshd.router.noise import bars, encoded, minified, msbuild, passing_tests, redraws, repeats, steps, winget
from dshd.router.noise.found import Noise
from dshd.router.output import Output
from dshd.router.rewrite.paths import file_of_match
from dshd.router.signals import FAILURE

MIN_CHARS = 600  # Below this, no cut could save enough.
SAYS_DRY_RUN = re.compile(r"\bdry[ -]run\b|\bwhat if:|\bsimulat(?:ion|ing)\b|试运行|预演", re.IGNORECASE)


class Recogniser(NamedTuple):
    find: Callable[[Output, list[int]], Iterable[Noise]]  # Given the lines that are its to judge.
    in_searches: bool = False  # Lines that the model searched for are not noise, whatever they say.
    among_tests: bool = False  # What a test printed stays, whatever it looks like.
    before_tests: bool = True


RECOGNISERS = (
    Recogniser(passing_tests.find, among_tests=True),
    Recogniser(redraws.find),
    Recogniser(msbuild.find),
    Recogniser(winget.find),
    Recogniser(steps.find),
    Recogniser(bars.find),
    Recogniser(repeats.find, before_tests=False),
    Recogniser(encoded.find),
    Recogniser(minified.find, in_searches=True),
)


def remove_noise(draft: Draft, output: Output) -> None:
    if len(output.text) < MIN_CHARS or _is_dry_run(output):
        return
    doomed: dict[int, str | None] = {}
    for recogniser, lines in _scopes(output):
        for noise in recogniser.find(output, [at for at in lines if draft.free[at] and at not in doomed]):
            if noise.kept is not None:
                draft.clip_line(noise.at, noise.kept, noise.noun or "characters")
            elif draft.free[noise.at] and not FAILURE.search(output.plain[noise.at]):
                doomed[noise.at] = noise.noun
    blank = [
        at for at in draft.free_indexes() if not output.plain[at].strip() and at - 1 in doomed and at + 1 in doomed
    ]
    draft.cut(doomed | dict.fromkeys(blank))


def _is_dry_run(output: Output) -> bool:
    """A dry run is made to read its steps."""
    return output.purpose.is_dry_run or bool(SAYS_DRY_RUN.search(f"{output.text[:300]}\n{output.text[-300:]}"))


def _scopes(output: Output) -> Iterator[tuple[Recogniser, list[int]]]:
    every, is_search = list(range(len(output.lines))), output.purpose.kind == "search"
    of_runs = (
        every
        if not is_search
        else [at for at in every if not file_of_match(output.plain[at])] * output.purpose.runs_more
    )
    first_test = passing_tests.first_test(output) if of_runs else None
    for recogniser in RECOGNISERS:
        if is_search and recogniser.in_searches:
            yield recogniser, every
        elif of_runs and (first_test is None or recogniser.among_tests):
            yield recogniser, of_runs
        elif first_test and recogniser.before_tests:
            yield recogniser, [at for at in of_runs if at < first_test]
