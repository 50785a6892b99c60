"""What was typed, as the words to find and as the trigrams that the index is asked for. No I/O.

The index only names candidates. Whether one matches is decided by looking for each word in its text.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

from dshd.base import codec
from dshd.base.text import UNPRINTABLE
from dshd.router.signals import ANSI

TERM = re.compile(r'"([^"]+)"|“([^”]+)”|(\S+)')
QUOTES = '"“”'
MAX_WORDS = 32
TRIGRAMS_A_WORD = 12
# It goes before each character outside ASCII, so that two Chinese characters make a trigram.
SPACER = "\x01"
WIDE = re.compile(r"(?=[^\x00-\x7f])")
FOLLOWERS = SPACER + "".join(sorted({chr(code).lower() for code in range(0x20, 0x7F)}))
TAG_CHARS = range(0x4E00, 0x4E00 + 0x4000)


def one_line(text: str) -> str:
    """As it is stored, searched and shown."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(UNPRINTABLE.sub(" ", ANSI.sub("", line)).split())


def lowered(text: str) -> str:
    return text.lower().replace("ς", "σ")  # A word's last sigma is another letter.


def lowered_for(words: Sequence[str], text: str) -> str:
    """As far as these words need it: outside ASCII, lowering is ten times as slow, and Chinese has no case."""
    return lowered(text) if text.isascii() or _has_foreign_case("".join(words)) else text.encode().lower().decode()


@lru_cache(maxsize=1)
def _has_foreign_case(letters: str) -> bool:
    return any(not letter.isascii() and letter != letter.upper() for letter in letters)


def words_of(query: str) -> list[str]:
    """A phrase is one word. A quote that closes nothing is a slip, and all else is text."""
    terms = (plain or curly or bare.strip(QUOTES) or bare for plain, curly, bare in TERM.findall(query))
    return list(dict.fromkeys(filter(None, (lowered(one_line(term)) for term in terms))))


def indexed(text: str, workspace: str) -> str:
    return f"{_spaced(lowered(text))} {_tag(workspace)}"


def expression(words: Sequence[str], workspace: str | None) -> str:
    """For FTS5. It finds at least every text that has all the words. Empty if they are too short to tell."""
    trigrams = [trigram for word in words[:MAX_WORDS] for trigram in _trigrams(_spaced(word))]
    asked = [*map(_quoted, dict.fromkeys(trigrams))]
    if not asked and (pair := next((spaced for spaced in map(_spaced, words) if len(spaced) == 2), None)):
        asked = [f"({' OR '.join(_quoted(pair + follower) for follower in FOLLOWERS)})"]
    return " AND ".join(asked + ([] if workspace is None else [_quoted(_tag(workspace))]))


def _trigrams(spaced: str) -> list[str]:
    """Some, spread over the word: each one more costs time, and soon rules little out."""
    every = [spaced[at : at + 3] for at in range(len(spaced) - 2)]
    return every[:: len(every) // TRIGRAMS_A_WORD + 1] + every[-1:]


def _spaced(text: str) -> str:
    return text if text.isascii() else WIDE.sub(SPACER, text)


@lru_cache(maxsize=256)
def _tag(name: str) -> str:
    """A trigram that no text has, as it lacks the spacers."""
    number = crc32(codec.utf8(name))
    return "".join(chr(TAG_CHARS[(number >> shift) % len(TAG_CHARS)]) for shift in (0, 14, 28))


def _quoted(trigram: str) -> str:
    return '"' + trigram.replace('"', '""') + '"'
