"""DSH's request for a summary, by what the mock model received and charged."""

import os

import pytest

from dshd.base.clock import HOUR_MS
from tests.host.test_bill import PRICES, charged
from tests.host.test_other_setups import claude
from tests.host.test_router import read, turn
from tests.support.agent import numbered_file
from tests.support.host import Host
from tests.support.mock_model import call
from tests.support.product import read_lines

PRUNED = "tool result middle pruned"


def at_effort(host, effort):
    return host.plugin("at-effort", effort=effort)


def talk_until_compacted(host, dsh):
    """The third prompt goes so far past 45K tokens that pruning alone is not enough."""
    for words in (8000, 8000, 20_000, 1):
        dsh.run("word " * words, session_id="s")


def read_twice(host, dsh):
    """The second result is a pointer to the first, which DSH is going to prune."""
    (host.ws / "notes.txt").write_text(numbered_file(250))
    turn(host, dsh, read("notes.txt"))
    turn(host, dsh, read("notes.txt"))


def compaction_and_last(host):
    requests = [request for request in host.mock.requests if request.kind != "title" and request.status == 200]
    at = next(n for n, request in enumerate(requests) if request.kind == "compaction")
    return requests[at], requests[at - 1]


def hit_share(request):
    usage = request.usage
    return usage["cache_read_input_tokens"] / (usage["cache_read_input_tokens"] + usage["input_tokens"])


def audited(host):
    return [line["compaction"] for line in read_lines(host.dshd.home.audit) if "compaction" in line]


def rendered(request):
    """The prompt as DeepSeek's own library writes it out."""
    recipe = pytest.importorskip("deepseek_recipe")
    fields = {name: request.body[name] for name in ("messages", "system", "tools", "thinking", "max_tokens")}
    body = fields | {"model": "DeepSeek-V4.1-Flash", "output_config": request.body.get("output_config")}
    conversation = recipe.MessagesRequest(body).convert(recipe.ConversionOptions()).conversation
    return recipe.DeepseekV41Encoding().render_conversation(conversation).prompt


@pytest.mark.parametrize("effort", ["low", "high", "max"])
def test_it_extends_what_was_last_sent(host, effort):
    with host.sdk(patches=[host.compact_at(45_000), at_effort(host, effort)]) as dsh:
        read_twice(host, dsh)
        talk_until_compacted(host, dsh)
    compaction, last = compaction_and_last(host)
    assert compaction.effort == effort and PRUNED not in compaction.prompt and hit_share(compaction) >= 0.95
    prompt = rendered(compaction)
    assert len(os.path.commonprefix([prompt, rendered(last)])) >= 0.95 * len(prompt)
    assert audited(host) == ["extended"]


def test_it_hits_after_a_restart_of_dsh(host):
    with host.sdk() as dsh:
        read_twice(host, dsh)
        for _ in range(4):
            dsh.run("word " * 4000, session_id="s")
    with host.sdk(patches=[host.compact_at(20_000)]) as dsh:
        dsh.resume_session("s").run("Go on.")
    assert hit_share(compaction_and_last(host)[0]) >= 0.95


@pytest.mark.parametrize("effort", ["high", "max"])
def test_the_booked_saving_is_near_the_true_one(host, tmp_path_factory, effort):
    def cost_on(host):
        (host.ws / "notes.txt").write_text(numbered_file(250))
        with host.sdk(patches=[host.compact_at(45_000), at_effort(host, effort)]) as dsh:
            turn(host, dsh, read("notes.txt"))
            talk_until_compacted(host, dsh)
        return charged([compaction_and_last(host)[0].usage])

    host.dshd.configure(PRICES)
    with Host(tmp_path_factory.mktemp("alone")) as alone:
        saved = cost_on(alone) - cost_on(host)
    stats = host.dshd.json("stats")
    assert saved > 0 and stats["money"]["warm-compaction"] == pytest.approx(saved, rel=0.2)
    assert stats["money"]["net"] == stats["money"]["warm-compaction"] and not stats["drops"]["requests"]


