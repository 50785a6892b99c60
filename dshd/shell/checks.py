"""What a command checks, in a form that is equal however it is spelt. No I/O."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from dshd.platform.spelling import identity
from dshd.shell.programs import FOLDER_CHANGERS, name_of, steps_of
from dshd.shell.purpose import PRINTERS, only_looks

RUNNERS = {
    "test": "pytest unittest tox nox jest vitest mocha playwright rspec phpunit ctest invoke-pester",
    "lint": "ruff flake8 pylint eslint biome golangci-lint shellcheck rubocop black prettier pre-commit",
    "types": "mypy pyright tsc tsgo vue-tsc",
    "build": "msbuild ninja",
}
KIND_OF_RUNNER = {runner: kind for kind, runners in RUNNERS.items() for runner in runners.split()}
KIND_OF_TASK = {
    "test": re.compile(r"\bt$|tests?\b|^test|spec|e2e"),
    "types": re.compile(r"type|tsc"),
    "lint": re.compile(r"lint|check|clippy|vet"),
    "build": re.compile(r"build|compile|package|verify"),
}
SAME_RUNNER = {"py.test": "pytest", "unittest": "pytest", "tsgo": "tsc", "gradlew": "gradle", "mvnw": "mvn"}
TOOLCHAINS = frozenset({"go", "cargo", "dotnet", "mvn", "gradle", "swift", "deno", "mix", "manage.py"})
TASK_RUNNERS = frozenset({"npm", "pnpm", "yarn", "bun", "make", "just", "mise", "task"})  # They may start any runner.
INTERPRETERS = frozenset({"python", "node", "bash", "sh", "tsx", "ruby", "pwsh"})
SELECTORS = frozenset({"-k", "-m", "-t", "-run", "--filter", "--grep", "--testNamePattern", "--test"})
TAKES_A_VALUE = re.compile(r"-[npWc]|--(?:config\w*|settings|tb|maxfail|reporter|parallel|verbosity|timeout|prefix)")
SAME_TASK = re.compile(r":(?:fix|all|check|run|cov\w*|verbose)$")  # `lint:fix` checks all that `lint` does.
MODES = frozenset({"run", "run-script", "check", "discover"})
ASKING = (["--version"], ["-V"], ["version"], ["--help"])
PIPES = ("|", "|&")
KEEPS_THE_END = re.compile(r"(?:tail|tee|cat|out-string|tee-object)\b|select(?:-object)? -last\b", re.IGNORECASE)


class Check(NamedTuple):
    kind: str  # A key of `RUNNERS`, or empty for a command that is no check.
    runner: str  # Empty for a task runner.
    targets: frozenset[str]  # Folders, files and tests, from the root.
    selector: str
    words: tuple[str, ...]

    def covers(self, other: "Check") -> bool:
        """Whether this passing means that the other would."""
        if self.kind != other.kind or (self.runner != other.runner and self.runner and other.runner):
            return False
        holds_all = all(any(_holds(own, target) for own in self.targets) for target in other.targets)
        return holds_all and self.selector in ("", other.selector)


def _holds(whole: str, part: str) -> bool:
    return part == whole or part.startswith((f"{whole.rstrip('/')}/", f"{whole}::", f"{whole}.", f"{whole}["))


def is_only_a_look(shell: str, command: str) -> bool:
    """A command that only prints or waits looks at nothing."""
    steps = [step.words for step in steps_of(shell, command)]
    looks = (only_looks(words) or words[1:] in ASKING for words in steps)
    return all(looks) and not all(words[0] in PRINTERS or words[0] == "sleep" for words in steps)


def runs_tests(program: str) -> bool:
    return KIND_OF_RUNNER.get(program) == "test" or program in ("python", "test", "py.test")


class Sight(NamedTuple):
    """What a command lets through of how one of its checks ended."""

    status: bool  # A pipe or a `;` after it hides the exit code.
    last_lines: bool  # `head` or `grep` may hide those too.


def checks_in(shell: str, command: str, cwd: str | None, folder: str) -> Iterator[tuple[Check, Sight]]:
    folders, steps = [folder], steps_of(shell, command)
    for at, step in enumerate(steps):
        if step.words[0] in FOLDER_CHANGERS and step.words[1:]:
            folders.append(step.words[-1])
        elif not only_looks(step.words):
            piped = takewhile(lambda pair: pair[0].then in PIPES, pairwise(steps[at:]))
            keeps_end = all(KEEPS_THE_END.match(" ".join(reader.words)) for _, reader in piped)
            yield _check(step.words, cwd, folders), Sight(all(later.then == "&&" for later in steps[at:-1]), keeps_end)


def _check(words: list[str], cwd: str | None, folders: list[str]) -> Check:
    names, selector = [], ""
    for before, word in pairwise(words):
        if before in SELECTORS or ("=" in word and word.partition("=")[0] in SELECTORS):
            selector = word.rpartition("=")[2]
        elif not (word.startswith("-") or word.isdigit() or word in MODES or TAKES_A_VALUE.fullmatch(before)):
            names.append(word)
    program = name_of(words[0])
    if program in INTERPRETERS and names:
        program = name_of(names.pop(0))
    program = SAME_RUNNER.get(program, program)
    kind = KIND_OF_RUNNER.get(program, "")
    if program in TOOLCHAINS | TASK_RUNNERS:
        task = names.pop(0) if names else "build" if program == "make" else ""
        task = SAME_RUNNER.get(task, task)
        kind = KIND_OF_RUNNER.get(task) or _kind_of(task)
        selector = selector or SAME_TASK.sub("", task).partition(":")[2]
        program = task if task in KIND_OF_RUNNER else "" if kind and program in TASK_RUNNERS else f"{program} {task}"
    elif not kind and "test" in program and "." in program:
        kind = "test"
    here = identity(cwd, *folders)
    targets = {identity(cwd, *folders, name.removesuffix("...")) for name in names[: None if kind else 1]}
    return Check(kind, program, frozenset(targets or {here}), selector, tuple(words))


def _kind_of(task: str) -> str:
    return next((kind for kind, pattern in KIND_OF_TASK.items() if pattern.search(task)), "")
