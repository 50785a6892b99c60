"""Every message has its Chinese, and nothing that a program or the model reads depends on the language."""

import ast
import json
import re
from datetime import date
from string import Formatter

import pytest
from rich.cells import cell_len

from dshd.base.language import CATALOGUE, Voice, voice
from dshd.cli.parser import day
from dshd.cli.run import DSH_WIDTH
from tests.support.agent import numbered_file
from tests.support.logs import work
from tests.support.messages import calls_in, messages, name_of
from tests.support.needs import REPOSITORY

CHINESE = json.loads(CATALOGUE.read_bytes())
ENGLISH_PROSE = re.compile(
    r"(?<![\w`/-])(?:the|is|of|and|with|for|not|tokens|requests?|turns?)(?![\w`/-])", re.IGNORECASE
)


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")


@pytest.fixture
def log(new_log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = new_log("s", str(tmp_path))
    for turn in range(1, 5):
        log.start_turn(f"第 {turn} 个问题，" * 12)
        log.tool("bash", {"command": f"make {turn}"}, numbered_file(200, f"f{turn}"))
        log.end_turn(f"第 {turn} 个回答。")
    return log


@pytest.fixture
def slash(cli):
    return lambda text: json.loads(cli("slash", "s", text, as_text=True))


def fields_of(template):
    return {(name, spec, conversion) for _, name, spec, conversion in Formatter().parse(template) if name}


def test_every_message_is_translated_and_no_translation_is_left_over():
    assert sorted(messages()) == sorted(CHINESE)
    assert [english for english, text in CHINESE.items() if fields_of(english) != fields_of(text)] == []
    assert [english for english, text in CHINESE.items() if english == text and ENGLISH_PROSE.search(text)] == []


def test_no_sentence_reaches_the_user_around_the_catalogue():
    def is_prose(node):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        return any(
            isinstance(part, ast.Constant) and re.search(r"[a-z]{2} [a-z]{2}", str(part.value)) for part in parts
        )

    bare = [
        (path.name, call.lineno)
        for path in (REPOSITORY / "dshd").rglob("*.py")
        if path.name != "model_shell.py"  # The model reads that.
        for call in calls_in(path)
        if name_of(call) in ("say", "warn", "DshdError", "ContentError", "Notice", "Outcome", "Obstacle", "Failure")
        if any(map(is_prose, [*call.args, *(keyword.value for keyword in call.keywords)]))
    ]
    assert bare == []


@pytest.mark.usefixtures("chinese", "log")
@pytest.mark.parametrize(
    ("command", "status"),
    [
        *(
            (command, 0)
            for command in ("", "sessions", "turns s", "items s", "explain s", "cost", "stats", "compare s")
        ),
        *(
            (command, 0)
            for command in ("drop s 2-3", "drop s --budget 1M", "sweep s", "pin s 1", "preset", "config", "ab")
        ),
        *((command, 1) for command in ("drop s 9", "undo s", "status", "turns nope")),
        *((command, 2) for command in ("drop", "frob", "cost --since soon", "preset leen")),
    ],
)
def test_commands_speak_chinese(cli, command, status):
    said = re.sub(r"TURNS|`[^`]*`|\S*[/\\]\S*", "", cli(*command.split(), status=status, as_text=True))
    assert re.search("[一-鿿]", said) and not ENGLISH_PROSE.search(said), said


def test_a_chinese_table_lines_up_and_is_in_yuan_unless_prices_are_the_users_own(log, cli, dshd, chinese):
    lines = cli("cost", "--by", "model", as_text=True).split("\n\n")[0].splitlines()
    assert len(set(map(cell_len, lines))) == 1 and "¥" in lines[-1] and cli("cost")["currency"] == "CNY"
    for settings in (
        '[ledger]\ncurrency = "USD"',
        "[[ledger.prices]]\nmodel = 'm'\ncacheHit = 1\ncacheMiss = 1\noutput = 1",
    ):
        dshd.configure(settings)
        assert cli("cost")["currency"] == "USD"


def test_one_daemon_answers_each_caller_in_its_language_even_of_what_it_has_kept(log, service, dshd):
    dshd.configure("[router]\npreset = ")
    with log.path.open("ab") as file:
        file.write(b"not a frame at all")
    for language, broken, damaged in (
        ("en", "not valid", "corrupt"),
        ("zh", "不是有效", "损坏"),
        ("en", "not valid", "corrupt"),
    ):
        assert broken in service.call("status", language=language)["errors"][0]["message"]
        assert damaged in service.call("turns", session="s", language=language)["problem"]
        assert damaged in service.call("sessions", language=language)["sessions"][0]["problem"]


def test_what_the_model_reads_is_the_same_in_both_languages(log, new_log, cli, service):
    work(log)
    cli("drop", "s", "1", "--work")
    cli("drop", "s", "2-3", "--summary")

    def read(language):
        service.restart()
        plan, note = (service.call(op, session="s", language=language) for op in ("plan", "note"))
        asked = service.call("previewDrop", session="s", turns=[[4, 4]], summary="", language=language)
        handoff = service.call("handoff", session="s", language=language)["markdown"]
        return plan["cuts"], plan["revision"], note["text"], asked["summary"], asked["summaryRequest"], handoff

    assert read("zh") == read("en")


def test_the_language_is_that_of_the_first_variable_that_is_set(cli, monkeypatch):
    for variables, is_chinese in (
        ({"LANG": "zh_TW"}, True),
        ({"LC_MESSAGES": "C"}, False),
        ({"LC_ALL": "zh_CN"}, True),
    ):
        for name, value in {"LC_ALL": "", **variables}.items():
            monkeypatch.setenv(name, value)
        cli("rules")
        assert voice.get() == Voice(is_chinese)


@pytest.mark.parametrize(
    "typed", ["2026/12/01", "2026-12-1", "2026.12.1", "2026年12月1日", "20261201", "２０２６－１２－０１"]
)
def test_a_date_is_read_as_people_type_it(typed):
    assert day(typed) == date(2026, 12, 1)
    assert day("Today") == day("今天") == day("1d") and day("7天") == day("7 days") < day("昨天")


def test_bare_dshd_says_how_things_stand_and_the_help_is_grouped(log, cli, capfd):
    said = cli(as_text=True)
    assert "not set up" in said and "Today: ~$" in said and "In this folder: s " in said
    assert cli()["today"]["cost"] == cli("cost")["total"]["cost"]
    with pytest.raises(SystemExit):
        cli("--help")
    listed = capfd.readouterr().out
    assert "See what it costs:\n  cost " in listed and not re.search(r"^  (call|slash|sync) ", listed, re.MULTILINE)


def test_sessions_has_costs_with_subagents_and_takes_here(log, new_log, cli):
    new_log("helper", log.cwd, origin="subagent", parentSession="s").chat(2)
    new_log("elsewhere", "/srv/other").chat(1)
    costs = {row["id"]: row["cost"] for row in cli("sessions", "--here")["sessions"]}
    assert (
        costs.keys() == {"s", "helper"}
        and costs["s"] == cli("cost", "--session", "s")["total"]["cost"] > costs["helper"]
    )
    assert [row["prompt"] for row in cli("sessions")["sessions"] if row["id"] == "elsewhere"] == ["QUESTION-1"]


@pytest.mark.parametrize(
    "typed", ["drop --budget lots", "drop 20K", "drop x", "drop", "drop 1 --home /", "pin", "sweep --to"]
)
def test_the_hint_after_a_mistake_proposes_no_change(log, slash, dshd, typed):
    answer = slash(typed)
    assert answer["kind"] == "error" and not re.search(r"/dshd (drop|pin|sweep) (?!--help)", answer["text"])
    assert not dshd.home.rules.exists()


def test_slash_has_help_for_one_command_and_its_tables_fit(log, slash):
    assert "--summary" in slash("help drop")["text"] and "sweep" not in slash("help drop")["text"]
    assert slash("drop --help") == slash("help drop") and slash("drop 2 --dry-run") == slash("drop 2 --dry")
    for typed in ("turns", "items", "sessions", "cost --by project", "help"):
        rows = [line for line in slash(typed)["text"].splitlines() if "  " in line]
        assert rows and max(map(cell_len, rows)) <= DSH_WIDTH, typed


def test_a_summary_is_taken_as_it_was_typed(log, slash, cli):
    assert slash('drop 2 --summary "It said `dshd turns` --home x"')["kind"] == "success"
    assert cli("rules")["sessions"]["s"]["summaries"][0]["text"] == "It said `dshd turns` --home x"
