"""The bill and the ledger against what the mock model really charged."""

import random

import pytest

from dshd.demo.samples import failing_test_run
from tests.host.test_router import bash, read, turn
from tests.support.agent import numbered_file
from tests.support.mock_model import call
from tests.support.needs import real_prompt_tokens
from tests.support.product import read_lines, wait_for

PRICES = '[[ledger.prices]]\nmodel = "deepseek-v4-flash"\ncacheHit = 1e6\ncacheMiss = 5e7\noutput = 2e8\n'


def charged(usages):
    return sum(u["cache_read_input_tokens"] + 50 * u["input_tokens"] + 200 * u["output_tokens"] for u in usages)


def reads(*names):
    return [("turn", [lambda name=name: read(f"{name}.txt")]) for name in names]


def runs(command, times=1):
    return [("turn", [lambda: bash(command)] * times)]


def chat(turns):
    return [("turn", [])] * turns


EXPIRY = [("expire", None)]
SCRIPTS = {
    "a file read again and again": ("lossless", reads(*"aaaaaa")),
    "sixty identical calls": ("lossless", runs("cat small.txt", 60)),
    "a repeat before the cache expires": ("lossless", reads("a", "a") + chat(2) + EXPIRY + chat(2)),
    "Chinese read twice": ("lossless", reads("chinese", "chinese") + chat(3)),
    "a test run that is asked for again": ("balanced", runs("sh tests.txt", 4) + chat(2)),
    "a saving carried into a cold cache": ("balanced", runs("sh tests.txt") + chat(1) + EXPIRY + chat(2)),
    "a drop that does not pay": ("off", [*reads(*"abcd"), ("drop", "1"), *chat(2)]),
    "a drop that pays": ("off", [*reads("a", "b", "numbers"), ("drop", "3"), *chat(20)]),
    "a drop after the cache expired": ("off", [*reads(*"abcd"), *EXPIRY, ("drop", "2-3"), *chat(2)]),
    "a drop that is undone": ("off", [*reads(*"abc"), ("drop", "2"), *reads("d"), ("undrop", "2"), *chat(2)]),
    "a drop of a folded repeat": ("lossless", [*reads(*"abb"), *chat(1), ("drop", "3"), *chat(20)]),
    "a drop of what a pointer needs": ("lossless", [*reads(*"abcb"), ("drop", "2"), *chat(3)]),
    "a sweep": ("off", [*reads(*"abcd"), *chat(2), ("sweep", "--json"), *chat(4)]),
}


def play(host, dsh, session, steps, *, with_cuts):
    host.mock.forget()
    first = len(host.mock.requests)
    for deed, argument in steps:
        if deed == "turn":
            turn(host, dsh, *(step() for step in argument), session=session)
        elif deed == "expire":
            host.mock.forget()
        elif with_cuts:
            host.dshd.run(deed, session, argument)
    return charged(request.usage for request in host.mock.requests[first:])


def test_the_figures_are_honest_the_ledger_is_within_a_fifth_of_the_same_script_without_dshd(host):
    rng = random.Random(1)
    files = {name: numbered_file(300, name) for name in "abcd"} | {
        "small": numbered_file(40),
        "run": failing_test_run().removesuffix("[exit code: 1]"),
        "tests": "cat run.txt; exit 1",
        "numbers": "".join(",".join(str(rng.randrange(10**6)) for _ in range(8)) + "\n" for _ in range(200)),
        "chinese": "".join(
            f"第{n}条：{''.join(rng.choices('订单支付失败重试库存不足用户地址', k=30))}\n" for n in range(200)
        ),
    }
    for name, text in files.items():
        (host.ws / f"{name}.txt").write_text(text, "utf-8")
    found, host.mock.count = {}, real_prompt_tokens
    with host.sdk() as dsh:
        for number, (name, (preset, steps)) in enumerate(SCRIPTS.items()):
            bills = []
            for session, own in ((f"alone-{number}", "off"), (f"with-{number}", preset)):
                host.dshd.configure(
                    f"router.preset = '{own}'\ninject.enabled = false\nsweep.keepRequests = 2\n"
                    f"guard.repeatedCalls = 0\n{PRICES}"
                )
                bills.append(play(host, dsh, session, steps, with_cuts=session.startswith("with")))
            money = host.dshd.json("stats", "--session", f"with-{number}")["money"]
            assert money["spent"] == bills[1]
            found[name] = bills[0] - bills[1], round(money["net"])
    print(*(f"{name}: {true:+,} true, {booked:+,} booked" for name, (true, booked) in found.items()), sep="\n")
    assert all(true for true, _ in found.values())
    assert {name: pair for name, pair in found.items() if pair[1] != pytest.approx(pair[0], rel=0.2)} == {}


def test_titles_summaries_and_searches_are_on_the_bill_once(host):
    rows = [{"id": row, "disabled": False} for row in ("tool-web", "web-search-deepseek", "session-title-llm")]
    host.dshd.configure(PRICES)
    with host.sdk(patches=[host.patch(*rows), host.plugin("other-plugin", copies="messages", isFirst=True)]) as dsh:
        turn(host, dsh, call("web_search", queries=["one", "two"]))
        turn(host, dsh)
        assert host.remote("command", session="s", text="/dshd summarize 1")["result"]["kind"] == "success"
        wait_for(lambda: len(read_lines(host.dshd.home.unlogged_calls)) >= 4)
    calls = read_lines(host.dshd.home.unlogged_calls)
    assert sorted((line["purpose"], line["sessionId"]) for line in calls) == [
        (purpose, "s") for purpose in ("search", "search", "summary", "title")
    ]
    invoice = charged([request.usage for request in host.mock.requests] + [host.mock.SEARCH_USAGE] * 2)
    report = host.dshd.json("cost")
    assert report["total"]["cost"] == host.dshd.json("explain", "s")["cost"] == invoice and not report["withoutUsage"]
    assert "2 web searches" in host.dshd.run("explain", "s").stdout


def test_a_search_through_the_search_api_has_its_fee(host):
    api = {"id": "web-deepseek-api", "disabled": False, "config": {"baseURL": f"{host.mock.url}/v1/tools"}}
    chosen = {"id": "web", "config": {"searchProvider": "deepseek-search-api"}}
    with host.sdk(patches=[host.patch({"id": "tool-web", "disabled": False}, api, chosen)]) as dsh:
        [shown] = turn(host, dsh, call("web_search", queries=["one", "two"]))
    assert "SEARCH-" in shown and host.dshd.json("cost")["total"]["split"]["fees"] == 0.0015
