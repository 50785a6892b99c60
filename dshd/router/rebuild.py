"""Work a lost original out from the log, which has the short form and the text that its pointers stand for."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from dshd.router import lines
from dshd.router.fold.pointers import POINTER, anchor, ends, without_pointers
from dshd.router.memory import ToolMemory
from dshd.sessions.calls import Call
from dshd.sessions.content import calls_in, text_of
from dshd.sessions.results import READ_OPENING
from dshd.sessions.session import Session
from dshd.sessions.tail import read_contents, read_text
from dshd.sessions.turns import Message
from dshd.store.receipts import Link

FIRST_NUMBER = re.compile(r"\[dshd: lines (\d+)-")


class _Targets:
    """The lines of every text that a result could point at, without their numbers. Read only when needed."""

    def __init__(self, session: Session, result: Message) -> None:
        self._session = session
        holders = list(session.reader(ToolMemory).holders.items())
        self._holders = {key: holder for key, holder in holders if holder.seq < result.seq}

    def read(self, keys: Sequence[str]) -> dict[str, list[str]]:
        holders = {key: self._holders[key] for key in keys if key in self._holders}
        contents, found = read_contents(self._session, set(holders.values())), {}
        for key, holder in holders.items():
            if holder.part == "tool":
                text = text_of(contents[holder])
                found[key] = lines.split(text, is_read=bool(READ_OPENING.match(text))).bodies
            else:
                block = next(block for block in calls_in(contents[holder]) if key == f"{holder.id}/{block.id}")
                found[key] = lines.of_file(Call.of(block, holder).written_text or "").bodies
        return found

    @cached_property
    def _all(self) -> list[list[str]]:
        return list(self.read(list(self._holders)).values())

    def described_by(self, pointer: re.Match[str]) -> list[str] | None:
        """For a pointer whose receipt is lost. None unless all runs that fit its words are the same."""
        first, last, count = pointer.groups()
        runs = {tuple(run) for run in self._runs_like(pointer[0], int(count) if count else int(last) - int(first) + 1)}
        return list(runs.pop()) if len(runs) == 1 else None

    def _runs_like(self, pointer: str, count: int) -> Iterator[list[str]]:
        for bodies in self._all:
            for start in range(len(bodies) - count + 1):
                if f'"{anchor(bodies[start])}' in pointer:
                    run = bodies[start : start + count]
                    if pointer.endswith(f": {ends(run)}]") and not any(line.startswith(lines.MARK) for line in run):
                        yield run


def expanded_from_log(session: Session, result: Message, links: Sequence[Link] | None) -> str:
    """The short form with those pointers expanded, or with all of them if there is no receipt to give `links`."""
    short_form, targets_in_log = read_text(session, result), _Targets(session, result)
    shown, runs = short_form.split("\n"), dict[int, list[str] | None]()
    if links is None:
        runs = {
            at: targets_in_log.described_by(found) for at, line in enumerate(shown) if (found := POINTER.match(line))
        }
    else:
        targets = targets_in_log.read([link.target for link in links])
        runs = {link.line: targets.get(link.target, [])[link.target_start :][: link.count] for link in links}
    separator = ": " if READ_OPENING.match(short_form) else "\t"
    for at, run in runs.items():
        if not run:
            shown[at] = without_pointers(shown[at])
        elif first := FIRST_NUMBER.match(shown[at]):
            shown[at] = "\n".join(f"{number}{separator}{body}" for number, body in enumerate(run, int(first[1])))
        else:
            shown[at] = "\n".join(run)
    return "\n".join(shown)


def rebuilt_original(session: Session, result: Message) -> str:
    """As much of it as the log has. Where a preset cut lines, their markers stay."""
    shortened = session.reader(ToolMemory).shortened
    text = expanded_from_log(
        session, result, next((it.receipt.links for it in shortened if it.message is result), None)
    )
    start = lines.note_position(text)
    return text[:start] + text[start:].partition("\n")[2]
