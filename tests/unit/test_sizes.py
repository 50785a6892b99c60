import pytest

from dshd.base.sizes import ceiling_amount, token_amount


@pytest.mark.parametrize(
    "text", ["200K", "200k", "0.2M", "200,000", "200 000", "20万", "20w", "２００Ｋ", "200000 tokens"]
)
def test_a_size_is_read_as_people_type_it(text):
    assert token_amount(text) == 200_000


@pytest.mark.parametrize(("text", "likely"), [("200.000", "200K"), ("1.5", "1.5M"), ("1,5M", "1.5M"), ("500", "500K")])
def test_a_doubtful_ceiling_is_refused_with_the_likely_one_and_nothing_is_saved(cli, dshd, text, likely):
    assert f"did you mean {likely}?" in cli("config", "ceiling", text, status=2)
    assert not dshd.home.settings.exists()


def test_a_ceiling_below_the_standing_context_is_refused():
    with pytest.raises(ValueError, match="below the ~9,000 tokens"):
        ceiling_amount("8K", 9000)
