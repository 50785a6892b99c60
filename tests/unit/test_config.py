"""What the panel has the command do: `config`, `call` and `--expect`."""

import json

import pytest


@pytest.mark.parametrize(
    "saved", ["# mine\n[sweep] # why\nkeepRequests = 9\n", "\ufeff# mine\r\nsweep.keepRequests = 9\r\n"]
)
def test_config_changes_one_setting_and_leaves_the_rest_as_it_was_saved(cli, dshd, saved):
    dshd.home.own.mkdir()
    dshd.home.settings.write_bytes(saved.encode())
    assert cli("config", "ceiling", "400k")["ceiling"] == 400_000
    assert cli("config", "ceiling", "off")["ceiling"] is None and dshd.home.settings.read_bytes() == saved.encode()
    cli("config", "notes", "off"), cli("config", "currency", "cny")
    assert "notes: off\ncurrency: CNY" in cli("config", as_text=True)
    assert "such as 400K, or off" in cli("config", "ceiling", "lots", status=2, as_text=True)


def test_call_answers_as_the_socket_does(cli, new_log, service):
    new_log("s").chat(2)
    assert cli("call", json.dumps({"op": "turns", "session": "s"})) == service.call("turns", session="s") | {"ok": True}
    assert cli("call", json.dumps({"op": "turns", "session": "x"}), status=1)["error"]["code"] == "unknown-session"
    assert "not a JSON object" in cli("call", "turns", status=2, as_text=True)


def test_a_change_is_refused_once_its_preview_no_longer_holds(cli, new_log):
    log = new_log("s").chat(3)
    key = cli("drop", "s", 2, "--dry")["key"]
    cli("drop", "s", 1)
    assert "changed since that preview" in cli("drop", "s", 2, "--expect", key, status=1, as_text=True)
    key = cli("drop", "s", 2, "--dry")["key"]
    log.chat(1)
    assert cli("drop", "s", 2, "--expect", key)["dropTurns"] == [[1, 2]]
