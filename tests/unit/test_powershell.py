"""Output from Windows: PowerShell's commands and errors, CRLF, and paths with drives and backslashes."""

import random
import re
from contextlib import closing

import pytest

from dshd.base.paths import Home
from dshd.continuity.secrets import SECRET_NAME
from dshd.demo.samples import failing_test_run
from dshd.shell.outline import outline
from dshd.shell.posix_form import posix_form
from dshd.shell.pwsh_writes import files_written
from tests.support.agent import Agent, InProcess, numbered_file, original_of
from tests.support.logs import Log
from tests.support.outputs import around, json_list, lines, rustc

pytestmark = pytest.mark.usefixtures("balanced")

WORKSPACE = r"C:\Users\张 三\shop"
PASSES = around("test_{name} PASSED", "")
RED, CYAN, PLAIN = "\x1b[31;1m", "\x1b[36;1m", "\x1b[0m"


@pytest.fixture
def agent(new_log, service):
    yield Agent(new_log("s", WORKSPACE), service)
    assert not service.failures


def pwsh(agent, command, text, **arguments):
    return agent.tool("pwsh", {"command": command, **arguments}, text.replace("\n", "\r\n"))


@pytest.mark.parametrize(
    "command",
    [
        r"Get-Content .\run.log",
        "gc run.log | Out-String",
        "TYPE run.log",
        'cmd /c "type run.log"',
        "$all = get-content -Raw run.log; $all",
        r"[System.IO.File]::ReadAllText('C:\run.log')",
        "if (Test-Path run.log) { cat run.log }",
        "Get-Content run.log -Tail 200",
        "pytest -v | Select-Object -First 200",
        "pytest -v 2>&1 |\n  select -l 200",
        "(pytest -v)[0..199]",
        "$out = pytest -v; $out[-200..-1]",
        "pytest -v | sls PASSED",
        "pytest -v | Select-String -Pattern test -Context 2",
        "pytest -v | findstr.exe /i passed",
        "pytest -v | ? { $_ -match 'PASSED' }",
        r"& 'C:\Program Files\Git\bin\git.exe' show HEAD:run.log",
        "Get-Help Invoke-Pester -Full",
    ],
)
def test_views_slices_and_searches_arrive_whole(agent, command):
    assert "[dshd" not in pwsh(agent, command, PASSES)


@pytest.mark.parametrize(
    "command",
    [
        "pytest -v",
        "$env:CI = 'type x'; pytest -v # then cat it",
        "(Get-Content a.py) -replace 'a', 'b' | Set-Content a.py; pytest -v",
        "@'\ncat a.py | head\n'@ > run.sh\npytest -v",
        "pytest -v | Where-Object { $_ -notmatch 'slow' } | Select-Object -Unique",
    ],
)
def test_a_run_is_shortened_whatever_its_text_mentions(agent, command):
    assert "passing tests" in pwsh(agent, command, PASSES)


@pytest.mark.parametrize(
    "again",
    [
        r"Get-Content 'SRC\My File.py' | Select-Object -Skip 39 -First 70",
        rf'(gc -LiteralPath "{WORKSPACE}/src/my file.py")[39..108]',
        "$p = 'my file.py'; Set-Location src; Get-Content $p -TotalCount 109 | select -Last 70",
    ],
)
def test_asking_for_folded_lines_gets_them_however_the_path_is_spelt(agent, again):
    file = numbered_file()
    pwsh(agent, "cat 'src/my file.py'", file)
    assert "same as" in pwsh(agent, r'Get-Content ".\src\my file.py"', file)
    part = "".join(file.splitlines(keepends=True)[39:109])
    assert "same as" in pwsh(agent, "Get-Content other.py | select -Skip 39 -First 70", part)
    assert "[dshd" not in pwsh(agent, again, part)


def test_an_original_that_is_opened_with_backslashes_arrives_whole(agent):
    pwsh(agent, "cat a.py", numbered_file())
    assert "[dshd" not in pwsh(agent, r"gc C:\Users\me\.dsh\DSHD\outputs\1.txt", numbered_file())


def test_exempt_paths_hold_with_either_slash_and_case(agent, dshd):
    dshd.configure("[router]\nexemptPaths = ['Docs\\*.md', 'my notes/*']")
    pwsh(agent, "cat a.md", numbered_file())
    for command in (r"gc docs/A.MD", r"gc 'My Notes\a.txt'"):
        assert "[dshd" not in pwsh(agent, command, numbered_file())
    assert "[dshd" in pwsh(agent, r"gc src\a.md", numbered_file())


ALIKE = {
    "tests": ("pytest -v", failing_test_run()),
    "build": ("cargo build", around("   Compiling {pkg} v{version}", "") + rustc(40)),
    "json": ("gh api x", json_list(80)),
    "paths": ("gci -r | % FullName", around(r"C:\Users\张 三\shop\src\{name}.cs", "")),
    "matches": ("sls x *.cs", around(r"C:\shop\src\Orders.cs:{n}:  {words}", "", 400)),
    "label": ("gh run view --log", around("build and publish\tRun the step\t{words} {hex}", "")),
    "repeat": ("gc a.py", numbered_file() * 2),
}


