"""The router's operations: what each takes and gives."""

from dshd.base.messages import Hook, Name, Request, Shape


class Reuse(Shape, omit_defaults=True):
    reuse: str | None = None  # The id of an earlier call whose result may stand for this one.
    note: str | None = None


class ToolCall(Hook[Reuse], tag="toolCall"):
    call_id: Name


class ShortForm(Shape, omit_defaults=True):
    text: str | None = None


class ToolResult(Hook[ShortForm], tag="toolResult"):
    call_id: Name
    text: str
    exit_code: int | None = None


class PresetInForce(Shape):
    preset: str
    session_id: str | None
    is_own: bool
    default: str
    sessions: dict[str, str]
    warnings: list[str]


class ShowPreset(Request[PresetInForce], tag="preset"):
    session: Name | None = None
