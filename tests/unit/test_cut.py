"""Cutting by shape: all long output under `lean`, and under `balanced` what DSH would cut blindly."""

import json
import random
import re

import pytest

from dshd.demo.samples import failing_test_run
from tests.support.agent import numbered_file, original_of
from tests.support.outputs import around, eslint, git_log, json_list, rustc
from tests.support.product import BALANCED

WORDS = ["parses", "renders", "rejects", "retries", "merges", "sorts", "caches", "streams", "locks", "counts", "logs"]
# A passing line, a failure's lines, and what has to survive of them.
RUNNERS = {
    "pytest": ("t/test_a.py::test_{name} PASSED [ 10%]", "t/test_a.py::test_odd FAILED\nE   assert 41 == 42"),
    "go": (
        "=== RUN   Test{name}\n--- PASS: Test{name} (0.00s)",
        "=== RUN   TestOdd\n    a_test.go:9: got 41, want 42\n--- FAIL: TestOdd (0.00s)",
    ),
    "jest": ("  ✓ {name} (3 ms)", "  ✕ odd one (4 ms)\n  ● odd one\n\n    Expected: 42\n    Received: 41"),
    "cargo": ("test a::{name} ... ok", "test a::odd ... FAILED\n  left: 41\n right: 42"),
    "tap": ("ok {n} - {name}", "not ok 150 - odd\n  ---\n  expected: 42\n  found: 41\n  ..."),
    "gtest": (
        "[ RUN      ] A.{name}\n[       OK ] A.{name} (0 ms)",
        "[ RUN      ] A.Odd\na.cc:9: Failure\n  Which is: 41\n  Which is: 42\n[  FAILED  ] A.Odd (0 ms)",
    ),
    "ctest": (
        "{n}: Test command: ./{name}\n{n}: 42 vs 42\n{n}/600 Test #{n}: {name} ....   Passed    0.01 sec",
        "150: 41 vs 42\n150: clean up\n150: done\n150: bye\n150/600 Test #150: odd ....***Failed    0.01 sec",
    ),
    "json lines": (
        '{{"action":"pass","test":"{name}","error":null,"ms":{n}}}',
        '{"action":"output","test":"odd","error":null,"text":"41 42"}\n{"action":"fail","test":"odd","ms":1}',
    ),
    "chinese": ("用例 {name} 通过", "用例 odd 未通过\n  预期 42，实际 41"),
    "unknown": ("<{name}> ~~ fine", "<odd> ~~ nope\n   41 /= 42"),
    "negated": ("check_{n} PASSED", "check_odd NOT PASSED"),
    "counted": ("[{n}/600] {name}: fine", "[150/600] odd: 41 != 42"),
    "unknown table": ("{n} | {name} | 42 | 42 | Y", "150 | odd | 42 | 41 | N"),
}


@pytest.fixture(autouse=True)
def lean(dshd):
    dshd.configure('[router]\npreset = "lean"')


def passes(template, start):
    rng = random.Random(start)
    return [template.format(n=n, name="_".join(rng.sample(WORDS, 3))) for n in range(start, start + 300)]


def assert_only_removes_and_marks(shown, original):
    lines = set(original.split("\n"))
    assert all(line in lines or "[dshd" in line for line in shown.split("\n"))
    assert original_of(shown).read_text("utf-8") == original and len(shown) < len(original) / 2


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("runner", RUNNERS)
def test_one_failure_among_hundreds_survives_in_any_format(agent, runner, colour):
    passing, failure = RUNNERS[runner]
    lines = "\n".join([*passes(passing, 0), failure, *passes(passing, 300)]).split("\n")
    output = "\n".join(f"\x1b[32m{line}\x1b[0m" if colour else line for line in lines) + "\n[exit code: 1]"
    shown = agent.shell("run-tests", output)
    assert_only_removes_and_marks(shown, output)
    assert all(line in shown for line in failure.split("\n") if not line.startswith(("=== RUN", "[ RUN", "  ...")))


