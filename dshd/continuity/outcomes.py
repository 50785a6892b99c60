"""Which of a session's commands still fail, and which check last passed. No I/O."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from dshd.continuity.prose import cut
from dshd.continuity.secrets import SECRET_NAME, redact, secrets_in
from dshd.router.lines import MARK
from dshd.router.signals import ERROR, TROUBLE, without_colour
from dshd.sessions.results import STDERR_LINE, output_before_status
from dshd.shell.checks import Check, Sight, checks_in
from dshd.shell.outline import outline

COMMAND_CHARS = 120
ERROR_CHARS = 200
LINES_READ = 1000  # From each end of the output.
MAX_FAILURES = 3
LAST_COMMANDS = 2  # A command that is no check matters only if the work stopped at it.
SAYS_FAILED = re.compile(
    r"\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^[ \t]*(?:--- )?FAIL(?:ED)?\b|\berror(?: TS\d+|\[E\d+\])"
    r"|^Traceback |^npm (?:ERR!|error)|command not found|No module named|^Build FAILED",
    re.MULTILINE,
)
SAYS_PASSED = re.compile(
    r"\b\d+ pass(?:ed|ing)?\b|^(?:ok|OK|PASS)\b|All checks passed|\bSuccess|\b0 issues", re.MULTILINE
)
# A runner prints these last, so they hold for the whole run.
SUMS_UP_A_PASS = re.compile(
    r"\b\d+ passed\b.* in \d[\d.]*s|^Tests?:? +\d+ passed|All checks passed|^Success: no issues", re.MULTILINE
)
# How compilers and linters name a fault. A test may log in the same form.
DIAGNOSTIC = re.compile(r"^\S+\.\w+[:(]\d+(?:[:,]\d+)?\)?(?::| -) (?!in |note|[Ww]arning|info)\S", re.MULTILINE)
# The most telling first: the error itself, a place with a message, the name of what failed.
ERROR_LINES = tuple(
    map(
        re.compile,
        (
            r"^FAILED \S+ - .*[^.]$",
            r"^(?:E +)?(?:[\w.]*(?:Error|Exception)(?: \[\w+\])?|panic|error(?:\[\w+\])?|fatal): +\S|^E +assert ",
            r"^\S+\.\w+[:(]\d+(?:[:,]\d+)?\)?(?::| -) (?!in |note|[Ww]arning)\S+ ",
            r"^(?:--- )?FAIL(?:ED)?:? +\S",
        ),
    )
)


class Ran(NamedTuple):
    shell: str
    command: str
    folder: str
    status: int | str
    output: str


class Outcomes(NamedTuple):
    failing: list[str]  # The latest first.
    passed: str


def outcomes_of(commands: Iterable[Ran], cwd: str | None, known: Collection[str]) -> Outcomes:
    """`commands` come latest first."""
    passed: list[Check] = []
    unsure: list[Check] = []  # Neither an older pass nor an older failure still holds for these.
    failed: dict[Check, str] = {}
    for age, ran in enumerate(commands):
        verdicts = list(_verdicts(ran, cwd))
        for check, has_passed in reversed(verdicts):
            if has_passed is None:
                unsure.append(check)
            elif any(later.covers(check) for later in unsure):
                continue
            elif has_passed:
                passed.append(check)
            elif (check.kind or age < LAST_COMMANDS) and not any(later.covers(check) for later in (*passed, *failed)):
                failed[check] = _failure(check, ran, {*known, *secrets_in(ran.command)})
    good = (check for check in passed if check.kind and not any(other.covers(check) for other in failed))
    best = min(good, key=lambda check: check.kind != "test", default=None)
    return Outcomes(list(failed.values())[:MAX_FAILURES], _spelt(best, known) if best else "")


def _verdicts(ran: Ran, cwd: str | None) -> Iterator[tuple[Check, bool | None]]:
    """None where the command does not show it. Of several in one command, any may have failed, so all are named."""
    found, output = list(checks_in(ran.shell, ran.command, cwd, ran.folder)), without_colour(ran.output)
    if not ran.status and all(sight.status for _, sight in found):
        yield from ((check, True) for check, _ in found)
        return
    checks = [(check, sight) for check, sight in found if check.kind] or found[-1:]
    says_failed = any(_says_failed(check, output) for check, _ in checks)
    blamed = [check for check, sight in checks if says_failed or (ran.status and (sight.status or ran.status != 1))]
    if blamed and (says_failed or blamed[-1] == found[-1][0] or not SAYS_PASSED.search(output)):
        yield blamed[-1]._replace(words=_chained(blamed)), False
    elif blamed:
        yield found[-1][0], False
    else:
        yield from ((check, _shows_a_pass(sight, output) or None) for check, sight in checks)


def _says_failed(check: Check, output: str) -> bool:
    return bool(check.kind and (SAYS_FAILED.search(output) or (check.kind != "test" and DIAGNOSTIC.search(output))))


def _shows_a_pass(sight: Sight, output: str) -> bool:
    return sight.status or bool(SUMS_UP_A_PASS.search(output) or (sight.last_lines and SAYS_PASSED.search(output)))


def _chained(checks: list[Check]) -> tuple[str, ...]:
    return tuple(word for check in checks for word in ("&&", *check.words))[1:]


def _spelt(check: Check, known: Collection[str]) -> str:
    command = " ".join(word if re.fullmatch(r"&&|[^\s;|&'\"]+", word) else shlex.quote(word) for word in check.words)
    return cut(redact(outline(command, SECRET_NAME), known), COMMAND_CHARS)


def _failure(check: Check, ran: Ran, known: Collection[str]) -> str:
    ending = f"exit {ran.status}" if isinstance(ran.status, int) else ran.status
    status = f" ({ending})" if ran.status else ""
    line = cut(redact(error_line(ran.output), known), ERROR_CHARS)
    return f"{_spelt(check, known)}{status}" + (f": {line}" if line else "")


def error_line(output: str) -> str:
    lines = output_before_status(without_colour(output)).split("\n")
    lines = lines if len(lines) <= 2 * LINES_READ else lines[:LINES_READ] + lines[-LINES_READ:]
    lines = [line.strip() for line in lines if any(map(str.isalnum, line)) and not line.startswith((MARK, STDERR_LINE))]
    telling = (line for pattern in ERROR_LINES for line in lines if pattern.search(line))
    if line := next(chain(telling, filter(ERROR.search, lines)), None):
        return line.removeprefix("E ").strip("=- ")
    return next((line for line in reversed(lines) if TROUBLE.search(line.lower())), lines[-1] if lines else "")
