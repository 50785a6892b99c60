"""Sets of turn numbers, held as sorted inclusive ranges so that `[1, 999999]` costs nothing."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dshd.base.language import tr

Range = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Ranges:
    ranges: tuple[Range, ...] = ()

    @classmethod
    def of(cls, ranges: Iterable[Range]) -> "Ranges":
        """Merge what overlaps or touches, and leave out what is empty."""
        merged: list[Range] = []
        for first, last in sorted(pair for pair in ranges if pair[0] <= pair[1]):
            if merged and first <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], max(merged[-1][1], last))
            else:
                merged.append((first, last))
        return cls(tuple(merged))

    @classmethod
    def span(cls, first: int, last: int) -> "Ranges":
        return cls.of([(first, last)])

    @classmethod
    def of_numbers(cls, numbers: Iterable[int]) -> "Ranges":
        return cls.of((number, number) for number in numbers)

    def __bool__(self) -> bool:
        return bool(self.ranges)

    def __iter__(self) -> Iterator[Range]:
        return iter(self.ranges)

    def __contains__(self, number: int) -> bool:
        index = bisect_right(self.ranges, number, key=lambda pair: pair[0])
        return index > 0 and number <= self.ranges[index - 1][1]

    def __or__(self, other: "Ranges") -> "Ranges":
        return Ranges.of(self.ranges + other.ranges) if other else self

    def __sub__(self, other: "Ranges") -> "Ranges":
        left, cuts = [], list(reversed(other.ranges))
        for first, last in self:
            start = first
            while cuts and cuts[-1][0] <= last:
                cut_first, cut_last = cuts[-1]
                left.append((start, cut_first - 1))
                start = max(start, cut_last + 1)
                if cut_last > last:
                    break
                cuts.pop()
            left.append((start, last))
        return Ranges.of(left)

    def __and__(self, other: "Ranges") -> "Ranges":
        return self - (self - other)

    def up_to(self, last: int) -> "Ranges":
        return self if not self or self.ranges[-1][1] <= last else self & Ranges.span(1, last)

    def to_json(self) -> list[Range]:
        return list(self)

    def __str__(self) -> str:
        return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in self) or "none"

    @property
    def is_single(self) -> bool:
        return len(self.ranges) == 1 and self.ranges[0][0] == self.ranges[0][1]

    def as_turns(self) -> str:
        """`turn 2`, or `turns 2-4, 7`, for people."""
        return tr("turn {numbers}", numbers=self) if self.is_single else tr("turns {numbers}", numbers=self)

    def for_model(self) -> str:
        return ("turn " if self.is_single else "turns ") + str(self)
