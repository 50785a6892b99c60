import asyncio
import os
import sys

import pytest

from dshd.base.errors import DshdError
from dshd.compare import table
from dshd.compare.operations import MAX_CHARS_IN_THREAD
from tests.support.product import wait_for
from tests.support.system import posix_only


@pytest.fixture
def answers(new_log):
    same = "\n\n".join(f"Step {n}: 检查缓存 and go on." for n in range(3000))
    texts = [f"{same}\n\nIt is {colour} \ud83d here.\n\nBye, {colour}." for colour in ("red", "blue")]
    assert sum(map(len, texts)) > MAX_CHARS_IN_THREAD
    log = new_log("s")
    for text in texts:
        log.turn("q", text)
    return texts


@pytest.fixture
def replace_worker(tmp_path, monkeypatch):
    def replace(script):
        program = tmp_path / "python"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o700)
        monkeypatch.setattr(sys, "executable", str(program))

    return replace


def test_a_long_comparison_gives_the_same_rows(answers, daemon):
    expected = table.compare(answers, diff_only=True, search="here")["rows"]
    assert len(expected) == 1
    assert daemon.json("compare", "s", "--diff-only", "--search", "here")["rows"] == expected


@posix_only
def test_a_worker_that_dies_is_reported(answers, service, replace_worker):
    replace_worker("kill -KILL $$")
    with pytest.raises(DshdError, match="ended with status -9"):
        service.call("compare", session="s")


@posix_only
def test_a_cancelled_comparison_leaves_no_worker(answers, service, replace_worker, tmp_path):
    pid_file = tmp_path / "pid"
    replace_worker(f'echo $$ > "{pid_file}.new"; mv "{pid_file}.new" "{pid_file}"; exec sleep 600')

    async def start_and_cancel():
        comparing = asyncio.create_task(service.perform("compare", session="s"))
        await asyncio.to_thread(wait_for, pid_file.exists)
        comparing.cancel()
        await asyncio.wait([comparing])

    service.run(start_and_cancel())
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid_file.read_text()), 0)
