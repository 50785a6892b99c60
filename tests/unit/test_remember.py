"""`remember` adds one line, and loses nothing of the file."""

import pytest

from dshd.cli.main import main

RULE = "Never use npm here, always pnpm"


@pytest.fixture
def file(tmp_path, monkeypatch, new_log):
    (tmp_path / "shop/src").mkdir(parents=True)
    new_log("s", cwd=str(tmp_path / "shop")).chat(1)
    monkeypatch.chdir(tmp_path / "shop/src")
    return tmp_path / "shop/AGENTS.local.md"


@pytest.mark.parametrize(
    ("before", "added"),
    [(b"", b"- %s\n"), (b"# Mine", b"\n- %s\n"), ("\ufeff# 规则\r\n".encode(), b"- %s\r\n")],
)
def test_one_line_goes_to_the_workspace_once(cli, file, before, added):
    file.write_bytes(before)
    assert file.samefile(cli("remember", RULE.replace(", ", ",\n "))["file"])
    assert not cli("remember", f"{RULE.upper()}.")["added"] and file.read_bytes() == before + added % RULE.encode()


def test_what_it_refuses(cli, file, monkeypatch, tmp_path):
    file.write_bytes(before := "# Mine".encode("utf-16"))
    assert "UTF-8" in cli("remember", RULE, status=1, as_text=True) and file.read_bytes() == before
    file.unlink()
    assert all(cli("remember", text, status=2) for text in (" ", "word " * 300))
    monkeypatch.setenv("DSH_SESSION_ID", "s")
    assert "model's shell" in cli("remember", RULE, status=1, as_text=True)
    assert main(["remember", RULE, "--home", str(tmp_path / "another")]) == 1
    assert not file.exists()
