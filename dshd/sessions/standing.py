"""The parts of the standing context, which every request carries, as DSH words them. No I/O."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from dshd.base import codec
from dshd.base.codec import Json
from dshd.sessions.calls import Result
from dshd.sessions.tools import server_of
from dshd.sessions.turns import Said

Kind = Literal["system", "instructions", "skills", "tools", "server"]

SERVER_SECTION = re.compile(r"^### MCP server: (.+)\n(?:(?!#{1,3} ).*\n?)*", re.MULTILINE)
INSTRUCTION_FILE = re.compile(r"^(?:Instructions|(?:Additional|Updated) instructions) from: (.+)$", re.MULTILINE)
SKILL_ENTRY = re.compile(r"^- `([^`\n]+)`:.*\n?", re.MULTILINE)
LOADED_SKILL = re.compile(r'<skill_content name="([^"]+)"')


class StandingPart(NamedTuple):
    kind: Kind
    name: str
    skill: str = ""  # Of one entry in the list of skills.


SYSTEM = StandingPart("system", "system")
SKILLS = StandingPart("skills", "skills")
OWN_TOOLS = StandingPart("tools", "tools")

Piece = tuple[StandingPart, str]


def pieces_of_text(kind: str, text: str) -> list[Piece]:
    """`kind` is the message's. The pieces add up to the text."""
    if kind == "skill-catalog":
        entries = [(SKILLS._replace(skill=found[1]), found.span()) for found in SKILL_ENTRY.finditer(text)]
        return list(_with_gaps(text, entries, SKILLS))
    files = list(INSTRUCTION_FILE.finditer(text)) if kind in ("agent-instructions", "plugin") else []
    if files:
        edges = [0, *(found.start() for found in files[1:]), len(text)]
        return [
            (StandingPart("instructions", found[1].strip()), text[edges[at] : edges[at + 1]])
            for at, found in enumerate(files)
        ]
    sections = [(StandingPart("server", found[1].strip()), found.span()) for found in SERVER_SECTION.finditer(text)]
    return list(_with_gaps(text, sections, SYSTEM))


def _with_gaps(text: str, found: list[tuple[StandingPart, tuple[int, int]]], rest: StandingPart) -> Iterator[Piece]:
    position = 0
    for part, (start, end) in [*found, (rest, (len(text), len(text)))]:
        if start > position:
            yield rest, text[position:start]
        if end > start:
            yield part, text[start:end]
        position = end


def pieces_of_schemas(schemas: list[Json]) -> list[Piece]:
    return [(part_of_tool(str(schema.get("name"))), codec.dumps(schema).decode() + "\n") for schema in schemas]


@lru_cache(maxsize=512)
def part_of_tool(name: str) -> StandingPart:
    server = server_of(name)
    return StandingPart("server", server) if server else OWN_TOOLS


def parts_used_by(news: Result | Said) -> Iterator[StandingPart]:
    """One for each call. The user can call a skill too, and so can a program."""
    if isinstance(news, Result):
        yield from (part_of_tool(deed.kind) for deed in news.message.deeds)
        if news.call.kind.loads_skill:
            yield SKILLS._replace(skill=str(news.call.arguments.get("name")))
            return
    if news.message.kind == "skill-invocation" or news.message.inner:
        yield from (SKILLS._replace(skill=name) for name in LOADED_SKILL.findall(news.text))
