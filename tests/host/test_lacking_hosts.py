"""The real DSH with one thing that the shim uses taken away or changed. Only what needs it is off, and says so."""

import pytest

from dshd.install.checks import FEATURES
from tests.host.test_dropping import ask, turns_in
from tests.host.test_newer_hosts import NOTE
from tests.host.test_router import A_LINE, FILE, read, turn
from tests.support.follow_ups import after, write_graph
from tests.support.mock_model import call

SEEN = ("drops", "follow-ups", "shortening", "notes", "command")
WITH_REQUESTS = ["drops", "follow-ups", "summaries"]
OLD_READS = ("session.eventAt", "session.snapshotEvents")


def features_off(dshd):
    checks = {check["name"]: check["detail"] for check in dshd.json("doctor", status=None)["checks"]}
    named = [feature for feature, words in FEATURES.items() if str(words) in checks["features"]]
    return sorted([*named, "meter"] if "is off" in checks["token meter"] else named)


@pytest.mark.parametrize(
    ("lacking", "off"),
    [
        ("profileContext", []),
        ("prepend refused", []),
        ("hook system-prompt/assemble refused", []),
        ("llm.stream", WITH_REQUESTS),
        ("sessions.get", [*WITH_REQUESTS, "guard"]),
        ("hook llm/stream", [*WITH_REQUESTS, "guard", "model costs"]),
        ("message ids", WITH_REQUESTS),
        ("event turn/start", WITH_REQUESTS),
        ("session.seq", [*WITH_REQUESTS, "meter"]),
        ("sessions.flush", [*WITH_REQUESTS, "shortening", "reuse", "notes", "command", "guard"]),
        ("agents.get", ["follow-ups"]),
        ("commands", ["command"]),
        ("hook agent/pre-step", ["notes"]),
        ("hook tools/execute", ["follow-ups", "reuse"]),
        ("hook tools/post-execute refused", ["shortening", "reuse"]),
        ("hook session/event", ["ring"]),
        ("sessionProjections.stateOf", ["ring"]),
        ("tokenMeter.estimateMessage", ["meter", "ring"]),
        ("session.requestHeader", ["meter", "summaries"]),
        ("session.deriveMessages", ["summaries"]),
        ("session.toolHistory", ["summaries"]),
    ],
)
def test_dsh_never_suffers_from_a_lack_and_only_what_needs_it_is_off(host, lacking, off):
    (host.ws / "a.py").write_text(FILE)
    host.dshd.write_rules({"s": {"dropTurns": [[1, 1]]}})
    write_graph(host.dshd.home, [after("read", "glob", pattern="*")])
    with host.sdk(patches=host.lacking(lacking)) as dsh:
        host.mock.script(call("write", file_path="b.py", content=""), "Done.")
        assert dsh.run("Tidy up the computation in a.py", session_id="earlier").finish_reason == "completed"
        ask(host, dsh, 1, session="s")
        _, repeat = turn(host, dsh, read(), read())
        works = {
            "drops": turns_in(host.prompt) == [],
            "follow-ups": "made this step" in host.prompt,
            "shortening": A_LINE not in repeat,
            "notes": NOTE in host.prompt,
            "command": host.remote("command", session="s", text="/dshd turns") is not None,
        }
        assert {feature for feature in SEEN if not works[feature]} == set(off) & set(SEEN)
        assert features_off(host.dshd) == sorted(off) and set(host.dshd.problems()) <= {"features", "token meter"}
        assert (host.dshd.json("status")["obstacle"] is not None) == ("drops" in off)
    endings = [event["data"]["reason"]["kind"] for event in host.events("s") if event["type"] == "turn/end"]
    assert endings == ["completed", "completed"]


@pytest.mark.parametrize(
    "lacking",
    [OLD_READS, (*OLD_READS, "sessionQuery.observeSession"), ("sessionQuery",)],
    ids=lambda things: things[-1],
)
def test_a_drop_holds_in_a_resumed_session_with_any_one_way_to_read_its_events(host, lacking):
    with host.sdk() as dsh:
        ask(host, dsh, 1, 2, session="s")
    host.dshd.drop("s", 1)
    with host.sdk(patches=host.lacking(*lacking)) as dsh:
        dsh.resume_session("s")
        ask(host, dsh, 3, session="s")
    assert turns_in(host.prompt) == [2, 3] and host.dshd.problems() == {}


def test_with_no_way_to_read_events_no_drop_is_reported_as_made(host):
    with host.sdk(patches=host.lacking(*OLD_READS, "sessionQuery")) as dsh:
        ask(host, dsh, 1, 2, session="s")
        refused = host.dshd.run("drop", "s", "1", status=1)
        assert "no working session events" in refused.stderr and "upgrade dshd" in refused.stderr
        assert refused.stdout == "" and not host.dshd.home.rules.exists()
        assert "no working session events" in host.dshd.run("status").stdout
        said = host.remote("command", session="s", text="/dshd summarize 1")["result"]
        assert said["kind"] == "error" and "session events" in said["text"] and len(host.mock.requests) == 2
    assert host.dshd.json("drop", "s", "1", "--dry")["obstacle"]["code"] == "lacking-host"
    with host.sdk() as dsh:
        dsh.resume_session("s")
        host.dshd.drop("s", 1)
        ask(host, dsh, 3, session="s")
    assert turns_in(host.prompt) == [2, 3]


@pytest.mark.parametrize("lacking", ["prepend ignored", "prepend refused", "hook system-prompt/assemble"])
def test_compaction_knows_of_a_drop_whichever_listener_goes_first(host, lacking):
    with host.sdk(patches=[*host.lacking(lacking), host.compact_at(15_000)]) as dsh:
        ask(host, dsh, 1, session="s")
        host.mock.script("filler " * 8000)
        dsh.run("QUESTION-2", session_id="s")
        host.dshd.drop("s", 2)
        ask(host, dsh, 3, session="s")
    assert turns_in(host.prompt) == [1, 3] and not host.prompts("compaction")
