"""The program that a command really runs, behind those that only start it. No I/O."""

import re

from dshd.shell import bash, syntax
from dshd.shell.cmdlets import PROGRAM_ENDING, invocation

STARTERS = re.compile(
    r"(?:sudo|env|time|command|nice|nohup|exec|stdbuf|timeout|rtk|cross-env|xvfb-run|npx|bunx|uvx|pnpx"
    r"|(?:uv|poetry|pipenv|pdm|hatch|conda|pipx|coverage) run|(?:npm|pnpm|yarn|bundle|mise) exec|bun x|pnpm dlx"
    r"|python(?: -[BuIE]| -[WX] \S+)* -m)(?= )"
)
# Of a starter: an option with its value, a lone option, a variable or a time limit.
OPTION = re.compile(
    r"(?:--(?:with|extra|group|python|project|filter|package)|-[nupks]) \S+|-\S*|\w+=\S*|[\d.]+[smh]?(?= )"
)
PYTHON = re.compile(r"py(?:thon[\d.]*)?")


def name_of(program: str) -> str:
    name = PROGRAM_ENDING.sub("", re.split(r"[\\/]", program)[-1].lower())
    return "python" if PYTHON.fullmatch(name) else name


def unwrapped(words: list[str]) -> list[str]:
    """`timeout 60 uv run python -m pytest -x` gives `pytest -x`."""
    while words and (starter := STARTERS.match(" ".join([name_of(words[0]), *words[1:6]]))):
        words = words[starter[0].count(" ") + 1 :]
        while option := OPTION.match(" ".join(words[:2])):
            words = words[1 + (option[0].startswith("-") and " " in option[0]) :]
    return words


def steps_of(shell: str, command: str) -> list[bash.Step]:
    """The commands of either shell, each from its real program on."""
    if shell == "pwsh":
        steps = [
            bash.Step([call.path or call.name, *call.texts], then=";" if step is pipeline[-1] else "|")
            for pipeline in syntax.parse(command)
            for step in pipeline
            if (call := invocation(step)).name
        ]
    else:
        steps = bash.parse(command)
    for step in steps:
        step.words = unwrapped(step.words)
    return [step for step in steps if step.words]
