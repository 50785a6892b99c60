"""Put folded text back when its target has left the context. No I/O."""

import math
from collections.abc import Callable
from typing import NamedTuple

from dshd.router.memory import Shortened, ToolMemory, Unrecorded
from dshd.sessions.turns import Message
from dshd.store.receipts import Link

TOKENS_A_LINE = 12

Test = Callable[[Message], bool]


class Restore(NamedTuple):
    of: Shortened
    links: list[Link]

    @property
    def tokens(self) -> int:
        return sum(link.tokens for link in self.links)

    def expand(self, short_form: str, original: str) -> str:
        shown, lines = short_form.split("\n"), original.split("\n")
        for link in self.links:
            shown[link.line] = "\n".join(lines[link.start : link.start + link.count])
        return "\n".join(shown)


class WholeRestore(NamedTuple):
    """The original in place of the short form."""

    of: Unrecorded

    @property
    def tokens(self) -> int:
        return self.of.folded_lines * TOKENS_A_LINE


def unsure_results(memory: ToolMemory, is_hidden: Test, is_lost: Test) -> list[WholeRestore]:
    """With no receipt, a pointer's target may be anything before it."""
    if not memory.unrecorded:
        return []
    first_lost = min((holder.seq for holder in memory.holders.values() if is_lost(holder)), default=math.inf)
    return [WholeRestore(it) for it in memory.unrecorded if it.message.seq > first_lost and not is_hidden(it.message)]


def lost_runs(memory: ToolMemory, is_hidden: Test, is_lost: Test) -> list[Restore]:
    """Each lost run comes back once, at the earliest pointer left. A result that DSH pruned is never expanded."""
    restores = []
    back: dict[str, list[tuple[Link, Message]]] = {}
    for item in memory.shortened:
        needed = []
        for link in () if is_hidden(item.message) else item.receipt.links:
            holder = memory.holders.get(link.target)
            if (holder is None or is_lost(holder)) and not any(
                _covers(other, link) and not _misleads(holder, stand_in, item.message, memory, is_hidden)
                for other, stand_in in back.get(link.target, ())
            ):
                back.setdefault(link.target, []).append((link, item.message))
                needed.append(link)
        if needed:
            restores.append(Restore(item, needed))
    return restores


def _covers(outer: Link, inner: Link) -> bool:
    start, end = inner.target_start, inner.target_start + inner.count
    return outer.target_start <= start and end <= outer.target_start + outer.count


def _misleads(target: Message | None, stand_in: Message, pointer: Message, memory: ToolMemory, is_hidden: Test) -> bool:
    """A pointer that says "read of this file" must not be left with an older read, while a `cat` has the text."""
    if target is None or (stand_in.kind, stand_in.subject) == (target.kind, target.subject):
        return False
    namesakes = (
        other for other in memory.holders.values() if (other.kind, other.subject) == (target.kind, target.subject)
    )
    return target.part == "tool" and any(other.seq < pointer.seq and not is_hidden(other) for other in namesakes)
