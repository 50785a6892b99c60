"""How far each preset goes. Sizes are in characters."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from dshd.sessions.ids import bare_id
from dshd.store.settings import PresetName, RouterSettings, Settings


@dataclass(frozen=True, slots=True)
class Budgets:
    """What output of each shape is cut down to."""

    log: int
    search: int
    listing: int
    json: int
    prose: int
    line: int
    slack: int  # Output only this much over is left whole: one second look would cost more than the cut saves.
    keeps_findings: bool  # A linter's, though they do not say "error".

    @classmethod
    def within(cls, chars: int) -> "Budgets":
        """As much as fits, for output that DSH would otherwise cut blindly."""
        return cls(chars, chars, chars, chars, chars, line=1000, slack=0, keeps_findings=False)


@dataclass(frozen=True, slots=True)
class Preset:
    removes_noise: bool = False
    budgets: Budgets | None = None  # None: nothing under DSH's inline limit is cut by shape.
    thins_line_numbers: bool = False


LEAN = Budgets(log=1500, search=2000, listing=4000, json=1500, prose=4000, line=240, slack=750, keeps_findings=True)
PRESETS: dict[PresetName, Preset] = {
    "lossless": Preset(),
    "balanced": Preset(removes_noise=True),
    "lean": Preset(removes_noise=True, budgets=LEAN, thins_line_numbers=True),
}


def settings_for(settings: Settings, session_ids: Sequence[str]) -> RouterSettings:
    """With the first own preset among these: a session's, and then those of the sessions that it comes from."""
    own = {bare_id(session_id): preset for session_id, preset in settings.router.sessions.items()}
    preset = next((own[name] for name in map(bare_id, session_ids) if name in own), None)
    return msgspec.structs.replace(settings.router, preset=preset) if preset else settings.router
