import random

import pytest
import zstandard

from dshd.demo.synthetic import like_the_host
from dshd.sessions import frames
from dshd.sessions.frames import FrameError, LargeFrame, LargeFrameError, plain_frames, zstd_frames


def walk(data):
    return list(zstd_frames(data, zstandard.ZstdDecompressor()))


def test_a_cut_at_every_offset_yields_each_whole_frame_once():
    payloads = [b"one\n", random.Random(1).randbytes(3000), b"", b"three\n" * 500]
    parts = [like_the_host().compress(payload) for payload in payloads]
    ends = [sum(map(len, parts[: n + 1])) for n in range(len(parts))]
    data = b"".join(parts)
    for cut in range(len(data) + 1):
        assert walk(data[:cut]) == [(payload, end) for payload, end in zip(payloads, ends, strict=True) if end <= cut]


def test_the_magic_inside_a_frame_does_not_split_it():
    payload = random.Random(2).randbytes(200) + zstandard.FRAME_HEADER + random.Random(3).randbytes(200)
    frame = like_the_host().compress(payload)
    assert frame.count(zstandard.FRAME_HEADER) == 2
    assert walk(frame * 2) == [(payload, len(frame)), (payload, 2 * len(frame))]


def test_frames_before_a_corrupt_one_are_still_yielded():
    good = like_the_host().compress(b"good\n")
    found = zstd_frames(good + good[:-1] + bytes([good[-1] ^ 1]), zstandard.ZstdDecompressor())
    assert next(found) == (b"good\n", len(good))
    with pytest.raises(FrameError, match="corrupt"):
        next(found)


def large(data, start=0):
    return LargeFrame(lambda offset, length: data[offset : offset + length], start)


def test_a_large_frame_is_read_a_line_at_a_time_and_only_once_it_is_whole():
    rng = random.Random(4)
    lines = [rng.randbytes(rng.choice([0, 10, 200_000])).hex().encode() for _ in range(40)]
    frame = like_the_host().compress(b"\n".join(lines))
    with pytest.raises(LargeFrameError):
        walk(frame)
    whole = large(b"before" + frame + frame, start=6)
    assert list(whole.lines()) == lines and whole.end == 6 + len(frame)
    assert large(frame[:-1]).end is None


def test_a_frame_or_an_event_past_its_limit_is_refused(monkeypatch):
    with pytest.raises(FrameError, match="event is longer than the limit of 16 MiB"):
        large(like_the_host().compress(b"short\n" + bytes(17 << 20) + b"\n"))
    monkeypatch.setattr(frames, "MAX_FRAME_BYTES", 1 << 20)
    with pytest.raises(FrameError, match="limit of 1 MiB"):
        large(like_the_host().compress(b"line\n" * (1 << 20)))


def test_an_uncompressed_log_waits_for_the_end_of_a_line():
    assert list(plain_frames(b"a\nbb\ncc")) == [(b"a\n", 2), (b"bb\n", 5)]
