"""Choices that depend on the system, made on what another system would report."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
import watchfiles

from dshd.base.userfile import ContentError
from dshd.daemon.watcher import POLL_MS, Watcher
from dshd.platform import mounts
from dshd.platform.files import write_atomic
from dshd.store.settings import parse_settings
from tests.support.product import WAIT_S
from tests.support.system import posix_only


@posix_only
@pytest.mark.parametrize(("file_system", "polls"), [("ext4", False), ("9p", True), ("drvfs", True)])
def test_under_wsl_only_a_windows_drive_is_polled_and_not_its_every_session(
    service, new_log, tmp_path, monkeypatch, file_system, polls
):
    async def first_watch():
        running = asyncio.create_task(Watcher(service.features).run())
        try:
            return await asyncio.wait_for(watches.get(), WAIT_S)
        finally:
            running.cancel()

    def awatch(*folders, **options):
        watches.put_nowait((folders, options))
        return real_awatch(*folders, **options)

    project, watches, real_awatch = new_log().chat(1).path.parent.parent, asyncio.Queue(), watchfiles.awatch
    service.home.own.mkdir(exist_ok=True)
    service.home.socket.touch()
    place = str(tmp_path.resolve()).replace(" ", r"\040")
    (tmp_path / "mounts").write_text(f"/dev/sdc / ext4 rw 0 0\nC:\\134 {place} {file_system} rw 0 0\n")
    monkeypatch.setattr(mounts, "MOUNTS", tmp_path / "mounts")
    monkeypatch.setattr(watchfiles, "awatch", awatch)
    folders, options = service.run(first_watch())
    assert options["force_polling"] is polls and (project in folders) != polls
    assert options["poll_delay_ms"] == POLL_MS >= 1000


def test_a_windows_path_in_double_quotes_is_named_as_the_cause():
    with pytest.raises(ContentError, match="backslashes in 'single quotes'"):
        parse_settings('[router]\nroots = ["C:\\Users\\me"]')


def test_threads_that_write_the_same_file_do_not_take_each_others_scratch(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: write_atomic(tmp_path / "same", bytes(50_000)), range(200)))
    assert [path.stat().st_size for path in tmp_path.iterdir()] == [50_000]
