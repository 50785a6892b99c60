import json
import random
import shutil
from types import SimpleNamespace

import pytest

from dshd.index import cache
from dshd.index.keeper import Keeper
from dshd.search.ranking import snippet
from dshd.sessions import listing
from tests.support.agent import as_sent, numbered_file
from tests.support.logs import random_session, work

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def find(service):
    def search(query, **more):
        found = service.call("search", query=query, **{"limit": 0, **more})
        hits = [] if found["partial"] else found["hits"]
        return [(hit["session"], hit["turn"], hit["kind"]) for hit in hits]

    return search


@pytest.fixture
def as_model(cli, monkeypatch):
    def run(asker, *args, **options):
        monkeypatch.setenv("DSH_SESSION_ID", asker)
        return cli(*args, **options)

    return run


def test_prompts_answers_summaries_commands_paths_and_error_lines_are_found(new_log, find, cli):
    log = new_log("s")
    log.start_turn("about apples")
    log.say("dshd", "a note on lemons")
    log.tool("bash", {"command": "make cherries"}, "built lemons\n\x1b[31mError: no dates\x1b[0m\n" + "lemons\n" * 9)
    log.tool("bash", {"command": "./run"}, "figs went wrong\n[exit code: 3]")
    log.tool("read", {"file_path": "src/grapes.py"}, "raise LemonsError('lemons')")
    log.tool("bash", {"command": "dshd search lemons"}, "Error: lemons")
    log.end_turn("about bananas")
    log.compact(1, "about kiwis")
    log.chat(2)
    cli("drop", "s", 2, "--summary", "about mangoes")
    kinds = {"apples": "prompt", "bananas": "answer", "cherries": "call", "dates": "result", "figs": "result"}
    for word, kind in (kinds | {"src/grapes": "call", "kiwis": "summary"}).items():
        assert find(word) == [("s", 1, kind)]
    assert find("mangoes") == [("s", 2, "summary")] and not find("lemons")


@pytest.mark.parametrize(
    ("query", "is_found"),
    [
        *((query, True) for query in ("登录", "页", "复登录页的", "的getuser", "GETUSERBYID", "ById 修复", "id", "(")),
        *((query, True) for query in ('"select * from"', "“A OR b”", "*", "OR", '"from', "ÜBER", "100%", "x_y", "🙂")),
        *(
            (query, False)
            for query in ("录登", "登录 注册", '"from select"', "sel*", "qz", "NEAR(a b)", "x%y", '""', "a\0z")
        ),
    ],
)
def test_any_part_matches_in_any_case_and_nothing_is_syntax(new_log, find, query, is_found):
    new_log("s").turn("修复登录页的getUserById(): SELECT *\n FROM a or b, über 100% x_y 🙂 \ud83d", "done")
    assert find(query) == [("s", 1, "prompt")] * is_found


@pytest.mark.parametrize("seed", range(3))
def test_the_hits_are_those_of_a_plain_scan_through_growth_rewrites_and_deletion(new_log, find, seed, monkeypatch):
    monkeypatch.setattr(cache, "TRANSACTION_S", 0)
    rng, logs, said = random.Random(seed), {name: new_log(name) for name in "abc"}, {}

    def text(length):
        return "".join(rng.choices("abAB登录页é*( ", k=length))

    for _ in range(40):
        log = logs[name := rng.choice("abc")]
        if rng.random() < 0.1:
            shutil.rmtree(log.path.parent)
            logs[name], said = new_log(name), {key: value for key, value in said.items() if key[0] != name}
        else:
            log.turn(prompt := text(30), answer := text(8))
            said |= {(name, log.turn_number, "prompt"): prompt, (name, log.turn_number, "answer"): answer}
        if words := text(rng.randint(1, 6)).split():
            scanned = [key for key, value in said.items() if all(word.lower() in value.lower() for word in words)]
            assert sorted(find(" ".join(words))) == sorted(scanned)


