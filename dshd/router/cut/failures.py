"""What belongs to a failure besides the line that reports it: the test's name, its output and the values. No I/O."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator

from dshd.router.signals import FAILURE

CONTEXT_BEFORE = 2
CONTEXT_AFTER = 8
LONG_CONTEXT = 30
ERRORS_WITH_LONG_CONTEXT = 3  # A diff or a stack can run long, but later failures are often more of the same.
JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]')


def context_of(errors: set[int], candidates: dict[int, str]) -> set[int]:
    """The lines around each error. A line that is no candidate, such as a passing test, ends them."""
    context: set[int] = set()
    for rank, error in enumerate(sorted(errors)):
        context.update(range(_start_of(error, errors, candidates), error))
        after = LONG_CONTEXT if rank < ERRORS_WITH_LONG_CONTEXT else CONTEXT_AFTER
        for at in range(error + 1, error + after + 1):
            if at not in candidates or at in errors:
                break
            context.add(at)
    return context


def _start_of(error: int, errors: Container[int], candidates: dict[int, str]) -> int:
    """Many runners print a test's output before its verdict, and JSON has the name before the error."""
    for at in range(error - 1, max(-1, error - LONG_CONTEXT - 1), -1):
        if at in errors:
            break
        if at not in candidates or candidates[at].strip() == "{":
            return min(at + 1, error - CONTEXT_BEFORE)
    return error - CONTEXT_BEFORE


def stretches_to_keep(line: str, window: int, max_record: int) -> list[tuple[int, int]]:
    """In a line that holds a whole log: what surrounds each failure, and in minified JSON the list item that has it."""
    starts = [failure.start() for failure in FAILURE.finditer(line)]
    stretches = [(start - window // 4, start + window) for start in starts]
    if line.lstrip().startswith(("{", "[")):
        stretches += [
            (start, end)
            for start, end in _list_items(line)
            if end - start <= max_record and bisect_left(starts, start) < bisect_left(starts, end)
        ]
    return sorted(stretches)


def _list_items(text: str) -> Iterator[tuple[int, int]]:
    """Where each object that stands in a JSON list starts and ends."""
    opened: list[int] = []
    for token in JSON_TOKEN.finditer(text):
        if token[0] in "{[":
            opened.append(token.start())
        elif token[0] in "}]" and opened:
            start = opened.pop()
            if token[0] == "}" and opened and text[opened[-1]] == "[":
                yield start, token.end()
