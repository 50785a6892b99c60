"""The program that a command really runs, behind those that only start it. No I/O."""

import re

from dshd.shell import bash, syntax
from dshd.shell.cmdlets import PROGRAM_ENDING, invocation

STARTERS = re.compile(
    r"(?:sudo|doas|env|time|command|builtin|nice|ionice|nohup|setsid|exec|stdbuf|g?timeout|watch|xargs|busybox|rtk"
    r"|cross-env|xvfb-run|npx|bunx|uvx|pnpx"
    r"|(?:uv|poetry|pipenv|pdm|hatch|conda|pipx|coverage) run|(?:npm|pnpm|yarn|bundle|mise) exec|bun x|pnpm dlx"
    r"|python(?: -[BuIE]| -[WX] \S+)* -m)(?= )"
)
# The letters of each starter's options that take a value.
VALUED_LETTERS = {
    **dict.fromkeys(("time", "command", "builtin", "nohup", "setsid"), "fo"),
    **dict.fromkeys(("timeout", "gtimeout"), "ks"),
    **dict.fromkeys(("sudo", "doas"), "ugpCD"),
    **dict.fromkeys(("nice", "ionice", "watch"), "nc"),
    "env": "uC",
    "stdbuf": "ioe",
    "xargs": "adnEILPs",
}
VALUED_OPTION = re.compile(r"--(?:with|extra|group|python|project|filter|package|signal|kill-after|user)")
SETTING = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?", re.DOTALL)  # Of a starter: an option, a variable or a time limit.
PYTHON = re.compile(r"py(?:thon[\d.]*)?")
FOLDER_CHANGERS = frozenset({"cd", "pushd", "set-location", "push-location"})
CD_FAILED = re.compile(r"\b(?:cd|pushd): [^\n]*(?:No such file|Not a directory)|(?:Set|Push)-Location ?: ")
UNKNOWN_FOLDER = "?"


def name_of(program: str) -> str:
    name = PROGRAM_ENDING.sub("", re.split(r"[\\/]", program)[-1].lower())
    return "python" if PYTHON.fullmatch(name) else name


def unwrapped(words: list[str]) -> list[str]:
    """`timeout 60 uv run python -m pytest -x` gives `pytest -x`."""
    while words and (starter := STARTERS.match(" ".join([name_of(words[0]), *words[1:6]]))):
        valued_letters = VALUED_LETTERS.get(name_of(words[0]), "nupks")
        words = words[starter[0].count(" ") + 1 :]
        while words and SETTING.fullmatch(words[0]):
            option = words[0]
            is_valued_letter = len(option) == 2 and option[0] == "-" and option[1] in valued_letters
            words = words[2:] if is_valued_letter or VALUED_OPTION.fullmatch(option) else words[1:]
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


def folders_entered(shell: str, command: str, output: str) -> list[str]:
    """The folders that a command leaves its shell in, each as seen from the one before."""
    if CD_FAILED.search(output):
        return []
    folders, subshells = [], 0
    for step in steps_of(shell, command):
        subshells += step.opens
        if subshells <= 0 and step.words[0] in (*FOLDER_CHANGERS, "popd", "pop-location"):
            target = step.words[-1]
            is_known = step.words[1:] and target[:1] not in ("", "-", "~") and syntax.UNKNOWN not in target
            folders.append(target if is_known else UNKNOWN_FOLDER)
    return folders
