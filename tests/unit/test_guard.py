"""The guard's judgement: of amounts, limits, loops and text."""

import random
import shutil
from datetime import UTC, datetime

import pytest

from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.guard.amounts import amount_in
from dshd.guard.history import past_of
from dshd.guard.repetition import WATCHES, first_repetition
from tests.support.agent import numbered_file
from tests.support.needs import REPOSITORY, shared

M = 1_000_000
A_DOLLAR_A_MILLION = "[[ledger.prices]]\nmodel = 'deepseek-flash'\ncacheHit = 0\ncacheMiss = 1\noutput = 0\n"
FAILURE = "curl: (7) Failed to connect\n[exit code: 7]"


def minutes_ago(minutes):
    return datetime.fromtimestamp(now_ms() / 1000 - 60 * minutes, UTC).isoformat()


def verdict(service, session="s", **request):
    return service.call("guard", sessionId=session, **{"model": "deepseek-flash"} | request)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, (20, "USD")) for typed in ("20", " 20.0 ", "$20", "20usd", "20 USD", "２０", "20美元", "US$ 20")),
        *((typed, (0.5, "CNY")) for typed in ("¥0.5", "￥.5", "0.5元", "0。5 rmb")),
        ("1,200.50", (1200.5, "USD")),
        *((typed, None) for typed in ("", "0", "-3", "0,500", "1,5", "€3", "$3元", "1e9", "nan", "9" * 40, "3 4")),
    ],
)
def test_an_amount_is_read_as_people_type_it_or_refused(typed, meant):
    if meant is None:
        with pytest.raises(DshdError, match="not an amount"):
            amount_in(typed, "USD")
    else:
        assert tuple(amount_in(typed, "USD").to_json().values()) == meant


def test_a_limit_keeps_its_currency_and_is_counted_in_it(cli, new_log, service):
    new_log("s").billed("2026-12-16T02:00Z", miss=M)
    assert cli("limit", "session", "¥2.5")["limits"]["session"] == {"amount": 2.5, "currency": "CNY"}
    assert cli("limit", "--session", "s")["spent"]["session"] == 2 and verdict(service)["action"] == "go"
    cli("limit", "session", "0.3")
    cli("config", "currency", "cny")
    assert cli()["limits"]["session"] == {"amount": 0.3, "currency": "USD"} and verdict(service)["cause"] == "session"
    assert cli("limit", "session", "OFF")["limits"] == dict.fromkeys(("session", "hour", "day"))


def test_the_hour_is_the_last_sixty_minutes_and_deleting_a_session_does_not_lift_it(dshd, cli, new_log, service):
    dshd.configure(A_DOLLAR_A_MILLION)
    other = new_log("other").billed(minutes_ago(63), miss=8 * M).billed(minutes_ago(57), miss=2 * M)
    own = new_log("s").billed(minutes_ago(1), miss=M)
    assert cli("limit", "hour", "3.5")["spent"]["hour"] == 3 and verdict(service)["action"] == "go"
    other.billed(minutes_ago(0), miss=M)
    stop = verdict(service)
    assert stop["facts"]["spent"] == 4 and "own requests ~$1.00, other sessions ~$3.00" in stop["message"]
    cli("cost")
    shutil.rmtree(other.path.parent)
    own.fork("fork", 1)
    service.restart()
    assert verdict(service, "fork")["cause"] == "hour"


def test_an_allowance_is_for_one_session_one_amount_and_the_limits_that_were_reached(dshd, cli, new_log, service):
    dshd.configure(A_DOLLAR_A_MILLION)
    own, _ = new_log("s").billed(minutes_ago(0), miss=2 * M), new_log("other").billed(minutes_ago(0), miss=1)
    helper = new_log("helper", origin="subagent", parentSession="s").billed(minutes_ago(0), miss=1)
    assert cli("allow", "s")["lifted"] == [] and not dshd.home.limits.exists()
    cli("limit", "hour", "2")
    cli("limit", "session", "5")
    lifted = cli("allow", "helper")
    assert (lifted["sessionId"], lifted["lifted"], lifted["amounts"]["hour"]["amount"]) == ("s", ["hour"], 2)
    assert [verdict(service, name)["action"] for name in ("s", "helper", "other")] == ["go", "go", "ask"]
    helper.billed(minutes_ago(0), miss=2 * M)
    assert verdict(service)["cause"] == "hour"
    cli("allow", "s", "50")
    own.billed(minutes_ago(0), miss=2 * M)
    assert verdict(service)["cause"] == "session"