@pytest.mark.parametrize("preset", ["lossless", "balanced", "lean"])
@pytest.mark.parametrize("kind", ALIKE)
def test_output_is_shortened_alike_with_lf_and_crlf(tmp_path, kind, preset):
    def shown(name, first_ending, second_ending):
        home = Home(tmp_path / name)
        home.own.mkdir(parents=True)
        home.settings.write_text(f"[router]\npreset = '{preset}'")
        with closing(InProcess(home)) as service:
            agent, results = Agent(Log(home.sessions, "s", WORKSPACE), service), []
            for number, ending in enumerate((first_ending, second_ending)):
                result = agent.tool("pwsh", {"command": f"{command} #{number}"}, given := text.replace("\n", ending))
                assert result == given or original_of(result).read_bytes().decode() == given
                results.append(re.sub(r"Full text: .*", "", result.replace("\r", "")))
            return results

    command, text = ALIKE[kind]
    assert (with_lf := shown("a", "\n", "\n")) == shown("b", "\r\n", "\r\n") == shown("c", "\r\n", "\n")
    assert "[dshd" in "".join(with_lf)


def test_paths_are_grouped(agent):
    listed = pwsh(agent, "gci -r | % FullName", ALIKE["paths"][1])
    assert listed.count(f"{WORKSPACE}\\src\\") == 1 and listed.count(".cs") == 200


@pytest.mark.parametrize(
    "error",
    [
        f"{RED}Copy-Item: {RED}The process is using the file 'a.dll'.{PLAIN}",
        f"{RED}frob: {PLAIN}\n{RED}{CYAN}Line |{PLAIN}\n{CYAN}   3 | {PLAIN} frob x\n{CYAN}     | {RED}No such term.",
        f"{RED}InvalidOperation: {RED}The index is outside the array.{PLAIN}",
        "frob : 无法将“frob”项识别为 cmdlet\n所在位置 行:1 字符: 1\n    + CategoryInfo          : ObjectNotFound",
    ],
    ids=range(4),
)
def test_a_coloured_error_stays_among_lines_that_are_cut(agent, dshd, error):
    dshd.configure("[router]\npreset = 'lean'")
    rows = [f"{words} {words[::-1]}" for words in lines("{words}", 600)]
    shown = pwsh(agent, r".\build.ps1", "\n".join([*rows[:200], error, *rows[200:]]))
    assert "[dshd: cut" in shown and error.replace("\n", "\r\n") in shown


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("Set-Content -Path a.py -Value 'x' -NoNewline", ["a.py"]),
        (
            "'x' | Out-File -Enc utf8 -Append 'my log.txt'; 'y' >> b.md; dotnet build 2>$null *> NUL",
            ["my log.txt", "b.md"],
        ),
        ('$p = "src\\it\'s.cs"\n@"\nrm x\n"@ | ac $P', ["src\\it's.cs"]),
        ("pushd sub; ni -Force -Path d -Name f.txt; popd; mkdir e; ni g -Type Directory", ["sub/d/f.txt"]),
        (r"mv a,b old\; copy c d; ren x\e.txt f.txt; del g -WhatIf", ["a", "b", "d", r"x\e.txt", "x/f.txt"]),
        (r"[IO.File]::WriteAllText('C:\z.txt', $text); rm Env:X, *.tmp, $unknown", [r"C:\z.txt"]),
        ("Get-Content a.py; echo 'Set-Content b.py'", []),
    ],
)
def test_writes(command, written):
    assert list(files_written(command, "", "")) == written


def test_any_text_is_accepted_as_a_command():
    rng = random.Random(0)
    parts = [
        *"'\"`(){}|;&>$@#,=\n []",
        "gc ",
        "select -First ",
        "cmd /c ",
        "ni ",
        "-Index ",
        "1..2",
        "$a",
        "ren ",
        "@'\n",
    ]
    for _ in range(3000):
        command = "".join(rng.choices(parts, k=rng.randrange(30)))
        assert "\0" not in posix_form(command) + "".join(files_written(command, "", ""))
    assert posix_form("cmd /c " * 9999 + "(" * 99_999).startswith("cmd /c")


def test_a_note_has_what_powershell_changed_and_what_fails_but_no_secret(agent, new_log, service):
    agent.log.end_turn("Hello.")
    agent.log.start_turn("Make the refund tests pass again")
    agent.edit(rf"{WORKSPACE.lower()}\src\Refund.cs")
    agent.edit("SRC/refund.cs")
    agent.tool("read", {"file_path": rf"{WORKSPACE}\src\REFUND.cs"}, "1: x")
    pwsh(agent, "Set-Content Fees.cs 'x'", "", workdir="lib")
    pwsh(agent, "Set-Content no/where.cs 'x'", f"[stderr]\n{RED}Set-Content: {RED}No such path.\n[exit code: 1]")
    failing = "$env:TOKEN = 'hunter2'\nSet-Location 'my app'; dotnet test .\\tests\\Shop.csproj -Password hunter2"
    pwsh(agent, failing, "Failed!\n[exit code: 1]")
    pwsh(agent, "sls nothing *.cs", "[exit code: 1]")
    agent.log.end_turn("One test still fails.")
    new_log("next", WORKSPACE.replace("\\", "/") + "/")
    note = service.call("stepStart", sessionId="next", text="Go on")["text"]
    assert "Changed: lib\\Fees.cs, SRC\\refund.cs\n" in note and "Read:" not in note
    assert r"Failing: dotnet test .\tests\Shop.csproj" in note and "hunter2" not in note


def test_a_cmdlets_parameters_are_named_and_their_values_are_not():
    command = r"Invoke-Pester -Path .\tests -Tag hunter; ConvertTo-SecureString hunter.two -AsPlainText"
    assert (
        outline(command, SECRET_NAME) == r"Invoke-Pester -Path .\tests -Tag … ; ConvertTo-SecureString … -AsPlainText"
    )
