"""The shape of the source, as docs/architecture.md gives it."""

import ast
import asyncio
import re

from dshd.base.tasks import Background
from dshd.sessions.tools import TOOLS
from tests.support.needs import REPOSITORY

LAYERS = [
    "cli",
    "demo",
    "daemon",
    "api",
    "install",
    "explain",
    "health",
    "config",
    "search",
    "continuity",
    "compare",
    "followups",
    "guard",
    "costs",
    "scalpel",
    "router",
    "index",
    "store",
    "sessions",
    "shell",
    "platform",
    "base",
]
SOURCES = sorted((REPOSITORY / "dshd").glob("*/**/*.py"))
POSIX_ONLY = (
    r"\b(?:fcntl|AF_UNIX|signal\.SIG|start_new_session|os\.(?:kill|pread|pwrite|gete?uid|nice|umask|fchmod|O_NONBLOCK))"
)


def package_of(path):
    return path.relative_to(REPOSITORY).parts[1]


def test_imports_point_downward():
    upward = [
        (path.name, node.module)
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("dshd.")
        if LAYERS.index(node.module.split(".")[1]) < LAYERS.index(package_of(path))
    ]
    assert not upward and {package_of(path) for path in SOURCES} == set(LAYERS)


def test_calls_that_differ_by_system_are_in_one_package():
    assert {package_of(path) for path in SOURCES if re.search(POSIX_ONLY, path.read_text("utf-8"))} == {"platform"}


def test_only_sessions_reads_raw_events_and_names_dshs_tools():
    """`demo/` writes made-up logs. `shell/` names languages and programs."""
    raw = r'event\.data|surfaceOp|"(?:turn|tool|user|assistant|request|session)/[a-z-]+"|"tool-call"'
    distinct = [name for name in TOOLS if "_" in name] + ["bash", "pwsh", "read", "edit", "glob"]
    named = rf'"(?:{"|".join(distinct)})"'
    others = [path for path in SOURCES if package_of(path) not in ("sessions", "demo", "shell")]
    assert [path.name for path in others if re.search(f"{raw}|{named}", path.read_text("utf-8"))] == []


async def test_an_exception_in_a_background_task_is_reported_and_tasks_do_not_pile_up():
    async def fail():
        raise KeyError

    failures = []
    background = Background(lambda event, error: failures.append(type(error)))
    for _ in range(3):
        background.start("same", fail)
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
    assert failures == [KeyError]
