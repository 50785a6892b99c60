"""Input that a library would spend all memory on is refused, and its ordinary neighbours are not."""

import pytest

from dshd.base.patterns import Pattern
from dshd.base.userfile import ContentError, parse_json
from dshd.store.settings import parse_settings


@pytest.mark.parametrize("source", ["((a{1000}){1000}){1000}", "(?:[ab]{500}c){500,}", "a{99999999}", "a{999}{999}"])
def test_a_pattern_whose_counts_multiply(source):
    with pytest.raises(ContentError, match="repeats too much"):
        Pattern.compile(source)


@pytest.mark.parametrize("source", [r"(\d{1,3}\.){3}\d{1,3}", r"[{(]\{99999\}.{0,100000}", "(a{64})+(b{64}){8}"])
def test_ordinary_counts(source):
    assert not Pattern.compile(source).search("x")


@pytest.mark.parametrize("part", ["a", '"a"', " 'a' "])
@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
def test_a_key_with_endless_dots(part, form):
    with pytest.raises(ContentError, match="too many dots") as raised:
        parse_settings("\n" + form.format(".".join([part] * 100_000)))
    assert raised.value.line == 2


def test_a_key_that_comes_twice_beside_comments():
    assert parse_json('{"a": {"a": "b: {"}, /* "a": */ b: 1, // a:\n}') == {"a": {"a": "b: {"}, "b": 1}
    with pytest.raises(ContentError, match="'a' appears twice"):
        parse_json('{"a": {"b": 1}, // mine\n a /* again */ : 2}')
