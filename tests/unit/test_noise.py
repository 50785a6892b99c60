"""The default preset cuts what it recognises as noise, and leaves the rest whole."""

import base64
import json
import random
import re

import pytest

from tests.support.agent import numbered_file, original_of
from tests.support.outputs import around, eslint, git_log, json_list, lines, names, rustc
from tests.support.product import BALANCED

pytestmark = pytest.mark.usefixtures("balanced")

# A command, the form of its noise, a line that has to stay, and what the marker calls the noise.
NOISE = {
    "pytest": ("pytest -v", "t/test_a.py::test_{name} PASSED    [{percent:3}%]", "t/test_a.py::test_x SKIPPED (no db)", "passing tests"),
    "xdist": ("pytest -vn2", "[gw1] [{percent:3}%] PASSED t/test_a.py::test_{name}", "[gw0] [ 50%] XFAIL t/a.py::x", "passing tests"),
    "unittest": ("python -m unittest -v", "test_{name} (a.B.test_{name}) ... ok", "test_x (a.B) ... skipped 'slow'", "passing tests"),
    "go": ("go test -v", "=== RUN   Test{name}\n--- PASS: Test{name} (0.0{ms}s)", "--- SKIP: TestLate (0.00s)", "passing tests"),
    "go packages": ("go test ./...", "ok  \texample.com/{name}\t0.{ms}s", "FAIL\texample.com/late\t0.1s", "passing tests"),
    "jest": ("npx jest", "  {words}\n    ✓ {words} ({ms} ms)\n    ✓ also {words}", "    ○ skipped late", "passing tests"),
    "jest files": ("npm test", "PASS src/{name}.test.js", "FAIL src/late.test.js", "passing tests"),
    "vitest": ("vitest run", " ✓ src/{name}.test.ts ({n} tests) {ms}ms", " ❯ src/late.test.ts (2 tests | 1 failed)", "passing tests"),
    "tap": ("node --test", "# Subtest: {words}\nok {n} - {words}\n  ---\n  duration_ms: {x}\n  ...", "ok 0 - x # SKIP", "passing tests"),
    "ctest": ("ctest", "  Start {n}: {name}\n{n}/200 Test #{n}: {name} ....   Passed    0.{ms} sec", "7/9 Test #7: x ...***Timeout", "passing tests"),
    "dotnet": ("dotnet test -v n", "  Passed Shop.Tests.{name} [{ms} ms]", "  Skipped Shop.Tests.Late [1 ms]", "passing tests"),
    "surefire": ("mvn test", "[INFO] Running a.{name}\n[INFO] Tests run: {ms}, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: {ms} s -- in a.{name}", "[INFO] Running a.Hangs", "passing tests"),
    "bazel": ("bazel build", "[{n},000 / 200,000] Compiling src/{name}.cc; {ms}s linux-sandbox", "INFO: From Linking late:", "build steps"),
    "result": ("./scan", "[{n}/200] Checking {name}.py: 0 issues", "[100/200] Checking late.py: 14 issues", "steps"),
    "downgrade": ("apt-get install x", "Unpacking {pkg} ({version}) ...", "Unpacking late (3.0.2) over (3.0.15) ...", "install steps"),
    "gradle tests": ("gradle test", "ShopTest > {name}() PASSED\n", "ShopTest > late() SKIPPED", "passing tests"),
    "in CI": ("gh run view --log", "test\tRun\t2026-03-01T{time}.1Z test a::{name} ... ok", "test\tRun\t2026-03-01T10:00:00.1Z note", "passing tests"),
    "cargo": ("cargo build", "   Compiling {pkg} v{version}", "warning: unused import: `x`", "build steps"),
    "ninja": ("ninja", "[{n}/200] Building CXX object src/{name}.cc.o", "[100/200] Building skipped for late", "build steps"),
    "kbuild": ("make", "  CC      drivers/{name}.o", "late.c:1:2: note: here", "build steps"),
    "make": ("make", "gcc -O2 -Wall -Werror -c src/{name}.c -o obj/{name}.o", "ar: creating lib.a", "build steps"),
    "gradle": ("./gradlew build", "> Task :{name}:compileJava UP-TO-DATE", "> Task :late:compileJava FAILED", "build steps"),
    "unfamiliar": ("zog", "({n}/200) Frobbing lib/{name}.zg", "(100/200) Frobbing lib/late.zg gave nothing", "steps"),
    "pip": (
        "pip install -r r.txt",
        "Collecting {pkg}\n  Downloading {name}-{version}.whl ({ms} kB)\n     ━━━━━━━━━━━━ {ms}/{ms} kB 1.{ms} MB/s eta 0:00:00",
        "WARNING: late 1.0 has no extra 'x'",
        "download steps",
    ),
    "apt": (
        "apt-get install -y x",
        "Selecting previously unselected package {pkg}.\nUnpacking {pkg} ({version}) ...\nSetting up {pkg} ({version}) ...",
        "update-alternatives: using /usr/bin/vim",
        "install steps",
    ),
    "npm": ("npm i -d", "npm http fetch GET 200 https://r.example/{pkg} {ms}ms (cache miss)", "npm http fetch GET 404 https://r.example/x 9ms (cache miss)", "download steps"),
    "maven": ("mvn package", "[INFO] Downloaded from central: https://r.example/{pkg}.jar ({ms} kB at {n} kB/s)", "[WARNING] late", "download steps"),
    "go mod": ("go mod tidy", "go: downloading example.com/{pkg} v{version}", "go: found example.com/late", "download steps"),
    "docker": ("docker pull x", "{hex}: Pulling fs layer\n{hex}: Pull complete", "0123456789ab: Retrying in 5 seconds", "download steps"),
    "wget": ("wget x", "{n}00K .......... .......... .......... {percent}% {ms}.1M {ms}s", "Connection closed at byte 9", "progress lines"),
    "bar": ("./sync", "Uploading backup [=====>      ] {percent}% ({n}/200)", "Uploading paused [=====>      ] 50% (1/2)", "progress lines"),
    "spinner": ("./deploy", "⠋ Deploying the stack ({n}s)\n⠙ Deploying the stack ({n}s)", "⠹ Rolling back (3s)", "progress lines"),
    "poll": ("./wait", "[{time}] job 7 is queued (attempt {n}/200)", "[10:08:20] job 7 is running (attempt 100/200)", "repeated lines"),
    "terraform": ("terraform apply", "db.main: Still creating... [{n}m10s elapsed]", "db.main: Creation complete", "status lines"),
    "health": (
        "kubectl logs x",
        '10.0.0.{ms} [02/Apr/2026:{time} +0000] "GET /healthz HTTP/1.1" 200 {ms}',
        '10.0.0.9 [02/Apr/2026:10:08:20 +0000] "GET /healthz HTTP/1.1" 503 19',
        "status lines",
    ),
    "slow heartbeat": ("./run", "{time} INFO heartbeat id={hex} took {ms}ms", "10:08:20 INFO heartbeat id=0123456789ab took 9000ms", "status lines"),
    "level": ("./run", '{{"time":"2026-03-01T{time}Z","level":"info","msg":"tick"}}', '{"time":"2026-03-01T10:08:20Z","level":"warn","msg":"tick"}', "repeated lines"),
    "dotnet build": ("dotnet build", "  Restored C:\\src\\{name}.csproj (in {ms} ms).\n  {name} -> C:\\src\\bin\\{name}.dll", "  Shop -> C:\\src\\bin\\Shop.exe", "built projects"),
    "dotnet in Chinese": ("dotnet restore", "  已还原 C:\\src\\{name}.csproj (用时 {ms} 毫秒)。", "A.cs(1,2): warning CS0168: 声明了变量", "restore steps"),
    "msbuild": (
        "msbuild Shop.sln",
        '  {n}>CopyFilesToOutputDirectory:\n    Copying file from "obj\\{name}.dll" to "bin\\{name}.dll".\n  {n}>Done Building Project "C:\\{name}.csproj" (default targets).',
        '  7>Done Building Project "C:\\late.csproj" (default targets) -- FAILED.',
        "build steps",
    ),
    "cl": ("cmake --build .", "  C:\\VS\\CL.exe /c /W3 /errorReport:queue {name}.cpp\n  {name}.cpp", "late.cpp(3,1): warning C4244: conversion [C:\\a.vcxproj]", "compiler commands"),
    "winget": ("winget install x", "   - \n   \\ \n  ██████▒▒▒▒▒▒▒▒  {n}.0 MB /  200 MB", "Installer hash does not match.", "progress lines"),
    "winget, garbled": ("winget.exe upgrade --all", "  鈻堚枅鈻堚枅鈻堚枅鈻掆枓鈻掆枓鈻掆枓  {percent}%", "(2/3) Found Git [Git.Git] Version 2.50", "progress lines"),
    "chinese": ("./等", "{time} 正在等待数据库（第 {n} 次）", "10:08:20 数据库已就绪", "status lines"),
}  # fmt: skip


