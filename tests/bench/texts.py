"""Work on text, in this process."""

import random
import tracemalloc
from pathlib import Path
from statistics import median
from weakref import WeakSet

from dshd.base.tokens import estimate
from dshd.compare.table import compare
from dshd.router import pipeline
from dshd.router.fold.cache import ToolCache
from dshd.router.memory import ToolMemory
from dshd.router.presets import PRESETS
from dshd.sessions.calls import Call
from dshd.sessions.folders import Folders
from tests.bench.common import seconds
from tests.support.needs import real_tokens, score_corpus, shared


def chinese_pair(size, vocabulary=3000, paragraph=30):
    """Two answers of `size` bytes, the second with 15% of its words changed. The words follow Zipf's law."""
    rng = random.Random(1)
    words = [
        "".join(chr(0x4E00 + rng.randrange(2500)) for _ in range(2)) + "，" * (n % 5 == 1) for n in range(vocabulary)
    ]
    first = rng.choices(words, [1 / (rank + 1) for rank in range(vocabulary)], k=size * 10 // 66)
    second = [rng.choice(words) if rng.random() < 0.15 else word for word in first]
    return [
        "\n\n".join("".join(text[at : at + paragraph]) for at in range(0, len(text), paragraph))
        for text in (first, second)
    ]


def comparing(_bench):
    shapes = {"": {}, ", one paragraph each": {"paragraph": 10**6}, ", repetitive": {"vocabulary": 3}}
    for name, shape in shapes.items():
        pair = chinese_pair(20_000, **shape)
        taken = median(seconds(lambda pair=pair: compare(pair)) for _ in range(9)) * 1e3
        yield f"Comparing two 20 KB Chinese answers{name}", f"{taken:.0f} ms", "", "under 50 ms", taken < 50


def route(text, command):
    def fail(_event, error):
        raise error

    memory = ToolMemory(lambda key: None, ToolCache(WeakSet()))
    call = Call.of_command("bash", command, None)
    arrival = pipeline.Arrival(call, text, 0, "s", Folders(None), memory, lambda message: False)
    pipeline.shorten(arrival, None, PRESETS["balanced"], Path("/outputs"), fail)


def growth(_bench):
    """The usual worst case is DSH's 64 KB of shell output."""
    for name, unit in (
        ("one very long line", "lorem/ipsum.py 123 "),
        ("very repetitive output", "retrying the connection\n"),
    ):
        figures = []
        for size in (64_000, 640_000):
            text = unit * (size // len(unit))

            def work(text=text):
                for command in ("make", "rg x", "cat x"):
                    route(text, command)

            taken = min(seconds(work) for _ in range(3))
            tracemalloc.start()
            work()
            figures.append((taken, tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
        time, memory = (large / small for small, large in zip(*figures, strict=True))
        yield (
            f"Routing {name} at 10× 64 KB",
            f"{time:.1f}× the time, {memory:.1f}× the memory",
            "",
            "linear (at most 13×)",
            max(time, memory) <= 13,
        )


def estimate_error(_bench):
    from tests.bench.hooks import corpus_calls

    texts = [
        call[2]
        for path in shared("data/corpus/sessions").rglob("*.zstd")
        for call in corpus_calls(path)
        if len(call[2]) > 200
    ]
    real = list(map(real_tokens, texts))
    ours, crude = (
        median(abs(count(text) / n - 1) for text, n in zip(texts, real, strict=True))
        for count in (estimate, lambda text: len(text) / 4)
    )
    yield (
        "Token estimate on the corpus's tool results: median error",
        f"{ours:.1%}",
        f"characters / 4: {crude:.1%}",
        "",
        None,
    )


def savings(bench):
    for preset, saved, hurt in (("lossless", 10, 0), ("balanced", 12, 0.04), ("lean", 25, 0.15)):
        _, score = score_corpus(bench.home(), preset, bench.scratch / "shown")
        measured = f"{score['saved_percent']}% saved, {score['calls_hurt_percent']}% hurt"
        met = score["saved_percent"] >= saved and score["calls_hurt_percent"] <= hurt
        yield f"The corpus, `{preset}`", measured, "", f"{saved}% saved, at most {hurt}% hurt", met