def test_a_broken_file_keeps_its_limits_and_is_never_overwritten(dshd, cli, new_log, service):
    new_log("s").billed(minutes_ago(0), miss=10 * M)
    cli("limit", "day", "1")
    good = dshd.home.limits.read_text()
    for saved in (b"\xef\xbb\xbf// Mine\r\n" + good.replace("\n", "\r\n").encode(), good[:-9].encode(), b""):
        dshd.home.limits.write_bytes(saved)
        service.restart()
        assert verdict(service)["cause"] == "day"
    assert "limits.json" in cli("limit", "day", "off", status=1) and service.call("status")["errors"]


def test_the_socket_grants_nothing_to_one_who_asks_to_be_allowed(dshd, cli, new_log, service):
    new_log("s").billed(minutes_ago(0), miss=10 * M)
    cli("limit", "day", "1")
    before = dshd.home.limits.read_bytes()
    assert service.call("previewAllow", session="s", amount={"amount": 99, "currency": "USD"})["allowances"]
    assert verdict(service)["action"] == "ask" and dshd.home.limits.read_bytes() == before


def test_suggestions_leave_room_for_ordinary_work_and_not_for_a_past_accident(dshd, cli, new_log):
    dshd.configure(A_DOLLAR_A_MILLION)
    assert cli("limit")["suggested"]["day"]["amount"] == 5
    for day in range(12):
        new_log(f"s{day}").billed(minutes_ago(1440 * day), miss=300 * M if day == 3 else 4 * M)
    assert [amount["amount"] for amount in cli("limit")["suggested"].values()] == [10, 10, 10]


@pytest.mark.parametrize(
    ("now", "until"),
    [
        ("2026-12-16T02:10Z", "2026-12-16T04:00Z"),
        ("2026-12-16T06:00Z", "2026-12-16T10:00Z"),
        ("2026-10-01T02:10Z", None),
    ],
)
def test_later_holds_until_off_peak_and_only_where_that_is_cheaper(cli, new_log, service, monkeypatch, now, until):
    def ms(when):
        return when and round(datetime.fromisoformat(when).timestamp() * 1000)

    new_log("s").billed(now, miss=1)
    new_log("claude").billed(now, "claude-sonnet-4-5", miss=1, provider="anthropic")
    for module in ("operations", "editing"):
        monkeypatch.setattr(f"dshd.guard.{module}.now_ms", lambda: ms(now))
    assert cli("later", "s")["until"] == ms(until) and "same at every hour" in cli("later", "claude", status=1)
    assert verdict(service)["action"] == ("hold" if until else "go") == verdict(service, purpose="compaction")["action"]
    assert verdict(service, provider="anthropic", model="claude-sonnet-4-5")["action"] == "go"
    assert cli("later", "s", "--off")["until"] is None and verdict(service)["action"] == "go"


def stopped_after(agent, calls):
    """How many of these (tool, arguments, result) are made before the guard steps in."""
    for made, (tool, arguments, text) in enumerate(calls, 1):
        agent.tool(tool, arguments | {"description": f"try {made}"}, text)
        if verdict(agent.daemon)["action"] == "ask":
            assert agent.daemon.call("modelRequest", sessionId="s")["mayLoop"]
            return made
    return None


def shell(command, text=FAILURE, tool="bash"):
    return tool, {"command": command}, text


@pytest.mark.parametrize(("length", "expected"), [(1, 10), (2, 20), (3, 30), (4, 40), (5, None)])
def test_a_cycle_of_up_to_four_calls_is_stopped_after_ten_rounds(agent, length, expected):
    assert stopped_after(agent, [shell(f"make {n % length}") for n in range(55)]) == expected


