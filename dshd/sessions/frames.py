"""Cut a log's bytes into whole frames. No I/O.

A compressed log is a row of zstd frames, one a flush. The zstd magic can occur inside a frame and the last frame can
be torn, so only the decoder can tell where one ends.
"""

from collections.abc import Callable, Iterable, Iterator

import zstandard

from dshd.base.language import tr

# The decoder copies whatever follows a frame, so feeding it the whole tail would be quadratic.
# A slice this small also cannot expand past 32 MiB, which keeps the limits below meaningful.
SLICE_BYTES = 1024
LARGE_FRAME_BYTES = 2 << 20  # A larger one is never held whole.
MAX_FRAME_BYTES = 1 << 30
MAX_EVENT_BYTES = 16 << 20  # Some four million tokens, which no model reads.
TOO_LONG = tr("an event is longer than the limit of {max_event_bytes} MiB", max_event_bytes=MAX_EVENT_BYTES >> 20)


class FrameError(Exception):
    """The bytes after the last yielded frame will never become a frame."""


class LargeFrameError(FrameError):
    """The next frame has to be read as a `LargeFrame`."""


def zstd_frames(data: bytes, context: zstandard.ZstdDecompressor) -> Iterator[tuple[bytes, int]]:
    """Yield (payload, end offset) for each whole frame. A torn tail yields nothing."""
    view, offset = memoryview(data), 0
    while offset < len(view):
        decoder, parts, size = context.decompressobj(), [], 0
        while not decoder.eof:
            piece = view[offset : offset + SLICE_BYTES]
            if not piece:
                return
            try:
                part = decoder.decompress(piece)
            except zstandard.ZstdError as error:
                raise FrameError(tr("corrupt frame ({error})", error=error)) from error
            parts.append(part)
            size += len(part)
            offset += len(piece)
            if size > LARGE_FRAME_BYTES:
                raise LargeFrameError
        offset -= len(decoder.unused_data)
        yield b"".join(parts), offset


class LargeFrame:
    """Decoded twice: once to learn that it is whole and within the limits, and then a line at a time.

    A fork's log opens with all that it inherits in one frame.
    """

    def __init__(self, read: Callable[[int, int], bytes], start: int) -> None:
        self._read, self._start = read, start
        self.end: int | None = None  # None while it is torn.
        size = open_line = 0
        for part in self._parts():
            size += len(part)
            lengths = list(map(len, part.split(b"\n")))
            lengths[0] += open_line
            if max(lengths) > MAX_EVENT_BYTES:
                raise FrameError(TOO_LONG)
            if size > MAX_FRAME_BYTES:
                raise FrameError(
                    tr("a frame expands past the limit of {max_frame_bytes} MiB", max_frame_bytes=MAX_FRAME_BYTES >> 20)
                )
            open_line = lengths[-1]

    def lines(self) -> Iterable[bytes]:
        begun: list[bytes] = []
        for part in self._parts():
            *whole, rest = part.split(b"\n")
            if whole:
                whole[0], begun = b"".join([*begun, whole[0]]), []
                yield from whole
            begun.append(rest)
        yield b"".join(begun)

    def _parts(self) -> Iterator[bytes]:
        decoder, offset = zstandard.ZstdDecompressor().decompressobj(), self._start
        while not decoder.eof:
            if not (piece := self._read(offset, SLICE_BYTES)):
                return
            offset += len(piece)
            try:
                yield decoder.decompress(piece)
            except zstandard.ZstdError as error:
                raise FrameError(tr("corrupt frame ({error})", error=error)) from error
        self.end = offset - len(decoder.unused_data)


def plain_frames(data: bytes) -> Iterator[tuple[bytes, int]]:
    """In an uncompressed log each whole line is a frame."""
    start = 0
    while end := data.find(b"\n", start) + 1:
        yield data[start:end], end
        start = end
