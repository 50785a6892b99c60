"""What the router knows about one session. All of it comes from the log, so it holds only what really happened."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from dshd.base.ranges import Ranges
from dshd.platform.spelling import identity
from dshd.router.fold.cache import Source, ToolCache
from dshd.router.fold.pointers import lines_pointed_at
from dshd.router.lines import MARK, is_short_form, original_named_in
from dshd.sessions.calls import Call, Result
from dshd.sessions.results import was_spilled
from dshd.sessions.session import News, Reader, Session
from dshd.sessions.turns import Message, Said
from dshd.store.receipts import Receipt, original_name, receipt_key

MIN_SOURCE_CHARS = 200
MAX_PROPOSALS_PER_CALL = 4  # The shim needs one. More is someone trying to fill the store.
OUTPUTS_FOLDER = re.compile(r"dshd[\\/]+outputs", re.IGNORECASE)
REUSED_MARK = f"{MARK}: not run again"


@dataclass(frozen=True, slots=True)
class Shortened:
    message: Message
    call_id: str
    key: str
    receipt: Receipt  # Without its short form, which stays on disk.


@dataclass(frozen=True, slots=True)
class Unrecorded:
    """A short form with pointers whose receipt is lost, so that only its own text says anything about it."""

    message: Message
    original: str
    folded_lines: int


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a logged result means for the ledger."""

    receipt: Receipt | None = None
    asked_again: Message | None = (
        None  # The short form that withheld this, or the result itself if it opens an original.
    )


OnResult = Callable[[Session, Result, Outcome], None]


class ToolMemory(Reader):
    def __init__(
        self, find_receipt: Callable[[str], Receipt | None], cache: ToolCache, on_result: OnResult | None = None
    ) -> None:
        self.cache = cache
        self._on_result = on_result
        self.shortened: list[Shortened] = []
        self.unrecorded: list[Unrecorded] = []
        self.output_folders: set[str] = set()  # Where its short forms say that their originals are.
        self.holders: dict[str, Message] = {}  # By source key, even once the text has left the cache.
        self.last_runs: dict[str, tuple[str, int]] = {}  # Call key to the id and time of its last real run.
        self._find_receipt = find_receipt
        self._proposals: Counter[str] = Counter()  # By call id, until its result is logged.
        self._awaiting_repeat: dict[str, tuple[Message, str]] = {}  # By call key, with the original's name.
        self._shortened_views: dict[str, tuple[Message, Ranges]] = {}
        self._failed_edits: set[str] = set()

    def originals(self) -> dict[Message, str]:
        """The name of each short form's."""
        recorded = {item.message: item.receipt.original for item in self.shortened}
        return recorded | {item.message: item.original for item in self.unrecorded}

    def may_propose(self, call: Call) -> bool:
        """Counts this as a try."""
        self._proposals[call.id] += 1
        return self._proposals[call.id] <= MAX_PROPOSALS_PER_CALL

    def wants_whole(self, call: Call, text: str, is_hidden: Callable[[Message], bool]) -> bool:
        """Asking again gets everything."""
        withheld = self._withheld_by(call, text)
        after_failed_edit = bool(self._failed_edits) and call.viewed_file in self._failed_edits
        return _opens_original(call) or (withheld is not None and not is_hidden(withheld)) or after_failed_edit

    def _withheld_by(self, call: Call, text: str) -> Message | None:
        """The short form that left out what the model is now asking for."""
        if earlier := self._awaiting_repeat and self._awaiting_repeat.get(call.key):
            # The log has only DSH's own cut of a result past its inline limit, which cannot be compared.
            is_same = earlier[1] == original_name(text) or was_spilled(text)
            if is_same and earlier[0].intact:
                return earlier[0]
        path = call.viewed_file if self._shortened_views else None
        message, folded = self._shortened_views.get(path or "", (None, Ranges()))
        asked = message and call.lines_asked
        return message if path in self._failed_edits or (asked and _mostly_within(asked, folded)) else None

    def take(self, session: Session, news: News) -> None:
        if isinstance(news, Result):
            outcome = self._take_result(news)
            if self._on_result:
                self._on_result(session, news, outcome)
        elif isinstance(news, Said) and news.message.kind == "compact-checkpoint":
            self.cache.forget_hidden()

    def _take_result(self, result: Result) -> Outcome:
        call, message = result.call, result.message
        self._proposals.pop(call.id, None)
        if call.changes_files:
            self._take_change(result)
            return Outcome()
        key = call.key
        if message.failed:
            self.last_runs.pop(key, None)
            return Outcome()

        receipt = self._commit(result) if is_short_form(result.text) else None
        asked_again = None if receipt else message if _opens_original(call) else self._withheld_by(call, result.text)
        if message.status:  # A command that failed must run again.
            self.last_runs.pop(key, None)
        elif REUSED_MARK not in result.text[:1000]:
            self.last_runs[key] = (call.id, message.time_ms)
        if receipt:
            self._awaiting_repeat[key] = (message, receipt.original)
        else:
            self._awaiting_repeat.pop(key, None)
        self._take_view(result, receipt)
        self._offer(Source.of(call, message.id, message, result.text))
        return Outcome(receipt, asked_again)

    def _commit(self, result: Result) -> Receipt | None:
        key, (folder, original) = receipt_key(result.call, result.text), original_named_in(result.text) or ("", "")
        if receipt := self._find_receipt(key):
            self.shortened.append(Shortened(result.message, result.call.id, key, receipt.without_text()))
        elif original and (lines := lines_pointed_at(result.text)):
            self.unrecorded.append(Unrecorded(result.message, original, lines))
        if receipt and folder:
            self.output_folders.add(folder)
        return receipt

    def _take_view(self, result: Result, receipt: Receipt | None) -> None:
        if (receipt or self._failed_edits or self._shortened_views) and (path := result.call.viewed_file):
            if receipt:
                self._shortened_views[path] = (result.message, Ranges.of(receipt.folded_lines))
            elif result.call.lines_asked is None:
                self._shortened_views.pop(path, None)
            self._failed_edits.discard(path)

    def _take_change(self, result: Result) -> None:
        call = result.call
        paths = [identity(call.cwd, path) for path in call.changed_paths]
        self._awaiting_repeat.clear()
        if result.message.failed:
            self._failed_edits.update(paths)
            return
        self._failed_edits.difference_update(paths)
        for path in self._shortened_views.keys() & paths:
            self._shortened_views[path] = (self._shortened_views[path][0], Ranges())  # The lines have moved.
        if content := call.written_text:
            self._offer(Source.of(call, f"{call.asked_in.id}/{call.id}", call.asked_in, content))

    def _offer(self, source: Source) -> None:
        if source.holder and len(source.text) >= MIN_SOURCE_CHARS:
            self.holders[source.key] = source.holder
            self.cache.add(source)


def _opens_original(call: Call) -> bool:
    return any(isinstance(value, str) and OUTPUTS_FOLDER.search(value) for value in call.arguments.values())


def _mostly_within(asked: tuple[int, int], folded: Ranges) -> bool:
    """Models ask for a few lines either side of what they want."""
    overlap = sum(last - first + 1 for first, last in Ranges.span(*asked) & folded)
    return overlap * 5 >= (asked[1] - asked[0] + 1) * 4 > 0
