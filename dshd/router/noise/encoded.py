"""Base64 and the like, in one long line or wrapped over many."""

import re
from collections.abc import Iterator

from dshd.router.noise.found import Noise, inside_runs, is_dense
from dshd.router.output import Output

LONG_RUN = re.compile(r"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{3000,}")  # Longer than a key or token that might be copied.
WRAPPED = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{12})?")
ASKED_FOR = re.compile(r"\b(?:base64|b64encode|xxd|openssl|gpg|ssh-keygen|tobase64string|certutil)\b")
MIN_WRAPPED_LINES = 60  # A certificate or a key is shorter.
KEPT_CHARS = 40


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    if ASKED_FOR.search(output.command):
        return
    for at in lines:
        line = output.lines.raw[at]
        if is_dense(line, 3000) and (runs := [run.span() for run in LONG_RUN.finditer(line)]):
            edges = [0, *(edge for start, end in runs for edge in (start + KEPT_CHARS, end - KEPT_CHARS)), len(line)]
            yield Noise(at, "encoded characters", list(zip(edges[::2], edges[1::2], strict=True)))
    wrapped = {at: len(text) for at in lines if len(text := output.plain[at]) <= 76 and WRAPPED.fullmatch(text)}
    if len(wrapped) >= MIN_WRAPPED_LINES:
        yield from (Noise(at, "encoded line") for at in inside_runs(wrapped))