def test_a_hard_error_at_the_end_of_a_long_run_survives(agent):
    end = (
        'Traceback (most recent call last):\n  File "app/db.py", line 3\nImportError: no module psycopg\n[exit code: 2]'
    )
    assert agent.shell("pytest", "\n".join([*passes(RUNNERS["pytest"][0], 0), end])).endswith(end)


def test_an_unknown_format_is_cut_and_marked_with_no_verdict(agent):
    rng = random.Random(1)
    output = "\n".join(f"{rng.getrandbits(128):x} {rng.getrandbits(64):x}" for _ in range(400))
    shown = agent.shell("./mystery", output)
    assert_only_removes_and_marks(shown, output)
    [(first, last)] = re.findall(r"^\[dshd: cut \d+ lines \(lines (\d+)-(\d+)\)\]$", shown, re.MULTILINE)
    lines = output.split("\n")
    assert [line for line in shown.split("\n") if "[dshd" not in line] == lines[: int(first) - 1] + lines[int(last) :]


@pytest.mark.parametrize(
    "command",
    [
        "pytest -v | head -400",
        "pytest -v 2>&1 |tail -n 400",
        "sed -n '1,400p' out.txt",
        "cd x && cat out.txt",
        "for f in *.txt; do cat $f; done",
        "git -C repo --no-pager diff HEAD~1",
        'docker exec app sh -c "cat /var/log/out"',
        "find . -name '*.txt' | xargs cat",
        "grep -n -A 400 start out.txt",
        "tool --help",
        "timeout 5s tail -n 300 f",
        "ssh box 'sed -ne 1,300p f'",
        "docker exec web cat app.py",
    ],
)
def test_file_views_and_slices_that_the_model_chose_are_not_trimmed(agent, command):
    assert agent.shell(command, failing_test_run()) == failing_test_run()


def test_instructions_are_not_trimmed(agent):
    assert agent.tool("skill", {"name": "deploy"}, failing_test_run()) == failing_test_run()


def test_a_search_keeps_every_file_and_says_how_much_is_cut(agent):
    output = "\n".join(f"src/pkg/{word}.py:{n}:\tcall_{word}({n})" for word in WORDS for n in range(1, 90))
    shown = agent.shell("rg -n call_", output)
    for word in WORDS:
        kept, cut = re.search(
            rf"^src/pkg/{word}\.py\n((?:\d+:\t.*\n)+)\[dshd: cut (\d+) more", shown, re.MULTILINE
        ).groups()
        assert kept.count("\n") + int(cut) == 89


def test_lossless_only_says_each_path_once(agent, dshd):
    dshd.configure('[router]\npreset = "lossless"')
    paths = [f"src/deep/folder/{word}/file_{n}.py" for word in WORDS for n in range(80)]
    rebuilt, folder = [], ""
    for line in agent.shell("find src", "\n".join(paths)).split("\n")[1:]:
        folder = folder if line.startswith(" ") else line
        rebuilt += [folder + line[1:]] * line.startswith(" ")
    assert rebuilt == paths
    assert agent.shell("pytest -v", failing_test_run()) == failing_test_run()


def test_json_keeps_its_count_samples_and_the_odd_one_out(agent):
    rows = [{"name": f"用例{n}", "status": "failed" if n == 250 else "passed", "ms": n} for n in range(500)]
    shown = agent.shell("curl api", json.dumps({"suite": "all", "results": rows}, indent=2))
    note, *samples = json.loads(shown.split("\n")[1])["results"]
    assert f"cut {500 - len(samples)} of 500 items" in note and len(samples) < 30
    assert samples == [*rows[: len(samples) - 2], rows[250], rows[499]]


