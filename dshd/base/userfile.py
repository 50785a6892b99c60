"""Files that people edit: read as they are really saved, and never trusted to be whole."""

import json
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from dshd.base.errors import DshdError
from dshd.base.language import tr
from dshd.base.messages import Breakage

MAX_COMMENTED_CHARS = 256 << 10  # So that the request after an edit does not wait for it.
STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?P<comment>/[/*])""", re.DOTALL)
LOOKALIKE = re.compile("[\u00a0\u200b\u3000“”‘’，：＝｛｝【】]")
JSON5_POSITION = re.compile(r"near (\d+)")
JSON5_TOKEN = re.compile(
    r""""(?:[^"\\]+|\\.)*+"|'(?:[^'\\]+|\\.)*+'|//[^\n\r]*|/\*.*?\*/|[{}:]|(?!\d)[\w$]+""", re.DOTALL
)
MAX_DEPTH = 50

T = TypeVar("T")


class ContentError(ValueError):
    """What a parser says about a file's text, before anyone knows the file's name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class BrokenFileError(DshdError):
    def __init__(self, path: Path, cause: str, line: int | None = None) -> None:
        where = tr("{path}, line {line}", path=path, line=line) if line else str(path)
        super().__init__(
            tr("{file}: {reason}", file=where, reason=cause),
            fix=tr("correct the file, or move it away"),
            code="broken-file",
        )
        self.details = Breakage(str(path), line, cause, self.message)


def parse_bytes(path: Path, data: bytes, parse: Callable[[str], T]) -> T:
    try:
        return parse(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise BrokenFileError(path, tr("not UTF-8; save it as UTF-8"), data.count(b"\n", 0, error.start) + 1) from error
    except ContentError as error:
        raise BrokenFileError(path, _with_lookalike_hint(error, data), error.line) from error
    except RecursionError:
        raise BrokenFileError(path, tr("nested too deeply")) from None


def _with_lookalike_hint(error: ContentError, data: bytes) -> str:
    """Word processors and Chinese input methods type characters that only look like syntax."""
    cause: str = error.args[0]
    found = error.line and LOOKALIKE.search(b"".join(data.split(b"\n")[error.line - 1 : error.line]).decode())
    if not found:
        return cause
    name = unicodedata.name(found[0]).lower()
    return tr("{cause} (that line has a {name}, which may be the cause)", cause=cause, name=name)


def parse_json(text: str) -> Any:
    """JSON, with comments and trailing commas allowed."""
    if not text.strip():
        raise ContentError(tr("the file is empty"), 1)  # Editors truncate before they write.
    try:
        return json.loads(text, object_pairs_hook=lambda pairs: _unique_keys(pairs, text))
    except json.JSONDecodeError as error:
        if len(text) > MAX_COMMENTED_CHARS:
            cause = tr(
                "{msg} (above {max_commented_chars:,} characters only plain JSON is read)",
                msg=error.msg,
                max_commented_chars=MAX_COMMENTED_CHARS,
            )
            raise ContentError(cause, error.lineno) from error
    return _parse_json5(text)


def _parse_json5(text: str) -> Any:
    import pyjson5

    try:
        document = pyjson5.decode(text, MAX_DEPTH)
    except pyjson5.Json5NestingTooDeep:
        raise ContentError(tr("nested too deeply")) from None
    except pyjson5.Json5DecoderException as error:
        near = JSON5_POSITION.search(error.message or "")
        position = max(0, int(near[1]) - 1) if near and not isinstance(error, pyjson5.Json5EOF) else len(text)
        found = text[position : position + 1]
        problem = tr("{found!r} is not expected there", found=found) if found else tr("it ends too soon")
        cause = tr("not valid JSON: {found}", found=problem)
        raise ContentError(cause, text.count("\n", 0, position) + 1) from error
    _refuse_repeated_keys(text)
    return document


def _refuse_repeated_keys(text: str) -> None:
    """The JSON5 reader has no hook for this. The text is known to be valid."""
    objects: list[list[tuple[str, None]]] = []
    last_word = ""
    for token in JSON5_TOKEN.findall(text):
        if token == "{":
            objects.append([])
        elif token == "}":
            _unique_keys(objects.pop(), text)
        elif token == ":":
            objects[-1].append((last_word.strip("\"'"), None))
        elif token[0] != "/":
            last_word = token


def _unique_keys(pairs: list[tuple[str, Any]], text: str) -> dict[str, Any]:
    """JSON readers keep the last of two equal keys, which would lose what the first one says."""
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise ContentError(tr("the key {key!r} appears twice in one object", key=key), line_of(text, key))
        result[key] = value
    return result


def has_comments(text: str) -> bool:
    return any(match["comment"] for match in STRING_OR_COMMENT.finditer(text))


def line_of(text: str, name: str) -> int | None:
    """The first line on which `name` stands as a whole key or string."""
    found = re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)
    return text.count("\n", 0, found.start()) + 1 if found else None
