import pytest
from rich.cells import cell_len

from dshd.base.tokens import estimate
from tests.support.agent import numbered_file

HOSTILE = "\x1b]0;title\x07\x1b[2J [bold red]x[/] [/nope] :smile: \r\x9b\u202e 中文宽字符" * 3


def compared(dshd, *args):
    return [(answer["sessionId"], answer["turn"]) for answer in dshd.json("compare", *args)["answers"]]


def test_compare_takes_the_latest_repeated_question_else_the_last_two(dshd, new_log):
    log = new_log("s").chat(3)
    assert compared(dshd, "s") == [("s", 2), ("s", 3)]
    log.turn("question-1 ?", "again")
    log.chat(1).start_turn("QUESTION-5")
    log.end_turn(None, "error")
    assert compared(dshd, "s") == [("s", 1), ("s", 4)]
    assert compared(dshd, "s", "--a", 4) == [("s", 4), ("s", 1)]
    assert compared(dshd, "s", "--b", 4) == [("s", 1), ("s", 4)]
    log.fork("fork", 1).chat(1)
    assert compared(dshd, "s", "--a", 2, "--b", "fo:2", "--c", 3) == [("s", 2), ("fork", 2), ("s", 3)]


@pytest.mark.parametrize(("turn", "cause"), [(2, "turn 2 failed"), (3, "still running"), (9, "unknown turn 9")])
def test_a_turn_without_an_answer_gets_a_clear_message(dshd, new_log, turn, cause):
    log = new_log("s").chat(1)
    log.start_turn("q")
    log.end_turn("Let me look.", "error")
    log.start_turn("q")
    assert cause in dshd.run("compare", "s", "--a", 1, "--b", turn, status=1).stderr
    assert "only one answer" in dshd.run("compare", "s", status=1).stderr


def test_missing_usage_is_missing_and_not_zero(dshd, new_log):
    log = new_log("s").chat(2)
    log.start_turn("cancelled")
    log.add(
        "assistant/message",
        {"turn": 3, "step": 1, "message": log.message("assistant", "model", "Hal")},
        surfaceOp="append",
    )
    log.end_turn(None, "aborted")
    known, cancelled = dshd.json("compare", "s")["answers"]
    usage = known["usage"]
    assert known["hitRate"] == usage["cacheReadTokens"] / (usage["cacheReadTokens"] + usage["inputTokens"])
    assert (known["totalTokens"], known["model"]) == (sum(usage.values()), "deepseek-flash")
    assert cancelled["usage"] is cancelled["hitRate"] is cancelled["totalTokens"] is None
    shown = {line[:14].strip(): line.count("missing") for line in dshd.run("compare", "s").stdout.split("\n")}
    assert (shown["Output"], shown["Cache write"], shown["Hit rate"]) == (1, 2, 1)


@pytest.mark.parametrize("width", [40, 80, 140])
def test_every_command_fits_the_width_and_shows_log_text_as_text(dshd, new_log, width):
    log = new_log("s\x1b[1m", "/work\x1b[2Jspace")
    for ending in ("one", "two"):
        log.start_turn(HOSTILE)
        log.tool("bash", {"command": HOSTILE}, "out")
        log.end_turn(f"Same.\n\n{HOSTILE} {ending}")
    dshd.env["COLUMNS"] = str(width)
    commands = (
        ["compare", "latest"],
        ["turns", "latest"],
        ["sessions"],
        ["drop", "latest", "--from", 1],
        ["rules"],
        ["stats"],
        ["status"],
    )
    outputs = [dshd.run(*command, status=None).stdout for command in commands]
    for output in outputs:
        assert not set(output) & set("\x1b\x07\r\x9b\u202e") and max(map(cell_len, output.split("\n"))) <= width
    assert "«one»" in outputs[0] and "[/nope]" in outputs[0] and "\\x1b" in outputs[0]
    assert len({cell_len(line.rpartition("│")[0]) for line in outputs[0].split("\n") if line.count("│") == 2}) == 1


def test_diff_only_folds_equal_paragraphs_and_colour_replaces_the_marks(dshd, new_log):
    log = new_log("s")
    for last in ("red", "blue"):
        log.turn("q", f"One.\n\nTwo.\n\nThe last is {last}.")
    folded = dshd.run("compare", "s", "--diff-only").stdout
    assert "2 equal paragraphs" in folded and "One." not in folded
    dshd.env |= {"FORCE_COLOR": "1", "TERM": "xterm"}
    assert "\x1b[1;4mblue" in dshd.run("compare", "s").stdout


