"""What in a user's message could be a password: whatever is not plainly something else. No I/O.

A list of the forms that secrets take always misses one, so this lists what is harmless instead.
"""

import re
from collections.abc import Iterator

from dshd.continuity.secrets import CHINESE, TERM

MIN_CHARS = 6
TOKEN = re.compile(rf"[^\s{CHINESE}“”‘’\"'`()\[\]{{}}<>,;|…—]+")
PARTED_BY = re.compile(r"[/\\:=]+")
PATH = re.compile(r"(?:[.~]*|[A-Za-z]:)[\\/][\w.@~\\/-]*|[\w.@\\/-]+[\\/]|[\w@\\/.-]+\.[a-z]{1,5}(?:[:#]L?[\d-]+)*")
NUMBER = re.compile(
    r"[#$¥€~+-]?[vV]?\d[\d.:/_x*+-]*(?:%|[A-Za-z]{1,2}|[KMGT]iB)?|0x[\da-fA-F]{1,8}|[A-Z]{2,10}-\d{1,6}"
)
# An exception, a colour, or keys to press.
OF_A_KIND = re.compile(
    r"(?:[A-Z][a-z]+){1,3}(?:Error|Exception|Warning)|#[\da-fA-F]{6}|(?i:(?:ctrl|cmd|alt|shift)[+-])+\w"
)
# Letters that a person could say. Random ones soon make a run of consonants.
UNSAYABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}", re.IGNORECASE)
JOINED_BY = re.compile(r"[-_.]+")
MAX_JOINED = 3  # More long words in a row, joined by hyphens, are a passphrase.
PRODUCTS = frozenset(
    [
        "github",
        "gitlab",
        "typescript",
        "javascript",
        "postgresql",
        "mongodb",
        "graphql",
        "fastapi",
        "openapi",
        "openai",
        "deepseek",
        "powershell",
        "iphone",
        "websocket",
        "nodejs",
        "sqlite",
        "sqlalchemy",
        "pytorch",
        "tensorflow",
        "dockerfile",
        "webpack",
        "eslint",
        "wechat",
        "youtube",
        "chatgpt",
        "rabbitmq",
        "clickhouse",
        "dynamodb",
        "mariadb",
        "opencv",
        "springboot",
        "mybatis",
        "vscode",
        "intellij",
        "macbook",
        "readme",
        "webgl",
        "webrtc",
    ]
)
# A name as code uses one. A password that the agent wrote down is a value, and stands otherwise.
DECLARED = re.compile(
    r"(?:\b(?:def|class|function|func|fn|import|from|const|let|var|type|new|struct|enum) +|\w\.|</?)$"
)
USED = re.compile(r"[(<\[]|\.\w| *=[^=]| *\{|: +\S|:$")
AS_KEY = re.compile(r"""["']: """)


def strangers_in(text: str) -> set[str]:
    """The tokens that look like neither a word, a number nor a path."""
    tokens = (found[0].strip(".:?*_").removesuffix("'s") for found in TOKEN.finditer(text))
    return {part for token in set(tokens) if len(token) >= MIN_CHARS for part in _strange_parts(token)}


def _strange_parts(token: str) -> Iterator[str]:
    if not (PATH.fullmatch(token) or NUMBER.fullmatch(token) or TERM.fullmatch(token) or OF_A_KIND.fullmatch(token)):
        for part in PARTED_BY.split(token):
            if len(part) >= MIN_CHARS and not _is_harmless(part.rstrip("!").lstrip("-@#$")):
                yield part.rstrip("!")


def _is_harmless(part: str) -> bool:
    if NUMBER.fullmatch(part) or PATH.fullmatch(part) or TERM.fullmatch(part) or part.lower() in PRODUCTS:
        return True
    if not any(map(str.isalnum, part)):
        return True
    first, *others = words = [word for word in JOINED_BY.split(part) if word] or [part]
    if part.count("-") >= MAX_JOINED and min(map(len, words)) > 3:
        return False
    return _is_word(first) and all(_is_word(word) and not word.istitle() for word in others)


def _is_word(word: str) -> bool:
    if word.lower() in PRODUCTS or TERM.fullmatch(word) or re.fullmatch(r"\d{1,2}|[a-z]\d{1,2}[a-z]?", word):
        return True
    has_one_case = word.islower() or word.isupper() or word.istitle()
    return word.isalpha() and (has_one_case or not word.isascii()) and not UNSAYABLE.search(word)


def is_name_in(code: str, token: str) -> bool:
    for found in re.finditer(rf"(?<![\w-]){re.escape(token)}(?![\w-])", code) if token in code else ():
        before = code[max(0, found.start() - 200) : found.start()].rpartition("\n")[2]
        after = code[found.end() : found.end() + 20].partition("\n")[0].rstrip()
        is_quoted = any(before.count(quote) % 2 for quote in "\"'`")
        if AS_KEY.match(after) if is_quoted else DECLARED.search(before) or USED.match(after):
            return True
    return False
