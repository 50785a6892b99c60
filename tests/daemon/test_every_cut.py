"""Random mixes of every kind of rule on real logs, with promises 3, 4 and 6 checked on every request."""

import json
import random
import re
from pathlib import Path

import pytest

from dshd.cli.main import main
from tests.support.agent import ORIGINAL, as_sent
from tests.support.host import read_records
from tests.support.logs import message_of
from tests.support.needs import shared
from tests.support.product import read_lines

REQUESTS = 110


def real_events(rng):
    """Of a session with several turns and many steps."""
    paths = sorted(shared("data/corpus/sessions").rglob("*.zstd"))
    for path in rng.sample(paths, len(paths)):
        events = list(read_records(path))[1:]
        replies = [at for at, event in enumerate(events) if event["type"] == "assistant/message"]
        if len(replies) > REQUESTS and events[replies[REQUESTS]]["data"]["turn"] > 3:
            return events[: replies[REQUESTS]]
    raise AssertionError("the corpus has no such session")


def random_command(rng, last_turn, items):
    first = rng.randint(1, max(1, last_turn - 1))
    turns, item = f"{first}-{rng.randint(first, max(first, last_turn - 1))}", rng.choice(items or ["0"])
    return rng.choice(
        [
            ["drop", str(first)],
            ["drop", turns, "--work"],
            ["drop", turns, "--summary"],
            ["drop", turns, "--summary", "It went well."],
            ["drop", "--item", item],
            ["drop", "--item", item],
            ["drop", "--budget", "15K", "--gentle", "--keep", "1"],
            ["sweep"],
            ["pin", turns],
            ["unpin"],
            ["undrop", "--last"],
            ["undrop", "--swept"],
            ["undrop", turns],
            ["undrop"],
        ]
    )


def texts_of(message):
    for block in message["content"]:
        yield from (
            map(str, json.loads(block["arguments"]).values()) if block["type"] == "tool-call" else [block["text"]]
        )


def check_valid(sent, logged, open_ids):
    waiting = []
    for message in sent:
        if message["role"] == "tool":
            waiting.remove(message["toolCallId"])
        else:
            assert not waiting
            waiting = [block["id"] for block in message["content"] if block["type"] == "tool-call"]
    assert not waiting
    assert {message["id"] for message in logged if message["role"] == "system"} | open_ids <= {m["id"] for m in sent}


def check_nothing_lost(sent, logged, whole_results):
    by_id, visible = {m["id"]: m for m in logged}, "\n".join(text for message in sent for text in texts_of(message))
    for message in sent:
        texts = list(texts_of(message))
        named = [Path(ORIGINAL.search(text)[1]).read_bytes().decode() for text in texts if text.startswith("[dshd: ")]
        if message["id"] and named:
            before = [whole_results[message["id"]]] if message["role"] == "tool" else texts_of(by_id[message["id"]])
            assert all(text in texts or text[:1] in "[{" or text in "".join(named) for text in before if len(text) > 9)
        elif " same as " in texts[0] and message["role"] == "tool":
            for quote in re.findall(r'(?m)^\[dshd: .* same as .*: "…?(.+?)…?" to "', texts[0]):
                assert " ".join(visible.split()).count(quote) > 1, "a pointer dangles"


@pytest.mark.parametrize("seed", range(4))
def test_every_request_is_valid_the_prompt_cache_stays_warm_and_nothing_is_lost(dshd, service, new_log, seed):
    rng, log = random.Random(seed), new_log("s")
    dshd.configure("[sweep]\nceiling = '25K'\nkeepRequests = 4")
    previous, whole_results, open_ids, kinds, turn = [], {}, set(), set(), 0
    for event in real_events(rng):
        if event["type"] == "turn/start":
            turn, open_ids = event["data"]["turn"], set()
        elif event["type"] == "tool/result":
            message = message_of(event)
            whole = whole_results[message["id"]] = message["content"][0]["text"]
            reply = service.call("toolResult", sessionId="s", callId=message["toolCallId"], text=whole)
            message["content"][0]["text"] = reply.get("text", whole)
        elif event["type"] == "assistant/message":
            causes = snapshot_of_causes(dshd)
            if rng.random() < 0.3:
                items = [item["id"] for item in service.call("items", session="s", limit=8)["items"]]
                name, *rest = random_command(rng, turn, items)
                assert main([name, "s", *rest, "--home", str(dshd.home.root), "--no-daemon"]) in (0, 1)
            if rng.random() < 0.1:
                service.restart()
            plan = service.call("modelRequest", sessionId="s")["answer"]
            sent, logged = as_sent(log, plan), list(map(message_of, log.surface))
            check_valid(sent, logged, open_ids & {message["id"] for message in logged})
            check_nothing_lost(sent, logged, whole_results)
            assert snapshot_of_causes(dshd) != causes or sent[: len(previous)] == previous
            previous, kinds = sent, kinds | {cut["kind"] for cuts in plan.get("cuts", {}).values() for cut in cuts}
        if event.get("surfaceOp") == "append":
            open_ids.add(message_of(event)["id"])
        elif "surfaceOp" in event:
            previous = []
        log.events.append(event)
        log.flush()
    assert len(kinds) >= 3 and not service.failures


def snapshot_of_causes(dshd):
    """All that may make a request differ from the one before, but for a compaction."""
    sweeps = [line for line in read_lines(dshd.home.sweeps / "s") if line["items"]]
    return dshd.home.rules.exists() and dshd.home.rules.read_bytes(), sweeps