def test_turns_splits_each_turn_and_names_the_largest_results(dshd, new_log):
    log = new_log("s").chat(1)
    log.start_turn("read it")
    log.tool("read", {"file_path": "big.py"}, numbered_file())
    log.tool("bash", {"command": "ls"}, "a b c")
    log.end_turn("word " * 500)
    result = dshd.json("turns", "s")
    parts = result["turns"][1]["parts"]
    assert (
        parts["tool"] == pytest.approx(estimate(numbered_file()), rel=0.1) and parts["answer"] > 400 > parts["prompt"]
    )
    assert result["sentTokens"] == result["overhead"]["tokens"] + sum(turn["tokens"] for turn in result["turns"])
    assert [item["subject"] for item in result["largestResults"]] == ["big.py", "ls"]
    assert "====####" in dshd.run("turns", "s").stdout


@pytest.mark.parametrize(("reported", "expected"), [(1.3, 1.3), (0.8, 0.8), (0.1, 1), (9, 1)])
def test_reported_prompt_sizes_anchor_the_estimate_where_they_are_plausible(dshd, new_log, reported, expected):
    log, prompt = new_log("s").chat(1), "word " * 3000
    log.start_turn(prompt)
    log._new_tokens = round(log._new_tokens * reported)
    log.end_turn("ok")
    assert dshd.json("turns", "s")["turns"][1]["tokens"] == pytest.approx(estimate(prompt) * expected, rel=0.02)


@pytest.fixture
def ten_turns(new_log):
    log = new_log("s")
    for _ in range(10):
        log.turn("word " * 1000, "ok")
    return log


def test_a_budget_drops_the_fewest_turns_counting_existing_rules(dshd, ten_turns):
    size = dshd.json("turns", "s")["turns"][3]["tokens"]
    budget = round(size * 4.5)
    assert dshd.json("drop", "s", "--budget", budget, "--keep", 2, "--dry")["dropTurns"] == [[1, 6]]
    dshd.drop("s", 8)
    result = dshd.json("drop", "s", "--budget", f"{budget / 1000}K", "--keep", 2)
    assert (result["fits"], result["dropTurns"]) == (True, [[1, 5], [8, 8]]) and result["tokensAfter"] <= budget
    assert dshd.json("turns", "s")["sentTokens"] == result["tokensAfter"]


def test_a_budget_that_is_met_or_cannot_be_says_so_and_writes_nothing(dshd, ten_turns):
    assert "already fits" in dshd.run("drop", "s", "--budget", "1M").stdout
    assert "cannot be met" in dshd.run("drop", "s", "--budget", "2K", "--keep", 3, status=1).stdout
    assert dshd.json("drop", "s", "--budget", "2K", "--keep", 3, "--dry")["fits"] is False
    assert "not a number of tokens" in dshd.run("drop", "s", "--budget", "lots", status=2).stderr
    ten_turns.compact(9)
    assert "already fits" in dshd.run("drop", "s", "--budget", "2K").stdout and not dshd.home.rules.exists()


def test_a_budget_counts_the_text_that_a_drop_would_put_back(agent, dshd):
    for _ in range(2):
        agent.read("a.py", numbered_file())
        agent.next_turn()
    assert dshd.json("drop", "s", "--budget", 1000, "--keep", 1, "--dry")["dropTurns"] == [[1, 2]]
    assert dshd.json("drop", "s", "--budget", 1000, "--keep", 2, "--dry")["fits"] is False


def test_a_drop_previews_its_price(dshd, ten_turns):
    result = dshd.drop("s", 2, 3, "--dry")
    assert result["coldTokens"] == pytest.approx((result["tokensBefore"] - result["tokensAfter"]) * 3.5, rel=0.01)
    assert result["paybackRequests"] == pytest.approx(49 * 3.5, abs=2)
    assert "earned back after about 17" in dshd.run("drop", "s", "--from", 2, "--to", 3, "--dry").stdout
    assert dshd.drop("s", 10, 10, "--dry")["coldTokens"] == 0
