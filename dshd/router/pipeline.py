"""Shorten one tool result: fold, the user's graph, noise, cuts, rewrites. Live calls and `dshd ab` share it. No I/O."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dshd.base.tasks import OnFailure
from dshd.base.tokens import estimate
from dshd.router.draft import Draft
from dshd.router.fold.cache import Source
from dshd.router.fold.pointers import anchor
from dshd.router.fold.runs import fold_repeats, fold_seen
from dshd.router.lines import MARK, note_position, rows
from dshd.router.memory import ToolMemory
from dshd.router.numbers import NUMBER_EVERY, thin_line_numbers
from dshd.router.output import Output
from dshd.router.presets import Budgets, Preset
from dshd.router.rewrite import rewrite
from dshd.sessions.calls import Call
from dshd.sessions.folders import Folders
from dshd.sessions.results import HOST_LINE, SPILL_TOKENS, SPILL_UNITS, would_spill
from dshd.sessions.turns import Message
from dshd.store.receipts import Link, Receipt, original_name

MIN_CHARS = 400  # Below this, nothing could save enough.
MAX_CHARS = 1_000_000
MAX_LINES = 50_000
MIN_SAVED_TOKENS = 150  # Each marker is something for the model to puzzle over.
MIN_SAVED_BY_RULE = 25  # The user asked for that one.
SHORT_SLICE_LINES = 60  # The model asked for so few in order to have them at hand.
FITTED_TOKENS, FITTED_CHARS = 10_000, 40_000  # Leaves room for markers, headings and errors.


@dataclass(frozen=True, slots=True)
class GraphHit:
    node: str
    text: str


@dataclass(frozen=True, slots=True)
class Proposal:
    text: str
    receipt: Receipt


@dataclass(frozen=True, slots=True)
class Arrival:
    """A tool's fresh result, and what the model that is about to read it can see."""

    call: Call
    text: str
    exit_code: int | None
    session_id: str
    folders: Folders
    memory: ToolMemory
    is_hidden: Callable[[Message], bool]


def shorten(
    arrival: Arrival, hit: GraphHit | None, preset: Preset, outputs: Path, on_failure: OnFailure
) -> Proposal | None:
    job = _Job(arrival, preset, outputs, on_failure)
    with job.stage("dedupe"):
        job.fold()
    whole_repeat = bool(job.draft.runs) and not any(
        anchor(job.draft.lines.bodies[at]) for at in job.draft.free_indexes()
    )
    if hit and not whole_repeat and (proposal := job.from_graph(hit)):
        return proposal
    if not whole_repeat:
        with job.stage("trim"):
            job.trim()
        with job.stage("compact"):
            uncompacted = job.draft.copy()
            job.compact()
            job.fit_inline_limit(uncompacted)
    return job.from_draft()


