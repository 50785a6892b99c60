"""Standing context and advice on the real DSH. Each saving is checked by running the same work both ways."""

import json

import pytest

from tests.host.test_bill import PRICES, charged
from tests.host.test_router import read, turn
from tests.support.agent import numbered_file
from tests.support.mock_model import call
from tests.support.needs import real_prompt_tokens, real_tokens

PRO = "deepseek-v4-pro"
SETTINGS = f"router.preset = 'off'\ninject.enabled = false\n{PRICES}{PRICES.replace('deepseek-v4-flash', PRO)}"


@pytest.fixture
def host(host):
    host.dshd.configure(SETTINGS)
    host.mock.count = real_prompt_tokens
    for name in "abcdef":
        (host.ws / f"{name}.py").write_text(numbered_file(900, name))
    return host


def add_skill(host, name, head=""):
    folder = host.ws / ".dsh/skills" / name
    folder.mkdir(parents=True, exist_ok=True)
    description = f"Does {name} in a careful way. " * 15
    (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: {description}\n{head}---\nDo {name}.\n")


def cost_of(host, work, **options):
    host.mock.forget()
    start = len(host.mock.requests)
    with host.sdk(**options) as dsh:
        work(dsh)
    return charged(request.usage for request in host.mock.requests[start:] if request.usage)


def saving_of(host, kind):
    advice = host.dshd.json("advise")["advice"]
    assert [one["saving"] for one in advice] == sorted((one["saving"] for one in advice), reverse=True)
    [found] = [one for one in advice if one["kind"] == kind]
    return found["saving"], found["text"]


def chat(session, turns=6):
    return lambda dsh: [dsh.run("Next.", session_id=session) for _ in range(turns)]


def test_each_part_has_its_size_its_calls_and_its_text(host):
    (host.ws / "AGENTS.md").write_text("请始终使用 pnpm。\n" * 300, "utf-8")
    add_skill(host, "deploy")
    with host.sdk(patches=[host.mcp_server("tracker", 30), host.mcp_server("wiki", 5)]) as dsh:
        turn(host, dsh, call("mcp__wiki__find_1"), call("skill", name="deploy"), call("glob", pattern="*"))
    explained, first = host.dshd.json("explain", "s"), host.mock.requests[0]
    rows = {(row["kind"], row["name"]): row for row in explained["standing"]}
    calls = {name: row["calls"] for (_, name), row in rows.items()}
    assert calls == {"system": 0, "AGENTS.md": 0, "skills": 1, "tools": 2, "tracker": 0, "wiki": 1}
    schemas = [tool for tool in first.body["tools"] if "tracker" in tool["name"]]
    assert rows["server", "tracker"]["tokens"] == pytest.approx(real_tokens(json.dumps(schemas)), rel=0.2)
    assert sum(row["tokens"] for row in rows.values()) == pytest.approx(real_tokens(first.prompt), rel=0.02)
    assert 0.8 * explained["cost"] < sum(row["cost"] for row in rows.values()) < explained["cost"]
    assert host.dshd.json("turns", "s")["standing"] == explained["standing"]
    instructions, server = (host.dshd.json("standing", "s", name)["text"] for name in ("agents.md", "wiki"))
    assert json.dumps(instructions, ensure_ascii=False)[1:-1] in first.prompt and instructions.count("pnpm") == 300
    assert "Use this server" in server and "mcp__wiki__find_4" in server and "tracker" not in server


def test_an_unused_server(host):
    used = host.mcp_server("wiki", 5)

    def work(session):
        return lambda dsh: [turn(host, dsh, call("mcp__wiki__find_1"), session=session), chat(session)(dsh)]

    before = cost_of(host, work("with"), patches=[used, host.mcp_server("tracker", 30)])
    saving, text = saving_of(host, "server")
    assert "serverName: tracker" in text
    assert saving == pytest.approx(before - cost_of(host, work("without"), patches=[used]), rel=0.2)


def test_unused_skills(host):
    for number in range(20):
        add_skill(host, f"skill-{number}")
    before = cost_of(host, chat("with"))
    saving, text = saving_of(host, "skill")
    for number in range(20):
        add_skill(host, f"skill-{number}", "disable-model-invocation: true\n")
    assert "20 skills" in text and saving == pytest.approx(before - cost_of(host, chat("without")), rel=0.2)


@pytest.mark.parametrize(
    ("kind", "named", "change"),
    [
        (
            "system-prompt",
            "system prompt",
            lambda number: ("section", {"text": f"It is {number} o'clock.", "name": f"clock-{number}"}),
        ),
        ("tools", "tools of", lambda number: ("hideTool", {"name": ("glob", "grep", "write")[number]})),
        ("effort", "effort", lambda number: ("effort", {"effort": ("max", "low", "off")[number]})),
        ("plugin", "plugin folder", lambda number: ("fold", {"kind": "folder"})),
    ],
)
def test_what_keeps_breaking_the_cache(host, kind, named, change):
    def work(dsh, session):
        turn(host, dsh, read("a.py"), session=session)
        for number in range(3):
            if session == "with":
                action, arguments = change(number)
                host.remote(action, session=session, **arguments)
            chat(session, 2)(dsh)

    before = cost_of(host, lambda dsh: work(dsh, "with"), model=PRO)
    saving, text = saving_of(host, kind)
    assert {row["cold"]["cause"] for row in host.dshd.json("explain", "with")["requests"] if row["cold"]} == {kind}
    after = cost_of(host, lambda dsh: work(dsh, "without"), model=PRO)
    assert named in text and saving == pytest.approx(before - after, rel=0.2)


def test_switching_the_model_against_choosing_it_first(host):
    def work(dsh, session):
        turn(host, dsh, read("a.py"), session=session)
        host.remote("model", session=session, model=PRO)
        chat(session, 2)(dsh)

    before = cost_of(host, lambda dsh: work(dsh, "with"), model="deepseek-v4-flash")
    saving, text = saving_of(host, "model")
    after = cost_of(host, lambda dsh: work(dsh, "without"), model=PRO)
    assert "Switching the model" in text and saving == pytest.approx(before - after, rel=0.2)


def test_unrelated_work_against_a_new_session(host):
    def work(first, second):
        def run(dsh):
            turn(host, dsh, *(read(f"{name}.py") for name in "abcd"), session=first)
            turn(host, dsh, read("e.py"), read("f.py"), session=second)
            chat(second, 20)(dsh)

        return run

    before = cost_of(host, work("one", "one"))
    saving, text = saving_of(host, "unrelated")
    assert "from turn 2 on" in text and saving == pytest.approx(before - cost_of(host, work("old", "new")), rel=0.2)


def test_a_loop_against_an_earlier_stop(host):
    def work(session):
        host.mock.default = lambda request: [{"type": "thinking", "thinking": "Hm. " * 99}, read("missing.py")]
        return lambda dsh: dsh.run("Fix it.", session_id=session)

    before = cost_of(host, work("ten"))
    saving, text = saving_of(host, "loop")
    host.dshd.run(*text.split("`")[1].split()[1:])
    assert saving == pytest.approx(before - cost_of(host, work("five")), rel=0.2)
    assert "loop" not in {one["kind"] for one in host.dshd.json("advise")["advice"]}


def test_the_distance_to_compaction_is_dshs_own(host):
    host.mock.count = lambda text: len(text) // 4
    with host.sdk() as dsh:
        dsh.run("Hello.", session_id="usual")
        assert host.dshd.json("turns", "usual")["outlook"]["compactsAt"] == 678_464
    with host.sdk(patches=[host.compact_at(20_000)]) as dsh:
        shares = []
        while not host.prompts("compaction"):
            dsh.run("word " * 2000, session_id="s")
            context = host.dshd.json("turns", "s")
            shares.append(context["sentTokens"] / context["outlook"]["compactsAt"])
    assert context["outlook"]["compactsAt"] == 20_000 and shares[-3] < 1.02 and shares[-2] > 0.98
