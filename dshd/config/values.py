"""What a user may type for each setting, and where it goes in config.toml. No I/O."""

from dshd.base.errors import DshdError
from dshd.base.text import token_amount

PLACES = {"ceiling": ("sweep", "ceiling"), "notes": ("inject", "enabled"), "currency": ("ledger", "currency")}
CHOICES: dict[str, dict[str, object]] = {
    "ceiling": {"off": None},
    "notes": {"on": True, "off": False},
    "currency": {"usd": "USD", "cny": "CNY"},
}


def value_of(name: str, typed: str) -> object:
    if typed.lower() in CHOICES[name]:
        return CHOICES[name][typed.lower()]
    if name == "ceiling" and token_amount(typed):
        return typed.strip().upper()
    forms = ["a number of tokens, such as 400K,"] * (name == "ceiling") + [*CHOICES[name]]
    raise DshdError(f"{typed!r} is no value for {name}", fix=f"give {' or '.join(forms)}", code="usage")
