"""Search hits in vendored or generated folders that the command did not ask for."""

import re
from collections.abc import Iterator

from dshd.router.noise.found import Noise
from dshd.router.output import Output
from dshd.router.rewrite.paths import HEADED_MATCH, file_of_match
from dshd.sessions.tools import CAPTION_ARGUMENT

# Projects also have source folders named `build` or `target`, so those count only at the top.
FOLDER = re.compile(
    r"(?:^|/)(node_modules|bower_components|vendor|third_party|site-packages|\.?venv|\.tox|__pycache__|\.git|dist"
    r"|\.next|\.nuxt|\.turbo|\.(?:mypy|pytest|ruff)_cache|htmlcov|Pods)/|^(?:\./)?(build|target|coverage)/"
)
EVERYWHERE = re.compile(r"--no-ignore|\brg\b.* -u|\bfd\b.* -[IHu]")
BARE_PATH = re.compile(r"(?:[A-Za-z]:(?=\\))?[^\s:]+")


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    asked = " ".join(str(value) for name, value in output.call.arguments.items() if name != CAPTION_ARGUMENT)
    if EVERYWHERE.search(asked) or output.purpose.lists_files:
        return
    hits, elsewhere, heading = [], False, ""
    for at in lines:
        text = output.plain[at]
        is_heading = bool(BARE_PATH.fullmatch(text) and HEADED_MATCH.match("".join(output.plain[at + 1 : at + 2])))
        heading = text if is_heading else heading if HEADED_MATCH.match(text) else ""
        path = heading or file_of_match(text) or (text if BARE_PATH.fullmatch(text) and "." in text else "")
        folders = [found[1] or found[2] for found in FOLDER.finditer(path.replace("\\", "/"))]
        if folders and not any(folder in asked for folder in folders):
            hits.append(Noise(at, None if is_heading else f"match in {folders[0]}/", is_match=True))
        else:
            elsewhere = elsewhere or bool(path)
    if elsewhere:  # Otherwise these are the answer.
        yield from hits