@pytest.mark.parametrize("indent", [None, 2])
def test_json_that_reports_errors_keeps_each_failed_item_with_its_name(agent, indent):
    def row(n):
        stack = "AssertionError: 41 != 42" + "\n    at run (lib/{runner}.js:1:1)" * 20 if n % 100 == 50 else ""
        status = "failed" if stack or n == 333 else "passed"
        return {
            "file": f"f{n}.js",
            "tags": [],
            "ms": n,
            "retries": 0,
            "stack": stack,
            "status": status,
            "title": f"t{n}",
        }

    output = json.dumps({"results": [row(n) for n in range(600)]}, indent=indent)
    shown = agent.shell("jest --json", output)
    for n in (50, 150, 250, 333, 350, 450, 550):
        assert f'"f{n}.js"' in shown and f'"t{n}"' in shown
    assert len(shown) < len(output) / 4


def test_one_enormous_line_keeps_what_surrounds_its_errors(agent):
    shown = agent.shell("curl page", "a b " * 5000 + "TypeError: x is null at line 7 " + "c d " * 5000)
    assert "TypeError: x is null at line 7" in shown and len(shown) < 3000


@pytest.mark.parametrize(
    ("filler", "error", "ending"),
    [
        (
            "Round {} went as the one before it did, with latency rising gently.",
            "ERROR: pool exhausted",
            "## Conclusion\nUse row locks.",
        ),
        ("第 {} 轮压测与上一轮相同，延迟随并发数平稳上升，连接池没有排队。", "错误：连接池耗尽", "## 结论\n改用行锁。"),
    ],
)
def test_prose_keeps_headings_errors_and_conclusions(agent, filler, error, ending):
    parts = [f"## Part {n}\n" + "\n".join(filler.format(f"{n}.{k}") for k in range(60)) for n in range(8)]
    parts[4] += f"\n{error}"
    output = "\n".join([*parts[:6], ending, *parts[6:]])
    shown = agent.tool("web_fetch", {"url": "http://localhost/report"}, output)
    assert_only_removes_and_marks(shown, output)
    assert error in shown and ending in shown and all(f"## Part {n}\n" in shown for n in range(8))


def test_lean_thins_line_numbers_and_keeps_every_line(agent):
    content = numbered_file().replace("    v_33 =", "7: looks numbered")
    lines = agent.read("a.py", content).split("\n")[4:-3]
    assert [re.sub(r"^\d+: ", "", line, count=1) for line in lines] == content.splitlines()
    assert [line.split(":")[0] for line in lines if line[0].isdigit()] == [
        "1",
        "20",
        "33",
        "40",
        "60",
        "80",
        "100",
        "120",
    ]
    assert "lines 1-120 same as in earlier read" in agent.read("b.py", content)


def test_a_saving_that_is_too_small_is_skipped(agent):
    output = around("test_{name} PASSED", "", 21)
    assert agent.shell("run", output) == output
    assert not any(agent.stats()["counts"].values())


@pytest.mark.parametrize(
    "setting",
    ['preset = "off"', 'exemptTools = ["ba*"]', "exemptCommands = ['^pytest\\b']", 'exemptPaths = ["tests/*.py"]'],
)
def test_users_can_exempt_tools_commands_and_paths(agent, dshd, setting):
    dshd.configure(f"[router]\n{setting}")
    assert agent.shell("pytest tests/test_a.py", failing_test_run()) == failing_test_run()
    dshd.configure(BALANCED)
    assert agent.shell("pytest tests/test_a.py", failing_test_run()).startswith("[dshd")


def test_half_an_emoji_is_harmless(agent):
    shown = agent.shell("pytest", "cut here \ud83d\n" + failing_test_run())
    assert (
        "\ud83d" in shown
        and original_of(shown).read_text("utf-8").startswith("cut here ?")
        and agent.stats()["net"] > 0
    )


@pytest.mark.parametrize("command", ["ls t.sh && sh t.sh", "grep -v DEBUG app.log", "grep -n . app.log"])
@pytest.mark.parametrize("start", ["12:30:05", "2026-12-25 12:30:05", "src/app.py:12:"])
def test_a_log_is_not_taken_for_search_results(agent, command, start):
    lines = [f"{start} INFO served request {n}" for n in range(600)]
    lines[400] = f"{start} ERROR AssertionError: expected 41, got 42"
    assert "expected 41, got 42" in agent.shell(command, "\n".join(lines))


