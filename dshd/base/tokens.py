"""A token estimate that needs no vocabulary.

It is a least-squares fit to the DeepSeek V4 tokenizer, on counts of character classes and their transitions.
docs/benchmarks.md has the method and the error.
"""

from functools import lru_cache

from dshd.base.codec import utf8

WEIGHT_PER_CHARACTER = 0.404
WEIGHTS = (
    (b"aa", -0.593),
    (b".a", 0.885),
    (b" .", 0.829),
    (b"..", -0.583),
    (b"    ", -1.393),
    (b"0", 1.178),
    (b"00", -1.333),
    (b"000", -1.324),
)
NON_ASCII_WEIGHTS = ((b"h", 0.193), (b"k", 0.251), (b"s", 0.090), (b"l", -0.153), (b"e", 1.704))


def _ascii_class(character: str) -> str:
    if character.isalpha():
        return "a" if character.islower() else "A"
    if character.isdigit():
        return "0"
    return " " if character in " \t" else "n" if character in "\r\n" else "."


def _class_of(byte: int) -> str:
    """A character's first UTF-8 byte is enough to tell its script."""
    if byte < 0x80:
        return _ascii_class(chr(byte))
    if byte < 0xE0:
        return "l"  # Accented Latin, Greek, Cyrillic.
    if byte < 0xE3:
        return "s"  # Symbols.
    if 0xE4 <= byte <= 0xE9:
        return "h"  # Han.
    return "k" if byte < 0xF0 else "e"  # Kana, Hangul and CJK punctuation; emoji.


CLASSES = "".join(map(_class_of, range(256))).encode()
CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def estimate(text: str) -> int:
    return _estimate(text) if text else 0


@lru_cache(maxsize=8)  # The router, the session and each policy of a replay ask about the same text in turn.
def _estimate(text: str) -> int:
    classes = utf8(text).translate(CLASSES, CONTINUATION_BYTES)
    total = len(classes) * WEIGHT_PER_CHARACTER
    for pattern, weight in WEIGHTS if text.isascii() else WEIGHTS + NON_ASCII_WEIGHTS:
        total += classes.count(pattern) * weight
    return max(1, round(total))
