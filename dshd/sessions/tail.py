"""Follow a log that DSH owns: never locked, never written, and checked before each read."""

import asyncio
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import zstandard

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.errors import DshdError
from dshd.platform.files import open_regular, read_at
from dshd.sessions.events import Header, message_of, parse_event, result_of, text_of
from dshd.sessions.frames import MAX_FRAME_BYTES, FrameError, plain_frames, zstd_frames
from dshd.sessions.turns import Message, Session

BLOCK_BYTES = 32 << 10
STEP_BYTES = 128 << 10  # Decoded bytes a step: about a millisecond, after which other work gets a turn.
FINGERPRINT_BYTES = 256
# DSH writes `type` first, so most lines can be passed over without parsing them. A line of another shape is parsed.
is_wanted = re.compile(rb'\{"type":"(?:%b)"|(?!\{"type":").' % "|".join(Session.HANDLERS).encode()).match
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError)


class UnreadableLogError(DshdError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path}: {cause}", code="unreadable-log")


class Fold(Protocol):
    def apply(self, event: Json, frame: int) -> object: ...


F = TypeVar("F", bound=Fold)


class LogFile:
    """An open log, read by frames."""

    def __init__(self, path: Path, descriptor: int, context: zstandard.ZstdDecompressor) -> None:
        self.path = path
        self.descriptor = descriptor
        self._context = context

    def frames(self, offset: int, block_bytes: int = BLOCK_BYTES) -> Iterator[tuple[bytes, int]]:
        """The whole frames in one block from `offset`, with their end offsets. The block grows to fit a long frame."""
        while True:
            data = read_at(self.descriptor, offset, block_bytes)
            end = 0
            for payload, end in zstd_frames(data, self._context) if self.path.suffix == ".zstd" else plain_frames(data):
                yield payload, offset + end
            if end or len(data) < block_bytes:
                return
            if block_bytes >= MAX_FRAME_BYTES:
                raise FrameError(f"a frame is longer than the limit of {MAX_FRAME_BYTES >> 20} MiB")
            block_bytes *= 4

    def header(self) -> Header:
        try:
            for payload, _ in self.frames(0, block_bytes=512):
                return Header.parse(codec.loads(payload.partition(b"\n")[0]))
        except (ValueError, FrameError) as error:
            raise UnreadableLogError(self.path, error) from error
        raise UnreadableLogError(self.path, "the log has no header")

    def text_of(self, message: Message) -> str:
        """The index keeps no texts, so this reads the one frame that holds it."""
        with suppress(FrameError):
            payload, _ = next(self.frames(message.frame), (b"", 0))
            for line in filter(is_wanted, payload.split(b"\n")):
                with suppress(*MALFORMED):
                    if str((record := message_of(parse_event(line)))["id"]) == message.id:
                        return text_of((result_of(record) if message.part == "tool" else record)["content"])
        raise UnreadableLogError(self.path, "the log changed while it was being read")


# One context serves every read, as a new one costs more than a frame does. All reads come from one thread.
_CONTEXT = zstandard.ZstdDecompressor()


@contextmanager
def open_log(path: Path) -> Iterator[LogFile]:
    try:
        with open_regular(path) as file:
            yield LogFile(path, file.fileno(), _CONTEXT)
    except OSError as error:
        raise UnreadableLogError(path, error.strerror) from error


class Tail(Generic[F]):
    """A fold of one log, kept up from a saved offset. The offset only ever stands at the end of a whole frame."""

    def __init__(self, path: Path, start: Callable[[Header], F]) -> None:
        self.path = path
        self._start = start
        with open_log(path) as log:
            self._start_over(log)

    def _start_over(self, log: LogFile) -> None:
        self.state = self._start(log.header())
        self.problem: str | None = None
        self.offset = 0
        self.blocked_as: tuple[int, int] | None = None  # The file's size and time when a frame could not be read.
        self.inode = os.fstat(log.descriptor).st_ino
        self._fingerprint = b""

    def step(self) -> bool:
        """Fold a little more. False when the fold has all that the log holds."""
        with open_log(self.path) as log:
            facts = os.fstat(log.descriptor)
            # DSH repairs a torn tail and rolls back a failed write in place, so inode and size prove nothing.
            if facts.st_ino != self.inode or self._read_fingerprint(log) != self._fingerprint:
                self._start_over(log)
            if facts.st_size == self.offset or self.blocked_as == (facts.st_size, facts.st_mtime_ns):
                return False
            if self.blocked_as:
                self.blocked_as = self.problem = None
            before = self.offset
            try:
                self._fold_block(log)
            except FrameError as error:
                self.problem = f"{error} at byte {self.offset:,}; the rest of the log is not read"
                self.blocked_as = (facts.st_size, facts.st_mtime_ns)
            self._fingerprint = self._read_fingerprint(log)
            return before < self.offset < facts.st_size

    def text_of(self, message: Message) -> str:
        with open_log(self.path) as log:
            return log.text_of(message)

    def read_to_end(self) -> F:
        while self.step():
            pass
        return self.state

    def _read_fingerprint(self, log: LogFile) -> bytes:
        length = min(self.offset, FINGERPRINT_BYTES)
        return read_at(log.descriptor, self.offset - length, length)

    def _fold_block(self, log: LogFile) -> None:
        decoded, apply = 0, self.state.apply
        for payload, end in log.frames(self.offset):
            for line in filter(is_wanted, payload.split(b"\n")):
                try:
                    apply(parse_event(line), self.offset)
                except MALFORMED as error:
                    self.problem = f"skipped a malformed event at byte {self.offset:,} ({type(error).__name__})"
            self.offset = end
            decoded += len(payload)
            if decoded > STEP_BYTES:
                return


async def catch_up(tail: Tail[F]) -> Tail[F]:
    """Steps are short and leave the fold whole, so other requests run in between and no lock is needed."""
    while tail.step():  # noqa: ASYNC110 - this yields between steps of work; it does not poll.
        await asyncio.sleep(0)
    return tail
