"""Cut an answer into the blocks that a reader compares, by a Markdown parser. No I/O."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

Kind = Literal["text", "heading", "item", "code", "math", "quote", "rule", "header", "row", "note"]

KINDS: dict[str, Kind] = {
    "paragraph_open": "text",
    "heading_open": "heading",
    "fence": "code",
    "code_block": "code",
    "math": "math",
    "blockquote_open": "quote",
    "hr": "rule",
}
MATH_ENDS = {"$$": "$$", "\\[": "\\]"}
NUMBER = re.compile(r"\d+")
DEFINITION = re.compile(r"^( {0,3})\[(?=[^\]\n]+\]:)", re.MULTILINE)  # Of a footnote or a link, which draws nothing.
LINK_DEFINITION = re.compile(r"^ {0,3}\[(?!\^)([^\]\n]+)\]: +\S.*", re.MULTILINE)
LAYOUT = re.compile(r"^\s*(?:[-*+]|\d{1,9}[.)])\s+|(?<=\|) +|(?<! ) +(?=\|)|\n[\s|:-]+$")


class Block(NamedTuple):
    kind: Kind
    text: str  # As it stands in the answer.
    markdown: str  # What draws it by itself as it looks in the answer.
    depth: int = 0  # In lists.
    columns: tuple[str, ...] = ()  # Of a table's row.

    @property
    def has_layout(self) -> bool:
        return self.kind in ("item", "header", "row")

    @property
    def gist(self) -> str:
        """Without a list's marker or a table's padding, which change whenever another item or row does."""
        return LAYOUT.sub("", self.text) if self.has_layout else self.text


def _math(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A displayed formula, as DSH draws it. Nothing inside one is Markdown."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()

    closer = MATH_ENDS.get(line(first)[:2])
    if closer is None or closer in line(first)[2:-2]:
        return False
    for last in range(first, end):
        if (line(last)[2:] if last == first else line(last)).endswith(closer):
            if not silent:
                state.push("math", "", 0).map, state.line = [first, last + 1], last + 1
            return True
        if last > first and line(last)[:2] in MATH_ENDS:
            break
    return False


_parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join"])
_parser.block.ruler.before("fence", "math", _math, {"alt": ["paragraph", "list"]})


def blocks_of(answer: str) -> list[Block]:
    """Each heading, list item and table row is one. No line is lost."""
    lines, blocks, done = re.split(r"\r\n?|\n", answer), [], 0
    links = {found[1].lower(): found[0] for found in LINK_DEFINITION.finditer(answer)}
    for first, end, block in [*_parsed(lines), (len(lines), len(lines), None)]:
        blocks += [
            Block("note", line, DEFINITION.sub(r"\1\\[", line.strip())) for line in lines[done:first] if line.strip()
        ]
        if block and first >= done:
            blocks.append(_with_links(block, links) if links and block.kind != "code" else block)
            done = end
    return blocks


def _with_links(block: Block, links: dict[str, str]) -> Block:
    used = [links[name] for name in re.findall(r"\[([^\[\]]+)\]", block.text.lower()) if name in links]
    return block._replace(markdown="\n\n".join([block.markdown, *used]))


def _parsed(lines: list[str]) -> Iterator[tuple[int, int, Block]]:
    """With the lines of each. One that lies inside an earlier one is given too."""
    tokens, numbers, item_line = _parser.parse("\n".join(lines)), list[int](), -1
    for at, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        if token.type in ("bullet_list_open", "ordered_list_open"):
            numbers.append(int(token.attrs.get("start", 1)) - 1)
        elif token.type in ("bullet_list_close", "ordered_list_close"):
            numbers.pop()
        elif token.type == "list_item_open":
            numbers[-1], item_line = numbers[-1] + 1, first
        elif token.type == "tr_open":
            is_header = tokens[at - 1].type == "thead_open"
            end += 1 if is_header else 0  # The rule under it.
            text, columns = "\n".join(lines[first:end]), tuple(_cells_after(tokens, at))
            yield first, end, Block("header" if is_header else "row", text, text, len(numbers), columns)
        elif token.type in KINDS:
            text = "\n".join(lines[first:end]).rstrip("\n")
            if first == item_line:
                markdown = NUMBER.sub(str(numbers[-1]), text, 1) if text.lstrip()[0].isdigit() else text
                yield first, end, Block("item", text, dedent(markdown), len(numbers) - 1)
            else:
                yield first, end, _block(token, text, len(numbers))


def _cells_after(tokens: list[Token], at: int) -> Iterator[str]:
    while tokens[at].type != "tr_close":
        if tokens[at].type == "inline":
            yield tokens[at].content
        at += 1


def _block(token: Token, text: str, depth: int) -> Block:
    if token.type == "code_block":
        return Block("code", text, f"~~~~~~\n{token.content}~~~~~~", depth)
    if token.type == "paragraph_open" and DEFINITION.search(text):
        return Block("note", text, DEFINITION.sub(r"\n\1\\[", dedent(text)), depth)
    return Block(KINDS[token.type], text, dedent(text), depth)
