"""Ten made-up situations for `dshd ab --cases`. They show what the router does; they measure nothing about real use."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dshd.base.codec import Json
from dshd.demo.synthetic import SyntheticLog

Step = tuple[str, Json, str]  # A tool, its arguments and its output.
NOUNS = ("order", "invoice", "refund", "coupon", "parcel", "basket", "account", "review")


@dataclass(frozen=True)
class Case:
    name: str
    should_match: bool
    steps: Callable[[Path], list[Step]]  # Given the workspace. The last step is the one that is judged.


def source_file(functions: int = 40) -> str:
    return "\n".join(
        f"def price_{NOUNS[n % 8]}_{n}(item, rate):\n    subtotal_{n} = item.cost * {n + 2} + item.shipping\n"
        f"    return round(subtotal_{n} * rate, 2)\n"
        for n in range(functions)
    )


def read_step(workspace: Path, name: str, content: str) -> Step:
    """Writes the file, and returns its `read` in DSH's wording, with a path that is the same in every run."""
    (workspace / name).write_bytes(content.encode())
    rows = content.removesuffix("\n").split("\n")
    numbered = "\n".join(f"{number}: {row}" for number, row in enumerate(rows, 1))
    footer = f"(End of file - total {len(rows)} lines)"
    text = f"<path>/project/{name}</path>\n<type>file</type>\n<content>\n{numbered}\n\n{footer}\n</content>"
    return "read", {"file_path": name}, text


def failing_test_run() -> str:
    rows = [f"tests/test_{NOUNS[n % 8]}.py::test_case_{n} PASSED [{n // 3:3}%]" for n in range(300)]
    rows[140] = "tests/test_refund.py::test_rounds_half_up FAILED [ 46%]"
    report = ["=== FAILURES ===", ">       assert refund(10.005) == 10.01", "E       assert 10.0 == 10.01"]
    return "\n".join(["=== test session starts ===", *rows, *report, "=== 1 failed, 299 passed ===", "[exit code: 1]"])


def _shell(command: str, output: str) -> Step:
    return "bash", {"command": command}, output


def _read_after_edit(workspace: Path) -> list[Step]:
    before = source_file()
    edit = ("edit", {"file_path": "prices.py"}, "The file has been updated successfully.")
    return [
        read_step(workspace, "prices.py", before),
        edit,
        read_step(workspace, "prices.py", before.replace("* 20 ", "* 21 ")),
    ]


def _table() -> str:
    return json.dumps([{"sku": f"A{n:04}", "name": NOUNS[n % 8], "stock": n * 7 % 90} for n in range(300)], indent=1)


def _report() -> str:
    paragraph = "第 {} 次压测里，结算接口的延迟随并发数平稳上升，连接池没有排队，缓存命中率保持在九成以上。"
    sections = [f"## 第 {part} 轮\n\n" + "\n".join(map(paragraph.format, range(40))) for part in range(1, 10)]
    return "\n\n".join(["# 压测报告", *sections, "## 结论\n\n结论：瓶颈在库存表的行锁。"])


def _search() -> str:
    return "\n".join(
        f"src/shop/{noun}/service.py:{n * 9}:    total_{n} = apply_rate({noun}, rate)"
        for noun in NOUNS
        for n in range(1, 40)
    )


CASES = (
    Case("a file read twice", True, lambda ws: [read_step(ws, "prices.py", source_file())] * 2),
    Case("a file read after an edit", True, _read_after_edit),
    Case("one failure in 300 tests", True, lambda ws: [_shell("pytest -v", failing_test_run())]),
    Case("a broad search", True, lambda ws: [_shell("rg -n apply_rate", _search())]),
    Case("a JSON table, by the example graph", True, lambda ws: [read_step(ws, "stock.json", _table())]),
    Case("a Chinese report, by the example graph", True, lambda ws: [read_step(ws, "report.md", _report())]),
    Case("a file read for the first time", False, lambda ws: [read_step(ws, "prices.py", source_file())]),
    Case("a slice that the model chose", False, lambda ws: [_shell("pytest -v | tail -400", failing_test_run())]),
    Case("asking again", False, lambda ws: [_shell("pytest -v", failing_test_run())] * 2),
    Case("a short result", False, lambda ws: [_shell("git status -s", " M prices.py\n")]),
)


def write_cases(scratch: Path) -> Iterator[tuple[Case, Path, str, str]]:
    """Yield each case with its log, and the id and the output of the call that is judged."""
    for number, case in enumerate(CASES):
        workspace = scratch / f"case-{number}"
        workspace.mkdir()
        log = SyntheticLog(scratch / "sessions", workspace.name, str(workspace))
        log.start_turn(case.name)
        steps = case.steps(workspace)
        for tool, arguments, output in steps:
            log.result(call_id := log.call(tool, arguments), output)
        yield case, log.path, call_id, steps[-1][2]