def test_what_was_dropped_since_the_last_request_stays_out(host):
    with host.sdk() as dsh:
        dsh.run("PRIVATE " + "word " * 2000, session_id="s")
        read_twice(host, dsh)
        host.dshd.run("drop", "s", "1")
        host.remote("command", session="s", text="/compact")
    [prompt] = host.prompts("compaction")
    assert "PRIVATE" not in prompt


def test_a_request_that_is_warm_already_or_goes_to_another_model_is_left_alone(host):
    other = {"summarizationProvider": "deepseek-official", "summarizationModel": "deepseek-v4-pro"}
    patch = host.patch({"id": "compaction-basic", "config": {"thresholdRatio": 0.045, "retainTokens": 1500, **other}})
    with host.sdk(patches=[patch, at_effort(host, "max")]) as dsh:
        read_twice(host, dsh)
        talk_until_compacted(host, dsh)
    compaction, _ = compaction_and_last(host)
    assert compaction.effort == "high" and PRUNED in compaction.prompt
    host.mock.requests.clear()
    with host.sdk(patches=[host.compact_at(20_000)]) as dsh:
        while not host.prompts("compaction"):
            dsh.run("word " * 4000, session_id="plain")
    assert hit_share(compaction_and_last(host)[0]) >= 0.95 and not audited(host)


def test_if_the_whole_results_do_not_fit_it_goes_as_dsh_made_it(host):
    (host.ws / "notes.txt").write_text(numbered_file(900))
    with host.sdk() as dsh:
        turn(host, dsh, read("notes.txt"))
        host.mock.window = host.mock.count(host.prompt)
        assert dsh.run("One more thing.", session_id="s").finish_reason == "completed"
    refused, accepted = (request for request in host.mock.requests if request.kind == "compaction")
    assert (refused.status, accepted.status) == (400, 200) and PRUNED in accepted.prompt


def test_if_the_higher_effort_leaves_no_room_for_the_summary_it_goes_as_dsh_made_it(host):
    host.mock.runs_out = lambda request: (request.kind, request.effort) == ("compaction", "max")
    with host.sdk(patches=[host.compact_at(45_000), at_effort(host, "max")]) as dsh:
        talk_until_compacted(host, dsh)
    efforts = [request.effort for request in host.mock.requests if request.kind == "compaction"]
    assert efforts[:2] == ["max", "high"] and "MOCK SUMMARY" in host.prompt and not audited(host)
    assert "summary" in {line["purpose"] for line in read_lines(host.dshd.home.unlogged_calls)}


def test_once_the_cache_has_expired_it_goes_as_dsh_made_it(host):
    with host.sdk(patches=[host.compact_at(45_000), at_effort(host, "max")]) as dsh:
        dsh.run("Hello.", session_id="other")
        host.remote("shiftClock", ms=-30 * HOUR_MS)  # So the daemon finds each request long past.
        talk_until_compacted(host, dsh)
    assert compaction_and_last(host)[0].effort == "high" and not audited(host)


def overflow(host, harness=Host.sdk):
    """A history of 40K tokens that the pruner cannot help with, and then a window of 20K."""
    with harness(host) as dsh:
        for number in range(8):
            written = call("write", file_path=f"{number}.txt", content=numbered_file(200))
            thoughts = [{"type": "thinking", "thinking": numbered_file(100)}] if harness is Host.sdk else []
            host.mock.script([*thoughts, written], "Done.")
            dsh.run(f"TASK-{number} " + "词" * 3000, session_id="s")
        host.mock.window = 20_000
        return dsh.run("Go on.", session_id="s").finish_reason


def test_a_summary_request_that_overflows_is_made_to_fit_and_the_session_goes_on(host, tmp_path_factory):
    with Host(tmp_path_factory.mktemp("alone")) as alone:
        assert overflow(alone) == "error"
    assert overflow(host) == "completed" and audited(host) == ["shrunk"]
    assert "shortened to fit the window" in host.dshd.run("audit").stdout
    compaction, _ = compaction_and_last(host)
    assert all(f"TASK-{number}" in compaction.prompt for number in range(8)) and "MOCK SUMMARY" in host.prompt


def test_a_summary_request_that_was_made_to_fit_has_no_signed_reasoning_from_before(host):
    """The `host` fixture fails on any request that the mock refuses for its signatures."""
    assert overflow(host, claude) == "completed" and audited(host) == ["shrunk"]