@pytest.mark.parametrize(
    ("result", "is_loop"),
    [
        ("1 failed in {n}.{n}2s", True),
        ("real\t0m{n}.003s", True),
        ("[2027-01-02T07:{n:02}:09.12Z] refused", True),
        ("Sat Jan  2 07:15:{n:02} UTC 2027", True),
        ('{{"ok": false, "duration_ms": {n}, "at": 17988728{n:05}}}', True),
        ("构建失败，耗时 {n} 毫秒", True),
        (numbered_file() + "Time: {n} ms", True),
        ("{n} failed in 2s", False),
        ("error at app.py:{n}:12", False),
        ("downloaded {n}%", False),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_results_that_differ_only_in_time_are_the_same(agent, result, is_loop):
    assert stopped_after(agent, [shell("make", result.format(n=n)) for n in range(22)]) == (10 if is_loop else None)


@pytest.mark.parametrize(
    ("calls", "is_loop"),
    [
        ([shell("sleep 30 && curl localhost")], False),
        ([shell("Start-Sleep -Seconds 5; curl localhost", tool="pwsh")], False),
        ([shell("curl localhost"), shell("sleep 5", "")], False),
        ([("job_output", {"job_id": "1"}, "(no new output)\n[status: running]")], False),
        ([("wait_agent", {}, "Nothing yet.")], False),
        ([("job_output", {"job_id": "1"}, "(no new output)\n[status: completed]")], True),
        ([shell("grep sleep app.py")], True),
    ],
)
def test_waiting_on_purpose_is_no_loop(agent, calls, is_loop):
    assert bool(stopped_after(agent, calls * 12)) == is_loop


@pytest.mark.parametrize(("kind", "expected"), [("user", None), ("schedule", None), ("goal", 1)])
def test_counting_begins_again_with_a_persons_message_and_not_with_a_goals_round(agent, kind, expected):
    assert stopped_after(agent, [shell("make")] * 9) is None
    agent.log.say(kind, "Go on.")
    assert stopped_after(agent, [shell("make")] * 9) == expected


def test_a_loop_is_named_in_explain_and_ab_and_teaches_edg_suggest_nothing(cli, new_log):
    cli("limit", "session", "0.0001")
    for number in range(5):
        log = new_log(f"s{number}")
        log.start_turn("go")
        for _ in range(60):
            log.tool("bash", {"command": "curl localhost"}, FAILURE)
        log.end_turn("done")
    assert "gave the same result 60 times running (59 requests, ~$" in cli("explain", "s0", as_text=True)
    stops = [stop for stop in cli("ab", "s0")["guardStops"] if stop["costAfter"] > 0]
    assert [(stop["kind"], stop["calls"]) for stop in stops] == [("loop", ["bash curl localhost"]), ("session", [])]
    assert "a loop: bash curl localhost" in cli("ab", as_text=True) and cli("edg", "suggest")["nodes"] == []


def prose(name):
    return (REPOSITORY / name).read_text("utf-8")


@pytest.mark.parametrize(
    "unit",
    [
        "好的。执行。",
        "Wait, let me check that again. ",
        "もう一度確認します",
        "Проверю ещё раз\n",
        "the ",
        "!",
        "\n",
        *(prose("docs/cost.md")[:size] for size in (250, 900, 4000)),
        prose("README.zh.md")[:700],
    ],
    ids=lambda unit: f"{len(unit)} {unit[:6]!a}",
)
def test_reasoning_is_caught_1500_characters_or_five_periods_into_a_loop(unit):
    before = prose("docs/architecture.md")[:3333]
    caught = first_repetition(before + unit * (30_000 // len(unit)), "reasoning")
    assert 0 < caught - len(before) <= max(1500, 5 * len(unit))


@pytest.mark.parametrize("seed", range(5))
def test_a_few_sentences_in_any_order_are_a_loop(seed):
    sentences = [
        "Let me write it.\n",
        "OK. ",
        "Go.\n\n",
        "Now I will make the edit. ",
        "好。",
        "开始写。",
        "Writing now!\n",
    ]
    assert first_repetition("".join(random.Random(seed).choices(sentences, k=999)), "reasoning") <= 1500


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"Case {n}. The input is valid. So the function returns true.\n" for n in range(300)),
        "Draft:\n".join([numbered_file(40)] * 3),
        "The board:\n" + ("." * 40 + "\n") * 40 + "So it is empty.",
        "".join(f"| {n} | ok | ok | none |\n" for n in range(2000)),
        *(prose(name) for name in ("README.zh.md", "docs/dropping.md", "dshd/base/zh.json", "requirements.lock")),
    ],
    ids=lambda text: ascii(text[:8]),
)
def test_reasoning_that_gets_anywhere_is_left_alone(text):
    assert first_repetition(text, "reasoning") is None


def test_an_answer_has_a_far_higher_threshold_and_the_shim_has_the_same_numbers():
    assert first_repetition("0,0,none\n" * 3000, "answer") is None and first_repetition("Done. " * 9000, "answer")
    shim = prose("dshd/shim/host/repetition.js").replace("_", "")
    for kind, (least, every, kept) in WATCHES.items():
        assert f"kind: '{kind}', least: {least}, every: {every}, kept: {kept}" in shim


def test_nothing_in_the_corpus_is_stopped(dshd, service):
    features, logs = service.features, sorted(shared("data/corpus/sessions").glob("*/*/*.zstd"))
    pasts = (past_of(log, features.originals, features.settings.current()) for log in logs)
    assert len(logs) > 50 and [(past.stops, past.watch.worth_naming) for past in pasts] == [([], [])] * len(logs)