def baseline_tokens(call: Call, text: str) -> int:
    """What DSH alone would have sent."""
    if call.kind.is_read or not would_spill(text):
        return estimate(text)
    return min(SPILL_TOKENS, estimate(text[: SPILL_UNITS // 2]) + estimate(text[-SPILL_UNITS // 2 :]))


class _Job:
    def __init__(self, arrival: Arrival, preset: Preset, outputs: Path, on_failure: OnFailure) -> None:
        self.arrival, self.preset, self.outputs, self.on_failure = arrival, preset, outputs, on_failure
        self.call, self.text = call, text = arrival.call, arrival.text
        self.output = Output(call, text)
        self.draft = Draft(self.output.lines)
        self.is_short_slice = self.output.asked_for.is_slice and sum(self.draft.free) <= SHORT_SLICE_LINES + 1
        self.own = Source.of(call, "", None, lines=self.draft.lines)
        self.trimmed_chars = 0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """A stage that throws is skipped, with whatever it had half done."""
        before = self.draft.copy()
        try:
            yield
        except Exception as error:
            self.draft = before
            self.on_failure(f"router.{name}_failed", error)

    def fold(self) -> None:
        if not self.is_short_slice:
            fold_seen(self.draft, self.own, self.output, self.arrival.memory.cache, self._is_visible)

    def _is_visible(self, source: Source) -> bool:
        return source.holder is not None and not self.arrival.is_hidden(source.holder)

    def trim(self) -> None:
        if not (self.preset.removes_noise and self.output.may_be_cut):
            return
        # The default preset needs none of their many patterns.
        from dshd.router.cut import cut_by_shape
        from dshd.router.noise import remove_noise

        before = self.draft.chars
        remove_noise(self.draft, self.output)
        if self.preset.budgets:
            cut_by_shape(self.draft, self.output, self.preset.budgets)
        self.trimmed_chars = before - self.draft.chars

    def compact(self) -> None:
        """What loses nothing comes last, when it is known which lines stay."""
        rewrite(self.draft, self.output)
        if self.output.asked_for.kind != "verbatim" and not self.is_short_slice:
            fold_repeats(self.draft, self.own, self.output)
        if self.preset.thins_line_numbers and self.output.purpose.kind == "view":
            before = self.draft.chars
            thin_line_numbers(self.draft)
            self.trimmed_chars += before - self.draft.chars

    def fit_inline_limit(self, uncompacted: Draft) -> None:
        """DSH would cut what is still too long, and blindly."""
        if not (self.preset.removes_noise and self.output.may_be_cut):
            return
        shown = "\n".join(self.draft.render(self.text)[0])
        if would_spill(shown + self._note()):
            from dshd.router.cut import cut_by_shape

            self.draft = uncompacted
            before = self.draft.chars
            cut_by_shape(
                self.draft,
                self.output,
                Budgets.within(min(FITTED_CHARS, FITTED_TOKENS * len(shown) // estimate(shown))),
            )
            self.trimmed_chars += before - self.draft.chars
            self.compact()

    def from_graph(self, hit: GraphHit) -> Proposal | None:
        note = f'{MARK}: the user\'s rule "{hit.node}" replaced this result with the extract below. {self._where()}]'
        opening = note_position(self.text)
        markers = [line for line in self.output.text[opening:].split("\n") if HOST_LINE.match(line)]
        short_form = self.text[:opening] + "\n".join([note, hit.text, *markers])
        saved = self._saving(short_form, MIN_SAVED_BY_RULE)
        receipt = Receipt(session_id=self.arrival.session_id, original=self._name, saved={"edg": saved}, node=hit.node)
        return Proposal(short_form, receipt) if saved else None

    def from_draft(self) -> Proposal | None:
        draft = self.draft
        removed_chars = len(self.output.text) + 1 - draft.chars
        if removed_chars <= 0:
            return None
        rendered, positions = draft.render(self.text)
        noted_at = self.text.count("\n", 0, note_position(self.text))
        short_form = "\n".join([*rendered[:noted_at], self._note(), *rendered[noted_at:]])
        saved = self._saving(short_form, MIN_SAVED_TOKENS) if len(short_form) < len(self.text) else 0
        if not saved:
            return None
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
        receipt = Receipt(
            session_id=self.arrival.session_id,
            original=self._name,
            saved={account: tokens for account, tokens in (("dedupe", saved - trimmed), ("trim", trimmed)) if tokens},
            links=links,
            folded_lines=self._folded_lines(),
            short_form=short_form if links else "",
        )
        return Proposal(short_form, receipt)

    def _saving(self, short_form: str, at_least: int) -> int:
        """0 unless it is worth a second look by the model, and DSH will leave the short form whole."""
        if not self.call.kind.is_read and would_spill(short_form):
            return 0
        saved = with_lf = baseline_tokens(self.call, self.text) - estimate(short_form)
        if self.text != self.output.text:
            with_lf = baseline_tokens(self.call, self.output.text) - estimate("\n".join(rows(short_form)))
        return max(0, saved) if with_lf >= at_least else 0

    @cached_property
    def _name(self) -> str:
        return original_name(self.text)

    def _where(self) -> str:
        return f"Full text: {self.outputs / self._name}"

    def _note(self) -> str:
        parts = [f"{MARK} shortened this result."]
        if self.output.purpose.kind == "view" and self.draft.runs:
            parts.append("[dshd] lines stand for text shown earlier; edit with that text.")
        if self.draft.thinned:
            parts.append(f"Only every {NUMBER_EVERY}th line shows its number.")
        return f"{' '.join(parts)} {self._where()}]"

    def _folded_lines(self) -> tuple[tuple[int, int], ...]:
        if self.output.purpose.kind != "view":
            return ()
        numbers, first_asked = self.draft.lines.numbers, (self.call.lines_asked or (1, 1))[0]
        starts = [(numbers[run.start] or first_asked + run.start, run.count) for run in self.draft.runs]
        return tuple((start, start + count - 1) for start, count in starts)