@pytest.mark.parametrize("saved_as", ["plain", "colour", "crlf"])
@pytest.mark.parametrize("tool", NOISE)
def test_noise_goes_and_a_line_that_differs_stays(agent, tool, saved_as):
    command, form, odd, called = NOISE[tool]
    text = around(form, odd, after=["All done in 3 s"])
    text = {
        "plain": text,
        "colour": re.sub("(?m)^.+", "\x1b[32m\\g<0>\x1b[0m", text),
        "crlf": text.replace("\n", "\r\n"),
    }[saved_as]
    shown = agent.shell(command, text)
    assert odd in shown and "All done in 3 s" in shown and len(shown) < len(text) / 4
    assert re.search(rf"^\[dshd: cut .*\d {called}", shown, re.MULTILINE)
    assert original_of(shown).read_bytes().decode() == text
    assert rebuilt(shown, text) == text


def rebuilt(shown, original):
    """Each marker names the lines of the original that it stands for."""
    rows = original.split("\n")
    body = shown.partition("\n")[2]
    return re.sub(r"\[dshd: cut .* \(lines (\d+)-(\d+)\)\]", lambda m: "\n".join(rows[int(m[1]) - 1 : int(m[2])]), body)


DATA = {
    "git status": ("git status", around("\tnew file:   app/{name}.ts", "\tnew file:   .env.local")),
    "git log": ("git log", git_log(100)),
    "subjects": ("git log --format=%s", around("Building {words} is faster", "")),
    "eslint": ("eslint .", eslint(20, 9)),
    "ruff": ("ruff check", around("app/{name}.py:{n}:1: F821 Undefined name `{name}`", "")),
    "rustc": ("cargo build", rustc(40)),
    "stack": ("java -jar x", around("\tat org.lib.{name}.run(A.java:{ms})", "\tat com.shop.Own.run(Own.java:1)")),
    "pods": ("kubectl get pods", around("{pkg:30}   2/2   Running   {n}d", "", before=["NAME   READY   STATUS   AGE"])),
    "statuses": ("./test-report", around("{name:30}  PASSED", "", before=["NAME  STATUS"])),
    "query": ("psql -c x", around(" {n} | waiting for it | {time}", "", before=[" id | state | at", "----+----+----"])),
    "csv": ("./export", around("{n},{time},heartbeat sent,ok", "")),
    "ids": ("./ids", around("order number {ms}{n}", "")),
    "files": ("./list", around("shots/frame_{n}.png is here", "")),
    "benchmarks": ("go test -bench .", around("BenchmarkSort/{n}-8   {ms}000   {ms} ns/op", "")),
    "timings": ("./bench", around("run number {n} took {ms} ms", "")),
    "training": ("python train.py", around("{time} epoch {n}/200 done, loss {x}", "")),
    "training bars": ("python train.py", around("{n}/200 [=====>....] - 2s/step - loss: {x}", "")),
    "scores": ("./eval", around("[{n}/200] Evaluating {name}: accuracy {x}", "")),
    "job history": ("./jobs", around("{time} run #{n} finished in {ms}s exit 0", "")),
    "printed by one test": (
        "cargo test",
        around("Downloading {pkg} v{version}", "", before=["running 1 test"], after=["test a ... ok"]),
    ),
    "function": ("./table", around("for size {n} the count is {n}0", "")),
    "chart": ("./usage", around("{name:30} ██████░░░░ {ms}%", "")),
    "checklist": ("./doctor", around("✓ {pkg} {version} found", "")),
    "deleted": ("./clean", around("[{n}/200] Deleting data/{name}.db", "")),
    "requests": ("kubectl logs x", around("{time} GET /{name} 200", "")),
    "errors": ("./run", around("{time} ERROR retry {n} failed", "")),
    "source": ("python -c 'print(getsource(m))'", numbered_file(200)),
    "searched for": ("grep -h PASSED test.log", around("test_{name} PASSED", "")),
    "filtered for": ("pytest -v | grep PASSED", around("test_{name} PASSED", "")),
    "manifest": ("jq . package.json", json_list(80)),
    "asked for detail": ("dotnet build -v:d", around('    Touching "C:\\obj\\{name}.csproj.Up2Date".', "")),
    "asked for base64": ("base64 logo.png", base64.encodebytes(random.Random(0).randbytes(9000)).decode()),
}


