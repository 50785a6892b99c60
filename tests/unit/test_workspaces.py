"""What newer DSH does with workspaces, on made-up logs and lists: nothing here could be tried on a real one."""

import json

import pytest

from dshd.base.errors import DshdError
from tests.support.logs import work


def test_a_session_that_dsh_moved_belongs_to_its_new_workspace_too(new_log, service, say, tmp_path):
    repository, worktree = str(tmp_path / "repo"), tmp_path / "worktree"
    log = new_log("moved", repository)
    log.start_turn("Add retries with backoff to the payment client")
    log.add("workspace-root/change", {"cwd": str(worktree)})
    log.tool("edit", {"file_path": "client.py"}, "updated")
    log.end_turn("The loop is in.")
    assert service.call("locate", session="here", folder=str(worktree / "src"))["sessionId"] == "moved"
    assert service.call("locate", session="latest", folder=str(worktree))["isHere"]
    assert service.call("handoff", session="moved")["cwd"] == str(worktree)
    for name, folder in (("there", str(worktree)), ("back", repository)):
        assert f"Changed: {worktree / 'client.py'}" in say(new_log(name, folder), "continue", ends=False)
    assert {hit["session"] for hit in service.call("search", query="backoff", asker="there")["hits"]} == {"moved"}
    assert service.call("show", session="moved", asker="there")["messages"]


def test_the_model_cannot_widen_its_workspace_by_changing_folder(new_log, service, tmp_path):
    work(new_log("private", str(tmp_path / "other")))
    log = new_log("s", str(tmp_path / "repo"))
    log.start_turn("Look around")
    log.add("working-directory/change", {"cwd": str(tmp_path / "other")})
    log.flush()
    assert service.call("search", query="backoff", asker="s")["hits"] == []
    with pytest.raises(DshdError, match="another workspace"):
        service.call("show", session="private", asker="s")


@pytest.mark.parametrize("layout", ["inline", "by id"])
def test_version_3_of_the_list_gives_archived_sessions_and_further_folders(
    dshd, new_log, service, say, tmp_path, layout
):
    first, further = str(tmp_path / "app"), str(tmp_path / "library")
    work(new_log("s", first))
    folders = {"folders": [{"path": first}, {"path": further}]}
    tables = {
        "inline": {"workspaces": {"w": {"path": first, "environment": folders}}},
        "by id": {
            "workspaces": {"w": {"path": first, "environmentId": "e"}},
            "environments": {"e": {"more": [further]}},
        },
    }[layout]
    dshd.home.workspace_list.parent.mkdir()
    dshd.home.workspace_list.write_text(
        json.dumps({"global": {"state": {"archivedSessionIds": ["s"]}}, "tables": tables})
    )
    assert service.call("locate", session="here", folder=further)["sessionId"] == "s"
    assert say(new_log("next", first), "continue") is None


def test_doctor_names_a_workspace_list_that_it_does_not_understand(dshd, archive):
    archive()
    assert "workspace list" not in dshd.problems()
    dshd.home.workspace_list.write_text('{"global": {"hidden": ["s"]}}')
    assert "archived sessions count as open" in dshd.problems()["workspace list"]
