"""The tool cache: texts that the model was shown, indexed by line, in a bounded number of bytes."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakSet

from dshd.platform.spelling import joined
from dshd.router import lines
from dshd.router.lines import MARK, Lines
from dshd.sessions.calls import Call
from dshd.sessions.tools import tool_named
from dshd.sessions.turns import Message

MAX_BYTES = 24 << 20  # For all sessions. Some 70,000 lines, which is about a full context of a million tokens.
MAX_SOURCE_BYTES = 2 << 20  # Indexing a larger one would hold up other hooks.
BYTES_PER_LINE = 260
MIN_ANCHOR_CHARS = 12  # Shorter lines are too common to start a search from; a run still grows over them.
MAX_PLACES = 8

_folder_of = lru_cache(maxsize=64)(joined)


@dataclass(slots=True, eq=False)
class Source:
    """A text that pointers can refer to: a tool result as it was logged, or the content of a write."""

    key: str
    holder: Message | None  # What has to stay in the context for the text to be seen. None for the result in hand.
    tool: str
    subject: str
    folder: str  # Where its call ran.
    text: str = ""
    lines: Lines | None = None
    quotes: list[str] | None = None  # How a pointer would quote each line; made when first needed.
    size_bytes: int = 0

    @classmethod
    def of(cls, call: Call, key: str, holder: Message | None, text: str = "", lines: Lines | None = None) -> "Source":
        return cls(key, holder, call.tool, call.subject, _folder_of(call.cwd, call.folder), text, lines)


Place = tuple[Source, int]


class LineIndex(dict[str, list[Place]]):
    def add(self, source: Source, indexes: Iterable[int], bodies: list[str]) -> None:
        for at in indexes:
            body = bodies[at]
            if len(body) < MIN_ANCHOR_CHARS or body.startswith(MARK):
                continue
            if (places := self.get(body)) is None:
                self[body] = [(source, at)]
            else:
                places.append((source, at))
                del places[:-MAX_PLACES]

    def remove(self, source: Source, bodies: list[str]) -> None:
        for body in bodies:
            if places := self.get(body):
                places[:] = [place for place in places if place[0] is not source]
                if not places:
                    del self[body]


class ToolCache:
    """Least recently used goes first. Indexing waits until it is needed, as most of an old log is long compacted."""

    def __init__(self, neighbours: WeakSet["ToolCache"], *, in_use: bool = False, keeps_texts: bool = True) -> None:
        self._neighbours = neighbours  # They share the bound. The largest that no hook uses gives way.
        self._in_use, self._keeps_texts = in_use, keeps_texts
        neighbours.add(self)
        self.index = LineIndex()
        self.size_bytes = 0
        self._sources: OrderedDict[str, Source] = OrderedDict()
        self._unindexed: deque[Source] = deque()
        self._by_subject: dict[tuple[str, str], list[Source]] = {}

    def add(self, source: Source) -> None:
        if not self._keeps_texts:
            return
        source.size_bytes = len(source.text) + BYTES_PER_LINE * (source.text.count("\n") + 1)
        if source.size_bytes > MAX_SOURCE_BYTES or source.key in self._sources:
            return
        self._sources[source.key] = source
        self._unindexed.append(source)
        self._by_subject.setdefault((source.tool, source.subject), []).append(source)
        self.size_bytes += source.size_bytes
        while sum([cache.size_bytes for cache in self._neighbours]) > MAX_BYTES:
            max(
                self._neighbours, key=lambda cache: (cache.size_bytes and not cache._in_use, cache.size_bytes)
            )._evict_oldest()

    def _evict_oldest(self) -> None:
        source = next(iter(self._sources.values()))
        if self._unindexed and self._unindexed[0] is source:
            self._unindexed.popleft()
        self._evict(source)

    def touch(self, key: str) -> None:
        if key in self._sources:
            self._sources.move_to_end(key)

    def namesakes(self, source: Source) -> list[Source]:
        """The sources that a pointer would describe in the same words, oldest first."""
        return self._by_subject.get((source.tool, source.subject), [])

    async def index_all(self) -> None:
        """After a cold start there is a whole context to index, so other requests get a turn between sources."""
        self._in_use = True
        while self._unindexed:
            self._index(self._unindexed.popleft())
            if self._unindexed:
                await asyncio.sleep(0)

    def _index(self, source: Source) -> None:
        if not source.text:
            return  # Evicted while it waited.
        tool = tool_named(source.tool)
        source.lines = lines.of_file(source.text) if tool.is_write else lines.split(source.text, is_read=tool.is_read)
        source.text = ""
        self.index.add(source, range(len(source.lines)), source.lines.bodies)

    def forget_hidden(self) -> None:
        """Compaction and pruning are final, unlike a drop."""
        for source in [source for source in self._sources.values() if source.holder and not source.holder.intact]:
            self._evict(source)

    def _evict(self, source: Source) -> None:
        del self._sources[source.key]
        self.size_bytes -= source.size_bytes
        namesakes = self.namesakes(source)
        namesakes.remove(source)
        if not namesakes:
            del self._by_subject[source.tool, source.subject]
        if source.lines:
            self.index.remove(source, source.lines.bodies)
        source.text = ""  # Its lines stay, as a result may be being folded against them in a thread.
