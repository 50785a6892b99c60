"""PowerShell's text as pipelines of commands. It reads what models write, and accepts whatever else it is given."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

MAX_DEPTH = 20
MAX_TOKENS = 5000
TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]+|`\r?\n|<\#.*?(?:\#>|\Z)|\#[^\n]*)
    |(?P<here>@(?P<quote>['"])[ \t]*\r?\n.*?(?:\n(?P=quote)@|\Z))
    |(?P<redirect>[1-6*]?>>?(?:&[12])?)
    |(?P<end>&&|\|\||[;\n])
    |(?P<pipe>\|\s*)
    |(?P<open>[$@]?[({])
    |(?P<close>[)}])
    |(?P<word>[,&]|(?<=[\w\]}\s])[-+]?=(?!\S*\w=)|\$[\w:]+(?=[-+]?=)
        |(?:'(?:[^']|'')*+'?|"(?:[^"`]|`.|"")*+"?|`[^\r\n]|\$\{[^}]*\}|[^\s'"`;|(){},&])++|.)""",
    re.VERBOSE | re.DOTALL,
)
PART = re.compile(
    r"""'(?P<single>(?:[^']|'')*+)'?|"(?P<double>(?:[^"`]|`.|"")*+)"?|(?P<bare>(?:`.|[^'"])+)""", re.DOTALL
)
ESCAPE_OR_VARIABLE = re.compile(r'`(.)|"(")|\$\{([^}]*)\}|\$(\w+(?::\w+)?|\()', re.DOTALL)
UNKNOWN = "\0"  # Stands for a value that only running the command would tell.


@dataclass(slots=True)
class Word:
    text: str  # Without quotes, and with the variables that are known filled in.
    is_quoted: bool = False
    inside: "list[Pipeline]" = field(default_factory=list)  # For a word in brackets.

    def says(self, *texts: str) -> bool:
        return not self.is_quoted and self.text in texts


@dataclass(slots=True)
class Command:
    words: list[Word] = field(default_factory=list)
    redirects: list[tuple[str, Word]] = field(default_factory=list)


Pipeline = list[Command]


def parse(text: str) -> list[Pipeline]:
    tokens = (token for token, _ in zip(TOKEN.finditer(text), range(MAX_TOKENS), strict=False) if not token["skip"])
    return _pipelines(tokens, {}, 0)


def _pipelines(tokens: Iterator[re.Match[str]], variables: dict[str, str], depth: int) -> list[Pipeline]:
    """Up to the bracket that closes them."""
    pipelines, redirect = [[Command()]], ""
    for token in tokens:
        if token["close"] and depth:
            break
        if token["end"]:
            _assign(pipelines[-1], variables)
            pipelines.append([Command()])
        elif token["pipe"]:
            pipelines[-1].append(Command())
        elif token["redirect"]:
            redirect = "" if "&" in token[0] else token[0]
        else:
            opens = token["open"] and depth < MAX_DEPTH
            word = Word(UNKNOWN, inside=_pipelines(tokens, variables, depth + 1)) if opens else _word(token, variables)
            command = pipelines[-1][-1]
            if redirect:
                command.redirects.append((redirect, word))
            else:
                command.words.append(word)
            redirect = ""
    _assign(pipelines[-1], variables)
    return [filled for pipeline in pipelines if (filled := [command for command in pipeline if command.words])]


def _assign(pipeline: Pipeline, variables: dict[str, str]) -> None:
    """Leaves only the right side of an assignment, and nothing if that is a plain text."""
    words = pipeline[0].words
    if len(words) > 2 and words[1].says("=", "+="):
        is_plain = len(pipeline) == 1 and len(words) == 3 and words[2].is_quoted
        variables[words[0].text.lower()] = words[2].text if is_plain and words[1].says("=") else UNKNOWN
        del words[: 3 if is_plain else 2]


def _word(token: re.Match[str], variables: dict[str, str]) -> Word:
    def expanded(found: re.Match[str]) -> str:
        return found[1] or found[2] or variables.get(f"${found[3] or found[4]}".lower(), UNKNOWN)

    text = token[0]
    if token["here"]:
        return Word(UNKNOWN, is_quoted=True)
    if text[0] == "$" and re.match(r"[ \t]*\+?=", token.string[token.end() : token.end() + 40]):
        return Word(text)
    parts = (
        ESCAPE_OR_VARIABLE.sub(expanded, part["double"] or part["bare"] or "")
        if part["single"] is None
        else part["single"].replace("''", "'")
        for part in PART.finditer(text)
    )
    return Word("".join(parts), text[0] in "'\"")
