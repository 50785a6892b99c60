"""Lines that say no more than that a test ran and passed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from dshd.router.noise.found import FIGURE, MAX_LINE_CHARS, Noise
from dshd.router.output import Output

TIME = r"(?:\s*(?:[(\[][\d.<% ]+(?:[mµn]?s|sec)?\s*[)\]]|[\d.]+ ?(?:[mµ]?s|sec)\b))*"
PASS_FIRST = re.compile(
    r"\s*(?:[✓✔√] |\(pass\) |ok \d+ |ok \s*\S+\s+(?:[\d.]+s|\(cached\))$|--- PASS: "
    r"|(?:\[gw\d+\] \[ *\d+%\] )?PASS(?:ED)?:? "
    r"|Passed \S|\[\s*(?:OK|PASS(?:ED)?|\+)\s*\] (?!\d+ tests?\.)|\?\s+\S+\s+\[no test files\])"
    r"|Test [Cc]ase '.+' passed|(?:\[INFO\] )?Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0, .* in \S+$"
)
PASS_LAST = re.compile(
    rf"(?: (?<![Nn][Oo][Tt] )(?:PASS(?:ED)?|OK|\[(?:OK|PASS(?:ED)?)\]|[✓✔])"
    rf"|\.\.\.\s*(?:ok|OK|[Pp]assed)|通(?<![不未没]通)过){TIME}\s*$"
)
DOTS = re.compile(r"(?:\S+ )?\.+\s*(?:\[\s*\d+%\]|\d+ / \d+ \(\s*\d+%\))\s*$|\.{20,}$")
# What a runner says before a test, or around its verdict.
ANNOUNCEMENT = re.compile(
    r"\s*(?:=== (?:RUN|PAUSE|CONT|NAME) |\[ RUN +\] |Start +\d+: |# Subtest: |Test [Cc]ase '.+' started|\S+::\S+\s*$"
    r"|(?:---|\.\.\.|duration_ms: [\d.]+|type: '\w+')$|\[-{10}\] |\[INFO\] Running \S+$)"
)
STARTED = re.compile(r"\s*(?:=== |\[ RUN|Start |\S+::|\[INFO\] Running)")
RUN_STARTS = re.compile(r"running \d+ tests?$|=+ test session starts| RUN +v\d|TAP version")
NOT_JUST_PASSED = re.compile(r"# (?:SKIP|TODO|skip|todo)|flaky|retry x\d|retried|coverage:")
# A tick alone could be any checklist's.
TEST_RUN = re.compile(
    r"test|spec\b|mocha|jest|\d (?:passed|passing|pass\b|examples|scenarios|checks)|^1\.\.\d|用例|测试",
    re.IGNORECASE | re.MULTILINE,
)
SUITE_TITLE = re.compile(r"\s+[^\d=:]+$")
SLOW = re.compile(r"\b(?:[5-9]\d{3}|\d{5,})(?:\.\d+)? ?ms|(?<![\d.])(?:[5-9]|\d{2,})(?:\.\d+)? ?s(?:ec)?\b")
MIN_TESTS = 5


def is_pass(text: str) -> bool:
    return len(text) < MAX_LINE_CHARS and bool(PASS_FIRST.match(text) or PASS_LAST.search(text, 1))


def _is_test_run(output: Output) -> bool:
    return bool(TEST_RUN.search(f"{output.command}\n{output.text[:1000]}\n{output.text[-1000:]}"))


def first_test(output: Output) -> int | None:
    """The line on which the first test starts or passes, if any passes."""
    texts = output.unlabelled if _is_test_run(output) else []
    if (
        first := next((at for at, text in enumerate(texts) if text in ("PASSED", "ok") or is_pass(text)), None)
    ) is None:
        return None
    return next((at for at in range(first) if ANNOUNCEMENT.match(texts[at]) or RUN_STARTS.match(texts[at])), first)


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    texts = output.unlabelled
    found: dict[int, str | None] = {}
    for at in lines if _is_test_run(output) else ():
        text = texts[at]
        if is_pass(text):
            if not (NOT_JUST_PASSED.search(text) or FIGURE.search(text) or at in output.rows):
                found[at] = "passing test"
        elif DOTS.match(text[:MAX_LINE_CHARS]):
            found[at] = "progress line"
    if len(found) < MIN_TESTS:
        return
    slow = {at for at in found if SLOW.search(texts[at])}
    needed = {max(found), *(slow if len(slow) * 20 < len(found) else ())}  # The last says how far the run got.
    passed = {word for at in found for word in texts[at].split()}
    for at, text in enumerate(texts):
        # A test that started and never passed may be the one that hangs.
        if at not in found and ANNOUNCEMENT.match(text) and (not STARTED.match(text) or text.split()[-1] in passed):
            found[at] = None
    filled = [at for at, text in enumerate(texts) if text.strip()]
    indents = {at: len(texts[at]) - len(texts[at].lstrip()) for at in filled}
    printed: set[int] = set()
    # A runner may name a test before or after what it printed, so the tests on both sides of other text stay.
    for above, below in pairwise(filled):
        if below - above == 1 and (above in found) != (below in found):
            test, other = (above, below) if above in found else (below, above)
            if not (texts[other].endswith(":") or _is_title(other, texts, indents)):
                printed |= {other} if found.get(other - 1) and indents[other] < indents[test] else set()
                needed |= {test} if found[test] or (test < other and STARTED.match(texts[test])) else set()
    needed |= _headings([at for at in filled if at not in printed], indents, found, texts, needed)
    yield from (Noise(at, noun) for at, noun in found.items() if at not in needed)


def _is_title(at: int, texts: list[str], indents: dict[int, int]) -> bool:
    return indents.get(at + 1, 0) > indents[at] and bool(SUITE_TITLE.match(texts[at]))


def _headings(
    filled: list[int], indents: dict[int, int], found: dict[int, str | None], texts: list[str], kept: set[int]
) -> set[int]:
    """The lines that something kept is indented under. The title of a suite with nothing left joins `found`."""
    needed: set[int] = set()
    kept_indent = 0  # Of the nearest kept line below, while no heading has closed over it.
    for at in reversed(filled):
        if indents[at] < kept_indent:
            needed.add(at)
            kept_indent = indents[at]
        elif at not in found or at in kept:
            if at not in found and at + 1 in found and _is_title(at, texts, indents):
                found[at] = None
            else:
                kept_indent = indents[at]
    return needed
