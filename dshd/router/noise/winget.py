"""winget draws its spinner and bars even into a pipe, where PowerShell makes a line of each frame."""

import re
from collections.abc import Iterator

from dshd.router.noise.found import Noise
from dshd.router.output import Output

SIZE = r"[\d.,]+ ?[KMG]?B"
# A bar that was read in the wrong code page is other characters, or question marks.
FRAME = re.compile(rf"[-\\|/]|[^\x00-\x3e\x40-\x7f]{{10,120}} +(?:\d+%|{SIZE} / +{SIZE})")
LICENCE = re.compile(
    r"This application is licensed to you by its owner|Microsoft is not responsible for, nor does it grant"
    r"|此应用程序由其所有者授权给你|Microsoft 对第三方程序包概不负责"
)


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    if "winget" not in output.command.lower():
        return
    frames = [at for at in lines if FRAME.fullmatch(output.plain[at].strip())]
    yield from (Noise(at, "progress line") for at in frames[:-1])  # The last says how far it got.
    yield from [Noise(at, "licence line") for at in lines if LICENCE.match(output.plain[at])][2:]
