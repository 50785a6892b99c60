from pathlib import Path

import msgspec

from dshd import __version__
from dshd.cli.parser import build_parser
from dshd.store.settings import Settings
from tests.support.needs import REPOSITORY
from tests.support.product import snapshot


def test_the_demo_shows_every_feature_and_cleans_up(dshd, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    dshd.env["TMPDIR"] = str(scratch)
    done = dshd.run("demo")
    shown = done.stdout
    assert "another project" not in done.stderr
    assert all(
        part in shown
        for part in (
            "passing tests",
            "same as in earlier read",
            "«a shared Redis»",
            "Dropped turn 2",
            "Repeats folded",
            "Hit rate",
            "rule: you dropped turn 2",
        )
    )
    assert not list(scratch.iterdir()) and not snapshot(dshd.home.root)
    assert dshd.json("demo")["net"] > 0


def commands():
    return list(build_parser()._subparsers._group_actions[0].choices)


def test_version_and_every_commands_help(dshd):
    assert dshd.run("--version").stdout == f"dshd {__version__}\n"
    assert "  doctor " in dshd.run("--help").stdout
    for name in commands():
        assert f"examples:\n  dshd {name}" in dshd.run(name, "--help").stdout


def test_the_docs_name_every_command_operation_and_setting(daemon):
    def undocumented(page, names):
        return [name for name in names if f"`{name}" not in Path(REPOSITORY, "docs", page).read_text()]

    tables = [field.type for field in msgspec.structs.fields(Settings) if isinstance(field.default, msgspec.Struct)]
    assert not undocumented("commands.md", commands())
    assert not undocumented("protocol.md", daemon.call("ping")["ops"])
    assert not undocumented(
        "files.md", [field.encode_name for table in tables for field in msgspec.structs.fields(table)]
    )
