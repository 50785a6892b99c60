"""Download, install and build steps: many lines in the same words, each about another file or package."""

import re
from collections import Counter
from collections.abc import Iterator

from dshd.router.noise.found import FIGURE, MAX_LINE_CHARS, Noise, sounds_troubled
from dshd.router.output import Output

COUNTER = r"[\[(]\s*[\d,]+\s*(?:%|/\s*[\d,]+|of \d+)\s*[\])]|(?:Step )?\d+/\d+:?|\d+%"
# What may stand before the words: a time, a tool's name or level, a bullet.
LEAD = re.compile(
    rf"(?:\s*(?:(?P<counter>{COUNTER})|\[[\w:. +-]{{1,30}}\]|#\d+(?: [\d.]+)?|[\dT:.,Z+-]{{8,}}(?= )"
    r"|[-=*>•▸→✓✔√➤]+(?= )|(?:info|INFO|DEBUG|npm|go|remote|YN\d+):?(?= )|[0-9a-f]{12}:?(?= )|[│┌└]))*\s*"
)
KINDS = {
    "download step": r"(?:download|fetch|pull|retriev)(?:ing|ed)|collecting|using cached"
    r"|(?:get|hit):\d+|http (?:fetch|cache)"
    r"|waiting$|verifying checksum|(?:download|pull) complete|already exists$"
    r"|resolving|receiving|sha256:\w+|正在(?:下载|获取)",
    "install step": r"installing|installed|(?:unpack|extract|inflat|prepar|verify|stag)ing|extracted"
    r"|setting up|selecting previously|requirement already satisfied"
    r"|processing triggers|restor(?:ing|ed)|pouring|正在(?:安装|解压)",
    "build step": r"(?:compil|build|link|generat|bundl|transpil|transform|minify|optimi[sz]"
    r"|assembl|render|packag|emitt)ing"
    r"|compiled|built|checking(?= \S+ v\d)|fresh(?= \S+ v\d)|scanning dependencies|task(?= :)"
    r"|(?:cc|cxx|ccld|cxxld|ld|ar|as|gen|compile[cs]\w*)(?= +\S+\.\w+)|libtool: \w+:"
    r"|(?:\S+/)?(?:gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?|rustc|javac|nvcc)(?= -)"
    r"|make\[\d+\]: (?:entering|leaving)|正在(?:编译|构建)",
}
VERBS = {noun: re.compile(rf"(?:{verbs})(?![a-z])", re.IGNORECASE) for noun, verbs in KINDS.items()}
# Any other verb counts if the line also shows progress, unless what it does is worth knowing.
OTHER_VERB = re.compile(
    r"(?!delet|remov|drop|skip|miss|ignor|overwr|kill|warn|pend|retry|wait|poll)[a-z]{3,}ing\b", re.IGNORECASE
)
IN_PROGRESS = re.compile(rf"(?:\.\.\.|…)\s*(?:done|ok|OK)?\.?$|(?:{COUNTER})\s*$")
NAME = re.compile(r"[\d/\\]|\w[._:@=<>+-]+\w|^[\W_]*(?:[kKMG]i?B|B|bytes|m?s)\b|^-")
FIGURE_WORD = re.compile(r"(?<![^\s])-?\d+(?:\.\d+)?(?=$|[,;]? (?![kKMG]?i?B\b|bytes|m?s\b))(?![^(]*\))")
# Where something goes is a fact of its own, which the lines around it do not tell.
DESTINATION = re.compile(r"[./\\]\S* (?:to|into|as|at|->|=>|→|到) \S")
HAS_BAR = re.compile(r"[━█▓░]|\[[#=]")
RELATIONS = ("over", "from", "to", "with", "replacing")
HTTP_STATUS = re.compile(r"[1-5]\d\d")
MIN_ALIKE = 6


def find(output: Output, lines: list[int]) -> Iterator[Noise]:
    steps = {}
    for at in lines:
        text = output.unlabelled[at]
        if (
            len(text) < MAX_LINE_CHARS * 4
            and (step := _step(text))
            and not (HAS_BAR.search(text) or _is_data(output, at))
        ):
            steps[at] = step
    alike, about = Counter(step[:2] for step in steps.values()), Counter(steps.values())
    # Where most steps are about one thing, that is part of their wording.
    usual = {step[:2]: step for step, count in about.items() if 2 * count > alike[step[:2]]}
    routine = [at for at, step in steps.items() if alike[step[:2]] >= MIN_ALIKE and usual.get(step[:2], step) == step]
    members = set(routine)
    # The step just before other text may be what that text is about, and the ends say what ran and how far.
    yield from (Noise(at, steps[at][0]) for at in routine[1:-1] if not _leads_in(output, at, members))


def _is_data(output: Output, at: int) -> bool:
    text = output.unlabelled[at]
    return at in output.rows or sounds_troubled(text) or bool(FIGURE.search(text) or DESTINATION.search(text))


def _leads_in(output: Output, at: int, steps: set[int]) -> bool:
    return at + 1 not in steps and sounds_troubled(output.unlabelled[at + 1][:MAX_LINE_CHARS])


def _step(text: str) -> tuple[str, str, str] | None:
    """What kind of step a line reports, its wording without the names in it, and what it is about."""
    lead = LEAD.match(text)
    assert lead
    rest = text[lead.end() :]
    for noun, verbs in VERBS.items():
        if verb := verbs.match(rest):
            return noun, *_wording(verb[0], rest[verb.end() :])
    if (verb := OTHER_VERB.match(rest)) and (lead["counter"] or IN_PROGRESS.search(rest[-40:])):
        return "step", *_wording(verb[0], rest[verb.end() :])
    return None


def _wording(verb: str, rest: str) -> tuple[str, str]:
    """The first word after the verb is taken for a name too, as is one before a version."""
    words = rest.split()
    status = [word for word in words[:3] if HTTP_STATUS.fullmatch(word) and words[0].isupper()]
    plain = [word for word in words[1:] if not NAME.search(word)]
    named = [word for at, word in enumerate(words[1:-1], 1) if re.match(r"\(?v?\d+[.:]\d|\(\d", words[at + 1])]
    # A bare number after a name is a result, such as how many rows a file had.
    status += FIGURE_WORD.findall(rest.partition(": ")[2] or " ".join(words[2:]))
    wording = [re.sub(r"\d", "", verb), *status, *(word for word in plain if word not in named or word in RELATIONS)]
    return " ".join(wording), "".join(words[:1])