@pytest.mark.parametrize("kind", DATA)
def test_what_is_not_noise_stays_whole_however_alike_its_lines_are(agent, kind):
    command, text = DATA[kind]
    assert agent.shell(command, text) == text


def test_a_report_from_another_agent_stays_whole(agent):
    text = around("test_{name} PASSED", "")
    assert agent.tool("Agent", {"prompt": "Report."}, text) == text


@pytest.mark.parametrize("printed", ["step {n} of the set-up", "Downloading {pkg} {version}", "threshold={x}"])
def test_what_a_passing_test_printed_stays_with_the_tests_name(agent, printed):
    own = "\n".join(["=== RUN   TestTuning", *lines(printed, 12), "--- PASS: TestTuning (0.10s)"])
    shown = agent.shell("go test -v", around("=== RUN   Test{name}\n--- PASS: Test{name} (0.00s)", own))
    assert own in shown and "passing tests" in shown


def test_a_failed_test_keeps_its_file_and_suite(agent):
    passing = lines("    ✓ {words}", 30)
    failing = "\n".join(["FAIL late.test.js", "  Late fees", *passing, "    ✕ rounds up", *passing])
    shown = agent.shell("jest", around("PASS {name}.test.js\n  {words}\n    ✓ works", failing))
    assert re.search(r"FAIL late.test.js\n  Late fees\n(?:    ✓.*\n|\[dshd.*\n)+    ✕ rounds up", shown)


