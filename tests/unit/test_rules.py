import json
import random

import pytest

from dshd.base.ranges import Ranges
from dshd.base.userfile import BrokenFileError, parse_bytes
from dshd.scalpel.rules import in_force
from dshd.scalpel.ruletext import parse_rules
from dshd.sessions.lineage import Ancestor

CLEAN = '{\n "version": 1,\n "sessions": {\n  "session-a": {"dropTurns": [[2, 3]]}\n }\n}\n'


def rules_from(sessions):
    return parse_rules(json.dumps({"sessions": sessions}))


def test_ranges_behave_like_sets():
    rng = random.Random(1)
    for _ in range(2000):
        left, right = ({n for n in range(1, 16) if rng.random() < density} for density in (rng.random(), rng.random()))
        a, b = Ranges.of_numbers(left), Ranges.of_numbers(right)
        for result, expected in ((a | b, left | right), (a - b, left - right), (a & b, left & right)):
            assert result == Ranges.of_numbers(expected)
            assert {n for n in range(20) if n in result} == expected


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "// 注释\r\n" + CLEAN.replace("]]}", "],], /* why */ },"),
        CLEAN.replace("session-a", "a").replace(" ", "\t"),
        CLEAN.replace("[[2, 3]]", "[[3, 3], [2, 2]]"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(saved, tmp_path):
    assert parse_bytes(tmp_path, saved.encode(), parse_rules)["a"].drop == Ranges.span(2, 3)


@pytest.mark.parametrize(
    ("saved", "line", "cause"),
    [
        (CLEAN.replace("]]", "]").encode(), 4, "not valid JSON"),
        (CLEAN.replace("2, 3", "3, 2").encode(), 4, "reversed"),
        (CLEAN.replace("[[2, 3]]", "[2, 3]").encode(), 4, "an entry looks like"),
        (CLEAN.replace("2, 3", "0, 3").encode(), 4, ">= 1"),
        (CLEAN.replace("]]", ']], "dry_run": true').encode(), 4, "should be spelt 'dryRun'"),
        (CLEAN.replace("]]}", ']]}, "session-a": {}').encode(), 4, "twice"),
        (CLEAN.replace('"version": 1', '"version": 2').encode(), 2, "this dshd reads 1"),
        (CLEAN.encode("utf-16"), 1, "save it as UTF-8"),
        (CLEAN.replace("2, 3", "2，3").encode(), 4, "fullwidth comma"),
        (b'{\n"a": {"dropTurns": []}}', 2, 'belong under "sessions"'),
        (b" \n", 1, "empty"),
        (b"[]", 1, "expected an object"),
        (b"[" * 100_000, None, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_named_with_its_line_and_cause(saved, line, cause, tmp_path):
    with pytest.raises(BrokenFileError, match=cause) as caught:
        parse_bytes(tmp_path, saved, parse_rules)
    assert (caught.value.details.file, caught.value.details.line) == (str(tmp_path), line)


def test_both_spellings_of_an_id_count():
    rules = rules_from({"session-a": {"dropTurns": [[1, 1]]}, "a": {"dropTurns": [[4, 4]]}})
    assert in_force(rules, "session-a", []).rule.drop.to_json() == [(1, 1), (4, 4)]


def test_a_fork_follows_each_ancestor_only_for_the_turns_that_they_share():
    rules = rules_from({"root": {"dropTurns": [[1, 9]]}, "mid": {"dropTurns": [[5, 9]], "keepTurns": [[2, 2]]}})
    found = in_force(rules, "leaf", [Ancestor("mid", 6), Ancestor("root", 3)])
    assert found.rule.drop.to_json() == [(1, 1), (3, 3), (5, 6)]
    assert [owner for owner, _ in found.inherited] == ["mid", "root"]