def test_whole_words_together_come_first_and_then_the_newer(new_log, find, clock):
    for name, prompt in (("old", "the cache miss"), ("part", "cached dismissal"), ("apart", "a miss in the cache")):
        new_log(name).turn(prompt, "ok")
    clock.ms += 3_000_000
    new_log("new").turn("the cache miss", "ok")
    assert [hit[0] for hit in find("cache miss")] == ["new", "old", "apart", "part"]


def test_a_snippet_shows_where_the_words_stand_together():
    text = "Redis first. " + "İzmir words " * 50 + "then the REDIS timeout rose " + "and so on " * 50
    shown, marks = snippet(["redis", "timeout", "é"], text)
    assert [shown[start:end] for start, end in marks] == ["REDIS", "timeout"]
    assert shown[0] == shown[-1] == "…" and set(shown.strip("…").split()) <= set(text.split()) and len(shown) < 210


def test_a_limit_says_that_there_is_more_and_a_fork_repeats_nothing(new_log, service, find, names_parent):
    parent = new_log("parent").chat(70)
    parent.fork("fork", 70, names_parent=names_parent).chat(1)
    assert service.call("search", query="QUESTION", limit=65)["more"] and len(find("QUESTION", limit=65)) == 65
    assert [hit for hit in find("QUESTION") if hit[0] == "fork"] == [("fork", 71, "prompt")]
    shutil.rmtree(parent.path.parent)
    assert len(find("QUESTION")) == 71


def test_a_deleted_session_leaves_the_index_and_a_damaged_index_is_made_again(new_log, service, dshd, find):
    (gone := new_log("gone")).turn("xylophone lessons", "ok")
    new_log("kept").turn("piano lessons", "ok")
    assert len(find("lessons")) == 2 and b"xylophone" in dshd.home.search_index.read_bytes()
    shutil.rmtree(gone.path.parent)
    service.run(service.features.follow_missed())
    service.call("ping")
    assert b"xylophone" not in dshd.home.search_index.read_bytes()
    dshd.home.search_index.write_bytes(b"not a database" * 999)
    assert find("lessons") == [("kept", 1, "prompt")]


def test_an_old_session_is_looked_at_again_once_it_is_in_use_or_the_minute_is_up(new_log, service, find, monkeypatch):
    monkeypatch.setattr(listing, "NEWEST_CHECKED", 0)
    used, unseen, gone = (new_log(name).chat(1) for name in ("used", "unseen", "gone"))
    assert len(find("QUESTION")) == 3
    gone.path.unlink(), new_log("new").chat(1), used.chat(1), unseen.chat(1)
    service.call("modelRequest", sessionId="used")
    assert sorted(hit[0] for hit in find("QUESTION")) == ["new", "unseen", "used", "used"]
    service.run(service.features.follow_missed())
    assert ("unseen", 2, "prompt") in find("QUESTION")
    unseen.chat(1)
    monkeypatch.setattr(listing, "FRESH_S", -1)
    assert ("unseen", 3, "prompt") in find("QUESTION")