def test_a_gap_in_a_count_stays(agent):
    shown = agent.shell("./consume", "\n".join(f"handled message {n} in order" for n in range(300) if n != 170))
    assert "message 169 in order\nhandled message 171" in shown and "message 100 " not in shown


@pytest.mark.parametrize("redraw", ["\r", "\x1b[2K\x1b[1G"])
def test_a_redrawn_line_keeps_its_last_state_and_each_message(agent, redraw):
    frames = lines("{percent}%|████  | {n}/200 [00:{ms}<00:09, {ms}it/s]")
    shown = agent.shell("./index", redraw.join([*frames[:90], "skipped 3 rows", *frames[90:]]) + "\nDone\n")
    assert "skipped 3 rows" in shown and frames[-1] in shown and frames[50] not in shown and len(shown) < 500


def test_a_minified_line_keeps_what_surrounds_each_match(agent):
    code = "".join(lines("function {name}(a){{return a+{n}}};", 300))
    text = f"app.js:1:{code}var apiBase='/v2';{code}\nsrc/a.js:3:use(apiBase)\n"
    shown = agent.shell("grep -rn apiBase .", text)
    assert "var apiBase='/v2';" in shown and "use(apiBase)" in shown and len(shown) < 1200
    assert agent.shell("grep -rnE 'a.i.a' .", text) == text  # No word to find the match by.


def test_encoded_data_goes_and_the_text_around_it_stays(agent):
    data = random.Random(0).randbytes(9000)
    shown = agent.shell("curl api", f'saved "a.png": data:image/png;base64,{base64.b64encode(data).decode()} (9 kB)')
    assert 'saved "a.png"' in shown and shown.endswith("(9 kB)") and "encoded characters" in shown
    assert "encoded lines" in agent.shell("./mail", f"Subject: hi\n{base64.encodebytes(data).decode()}--end")


def test_hits_in_dependencies_stay_as_the_answer_may_be_among_them(agent):
    vendored = "\n".join(lines("./node_modules/{pkg}/index.js:{n}:throw new TypeError('debounce {n}')", 80))
    shown = agent.shell("grep -rn debounce .", f"{vendored}\n./src/build/a.js:1:debounce()\n")
    assert shown.count("throw new TypeError") == 80


def test_an_ordinary_search_keeps_every_match(agent):
    text = "\n".join(f"app/{name}.py:{n}:    x = settings.days * {n}" for name in names(30) for n in range(1, 9))
    assert agent.shell("grep -rn days app", text).count("settings.days") == 240


def test_printed_json_loses_its_spacing_and_repeated_keys_but_no_value(agent):
    text = json_list(80).replace('"price": 7,', '"price": 7.10,').replace('"total": 80', f'"total": {10**30}')
    shown = agent.shell("curl api | jq .", text)
    short = json.loads(shown.partition("\n")[2])
    _, keys, *rows = short["data"]
    assert short | {"data": [dict(zip(keys, row, strict=True)) for row in rows]} == json.loads(text)
    assert "7.10" in shown and len(shown) < len(text) / 2


