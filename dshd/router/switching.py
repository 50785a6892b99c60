"""Change the preset in config.toml, and nothing else in it."""

import tomlkit

from dshd.base.paths import Home
from dshd.base.settings import PresetName, parse_settings
from dshd.base.userfile import parse_bytes
from dshd.platform.files import rewrite
from dshd.platform.locks import edit_lock
from dshd.sessions.ids import bare_id
from dshd.store.lastgood import read_bytes

BOM = "\ufeff"


def switch_preset(home: Home, preset: PresetName | None, session_id: str | None) -> None:
    """None takes a session's own preset away. Raises, and writes nothing, if the file is broken."""
    with edit_lock(home.rules_lock):
        data = read_bytes(home.settings) or b""
        parse_bytes(home.settings, data, parse_settings)
        if (edited := _with_preset(data.decode(), preset, session_id).encode()) != data:
            parse_bytes(home.settings, edited, parse_settings)
            rewrite(home.settings, edited)


def _with_preset(text: str, preset: PresetName | None, session_id: str | None) -> str:
    document = tomlkit.parse(text.removeprefix(BOM).replace("\r\n", "\n"))
    if session_id is None:
        document.setdefault("router", {})["preset"] = preset
    else:
        own = document.get("router", {}).get("sessions", {})
        spellings = [key for key in own if bare_id(key) == bare_id(session_id)]
        for key in spellings if preset is None else spellings[1:]:
            del own[key]
        if preset and own:
            own[[*spellings, session_id][0]] = preset
        elif preset:
            document.setdefault("router", {})["sessions"] = {session_id: preset}
    return BOM * text.startswith(BOM) + tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
