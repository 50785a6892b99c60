import random
import re

import pytest

from dshd.compare.blocks import blocks_of
from dshd.compare.table import compare
from tests.support.reworded import PAIRS

NO_SPACES = str.maketrans("", "", " \t\r\n\u2028")
INTRO = "Put a cache in front of the database."
BODY = "Use an LRU cache with a size of 128 entries and no expiry."
END = "Measure the hit rate before you tune anything."


def rows(*answers, **options):
    return compare(["\n\n".join(answer) for answer in answers], **options)["rows"]


def marked(row):
    return [
        cell and "".join(f"«{span['text']}»" if span["changed"] else span["text"] for span in cell)
        for cell in row["cells"]
    ]


def test_an_inserted_paragraph_shifts_nothing_and_changed_words_are_marked():
    edited = BODY.replace("128", "1024").replace("an LRU", "a Redis")
    assert [marked(row) for row in rows([INTRO, BODY, END], [INTRO, "First, a warning.", edited, END])] == [
        [INTRO, INTRO],
        [None, "«First, a warning.»"],
        [
            "Use «an LRU» cache with a size of «128» entries and no expiry.",
            "Use «a Redis» cache with a size of «1024» entries and no expiry.",
        ],
        [END, END],
    ]


def test_chinese_is_marked_in_words_and_clauses():
    [row] = rows(
        ["建议使用内存缓存，命中率很高，过期时间设为五分钟。"],
        ["建议使用磁盘缓存，但写入速率偏低，过期时间设为五分钟。"],
    )
    assert marked(row) == [
        "建议使用«内存»缓存，«命中率很高»，过期时间设为五分钟。",
        "建议使用«磁盘»缓存，«但写入速率偏低»，过期时间设为五分钟。",
    ]


def test_code_is_one_paragraph_compared_by_line():
    code = "```py\ndef f(a):\n\n    return a + 1\n```"
    [_, row] = rows([f"Try:\n{code}"], [f"Try:\n{code.replace('1', '2')}"])
    assert marked(row)[1] == "```py\ndef f(a):\n\n«    return a + 2\n»```"


@pytest.mark.parametrize(
    "pair",
    [
        ("The cat sat on the mat and looked at the door.", "A compiler turns the source of a program into code."),
        ("今天的天气很好，我们一起去公园散步吧。", "数据库的索引可以让查询变得很快，但是写入会变慢。"),
    ],
)
def test_paragraphs_with_few_words_in_common_stand_together_and_have_no_marks_inside(pair):
    assert [marked(row) for row in rows([pair[0]], [pair[1]])] == [[f"«{pair[0]}»", f"«{pair[1]}»"]]


@pytest.mark.parametrize(("left", "right"), PAIRS)
def test_a_reworded_answer_stands_beside_the_first_part_by_part(left, right):
    table, fewer = rows([left], [right]), min(len(blocks_of(text)) for text in (left, right))
    paired = [row for row in table if all(row["cells"])]
    assert len(paired) == fewer and table[0] in paired and table[-1] in paired
    assert all(row["looks"][0]["kind"] == row["looks"][1]["kind"] for row in paired)


def test_a_paragraph_that_only_moved_is_said_to_have():
    table = rows([INTRO, BODY, END], [BODY, END, INTRO])
    assert [marked(row) for row in table if row["moved"]] == [[INTRO, None], [None, INTRO]] and len(table) == 4


@pytest.mark.parametrize(
    "code", ['```yaml\n- "80:80"\n```', "```diff\n+ port 80\n```", "```js\n/**\n * On 80\n */\n```"]
)
def test_a_bullet_inside_code_is_code(code):
    [row] = rows([code], [code.replace("80", "8080", 1)])
    assert all(re.search(r"«\s*[-+*] .*80", text) for text in marked(row))


