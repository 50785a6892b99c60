"""Change one setting in config.toml, and nothing else in it. Each raises, and writes nothing, if the file is broken."""

from collections.abc import Callable
from functools import partial

import tomlkit

from dshd.base.language import tr
from dshd.base.paths import Home
from dshd.base.userfile import parse_bytes
from dshd.platform.files import rewrite
from dshd.platform.locks import edit_lock
from dshd.sessions.ids import bare_id
from dshd.store.lastgood import read_bytes, refuse_if_too_large
from dshd.store.settings import PresetName, parse_settings

BOM = "\ufeff"


def switch_preset(home: Home, preset: PresetName | None, session_id: str | None) -> None:
    """None takes a session's own preset away."""
    _edit(home, partial(_set_own, preset, session_id) if session_id else partial(_set, "router", "preset", preset))


def set_value(home: Home, table: str, key: str, value: object) -> None:
    """None takes the key out."""
    _edit(home, partial(_set, table, key, value))


def set_currency(home: Home, currency: object) -> None:
    """The user's own prices stay in the currency that they were written in."""

    def change(document: tomlkit.TOMLDocument) -> None:
        ledger = document.get("ledger", {})
        before = ledger.get("currency", "USD")
        for price in ledger.get("prices", ()) if before != currency else ():
            price.setdefault("currency", str(before))
        _set("ledger", "currency", currency, document)

    _edit(home, change)


def _edit(home: Home, change: Callable[[tomlkit.TOMLDocument], None]) -> None:
    with edit_lock(home.rules_lock):
        data = read_bytes(home.settings) or b""
        parse_bytes(home.settings, data, parse_settings)
        text = data.decode()
        document = tomlkit.parse(text.removeprefix(BOM).replace("\r\n", "\n"))
        change(document)
        text = (BOM if text.startswith(BOM) else "") + tomlkit.dumps(document).replace(
            "\n", "\r\n" if "\r\n" in text else "\n"
        )
        if (edited := text.encode()) != data:
            parse_bytes(home.settings, edited, parse_settings)
            refuse_if_too_large(home.settings, edited, tr("take out what you no longer need"))
            rewrite(home.settings, edited)


def _set(table: str, key: str, value: object, document: tomlkit.TOMLDocument) -> None:
    if value is None:
        document.get(table, {}).pop(key, None)
    else:
        document.setdefault(table, {})[key] = value


def _set_own(preset: PresetName | None, session_id: str, document: tomlkit.TOMLDocument) -> None:
    own = document.get("router", {}).get("sessions", {})
    spellings = [key for key in own if bare_id(key) == bare_id(session_id)]
    for key in spellings if preset is None else spellings[1:]:
        del own[key]
    if preset and own:
        own[[*spellings, session_id][0]] = preset
    elif preset:
        document.setdefault("router", {})["sessions"] = {session_id: preset}
