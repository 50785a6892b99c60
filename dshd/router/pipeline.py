"""Shorten one tool result: dedupe, then the decision graph, then trim. Live calls and `dshd ab` share it. No I/O."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dshd.router import lines
from dshd.router.calls import Purpose, lines_asked, purpose_of
from dshd.router.cut import trim
from dshd.router.draft import Draft
from dshd.router.fold.cache import Source, ToolCache
from dshd.router.fold.runs import fold_repeats, fold_seen
from dshd.router.lines import HOST_LINE, MARK, READ_NUMBER
from dshd.router.presets import Preset
from dshd.router.records import Link, Record, original_name
from dshd.router.rewrite.paths import group_paths
from dshd.sessions.turns import Call
from dshd.tokens import estimate

MIN_CHARS = 400  # Below this, the note that names the original would eat the saving.
MAX_CHARS = 1_000_000
MAX_LINES = 50_000
MIN_SAVED_TOKENS = 25
MIN_SAVED_SHARE = 0.01
NUMBER_EVERY = 20
# DSH cuts any result but a read to this many tokens of four UTF-16 units, four of them for the block itself.
SPILL_TOKENS = 12_500
SPILL_UNITS = (SPILL_TOKENS - 4) * 4


@dataclass(frozen=True, slots=True)
class GraphHit:
    node: str
    text: str


@dataclass(frozen=True, slots=True)
class Proposal:
    text: str
    record: Record


@dataclass(frozen=True, slots=True)
class TooSmall:
    """Something could have been trimmed, but not enough to be worth it."""


@dataclass(frozen=True, slots=True)
class Surroundings:
    session_id: str
    outputs: Path
    preset: Preset
    cache: ToolCache
    visible: Callable[[Source], bool]
    on_failure: Callable[[str, BaseException], None]


def shorten(call: Call, text: str, hit: GraphHit | None, around: Surroundings) -> Proposal | TooSmall | None:
    job = _Job(call, text, around)
    with job.stage("dedupe"):
        job.fold()
    whole_repeat = bool(job.draft.runs) and not any(job.draft.lines.raw[at].strip() for at in job.draft.free_indexes())
    if hit and not whole_repeat and (proposal := job.from_graph(hit)):
        return proposal
    if not whole_repeat:
        with job.stage("trim"):
            job.trim()
        with job.stage("compact"):
            job.compact()
    return job.from_draft()


def baseline_tokens(tool: str, text: str) -> int:
    """What DSH alone would have sent."""
    if tool == "read" or not _would_spill(text):
        return estimate(text)
    return min(SPILL_TOKENS, estimate(text[: SPILL_UNITS // 2]) + estimate(text[-SPILL_UNITS // 2 :]))


def _would_spill(text: str) -> bool:
    return len(text) * 2 > SPILL_UNITS and len(text.encode("utf-16-le", "surrogatepass")) // 2 > SPILL_UNITS


class _Job:
    def __init__(self, call: Call, text: str, around: Surroundings) -> None:
        self.call, self.text, self.around = call, text, around
        self.purpose: Purpose = purpose_of(call)
        self.draft = Draft(lines.split(text, is_read=call.tool == "read"))
        self.own = Source("", None, call.tool, call.subject, lines=self.draft.lines)
        self.trimmed_chars = 0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """A stage that throws is skipped, with whatever it had half done."""
        before = self.draft.copy()
        try:
            yield
        except Exception as error:
            self.draft = before
            self.around.on_failure(f"router.{name}_failed", error)

    def fold(self) -> None:
        fold_seen(self.draft, self.own, self.around.cache, self.around.visible)

    def trim(self) -> None:
        if budgets := self.around.preset.budgets:
            before = self.draft.chars
            trim(self.draft, self.text, self.purpose, budgets)
            self.trimmed_chars = before - self.draft.chars

    def compact(self) -> None:
        """What loses nothing comes last, when it is known which lines stay."""
        if self.purpose.kind == "search":
            group_paths(self.draft)
        if self.purpose.kind != "verbatim":
            fold_repeats(self.draft, self.own)
        if self.call.tool == "read" and self.around.preset.thin_line_numbers:
            before = self.draft.chars
            _thin_line_numbers(self.draft)
            self.trimmed_chars += before - self.draft.chars

    def from_graph(self, hit: GraphHit) -> Proposal | None:
        note = f'{MARK}: the user\'s rule "{hit.node}" replaced this result with the extract below. {self._where()}]'
        status = [line for line in self.draft.lines.raw[-3:] if line.startswith("[") and HOST_LINE.match(line)]
        short_form = "\n".join([note, hit.text, *status])
        saved = self._saving(short_form)
        record = Record(session_id=self.around.session_id, original=self._name(), saved={"edg": saved}, node=hit.node)
        return Proposal(short_form, record) if saved else None

    def from_draft(self) -> Proposal | TooSmall | None:
        draft = self.draft
        removed_chars = len(self.text) + 1 - draft.chars
        if removed_chars <= 0:
            return None
        rendered, positions = draft.render()
        short_form = "\n".join([self._note(), *rendered])
        saved = self._saving(short_form) if len(short_form) < len(self.text) else 0
        if not saved:
            return TooSmall() if self.trimmed_chars > 0 else None
        trimmed = round(saved * min(1.0, max(0, self.trimmed_chars) / removed_chars))
        tokens_per_char = (saved + estimate(self._note())) / removed_chars
        links = tuple(
            Link(
                positions[run.start] + 1,
                run.start,
                run.count,
                run.target,
                run.target_start,
                round(size * tokens_per_char),
            )
            for run in draft.runs
            if run.target
            for size in [draft.size(range(run.start, run.start + run.count)) - len(rendered[positions[run.start]])]
        )
        record = Record(
            session_id=self.around.session_id,
            original=self._name(),
            saved={account: tokens for account, tokens in (("dedupe", saved - trimmed), ("trim", trimmed)) if tokens},
            links=links,
            folded_lines=self._folded_lines(),
            short_form=short_form if links else "",
        )
        return Proposal(short_form, record)

    def _saving(self, short_form: str) -> int:
        """0 unless it is worth a second look by the model, and DSH will leave the short form whole."""
        if self.call.tool != "read" and _would_spill(short_form):
            return 0
        baseline = baseline_tokens(self.call.tool, self.text)
        saved = baseline - estimate(short_form)
        return saved if saved >= max(MIN_SAVED_TOKENS, baseline * MIN_SAVED_SHARE) else 0

    def _name(self) -> str:
        return original_name(self.text)

    def _where(self) -> str:
        return f"Full text: {self.around.outputs / self._name()}"

    def _note(self) -> str:
        parts = [f"{MARK} shortened this result."]
        if self.purpose.kind == "view" and self.draft.runs:
            parts.append("[dshd] lines stand for text shown earlier; edit with that text.")
        if self.draft.thinned:
            parts.append(f"Only every {NUMBER_EVERY}th line shows its number.")
        return f"{' '.join(parts)} {self._where()}]"

    def _folded_lines(self) -> tuple[tuple[int, int], ...]:
        if self.purpose.kind != "view":
            return ()
        numbers, first_asked = self.draft.lines.numbers, (lines_asked(self.call) or (1, 1))[0]
        starts = [(numbers[run.start] or first_asked + run.start, run.count) for run in self.draft.runs]
        return tuple((start, start + count - 1) for start, count in starts)


def _thin_line_numbers(draft: Draft) -> None:
    """A number stays after a gap, and on a line whose own text could be taken for a number, a marker or the wrapper."""
    bodies, numbers, was_free = draft.lines.bodies, draft.lines.numbers, list(draft.free)
    for at in draft.free_indexes():
        follows = at > 0 and was_free[at - 1] and numbers[at - 1] and numbers[at] == numbers[at - 1] + 1
        body = bodies[at]
        if (
            follows
            and numbers[at] % NUMBER_EVERY
            and not (READ_NUMBER.match(body) or HOST_LINE.match(body) or body.startswith(MARK))
        ):
            draft.shown[at] = body
            draft.thinned = True
