"""`dshd search`, beside agentsview, and against a plain scan of the same text."""

import random
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from statistics import median

from dshd.search.passages import Passages, searched_events
from dshd.sessions.entries import entries_in, subfolders
from dshd.sessions.tail import Tail
from tests.bench.common import MB, quantile, resident_mb, seconds
from tests.bench.spending import agentsview, copy_corpus
from tests.support.logs import caught_up

QUERIES = 200
COMMANDS = 20


def texts_of(dshd):
    """Each hit that there could be, with its texts."""
    texts = defaultdict(list)
    for entry in entries_in(subfolders(dshd.home.sessions)):
        fold = caught_up(Tail(entry.path, Passages, None, searched_events))
        for passage in fold.new:
            if passage.kind not in ("title", "change"):
                texts[fold.header.id, passage.turn, passage.kind].append(passage.text.lower())
    return texts


def queries(texts, rng):
    """Stretches of the text: whole words, two words apart, any few characters, and two Chinese ones."""
    pool = sorted({text for group in texts.values() for text in group if len(text.split()) > 3})
    chinese = [text for text in pool if any("一" <= character <= "鿿" for character in text)]
    while True:
        text = rng.choice(pool).replace('"', " ").replace("“", " ").replace("”", " ")
        yield [rng.choice(text.split())]
        yield rng.sample(text.split(), 2)
        yield text[(at := rng.randrange(len(text) - 3)) : at + rng.randint(2, 9)].split()[:1] or ["zq"]
        text = rng.choice(chinese)
        at = rng.choice([at for at, character in enumerate(text) if "一" <= character <= "鿿"])
        yield [text[at : at + 2].strip(' "“”')]


def search(bench):
    for count in (100, 1000):
        dshd, size = bench.home(str(count)), f"{count:,} sessions"
        copy_corpus(dshd, count)
        texts = texts_of(dshd)
        asked = [words for words, _ in zip(queries(texts, random.Random(count)), range(QUERIES), strict=False)]
        dshd.run("start")
        ask = bench.client(dshd.home.socket)
        first = seconds(partial(dshd.run, "search", "zqx", "--limit", "0"))
        yield f"The first `dshd search`, which builds the index, {size}", f"{first:.1f} s", "", "", None

        times = [ask("search", query=" ".join(words))[1] for words in asked]
        middle, high = median(times), quantile(times, 0.95)
        yield f"A query in the daemon, {size}", f"{middle:.1f} ms; p95 {high:.1f} ms", "", "under 20 ms", high < 20

        memory = resident_mb(dshd.json("status")["pid"], "VmHWM")
        yield f"The daemon's peak memory after those, {size}", f"{memory:.0f} MB", "", "under 150 MB", memory < 150

        exact = 0
        for words in asked:
            scanned = {key for key, group in texts.items() if any(all(w in text for w in words) for text in group)}
            found = dshd.call("search", query=" ".join(words), limit=0)
            hits = [] if found["partial"] else [hit for hit in found["hits"] if hit["kind"] != "title"]
            exact += scanned == {(hit["session"], hit["turn"], hit["kind"]) for hit in hits}
        yield f"Queries whose hits equal a plain scan's, {size}", f"{exact} of {QUERIES}", "", "all", exact == QUERIES

        text = sum(len(text.encode()) for group in texts.values() for text in group)
        ratio = dshd.home.search_index.stat().st_size / text
        yield f"The index, {size}", f"{ratio:.2f}× its text", f"{text / MB:.1f} MB of text", "at most 4×", ratio <= 4

        if bench.peers:
            with agentsview(bench, dshd, count) as (run, _), ExitStack() as running:
                run("daemon", "start")
                running.callback(run, "daemon", "stop")
                words = [words[0] for words in asked[:COMMANDS]]
                theirs = partial(run, "session", "search", "--limit", "20", "--include-one-shot", "--")
                pairs = [(seconds(partial(dshd.run, "search", "--", w)), seconds(partial(theirs, w))) for w in words]
            ours, rival = map(median, zip(*pairs, strict=True))
            beside = f"`agentsview session search` {rival * 1e3:.0f} ms ({rival / ours:.1f}×)"
            yield f"`dshd search` as a whole, {size}", f"{ours * 1e3:.0f} ms", beside, "10× as fast", rival >= 10 * ours
