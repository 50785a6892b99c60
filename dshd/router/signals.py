"""What a line says about itself, in English and Chinese: that something went wrong, or that it is source code."""

import re
from collections.abc import Iterator

PIECE_CHARS = 2000


class Signal:
    """A pattern that takes a very long line in pieces, as one search holds up every thread while it runs."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._compiled = re.compile(pattern, re.ASCII)

    def search(self, text: str) -> re.Match[str] | None:
        return self._compiled.search(text) if len(text) <= PIECE_CHARS else next(self.finditer(text), None)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        for start in range(0, len(text), PIECE_CHARS):
            yield from self._compiled.finditer(text, start, start + PIECE_CHARS + 100)


ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

# The line itself reports a failure. It is never cut.
ERROR = Signal(
    r"^\s*(?:E  |not ok\b|[✗✘✕×❌●]|--- FAIL|\d+:\d+\s+error\b)"
    r"|\b(?:FAIL|ERR(?:OR|!)|FATAL|PANIC|CRITICAL|Traceback|panic|fatal|Failed\b)"
    r"|(?:Error|Exception|[Aa]ssertion\w{0,12})(?::|\b \[)|[(\[]fail(?:ed)?[)\]]"
    r'|\berror\b(?!": ?(?:null|false|""))[^\n:]{0,16}:'
    r"|Segmentation fault|错误[:：]|异常[:：]|失败"
    # PowerShell starts with the name of the cmdlet, or of the kind of error, and need not use any of those words.
    r"|^(?:Add|Convert\w*|Copy|Expand|Export|Get|Import|Invoke|Join|Move|New|Out|Remove|Rename|Resolve|Select|Set"
    r"|Start|Stop|Test|Write)-(?!Cookie)[A-Z]\w+ ?: |^(?:Invalid(?:Argument|Operation)|OperationStopped): "
    r"|^Line \|$|^\S+ ?: (?:The term '.+' is not recognized|无法将)|^ +\+ (?:CategoryInfo|FullyQualifiedErrorId) +: "
)

# An error, or a JSON field that reports it.
FAILURE = Signal(ERROR.pattern + r'|": ?"(?:fail(?:ed|ure)?|error)"')

# The line may be about a failure. Matched against lower case.
TROUBLE = re.compile(
    r"fail|error|exception|assert|expect|mismatch|wrong|denied|refused|cannot|can't|could not|unable|not found"
    r"|no such|undefined|invalid|missing|timed? ?out|abort|crash|killed|\bgot\b|\bwant|\bactual|received|\bbad\b"
    r"|错误|异常|报错|断言|预期|期望|实际|不通过|未通过|无法|超时"
)

# A level above routine.
WARNING = re.compile(r"\bwarn|deprecat|\bnotice\b|警告")

CODE = re.compile(
    r"(?![\s\d>]*[|│])"  # Code in a gutter is quoted by a diagnostic.
    r"\s*(?:(?:async )?def |class \w|return\b|(?:import|package|use) [\w{*\"'(]|from \S+ import "
    r"|func |(?:pub )?fn |#include"
    r"|(?:export|const|let|var|function|public|private|static) |(?:el)?if .*[:{]$|for .*[:{]$|(?:else|try)\b.*[:{]$"
    r"|[\w.\[\]]+ [-+:]?= \S|[\w.]+\(.*\);?$|[^\"]*(?:;|\) ?\{)$)"
)
SAMPLED_LINES = 200


def is_source(lines: list[str]) -> bool:
    """Whatever printed it, an edit may quote this."""
    sample = [line for line in lines[:: len(lines) // SAMPLED_LINES + 1] if len(line.strip()) > 3]
    return len(sample) >= 10 and 3 * sum(bool(CODE.match(line[:200].rstrip())) for line in sample) > len(sample)


def without_colour(line: str) -> str:
    return ANSI.sub("", line) if "\x1b" in line else line