def test_a_label_before_every_line_is_said_once_but_not_taken_from_an_error(agent):
    label = "release (linux)\tPublish the package\t"
    text = around(label + "{words}", f"{label}Error: no token")
    shown = agent.shell("gh run view --log", text)
    restored, left = [], 0
    for line in shown.split("\n")[1:]:
        if note := re.fullmatch(r'\[dshd: each of the next (\d+) lines starts with "(.*)"\]', line):
            left, prefix = int(note[1]), note[2]
        else:
            restored.append(prefix + line if left > 0 else line)
            left -= 1
    assert "\n".join(restored) == text and f"{label}Error: no token" in shown and shown.count(label) == 3


HOST_MARKERS = {
    "exit": "[exit code: 2]",
    "killed": "[timed out after 9ms]\n[killed by signal: SIGKILL]",
    "running": "[still running after 9ms; moved to background job bash-7]\nThe command keeps running in the background."
    " You will be notified when it finishes; read newer output with job_output, stop it with job_kill.",
}


@pytest.mark.parametrize("how", ["noise", "fold", "lean", "graph"])
@pytest.mark.parametrize("marker", HOST_MARKERS.values(), ids=HOST_MARKERS)
def test_dshs_own_markers_survive_as_the_last_lines(agent, dshd, marker, how):
    text = around("test_{name} PASSED" if how == "noise" else "{hex} {words}", "[stderr]") + marker
    if how == "fold":
        agent.shell("./first", text)
    dshd.configure('[router]\npreset = "lean"' if how == "lean" else BALANCED)
    if how == "graph":
        (agent.workspace / "a").write_text("extract")
        dshd.home.graph.parent.mkdir()
        nodes = [{"id": name, "match": {}, "guard": guard, "then": [{"act": "stat", "path": "a"}]} for name, guard in
                 (("passed", {"exitCode": 0}), ("any", {}))]  # fmt: skip
        dshd.home.graph.write_text(json.dumps(nodes))
    shown = agent.shell("./tests", text, exitCode=2 if "exit" in marker else 0)
    assert shown.startswith("[dshd") and shown.endswith(f"\n{marker}") and "[stderr]" in shown and "passed" not in shown


def test_a_test_that_started_and_never_ended_stays(agent):
    form = "=== RUN   Test{name}\n--- PASS: Test{name} (0.00s)"
    assert "TestHangs" in agent.shell("go test -v", around(form, "=== RUN   TestHangs"))


def test_a_silence_between_heartbeats_and_each_change_in_a_wait_stay(agent):
    beats = [f"{9 + n // 50:02}:00:{n % 50:02} INFO heartbeat sent" for n in range(100)]
    assert "09:00:49 INFO heartbeat sent\n10:00:00 INFO" in agent.shell("./logs", "\n".join(beats))
    waits = [f"Waiting: {n // 40} of 5 replicas ready (attempt {n})" for n in range(200)]
    shown = agent.shell("./wait", "\n".join(waits))
    assert all(waits[n] in shown for n in (40, 80, 120, 160)) and waits[100] not in shown


def test_a_test_that_printed_keeps_its_suite(agent):
    suites = [
        "\n".join([f"  {title}", *lines("    ✔ {words}", 20, seed=len(title))]) for title in ("Loans", "Late fees")
    ]
    text = "\n\n".join(
        [
            suites[0],
            suites[1].replace("\n    ✔", "\nusing the fallback\n    ✔", 5).replace("\nusing the fallback", "", 4),
        ]
    )
    assert re.search(r"  Late fees\n(?:.*\n)*using the fallback", agent.shell("mocha", text + "\n\n  40 passing"))


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("./sync.sh --dry-run", "Downloading assets/{name}.png ..."),
        ("./release.sh", "Installing lib/{name}.so to /opt/app/{n}/lib"),
        ("./drain.sh", "Waiting for order {n}{n}3{n} to be released"),
        ("curl -s localhost:8080/app.js", "function a(b,c){{return b+c}};var x={n};" * 60),
    ],
    ids=["a dry run", "destinations", "ids in waits", "minified text that was asked for"],
)
def test_what_only_looks_like_noise_stays(agent, command, line):
    assert "[dshd: cut" not in agent.shell(command, "\n".join(lines(line, 1 if len(line) > 999 else 80)))
