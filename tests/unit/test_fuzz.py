"""Quick seeded runs. For longer ones: DSHD_FUZZ_SEEDS=2000 sh tests/run tests/unit/test_fuzz.py"""

import copy
import json
import os
import random
from contextlib import suppress

import pytest
import zstandard

from dshd.daemon.server import reply_to
from dshd.demo.samples import failing_test_run
from dshd.demo.synthetic import like_the_host
from dshd.sessions.frames import FrameError, zstd_frames
from tests.support.agent import numbered_file, original_of
from tests.support.logs import random_session
from tests.support.product import snapshot

pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("DSHD_FUZZ_SEEDS", "12"))))
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    2**70,
    1e308,
    "",
    "s",
    "latest",
    "../..",
    "\0",
    "\ud83d",
    "x" * 2000,
    [],
    [[]],
    {},
    {"type": 1},
]


def test_the_frame_walker_yields_only_what_was_written(seed):
    rng = random.Random(seed)
    payloads = [rng.choice([rng.randbytes(900), b"line\n" * rng.randrange(999)]) for _ in range(6)]
    whole = b"".join(map(like_the_host().compress, payloads))
    for _ in range(200):
        data, at, found = bytearray(whole), rng.randrange(len(whole)), []
        data[at : at + rng.randrange(5)] = rng.choice([rng.randbytes(rng.randrange(5)), zstandard.FRAME_HEADER])
        with suppress(FrameError):
            for payload, _ in zstd_frames(bytes(data), zstandard.ZstdDecompressor()):
                found.append(payload)
        assert found == payloads[: len(found)]


def mutate(value, rng):
    """Replace or remove one thing, at any depth."""
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value[key], dict | list) and value[key] and rng.random() < 0.8:
        mutate(value[key], rng)
    elif rng.random() < 0.3:
        del value[key]
    else:
        value[key] = copy.deepcopy(rng.choice(ODD_VALUES))


def test_the_event_fold_survives_any_event_and_every_view_still_works(new_log, service, dshd, seed):
    rng = random.Random(seed)
    events, log = random_session(new_log("source"), rng, 12).events, new_log("s")
    for event in rng.sample(events, len(events) // 3):
        mutate(event, rng)
    log.events, log.turn_number = events, 12
    log.flush()
    log.chat(2)
    dshd.write_rules({"s": {"dropTurns": [[2, 5]]}})
    assert service.call("turns", session="s")["turns"][-1]["prompt"] == "QUESTION-14"
    ops = ("sessions", "compare", "stats", "handoff", "shortened", "previewBudget", "modelRequest", "sync")
    reply = {
        op: service.call(op, session="s", sessionId="s", budget=100, keep=1, answers=[{"turn": 13}, {"turn": 14}])
        for op in ops
    }
    assert [answer["text"] for answer in reply["compare"]["answers"]] == ["ANSWER-13", "ANSWER-14"]
    assert "ANSWER-14" in reply["handoff"]["markdown"] and reply["sessions"]["sessions"][0]["id"] == "s"
    assert all(2 <= turn <= 5 for turn, _, _ in reply["modelRequest"]["answer"]["drop"].values())
    assert not service.failures


def test_the_socket_grants_nothing_and_answers_every_line(agent, service, dshd, seed):
    rng = random.Random(seed)
    agent.next_turn()
    dshd.write_rules({"s": {"dropTurns": [[1, 1]]}})
    dshd.configure("[inject]\nmaxChars = 400")
    call_id = agent.log.call("bash", {"command": "pytest"})
    plausible = {"session": "s", "sessionId": "s", "callId": call_id, "text": failing_test_run(), "from": 1, "to": 1}
    plausible |= {
        "budget": 9,
        "keep": 0,
        "revision": "r",
        "messageId": "m",
        "answers": [{"turn": 1}],
        "limit": 1,
        "id": 7,
    }

    def not_dshds_own():
        return {
            path: data
            for path, data in snapshot(dshd.home.root.parent).items()
            if not {"state", "outputs", "requests.jsonl", "spending"} & set(path.parts)
        }

    before, operations = not_dshds_own(), service.call("ping")["ops"]
    for _ in range(150):
        request = copy.deepcopy({**plausible, "op": rng.choice(operations)})
        for _ in range(rng.randrange(3)):
            mutate(request, rng)
        line = json.dumps(request).encode()
        reply = json.loads(service.run(reply_to(service.operations, line[: rng.choice([None] * 9 + [30])])))
        assert reply["ok"] or reply["error"]["code"] != "internal", request
    assert not_dshds_own() == before and agent.stats()["net"] == 0


def test_the_router_takes_any_output_and_stores_it_whole(agent, dshd, seed):
    rng = random.Random(seed)
    dshd.configure(f'[router]\npreset = "{rng.choice(["balanced", "lean"])}"')
    pieces = [
        *failing_test_run().split("\n")[138:144],
        *numbered_file(9).split("\n"),
        "",
        " ",
        "[dshd: x]",
        "</content>",
        "\r",
    ]
    pieces += [
        "a/b.py:1:x",
        "a/b.py-2-y",
        "a/b/c.py",
        "12: x",
        "13-y",
        "  14\tz",
        "## 标题",
        "```",
        "{",
        "[1,",
        "]",
        "Error: " * 400,
    ]
    for number in range(15):
        blocks = [rng.choices(pieces, k=rng.randrange(1, 12)) for _ in range(6)]
        text = "\n".join(line for block in rng.choices(blocks, k=30) for line in block)
        tool, command = rng.choice([("read", ""), ("grep", ""), ("bash", "rg"), ("bash", "make"), ("bash", "cat")])
        shown = agent.tool(tool, {"command": f"{command} {number}"}, text)
        assert shown == text or (len(shown) < len(text) and original_of(shown).read_bytes() == text.encode())
