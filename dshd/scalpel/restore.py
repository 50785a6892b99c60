"""Put folded text back when its target has left the context. No I/O."""

from collections.abc import Iterable, Mapping

from dshd.base.ranges import Ranges
from dshd.router.memory import Shortened, is_lost
from dshd.scalpel.context import is_dropped
from dshd.sessions.turns import Message
from dshd.store.receipts import Link

Restores = list[tuple[Shortened, list[Link]]]


def plan(
    shortened: Iterable[Shortened], holders: Mapping[str, Message], dropped: Ranges, *, only_dropped: bool = False
) -> Restores:
    """Each lost run comes back once, at the earliest pointer left. A result that DSH pruned is never expanded.

    A compaction request asks for `only_dropped`: what DSH itself took away, it meant to lose.
    """
    restores: Restores = []
    back: dict[str, list[tuple[Link, Message]]] = {}
    for item in shortened:
        if not item.receipt.links or is_lost(item.message, dropped):
            continue
        needed = []
        for link in item.receipt.links:
            holder = holders.get(link.target)
            lost = (holder and is_dropped(holder, dropped)) if only_dropped else is_lost(holder, dropped)
            if lost and not any(
                _covers(other, link) and not _misleads(holder, stand_in, item.message, holders, dropped)
                for other, stand_in in back.get(link.target, ())
            ):
                back.setdefault(link.target, []).append((link, item.message))
                needed.append(link)
        if needed:
            restores.append((item, needed))
    return restores


def _covers(outer: Link, inner: Link) -> bool:
    start, end = inner.target_start, inner.target_start + inner.count
    return outer.target_start <= start and end <= outer.target_start + outer.count


def _misleads(
    target: Message | None, stand_in: Message, pointer: Message, holders: Mapping[str, Message], dropped: Ranges
) -> bool:
    """A pointer that says "read of this file" must not be left with an older read, while a `cat` has the text."""
    if target is None or (stand_in.kind, stand_in.subject) == (target.kind, target.subject):
        return False
    namesakes = (other for other in holders.values() if (other.kind, other.subject) == (target.kind, target.subject))
    return target.part == "tool" and any(other.seq < pointer.seq and not is_lost(other, dropped) for other in namesakes)


def added_tokens(restores: Restores) -> dict[str, int]:
    return {item.message.id: sum(link.tokens for link in links) for item, links in restores}


def expand(short_form: str, original: str, links: Iterable[Link]) -> str:
    shown, lines = short_form.split("\n"), original.split("\n")
    for link in links:
        shown[link.line] = "\n".join(lines[link.start : link.start + link.count])
    return "\n".join(shown)
