"""How far each preset goes. Sizes are in characters."""

from dataclasses import dataclass

from dshd.settings import PresetName


@dataclass(frozen=True, slots=True)
class Budgets:
    """Below its budget, output of a shape loses nothing but recognised noise."""

    log: int
    search: int
    listing: int
    json: int
    prose: int
    line: int


@dataclass(frozen=True, slots=True)
class Preset:
    budgets: Budgets | None = None  # None: nothing is cut.
    thin_line_numbers: bool = False


PRESETS: dict[PresetName, Preset] = {
    "lossless": Preset(),
    "balanced": Preset(Budgets(log=2000, search=3500, listing=8000, json=2000, prose=6000, line=300)),
    "lean": Preset(Budgets(log=1500, search=2500, listing=6000, json=1500, prose=4000, line=240), True),
}
