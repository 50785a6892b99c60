"""Cut a log's bytes into whole frames. No I/O.

A compressed log is a row of zstd frames, one a flush. The zstd magic can occur inside a frame and the last frame can
be torn, so only the decoder can tell where one ends.
"""

from collections.abc import Iterator

import zstandard

# The decoder copies whatever follows a frame, so feeding it the whole tail would be quadratic.
# A slice this small also cannot expand past 32 MiB, which keeps the limit below meaningful.
SLICE_BYTES = 1024
MAX_FRAME_BYTES = 128 << 20


class FrameError(Exception):
    """The bytes after the last yielded frame will never become a frame."""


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
                raise FrameError(f"corrupt frame ({error})") from error
            parts.append(part)
            size += len(part)
            offset += len(piece)
            if size > MAX_FRAME_BYTES:
                raise FrameError(f"a frame expands past the limit of {MAX_FRAME_BYTES >> 20} MiB")
        offset -= len(decoder.unused_data)
        yield b"".join(parts), offset


def plain_frames(data: bytes) -> Iterator[tuple[bytes, int]]:
    """In an uncompressed log each whole line is a frame."""
    start = 0
    while end := data.find(b"\n", start) + 1:
        yield data[start:end], end
        start = end
