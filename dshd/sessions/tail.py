"""Follow a log that DSH owns: never locked, never written, and checked before each read."""

import asyncio
import os
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec
import zstandard

from dshd.base import codec
from dshd.base.errors import DshdError, reason_of
from dshd.base.language import tr
from dshd.platform.files import inode_of, read_at, regular_descriptor
from dshd.platform.spelling import plain
from dshd.sessions.content import Content, text_of
from dshd.sessions.cursor import Cursor
from dshd.sessions.events import MESSAGE_EVENTS, Event, InnerCall, MessageEvent, Parser, parser_of
from dshd.sessions.frames import (
    LARGE_FRAME_BYTES,
    MAX_EVENT_BYTES,
    TOO_LONG,
    FrameError,
    LargeFrame,
    LargeFrameError,
    plain_frames,
    zstd_frames,
)
from dshd.sessions.header import Header, NewerFormatError
from dshd.sessions.session import Session
from dshd.sessions.turns import Message

BLOCK_BYTES = 32 << 10
STEP_S = 0.001  # After this long, other work gets a turn.
FINGERPRINT_BYTES = 256
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, msgspec.MsgspecError)
NEWER_FORMAT_FIX = tr("upgrade dshd; until then it can neither show nor change this session")

session_events = parser_of(*Session.HANDLERS)
_events_with_content = parser_of(*MESSAGE_EVENTS, InnerCall)


class _Zstd(threading.local):
    """One context serves all of a thread's reads, as a new one costs more than a frame does."""

    def __init__(self) -> None:
        self.context = zstandard.ZstdDecompressor()


_zstd = _Zstd()


class UnreadableLogError(DshdError):
    def __init__(self, path: Path, cause: object) -> None:
        self.is_newer_format = isinstance(cause, NewerFormatError)
        fix = NEWER_FORMAT_FIX if self.is_newer_format else ""
        super().__init__(f"{plain(path)}: {cause}", fix=fix, code="unreadable-log")


class Fold(Protocol):
    def apply(self, event: Event, frame: int) -> object: ...


F = TypeVar("F", bound=Fold)


class LogFile:
    """An open log, read by frames."""

    def __init__(self, path: Path, descriptor: int, facts: os.stat_result) -> None:
        self.path, self.descriptor, self.facts = path, descriptor, facts

    def frames(self, offset: int, block_bytes: int = BLOCK_BYTES) -> Iterator[tuple[Iterable[bytes], int]]:
        """The lines and the end of each whole frame in a block from `offset`. The block grows to fit a long frame."""
        is_packed, end = self.path.suffix == ".zstd", 0
        with suppress(LargeFrameError):
            while not is_packed or block_bytes <= LARGE_FRAME_BYTES:
                data = read_at(self.descriptor, offset, block_bytes)
                for payload, end in zstd_frames(data, _zstd.context) if is_packed else plain_frames(data):
                    yield payload.split(b"\n"), offset + end
                if end or len(data) < block_bytes:
                    return
                if block_bytes >= MAX_EVENT_BYTES:
                    raise FrameError(TOO_LONG)
                block_bytes = min(4 * block_bytes, MAX_EVENT_BYTES)
        if not end:
            frame = LargeFrame(partial(read_at, self.descriptor), offset)
            if frame.end:
                yield frame.lines(), frame.end

    def header(self) -> Header:
        try:
            for lines, _ in self.frames(0, block_bytes=512):
                return Header.parse(codec.loads(next(iter(lines))))
        except (ValueError, FrameError) as error:
            raise UnreadableLogError(self.path, error) from error
        raise UnreadableLogError(self.path, tr("the log has no header"))


@contextmanager
def open_log(path: Path) -> Iterator[LogFile]:
    try:
        log = LogFile(path, *regular_descriptor(path))
        try:
            yield log
        finally:
            os.close(log.descriptor)
    except OSError as error:
        raise UnreadableLogError(path, reason_of(error)) from error


def read_text(session: Session, message: Message) -> str:
    return text_of(read_contents(session, [message])[message])


def read_contents(session: Session, messages: Collection[Message]) -> dict[Message, Content]:
    """A session keeps no texts, so this reads the frames that hold them. A pruned result is read as it first was."""
    wanted, contents = {message.id: message for message in messages}, {}
    with open_log(session.cursor.path) as log, suppress(FrameError):
        for frame in sorted({message.frame for message in messages}):
            lines, _ = next(log.frames(frame), ((), 0))
            for line in lines:
                with suppress(*MALFORMED):
                    event = _events_with_content(line)
                    if isinstance(event, MessageEvent | InnerCall) and event.message_id in wanted:
                        contents[wanted[event.message_id]] = event.content
                        del wanted[event.message_id]
    if wanted:
        raise UnreadableLogError(session.cursor.path, tr("the log changed while it was being read"))
    return contents


class Tail(Generic[F]):
    """A fold of one log, kept up from a cursor."""

    def __init__(
        self,
        path: Path,
        start: Callable[[Header, Cursor], F],
        resume: tuple[Cursor, F] | None = None,
        parse: Parser = session_events,
    ) -> None:
        self.path = path
        self._start, self._parse = start, parse
        if resume:
            self.cursor, self.fold = resume
        else:
            with open_log(path) as log:
                self._start_over(log)

    def _start_over(self, log: LogFile) -> None:
        self.cursor = Cursor(str(self.path), inode_of(log.facts))
        self.fold = self._start(log.header(), self.cursor)

    def step(self) -> bool:
        """Fold a little more. False when the fold has all that the log holds."""
        with open_log(self.path) as log:
            facts = log.facts
            # DSH repairs a torn tail and rolls back a failed write in place, so inode and size prove nothing.
            if inode_of(facts) != self.cursor.inode or self._fingerprint(log) != self.cursor.fingerprint:
                self._start_over(log)
            cursor, before = self.cursor, self.cursor.offset
            if facts.st_size == before or cursor.blocked_as == (facts.st_size, facts.st_mtime_ns):
                return False
            if cursor.blocked_as:
                cursor.blocked_as = cursor.problem = None
            try:
                self._fold_block(log)
            except FrameError as error:
                cursor.problem = tr(
                    "{error} at byte {offset:,}; the rest of the log is not read", error=error, offset=cursor.offset
                )
                cursor.blocked_as = (facts.st_size, facts.st_mtime_ns)
            cursor.fingerprint = self._fingerprint(log)
            return before < cursor.offset < facts.st_size

    async def catch_up(self) -> F:
        """Steps are short and leave the fold whole, so other requests run in between and no lock is needed."""
        while self.step():  # noqa: ASYNC110 - this yields between steps of work; it does not poll.
            await asyncio.sleep(0)
        return self.fold

    def _fingerprint(self, log: LogFile) -> str:
        length = min(self.cursor.offset, FINGERPRINT_BYTES)
        return read_at(log.descriptor, self.cursor.offset - length, length).hex()

    def _fold_block(self, log: LogFile) -> None:
        parse, apply, cursor = self._parse, self.fold.apply, self.cursor
        deadline = time.perf_counter() + STEP_S
        for lines, end in log.frames(cursor.offset):
            for line in filter(None, lines):
                try:
                    if (event := parse(line)) is not None:
                        apply(event, cursor.offset)
                except MALFORMED as error:
                    cursor.problem = tr(
                        "skipped a malformed event at byte {offset:,} ({name})",
                        offset=cursor.offset,
                        name=type(error).__name__,
                    )
            cursor.offset = end
            if time.perf_counter() > deadline:
                return