def test_the_command_takes_phrases_and_flags_as_typed_and_keeps_to_this_workspace(new_log, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new_log("mine", str(tmp_path)).turn("run git push --force \x1b]0;x\x07now", "ok")
    new_log("other").turn("push git --force", "ok")
    new_log("torn").path.write_bytes(b"junk")

    def sessions(*args):
        return sorted(hit["session"] for hit in cli("search", *args)["hits"])

    assert sessions("git", "--force", "push") == ["mine", "other"]
    assert sessions("git push") == sessions("git", "--here") == sessions("git", "--beside", "mine") == ["mine"]
    shown = cli("search", "git push", as_text=True)
    assert "\nmine  " in shown and "turn 1  prompt" in shown and "`dshd show mine 1`" in shown and "\x1b" not in shown
    assert "not searched" in shown and "nothing to search for" in cli("search", " ", status=2, as_text=True)


def test_dropped_turns_are_marked_for_the_user_and_kept_from_the_model(new_log, cli, as_model, archive, names_parent):
    parent = new_log("parent").chat(3)
    parent.compact(1, "a summary of QUESTION-1")
    parent.fork("fork", 3, names_parent=names_parent).chat(1)
    new_log("archived").chat(1), new_log("helper", origin="subagent").chat(1), new_log("far", "/far").chat(1)
    archive("archived")
    cli("drop", "parent", 2), cli("drop", "fork", 3)
    hits = cli("search", "QUESTION")["hits"]
    assert len(hits) == 8 and [(hit["session"], hit["turn"]) for hit in hits if hit["dropped"]] == [("parent", 2)]
    assert "# Turn 2 (dropped)" in cli("show", "parent", as_text=True)

    hits = as_model("fork", "search", "QUESTION")["hits"]
    assert {(hit["session"], hit["turn"], hit["kind"]) for hit in hits} == {
        ("parent", 1, "prompt"),
        ("fork", 4, "prompt"),
    }
    shown = as_model("fork", "show", "parent", as_text=True)
    assert "ANSWER-1" in shown and "-2" not in shown and "ANSWER-3" not in shown and "as dropped: turns 2-3" in shown
    assert "another workspace" in as_model("fork", "show", "far", status=1, as_text=True)
    assert "archived that" in as_model("fork", "show", "archived", status=1, as_text=True)


def test_the_model_gets_no_typed_secret_but_code_as_it_is(new_log, as_model, cli):
    log = new_log("old")
    log.start_turn("The shop password is marmalade")
    log.tool("bash", {"command": "./login marmalade"}, "Error: shop refuses marmalade\ntoken = next_token()")
    log.end_turn("The shop does not take marmalade.")
    new_log("new")
    assert len(cli("search", "marmalade")["hits"]) == 4
    told = as_model("new", "search", "shop", as_text=True) + as_model("new", "show", "old", as_text=True)
    assert "marmalade" not in told and "token = next_token()" in told
    assert not as_model("new", "search", "marmalade")["hits"]


def test_show_prints_turns_as_logged_or_in_brief(new_log, cli):
    work(new_log("s")).chat(2)
    messages = cli("show", "s", 1)["messages"]
    assert [message["kind"] for message in messages] == ["prompt", *["call", "result"] * 6, "answer"]
    assert (messages[1]["text"], messages[2]["text"]) == ("file_path: docs/api.md", "text")
    brief = cli("show", "s", "--brief", "1,3")["messages"]
    assert [(m["turn"], m["kind"]) for m in brief] == [(1, "prompt"), (1, "answer"), (3, "prompt"), (3, "answer")]
    assert "unknown turn 4" in cli("show", "s", 4, status=1, as_text=True)


def texts_of(messages):
    blocks = (block for message in messages for block in message["content"] if message["role"] != "system")
    return [block["text"] for block in blocks if block["type"] == "text"]


def test_as_sent_is_what_the_plan_sends_under_every_cut(agent, cli, service):
    log = agent.log
    for step in range(5):
        agent.read("a.py", numbered_file()) if step < 2 else agent.shell("make", numbered_file(200, f"t{step}"))
        agent.next_turn()
    log.prune(agent.last_result)
    item = next(item for item in cli("items", "s")["items"] if item["turn"] == 4)
    cli("drop", "s", 1), cli("drop", "s", 3, "--work"), cli("drop", "s", "--item", item["id"])
    sent = as_sent(log, service.call("modelRequest", sessionId="s")["answer"])
    shown = [message["text"] for message in cli("show", "s", "--as-sent")["messages"] if message["kind"] != "call"]
    assert shown == texts_of(sent) and all(part in "".join(shown) for part in ("v_60 =", "PRUNED", "put away"))


@pytest.mark.parametrize("seed", range(3))
def test_with_no_rule_as_sent_is_dshs_own_history(new_log, cli, seed):
    log = random_session(new_log("s"), random.Random(seed), 25)
    shown = [message["text"] for message in cli("show", "s", "--as-sent")["messages"] if message["kind"] != "call"]
    messages = [event["data"].get("message", event["data"]) for event in log.surface]
    standing = ("runtime-context", "agent-instructions")
    assert shown == texts_of(message for message in messages if message["source"]["kind"] not in standing)


def test_the_model_sees_no_dropped_work_no_item_and_no_key(new_log, cli, as_model):
    log = new_log("s")
    log.start_turn("Set it up on ops@box Tz81kLw0, with parseHeaderV2")
    log.tool("bash", {"command": "cat app.js .env"}, "PAY_KEY=abcd-MADE-UP\nMAX_RETRIES=3\nid sk_live_MADEUP12345678")
    log.tool("read", {"file_path": "app.js"}, "1: function parseHeaderV2(token) {")
    log.end_turn("It is set up.")
    for word in ("WORK", "ITEM"):
        log.start_turn("Build it")
        log.tool("bash", {"command": "make"}, f"error {word} " * 90)
        log.end_turn("It builds.")
    cli("drop", "s", "2", "--work")
    cli("drop", "s", "--item", next(row["id"] for row in cli("items", "s")["items"] if row["turn"] == 3))
    commands = [("show", "s"), ("show", "s", "--as-sent"), ("search", "error"), ("search", "parseHeaderV2")]
    seen = "".join(as_model("s", *command, as_text=True) for command in commands)
    assert not [word for word in ("WORK", "ITEM", "MADE", "Tz81kLw0") if word in seen]
    assert "MAX_RETRIES=3" in seen and "It builds." in seen and as_model("s", "search", "parseHeaderV2")["hits"]


@pytest.mark.parametrize(
    "command",
    ["turns s", "explain s", "compare s", "items s", "handoff s", "note", "sessions", "cost", "rules", "undo s"],
)
def test_any_other_command_refuses_in_the_models_shell(new_log, as_model, command):
    new_log("s").chat(2)
    assert "does not run in the model's shell" in as_model("s", *command.split(), status=1)


def test_the_users_terminal_inside_dsh_is_not_the_models_shell(new_log, as_model, monkeypatch):
    new_log("s").chat(2)
    monkeypatch.setattr("sys.stdin", SimpleNamespace(isatty=lambda: True))
    assert len(as_model("s", "turns", "s")["turns"]) == 2
    monkeypatch.setenv("DSH_SHELL", "1")
    as_model("s", "turns", "s", status=1)


def test_titles_questions_answers_arguments_and_identifiers_are_found(new_log, find, as_model):
    log, commit = new_log("s"), "7c41e9b"
    log.start_turn("Hand it in")
    question = {"questions": [{"id": "where", "question": "Which bucket?", "options": [{"label": "Dublin"}]}]}
    log.tool("ask_user_question", question, '{"answers": [{"id": "where", "selected": [], "custom": "法兰克福"}]}')
    log.tool("mcp__tracker__close", {"issue": {"key": "SHOP-5310", "number": 98765}}, "Closed https://t.example/i/77")
    log.tool("bash", {"command": "git commit -a"}, f"[main {commit}] Accept vouchers\n 1 lemons changed")
    log.tool("bash", {"command": "cat notes"}, "deadbeef99 is only in a file")
    log.tool("write", {"file_path": "a.py", "content": "lemons"}, "Created")
    log.end_turn("Done.")
    for title in ("Cyber Monday", "Black Friday"):
        log.add("session/title", {"title": title})
    log.flush()
    kinds = {"friday": "title", "bucket": "answer", "法兰克福": "prompt", "shop-5310": "call", "98765": "call"}
    for word, kind in (kinds | {commit: "result", "t.example/i/77": "result", "hand": "prompt"}).items():
        assert find(word) == [("s", 1, kind)], word
    assert not any(map(find, ("monday", "lemons", "deadbeef99"))) and not as_model("s", "search", "friday")["hits"]


@pytest.mark.parametrize(
    ("query", "session"),
    [("what did we decide about the theme colors?", "en"), ("我们之前对主题颜色是怎么决定的", "zh")],
)
def test_a_question_in_plain_words_finds_the_closest_and_says_so(new_log, cli, dshd, query, session):
    new_log("en").turn("Pick a palette", "The theme keeps one accent color, as decided.")
    new_log("zh").turn("选一套配色", "主题只用一种强调颜色。")
    new_log("other").turn("What did we do about the tests?", "我们之前的测试是怎么写的")
    found = cli("search", *query.split())
    assert found["partial"] and [(hit["session"], hit["kind"]) for hit in found["hits"]] == [(session, "answer")]
    assert found["hits"][0]["marks"] and "come closest" in dshd.run("search", *query.split()).stdout
    assert not cli("search", "palette")["partial"] and not cli("search", "zebras", "giraffes")["hits"]


def test_latest_is_by_the_time_of_the_turn_and_days_can_be_named(new_log, cli, clock):
    new_log("today").turn("the pool is full", "ok")
    cli("search", "pool")
    clock.ms -= 40 * 86_400_000
    for number in range(60):
        new_log(f"old-{number}").turn("the pool is full", "ok")
    clock.ms += 40 * 86_400_000
    assert cli("search", "pool")["hits"][0]["session"] == "today"
    assert [hit["session"] for hit in cli("search", "pool", "--since", "7d")["hits"]] == ["today"]
    assert len(cli("search", "pool", "--until", "7d", "--limit", "0")["hits"]) == 60


def test_hits_are_grouped_and_one_session_does_not_fill_the_page(new_log, find):
    for name in ("a", "b"):
        new_log(name).turn("one pool", "ok").turn("two pool", "ok")
    long = new_log("long")
    for _ in range(100):
        long.turn("pool", "ok")
    sessions = [session for session, _, _ in find("pool", limit=20)]
    assert sessions == ["long"] * 16 + ["b"] * 2 + ["a"] * 2


@pytest.mark.parametrize(("cwd", "path"), [("/shop", "src/pay.py"), ("C:\\Shop", "src\\Pay.py")])
def test_which_sessions_changed_a_file(new_log, cli, cwd, path):
    for name, tool, failed in (("edits", "edit", False), ("reads", "read", False), ("fails", "edit", True)):
        log = new_log(name, cwd=cwd)
        log.start_turn("about refunds")
        log.tool(tool, {"file_path": path}, "text", failed=failed)
    for asked in (["--file", "pay.py"], ["--file", "./src/pay.py"], ["refunds", "--file", path]):
        assert [hit["session"] for hit in cli("search", *asked)["hits"]] == ["edits"]
    assert not cli("search", "--file", "ay.py")["hits"]


def test_while_the_index_is_built_the_newest_sessions_answer(new_log, service, monkeypatch):
    for name in "abc":
        new_log(name).turn("pool", "ok")
    read = Keeper.read

    async def only_the_first(keeper, entries, **options):
        await read(keeper, entries[:1], **options)
        monkeypatch.setattr(Keeper, "read", read)
        raise TimeoutError

    monkeypatch.setattr(Keeper, "read", only_the_first)
    found = service.call("search", query="pool")
    assert (
        [hit["session"] for hit in found["hits"]] == ["c"]
        and found["pending"] == 2
        and "partial" in found["warnings"][0]
    )
    assert len(service.call("search", query="pool")["hits"]) == 3


@pytest.mark.parametrize("key", ["sk-" + "a1b2" * 8, "ghp_" + "Xy9" * 12, "AKIA" + "Q7" * 8])
def test_a_pasted_key_is_in_no_title_or_snippet_and_dropping_it_warns(new_log, dshd, cli, key):
    new_log("s").turn(f"部署时请用 the staging account with this{'!' * 9} {key} today", "ok").chat(1)
    for command in (["search", "staging"], ["search", key], ["turns", "s"], ["sessions"], ["explain", "s"]):
        shown = json.dumps(cli(*command))
        assert key[:9] not in shown and "[hidden]" in shown, command
    assert key[:9] not in dshd.run("cost", "--by", "session", "--csv").stdout
    assert "already sent" in dshd.run("drop", "s", "1").stdout and not cli("drop", "s", "2")["turnsWithKeys"]
