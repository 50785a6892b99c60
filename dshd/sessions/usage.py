"""Which model a request went to, and what it used. No I/O."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

LARGEST = 10**14  # Of a time or a count. A larger one is damage.

DEEPSEEK = "deepseek-official"
DEEPSEEK_PROVIDERS = frozenset({DEEPSEEK, "deepseek-account", "deepseek", ""})  # With none named, it is DSH's default.


class Model(NamedTuple):
    provider: str = ""
    name: str = ""

    @property
    def is_deepseeks(self) -> bool:
        """Whether it is bought from DeepSeek itself."""
        return self.provider in DEEPSEEK_PROVIDERS

    @property
    def label(self) -> str:
        return self.name if self.is_deepseeks else f"{self.provider}/{self.name}"


class Usage(NamedTuple):
    """Tokens as the provider reported them. `input` is the uncached part of the prompt."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    @classmethod
    def parse(cls, record: dict[str, Any]) -> Self:
        usage = cls(
            int(record.get("inputTokens") or 0),
            int(record.get("cacheReadTokens") or 0),
            int(record.get("cacheWriteTokens") or 0),
            int(record.get("outputTokens") or 0),
        )
        if max(usage) >= LARGEST or min(usage) < 0:
            raise ValueError("a count of tokens is out of range")
        return usage

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> Self:
        return cls(*map(sum, zip(*usages, strict=True)))

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def missed(self) -> int:
        """What was written to the cache was not read from it."""
        return self.input + self.cache_write

    def plus(self, other: "Usage") -> "Usage":
        return Usage(self[0] + other[0], self[1] + other[1], self[2] + other[2], self[3] + other[3])

    def minus(self, other: "Usage") -> "Usage":
        return Usage(self[0] - other[0], self[1] - other[1], self[2] - other[2], self[3] - other[3])

    def to_json(self) -> dict[str, int]:
        return {
            "inputTokens": self.input,
            "cacheReadTokens": self.cache_read,
            "cacheWriteTokens": self.cache_write,
            "outputTokens": self.output,
        }
