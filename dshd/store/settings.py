"""config.toml: its keys, their defaults and their limits. What few files need is imported late, to start fast."""

import os
import re
from datetime import date
from typing import Annotated, Any, Literal, get_args

import msgspec

from dshd.base.language import tr, voice
from dshd.base.money import Currency
from dshd.base.sizes import ceiling_amount
from dshd.base.userfile import ContentError, line_of
from dshd.sessions.tools import tool_named

Count = Annotated[int, msgspec.Meta(ge=0)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
PresetName = Literal["off", "lossless", "balanced", "lean"]
LogLevel = Literal["debug", "info", "warning", "error"]
CHOICES = {"preset": PresetName, "sessions": PresetName, "logLevel": LogLevel, "currency": Currency}

WINDOWS_PATH = re.compile(r'"[^"]*[\w:]\\[^"\\]')
LONG_DOTTED_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]{0,999}+"|'[^'\n]{0,999}+')[ \t]*+){200}""")
TOML_POSITION = re.compile(r"(.*) \(at line (\d+), column \d+\)")
NAMED_KEY = re.compile(r"^in `(\w+)`|unknown field `(.+?)`|(\w+)(?:\[[\d.]+\])*`$")


class Table(msgspec.Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """A misspelt key is an error, as ignoring it would leave the user believing that it holds."""


class MovedTable(Table, frozen=True):
    """Where someone who comes from dsh-memory-router may put its `injectMode`."""

    inject_mode: Any = None


class DaemonSettings(Table, frozen=True):
    log_level: LogLevel = "info"


class ReuseRule(Table, frozen=True):
    tool: str
    args: dict[str, Any] = {}
    ttl_seconds: Count = 600

    def __post_init__(self) -> None:
        if tool_named(self.tool).always_runs:
            raise ValueError(tr("`{tool}` always runs, and cannot be reused", tool=self.tool))
        if self.args:
            from dshd.store.matching import CallMatch

            CallMatch.parse(None, self.args)


class RouterSettings(MovedTable, frozen=True):
    preset: PresetName = "lossless"
    sessions: dict[str, PresetName] = {}  # A session's own preset, by its id.
    exempt_tools: tuple[str, ...] = ()
    exempt_commands: tuple[str, ...] = ()
    exempt_paths: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()
    max_store_mb: Amount = 1024
    reuse: tuple[ReuseRule, ...] = ()

    def __post_init__(self) -> None:
        for source in self.exempt_commands:
            from dshd.base.patterns import Pattern

            try:
                Pattern.compile(source)
            except ContentError as error:
                raise ValueError(tr("in `exemptCommands`, {error}", error=error)) from error
        for root in self.roots:
            if not (root.startswith("~") or os.path.isabs(root)):
                raise ValueError(tr("in `roots`, {root!r} is not an absolute path", root=root))


class SweepSettings(Table, frozen=True):
    ceiling: str | int | None = None
    keep_requests: Count = 30

    def __post_init__(self) -> None:
        if self.ceiling is not None and not re.search(r"[1-9]", str(self.ceiling)):
            raise ValueError(
                tr(
                    'in `ceiling`, {ceiling!r} is not a number of tokens; try "400K", or leave it out',
                    ceiling=self.ceiling,
                )
            )

    @property
    def ceiling_tokens(self) -> int | None:
        return None if self.ceiling is None or self.ceiling_problem else ceiling_amount(str(self.ceiling))

    @property
    def ceiling_problem(self) -> str | None:
        """A size in doubt leaves the ceiling off, and the rest of the file in force."""
        try:
            if self.ceiling is not None:
                ceiling_amount(str(self.ceiling))
        except ValueError as error:
            return str(error)
        return None


class InjectSettings(MovedTable, frozen=True):
    enabled: bool = True
    first_message: bool = True
    first_turns: Count = 2
    once_per_session: bool = True
    strict_state: bool = True
    max_chars: Count = 500
    max_age_hours: Amount = 72
    repeat_after_minutes: Amount = 1440
    ledger_summary: bool = False
    ledger_summary_minutes: Amount = 60
    handoff_max_chars: Annotated[int, msgspec.Meta(ge=200)] = 4000


class Price(Table, frozen=True):
    """For a million tokens, at peak hours."""

    model: str
    cache_hit: Amount
    cache_miss: Amount
    output: Amount
    provider: str | None = None  # With none, it holds whoever sells the model.
    cache_write: Amount | None = None
    currency: Currency | None = None
    off_peak: Amount = 1.0
    since: date = date.min


class LedgerSettings(Table, frozen=True):
    chosen_currency: Currency | None = msgspec.field(name="currency", default=None)
    yuan_per_dollar: Annotated[float, msgspec.Meta(ge=1, le=100)] | None = None
    prices: tuple[Price, ...] = ()

    @property
    def currency_of_prices(self) -> Currency:
        """Of those that name none, whoever reads them."""
        return self.chosen_currency or "USD"

    @property
    def currency(self) -> Currency:
        has_dollar_prices = any(price.currency != "CNY" for price in self.prices)
        return self.chosen_currency or ("CNY" if voice.get().is_chinese and not has_dollar_prices else "USD")


class GuardSettings(Table, frozen=True):
    repeated_calls: Count = 10  # 0 turns it off.
    repeated_text: bool = True

    def __post_init__(self) -> None:
        if self.repeated_calls == 1:
            raise ValueError(tr("in `repeatedCalls`, 1 would stop every call; give 2 or more, or 0 for off"))


class Settings(MovedTable, frozen=True):
    version: Literal[1] = 1
    daemon: DaemonSettings = DaemonSettings()
    router: RouterSettings = RouterSettings()
    sweep: SweepSettings = SweepSettings()
    inject: InjectSettings = InjectSettings()
    ledger: LedgerSettings = LedgerSettings()
    guard: GuardSettings = GuardSettings()

    @property
    def notices(self) -> list[str]:
        notices = []
        if any(table.inject_mode is not None for table in (self, self.router, self.inject)):
            notices.append(tr("injectMode has no effect, as a note is always an appended message; you can delete it"))
        if problem := self.sweep.ceiling_problem:
            notices.append(tr("the ceiling is off, as {problem}", problem=problem))
        return notices


def parse_settings(text: str) -> Settings:
    import tomllib

    if found := LONG_DOTTED_KEY.search(text):  # The reader needs memory by the square of its length.
        raise ContentError(tr("a key has too many dots"), text.count("\n", 0, found.start()) + 1)
    try:
        return msgspec.convert(tomllib.loads(text), Settings)
    except tomllib.TOMLDecodeError as error:
        if found := TOML_POSITION.fullmatch(str(error)):
            has_path = WINDOWS_PATH.search("".join(text.split("\n")[int(found[2]) - 1 :][:1]))
            hint = tr("; put a path with backslashes in 'single quotes'") if has_path else ""
            raise ContentError(tr("not valid TOML: {found}{hint}", found=found[1], hint=hint), int(found[2])) from error
        raise ContentError(tr("not valid TOML: {error}", error=error), text.count("\n") + 1) from error
    except msgspec.ValidationError as error:
        named = NAMED_KEY.search(str(error))
        name = next(filter(None, named.groups())) if named else ""
        raise ContentError(
            tr("{error}{advice}", error=error, advice=_advice(str(error), name)), line_of(text, name) if name else None
        ) from error


def _advice(message: str, name: str) -> str:
    import difflib

    if "unknown field" not in message:
        return tr("; choose from {get_args}", get_args=", ".join(get_args(CHOICES[name]))) if name in CHOICES else ""
    tables = [table for table in msgspec.structs.fields(Settings) if table.name not in ("version", "inject_mode")]
    places = {key.encode_name: table.name for table in tables for key in msgspec.structs.fields(table.type)}
    for key in difflib.get_close_matches(name, places, 1):
        return tr("; did you mean `{key}` under [{table}]?", key=key, table=places[key])
    return ""