def test_markdown_is_cut_as_a_parser_reads_it():
    answer = "1. a\n1. b\n   - c\n\nSo:\n$$\nx\n- y\n$$\n\n    if a:\n\n        b\n\n"
    answer += "See[^1] [it][r].\n\n[^1]: Note.\n[r]: /r"
    assert [(block.kind, block.markdown, block.depth) for block in blocks_of(answer)] == [
        ("item", "1. a", 0),
        ("item", "2. b", 0),
        ("item", "- c", 1),
        ("text", "So:", 0),
        ("math", "$$\nx\n- y\n$$", 0),
        ("code", "~~~~~~\nif a:\n\n    b\n~~~~~~", 0),
        ("text", "See[^1] [it][r].\n\n[r]: /r", 0),
        ("note", "\\[^1]: Note.", 0),
        ("note", "\\[r]: /r", 0),
    ]
    assert [block.columns for block in blocks_of("a|b|c\n-|-|-\n1|x\\|y")] == [("a", "b", "c"), ("1", "x|y", "")]


def test_a_dropped_answer_is_not_chosen_and_the_newer_is_on_the_right(new_log, cli, service):
    log = new_log("s").turn("Why?", "One.").turn("Why?", "Two.")
    cli("drop", "s", 2)
    assert [answer["turn"] for answer in cli("compare", "s")["answers"]] == [1, 2]
    log.turn("Why?", "Three.")
    for answers in ([], [{"turn": 3}], [{"turn": 1}]):
        compared = service.call("compare", session="s", answers=answers, oldestFirst=True)
        assert [answer["turn"] for answer in compared["answers"]] == [1, 3]


def test_a_list_is_compared_by_item_and_a_table_by_row_whatever_their_numbers_and_padding():
    left = "Steps:\n1. Warm it\n   at the start\n2. Measure the hit rate\n\n"
    left += "| Case | ms |\n|--|--|\n| Hit | 1 |\n| Miss | 9 |"
    right = left.replace("2. Measure the hit", "2. Clear keys\n3. Measure the miss").replace("| Hit | 1 |", "|Hit|4|")
    table = rows([left], [right.replace("| Miss |", "| Miss    |").replace("|--|", "|:------|")])
    assert [marked(row) for row in table if not row["same"]] == [
        [None, "«2. Clear keys»"],
        ["2. Measure the «hit» rate", "3. Measure the «miss» rate"],
        ["| Hit | «1» |", "|Hit|«4»|"],
    ]
    assert len(table) == 7


def test_three_answers_share_rows():
    extra = "Redis needs a server of its own."
    table = rows([INTRO, END], [INTRO, extra, END], [extra.upper() + "!", INTRO, extra, END.replace("hit", "miss")])
    assert [[cell is not None for cell in row["cells"]] for row in table] == [
        [0, 0, 1],
        [1, 1, 1],
        [0, 1, 1],
        [1, 1, 1],
    ]
    assert [row["same"] for row in table] == [False, True, False, False]
    assert ["«" in text for text in marked(table[3])] == [True, True, True]
    assert [row["groups"] for row in table] == [[None, None, 2], [0, 0, 0], [None, 1, 1], [0, 0, 2]]


def test_filters_keep_each_rows_place():
    answers = [INTRO, BODY, END], [INTRO, BODY + " Really.", END]
    assert [row["index"] for row in rows(*answers, diff_only=True)] == [1]
    assert [row["index"] for row in rows(*answers, search="CACHE")] == [0, 1]


def test_long_answers_stay_aligned_when_every_paragraph_is_edited():
    rng = random.Random(1)
    left = ["".join(chr(0x4E00 + rng.randrange(2000)) for _ in range(20)) for _ in range(400)]
    right = [text[:10] + "改" + text[11:] for text in left]
    right[50:50] = ["插入的一段话"] * 3
    assert [row["index"] for row in rows(left, right) if row["cells"][0] is None] == [50, 51, 52]


@pytest.mark.parametrize("seed", range(20))
def test_every_paragraph_appears_once_in_order_and_its_spans_join_to_it(seed):
    rng = random.Random(seed)
    pieces = ["word ", "other ", "缓存", "数据，", "\n", "\n\n", "\n\n", "\n```\n", "😀", "\ud83d", "\t", "\u2028"]
    pieces += ["\n- ", "\n1. ", "\n    ", "\n> ", "\n$$", "\n|a|b|\n|-|-|", "\n[^1]: ", "\r\n", "\n# "]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(200))) for _ in range(rng.choice([2, 3]))]
    table = compare(texts)["rows"]
    for side, text in enumerate(texts):
        cells = [row["cells"][side] for row in table if row["cells"][side]]
        assert "".join(span["text"] for cell in cells for span in cell).translate(NO_SPACES) == text.translate(
            NO_SPACES
        )
