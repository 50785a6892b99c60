import pytest

from dshd.base.userfile import BrokenFileError, parse_bytes
from dshd.router.graph.nodes import EXAMPLE, parse_graph
from dshd.store.settings import parse_settings

CLEAN = '[router]\npreset = "lean"\n\n[inject]\nmaxChars = 400\n'


def as_notepad_saves(text):
    return ("\ufeff" + text.replace("\n", "\r\n")).encode()


def test_files_from_a_windows_editor_give_the_clean_result(tmp_path):
    commented = "# 设置\n" + CLEAN.replace(" = ", "\t=  ").replace("400", "400  # shorter")
    assert parse_bytes(tmp_path, as_notepad_saves(commented), parse_settings) == parse_settings(CLEAN)
    graph = EXAMPLE.read_text()
    assert parse_bytes(tmp_path, as_notepad_saves(graph.replace("}]\n", "},],\n")), parse_graph) == parse_graph(graph)


@pytest.mark.parametrize(
    ("saved", "line", "cause"),
    [
        (CLEAN.replace("lean", "Lean").encode(), 2, "choose from off, lossless, balanced, lean"),
        (CLEAN.replace("maxChars", "max_chars").encode(), 5, "did you mean `maxChars` under .inject"),
        (CLEAN.replace("400", "-1").encode(), 5, ">= 0"),
        (CLEAN.replace('"lean"', "“lean”").encode(), 2, "left double quotation mark"),
        (CLEAN.replace("= 400", "=\u00a0400").encode(), 5, "no-break space"),
        (CLEAN.replace('preset = "lean"', 'exemptCommands = ["("]').encode(), 2, "pattern '\\(' is not valid"),
        (f"{CLEAN}# 中文".encode("gbk"), 6, "save it as UTF-8"),
    ],
    ids=range(7),
)
def test_a_mistake_is_named_with_its_line(tmp_path, saved, line, cause):
    with pytest.raises(BrokenFileError, match=cause) as caught:
        parse_bytes(tmp_path, saved, parse_settings)
    assert caught.value.details.line == line
