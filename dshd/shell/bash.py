"""Bash's text as a row of simple commands. It reads what models write, and accepts whatever else it is given."""

import re
from dataclasses import dataclass, field

from dshd.shell.syntax import MAX_TOKENS, UNKNOWN

TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]+|\\\n|\#[^\n]*|\d?[<>]&[\d-]|\(\([^\n]*?\)\)|\[\[ [^\n]*? \]\])
    |(?P<redirect><<<|<<-?|[\d&]?>[>|]?|<)
    |(?P<end>&&|\|[|&]?|[;&\n()])
    |(?P<word>(?:'[^']*+'?|"(?:[^"\\$]++|\\.|\$\(cat\ <<-?\ ?['"]?(?P<tag>\w+)['"]?\n.*?\n\s*(?P=tag)\b|\$)*+"?
        |\$\((?:[^()]++|\([^()]*+\))*+\)|`[^`]*+`|\\.|[^\s'"\\;&|<>()$`]++|[$`\\])++)""",
    re.VERBOSE | re.DOTALL,
)
PART = re.compile(r"""'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?|((?:[^'"\\]++|\\.?)++)""", re.DOTALL)
SPECIAL = re.compile(r"""['"\\$`]""")
VARIABLE = r"\$\{?(\w+)\}?|[$`]"
IN_QUOTES, BARE = (re.compile(rf"\\({escaped})|{VARIABLE}", re.DOTALL) for escaped in (r'["\\$`]', "."))
ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
KEYWORDS = frozenset({"if", "then", "elif", "else", "do", "while", "until", "!", "{", "export"})


@dataclass(slots=True)
class Step:
    words: list[str] = field(default_factory=list)  # Without quotes, and with the variables that are known filled in.
    outputs: list[str] = field(default_factory=list)  # Where it is redirected to.
    document: str = ""  # What `<<` gives it.
    opens: int = 0  # Subshells that begin before it, less those that end.
    then: str = ""  # The operator after it.


def parse(text: str) -> list[Step]:
    steps, redirect, at = [Step()], "", 0
    variables: dict[str, str] = {}
    awaited: list[tuple[Step, str]] = []
    for _ in range(MAX_TOKENS):
        if not (token := TOKEN.match(text, at)):
            break
        step, at = steps[-1], token.end()
        kind = token.lastgroup
        if kind == "end":
            if step.words or step.outputs:
                step.then = token[0]
                step = Step()
                steps.append(step)
            step.opens += (token[0] == "(") - (token[0] == ")")
            while token[0] == "\n" and awaited:
                reader, tag = awaited.pop(0)
                end = re.compile(rf"^[ \t]*{re.escape(tag)}\r?$|\Z", re.MULTILINE).search(text, at)
                reader.document, at = (text[at : end.start()], end.end()) if end else ("", at)
        elif kind == "redirect":
            redirect = token[0]
        elif kind == "word":
            word = _word(token[0], variables)
            if ">" in redirect:
                step.outputs.append(word)
            elif redirect in ("<<", "<<-"):
                awaited.append((step, word))
            elif not step.words and (assigned := ASSIGNMENT.fullmatch(word)):
                variables[assigned[1]] = assigned[2]
            elif not redirect and (step.words or word not in KEYWORDS):
                step.words.append(word)
            redirect = ""
    return [step for step in steps if step.words or step.outputs]


def _word(text: str, variables: dict[str, str]) -> str:
    if not SPECIAL.search(text):
        return text

    def expanded(found: re.Match[str]) -> str:
        return found[1] or variables.get(found[2], UNKNOWN)

    return "".join(
        single or IN_QUOTES.sub(expanded, double) or BARE.sub(expanded, bare)
        for single, double, bare in PART.findall(text)
    )
