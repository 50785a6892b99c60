"""The telling words of a question, for when no message has all of it. No I/O."""

import re
from collections.abc import Sequence
from itertools import pairwise

MAX_TERMS = 16
COMMON_WORDS = frozenset(
    [
        "about",
        "after",
        "again",
        "all",
        "and",
        "any",
        "are",
        "been",
        "before",
        "but",
        "can",
        "could",
        "did",
        "does",
        "for",
        "from",
        "had",
        "has",
        "have",
        "how",
        "into",
        "its",
        "not",
        "our",
        "out",
        "say",
        "said",
        "should",
        "that",
        "the",
        "their",
        "them",
        "then",
        "there",
        "these",
        "they",
        "this",
        "was",
        "were",
        "what",
        "when",
        "where",
        "which",
        "who",
        "why",
        "will",
        "with",
        "would",
        "you",
        "your",
    ]
)
COMMON_CHINESE = re.compile(
    "我们|咱们|什么|怎么样?|为什么|关于|之前|上次|那个|这个|哪个|哪里|一下|是否|[的了吗呢吧啊是在和我你]"
)
CHINESE_RUN = re.compile(r"[\u3400-\u9fff]+")
OTHER_RUN = re.compile(r"[^\W\u3400-\u9fff](?:[^\s\u3000-\u9fff\uff00-\uffef]*[^\W\u3400-\u9fff])?")
ENDING = re.compile(r"(?<=[a-z]{4})(?:ing|ed|es|s|(?<=[a-z]{5})e)$")


def terms_of(words: Sequence[str]) -> list[str]:
    """A phrase stays whole. Chinese has no spaces, so each pair of its characters is a term."""
    terms = []
    for word in words:
        if " " in word:
            terms.append(word)
            continue
        for run in CHINESE_RUN.findall(COMMON_CHINESE.sub(" ", word)):
            terms += map("".join, pairwise(run))
        runs = (run for run in OTHER_RUN.findall(word) if len(run) > 2 and run not in COMMON_WORDS)
        terms += (ENDING.sub("", run) if run.isalpha() else run for run in runs)
    return list(dict.fromkeys(terms))[:MAX_TERMS]