def test_a_linters_errors_all_stay(agent):
    vet = "\n".join(f"pkg/a.go:{n}:3: unusable value {n}" for n in range(300))
    eslint = "\n".join(f"  {n}:3  error  Missing semicolon {n}  semi" for n in range(300))
    assert agent.shell("ls && go vet", vet).count("unusable") == agent.shell("eslint", eslint).count("semicolon") == 300


def test_a_test_run_with_headings_is_not_prose(agent):
    passing, failure = RUNNERS["jest"]
    output = "\n".join(["## Install", "## Build", "## Test", *passes(passing, 0), failure, *passes(passing, 300)])
    assert "Received: 41" in agent.shell("make ci", output)


def test_json_keeps_a_rare_status_before_rare_keys_and_changes_no_number(agent):
    rows = [{"id": 10**26 + n, "ok": n != 250, **({"slow": 1} if n < 30 else {})} for n in range(400)]
    assert rows[250] in json.loads(agent.shell("curl api", json.dumps(rows)).split("\n")[1])


@pytest.fixture(params=["lean", "balanced, past the inline limit"])
def scale(request, dshd):
    """How much longer the output has to be for this preset to cut it."""
    dshd.configure('[router]\npreset = "lean"' if request.param == "lean" else BALANCED)
    return 1 if request.param == "lean" else 8


def test_commits_go_whole_and_the_newest_stay(agent, scale):
    shown = agent.shell("git log", text := git_log(60 * scale))
    kept = re.split(r"(?m)^(?=commit |\[dshd)", shown)[2:]
    assert all(
        part in re.split(r"(?m)^(?=commit )", text) or re.match(r"\[dshd: cut \d+ commits", part) for part in kept
    )
    assert text.startswith("".join(kept[:5])) and len(shown) < min(len(text), 50_000)


def test_a_kept_diagnostic_stands_under_its_own_file(agent, scale):
    text = eslint(12 * scale, 5 * scale)
    shown = agent.shell("eslint .", text)

    def under(output):
        return {
            (block.split("\n")[0], row)
            for block in output.split("/app/src/")[1:]
            for row in block.split("\n")
            if ":" in row[:5]
        }

    assert under(shown) < under(text) and "'late' is not defined" in shown and "diagnostics" in shown


def test_a_diagnostic_keeps_its_notes(agent, scale):
    text = rustc(50 * scale)
    shown = agent.shell("cargo build", text)
    assert "help: clone it" in shown and "diagnostics" in shown
    assert shown.count("warning: unused") == shown.count("^^^ help") == shown.count("= note") < 50 * scale


def test_a_frame_keeps_its_source_line_and_a_row_its_header(agent, scale):
    trace = around(
        '  File "lib/{name}.py", line {n}, in run\n    go {name}',
        "",
        120 * scale,
        before=["Traceback:"],
        after=["KeyError: 7"],
    )
    shown = agent.shell("python a.py", trace)
    assert "stack frames" in shown and shown.count("  File") == shown.count("    go ") and "KeyError: 7" in shown
    header = [" id | name | hash", "----+------+-----"]
    table = around(" {n} | {name} | {hex}{hex}", "", 130 * scale, before=[*map(str, range(9)), "", *header])
    shown = agent.shell("psql", table)
    assert "\n".join(header) in shown and re.search(r"cut \d+ rows", shown)


def test_json_past_the_inline_limit_keeps_as_many_whole_items_as_fit(agent, dshd):
    dshd.configure(BALANCED)
    text = json_list(1500)
    _, *items = json.loads(agent.shell("curl api", text).partition("\n")[2])["data"]
    assert 150 < len(items) < 1500 and all(item in json.loads(text)["data"] for item in items[::50])


def test_lean_keeps_a_linters_findings_and_printed_source(agent):
    for command, text in (("ruff check", around("a/{name}.py:{n}:1: F401 unused", "")), ("./dump", numbered_file(300))):
        assert "[dshd: cut" not in agent.shell(command, text)
