"""What was typed, as the words to find and as the trigrams that the index is asked for. No I/O.

The index only names candidates. Whether one matches is decided by looking for each word in its text.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from zlib import crc32

from dshd.base import codec
from dshd.base.text import UNPRINTABLE
from dshd.router.signals import ANSI

TERM = re.compile(r'"([^"]+)"|“([^”]+)”|(\S+)')
QUOTES = '"“”'
MAX_WORDS = 32
TRIGRAMS_A_WORD = 8
# It goes before each character outside ASCII, so that two Chinese characters make a trigram.
SPACER = "\x01"
WIDE = re.compile(r"(?=[^\x00-\x7f])")
FOLLOWERS = SPACER + "".join(sorted({chr(code).lower() for code in range(0x20, 0x7F)}))
TAG_CHARS = range(0x4E00, 0x4E00 + 0x4000)


def one_line(text: str) -> str:
    """As it is stored, searched and shown."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(UNPRINTABLE.sub(" ", ANSI.sub("", line)).split())


def words_of(query: str) -> list[str]:
    """A phrase is one word. A quote that closes nothing is a slip, and all else is text."""
    terms = (plain or curly or bare.strip(QUOTES) or bare for plain, curly, bare in TERM.findall(query))
    return list(dict.fromkeys(filter(None, (one_line(term).casefold() for term in terms))))


def matches(words: Sequence[str], text: str) -> bool:
    folded = text.casefold()
    return all(word in folded for word in words)


def indexed(text: str, tags: Iterable[str]) -> str:
    return " ".join([_spaced(text.casefold()), *map(_tag, tags)])


def expression(words: Sequence[str], tags: Iterable[str]) -> str:
    """For FTS5. It finds at least every text that has all the words and all the tags."""
    return " AND ".join(
        [*(_quoted(_tag(tag)) for tag in tags), *(part for w in words[:MAX_WORDS] for part in _asked(w))]
    )


def _asked(word: str) -> list[str]:
    spaced = _spaced(word)
    if len(spaced) == 2:
        return [f"({' OR '.join(_quoted(spaced + follower) for follower in FOLLOWERS)})"]
    trigrams = [spaced[at : at + 3] for at in range(len(spaced) - 2)]
    return [_quoted(trigram) for trigram in {*trigrams[:: len(trigrams) // TRIGRAMS_A_WORD + 1], *trigrams[-1:]}]


def _spaced(text: str) -> str:
    return text if text.isascii() else WIDE.sub(SPACER, text)


@lru_cache(maxsize=256)
def _tag(name: str) -> str:
    """A trigram that no text has, as it lacks the spacers."""
    number = crc32(codec.utf8(name))
    return "".join(chr(TAG_CHARS[(number >> shift) % len(TAG_CHARS)]) for shift in (0, 14, 28))


def _quoted(trigram: str) -> str:
    return '"' + trigram.replace('"', '""') + '"'
