"""Progress bars and spinners that print a line for each update."""

import re
from collections.abc import Iterator

from dshd.router.noise.found import FIGURE, MAX_LINE_CHARS, NUMBER, Noise, inside_runs, sounds_troubled
from dshd.router.output import Output

BAR = re.compile(r"[━╸╺█▉▊▋▌▍▎▏▓▒░■□#=>.·_-]{3,}[━╸╺█▉▊▋▌▍▎▏▓▒░■□#=>.·_ -]*|\|[█▉▊▋▌▍▎▏#\d ]{5,}\||\[[#=>. *-]{5,}\]")
SPINNER = re.compile(r"[\u2801-\u28ff◐◓◑◒◴◷◶◵]|(?<!\S)[|/\\-](?=\s+\w+ing\b|\s*$)")
DONE = re.compile(r"(?<!\d)(?:(\d{1,3}(?:\.\d{1,9})?) ?%|(\d[\d.]{0,15}) ?\w{0,3} ?/ ?\d)")
# A chart has bars and percentages too, but no speed and no time left.
MOVING = re.compile(r"\d ?\w{1,20}/s\b|s/it\b|\beta\b|\d<\d|\.{10} +\d+% +[\d.]+[KMG]", re.IGNORECASE)
DOING = re.compile(r"\wing\b|progress|进度", re.IGNORECASE)
UNITS = re.compile(r"(?<=0) ?[kKMG]?i?B?\b|(?:0[hms])+")


def wording(text: str) -> str:
    """What is left of an update without all that moves."""
    return "".join(UNITS.sub("", NUMBER.sub("0", SPINNER.sub("", BAR.sub("", text)))).replace("0", "").split()).strip(
        "."
    )


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    kinds: dict[int, str] = {}
    done: dict[str, float] = {}
    bare = []  # Nothing but a bar and its figures.
    for at in lines:
        text = output.unlabelled[at]
        if len(text) > MAX_LINE_CHARS or "\r" in text:
            continue
        share, is_spinning = (
            ("%" in text or "/" in text) and DONE.search(text),
            SPINNER.search(text[:40] + text[40:][-2:]),
        )
        if not (share or is_spinning) or sounds_troubled(text) or FIGURE.search(text) or output.rows.get(at, ())[1:]:
            continue
        has_bar, kind = BAR.search(text), wording(text)
        if has_bar and MOVING.search(text) and not re.search(r"[^\W\d_]{4}", text):
            bare.append(at)
        elif is_spinning and at not in output.rows:
            kinds[at] = kind
        elif share and (has_bar or MOVING.search(text) or (share[1] and DOING.search(text))):
            # Progress does not go back, so a figure that does is a measurement.
            now = float((share[1] or share[2]).rstrip(".").replace(".", "", max(0, share[0].count(".") - 1)))
            if now >= done.get(kind, 0):
                kinds[at] = kind
            done[kind] = now if now < done.get(kind, 0) / 10 else max(now, done.get(kind, 0))
    yield from (Noise(at, "progress line") for at in (*bare[:-1], *inside_runs(kinds)))
