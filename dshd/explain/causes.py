"""What the log shows to have changed since the last request, in words. No I/O."""

import os
from difflib import SequenceMatcher
from typing import get_args

from dshd.base.codec import Json
from dshd.base.text import clip, plural
from dshd.explain.messages import Cause
from dshd.scalpel.rules import Rule
from dshd.scalpel.wording import cuts_in_words
from dshd.sessions import events
from dshd.sessions.events import ModelChoice, RequestSettings

MINUTE_MS = 60_000
IDLE_MS = 60 * MINUTE_MS  # DeepSeek keeps an unused prefix for hours to days.
CLAUDE_IDLE_MS = 5 * MINUTE_MS
QUOTE_CHARS = 60
WORDS_BEFORE = 3
NAMES_SHOWN = 4


class Changes:
    def __init__(self) -> None:
        self.header = RequestSettings(ModelChoice(""))
        self._sent_header: RequestSettings | None = None
        self._system_prompts: dict[int, str] = {}
        self._found: dict[Cause, str] = {}
        self._pruned = 0

    def note(self, event: events.Event) -> None:
        if isinstance(event, events.RequestHeader):
            self.header = event.settings
        elif isinstance(event, events.SystemMessage):
            text = self._system_prompts[event.seq] = event.text
            # One that is appended leaves the prefix as it was.
            old = text if event.is_appended else self._system_prompts.pop(event.replaced_range[0], "")
            if text != old:
                self._found["system-prompt"] = self._found.get("system-prompt", "") or text_change(old, text)
        elif isinstance(event, events.UserMessage) and not event.is_appended:
            self._found["compaction"] = "DSH put a summary in place of earlier messages"
        elif isinstance(event, events.ToolResult) and not event.is_appended:
            self._pruned += 1
            self._found["pruner"] = f"DSH cut {plural(self._pruned, 'old tool result')} short"
        elif isinstance(event, events.ImagesOffloaded):
            self._found.setdefault("pruner", "DSH took old images out")

    def note_rule(self, before: Rule, after: Rule) -> None:
        added, removed = (_cuts_only(rule) for rule in (after - before, before - after))
        if added and not removed and added == Rule(added.key, swept=added.swept):
            self._found["sweep"] = f"a sweep put {plural(len(added.swept), 'item')} away"
        elif added or removed:
            verbs = [
                f"{verb} {cuts_in_words(rule)}" for verb, rule in (("dropped", added), ("restored", removed)) if rule
            ]
            self._found["rule"] = f"you {' and '.join(verbs)}".replace("dropped summarised", "summarised")

    def take(self, last_model: str, model: str, pause_ms: int) -> tuple[Cause, str]:
        """What would explain a cold request now. The next request starts afresh."""
        found, sent = self._found, self._sent_header
        self._found, self._pruned, self._sent_header = {}, 0, self.header
        if sent and sent.config.model and sent is not self.header:
            found |= _header_changes(sent, self.header)
        if last_model != model:
            found["model"] = f"the model changed from {last_model} to {model}"
        if pause_ms >= (CLAUDE_IDLE_MS if "claude" in model else IDLE_MS):
            found["idle"] = f"{_duration(pause_ms)} had passed since the request before"
        causes = [cause for cause in get_args(Cause) if cause in found]
        if not causes:
            return "unknown", "the log shows no change and no long pause"
        return causes[0], "; also, ".join(found[cause] for cause in causes)


def _cuts_only(rule: Rule) -> Rule:
    return Rule("", rule.drop, work=rule.work, summaries=rule.summaries, items=rule.items, swept=rule.swept)


def _header_changes(old: RequestSettings, new: RequestSettings) -> dict[Cause, str]:
    found: dict[Cause, str] = {}
    for name, before, after in (
        ("reasoning effort", old.config.reasoning_effort, new.config.reasoning_effort),
        ("provider", old.config.provider, new.config.provider),
    ):
        if before != after:
            found["model"] = f"the {name} changed from {before or 'the default'} to {after or 'the default'}"
    if (tools := old.tools or []) != (new_tools := new.tools or []):
        found["tools"] = _tools_change(*({tool["name"]: tool for tool in listed} for listed in (tools, new_tools)))
    if old.system != new.system:
        found["system-prompt"] = text_change(old.system or "", new.system or "")
    return found


def _tools_change(old: Json, new: Json) -> str:
    changed = {name for name in old.keys() & new.keys() if old[name] != new[name]}
    kinds = {"appeared": new.keys() - old.keys(), "went": old.keys() - new.keys(), "changed": changed}
    return (
        ", ".join(f"{_some(sorted(names))} {verb}" for verb, names in kinds.items() if names) or "their order changed"
    )


def _some(names: list[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return f"the tool{'s' * (len(names) > 1)} {', '.join(names[:NAMES_SHOWN])}{more}"


def text_change(old: str, new: str) -> str:
    """The first difference, as the cache holds only up to that."""
    old_lines, new_lines = old.split("\n"), new.split("\n")
    _, a, a_end, b, b_end = next(
        (step for step in SequenceMatcher(None, old_lines, new_lines).get_opcodes() if step[0] != "equal"),
        ("", 0, 0, 0, 0),
    )
    was, now = "\n".join(old_lines[a:a_end]), "\n".join(new_lines[b:b_end])
    same = os.path.commonprefix([was, now])
    kept = " ".join(same.split(" ")[-WORDS_BEFORE - 1 :])[-QUOTE_CHARS // 2 :]
    start = len(same) - len(kept)
    was, now = ("…" * bool(start) + clip(text[start:], QUOTE_CHARS) for text in (was, now))
    heading = next((line.strip("# ") for line in reversed(new_lines[:b]) if line.startswith("#")), "")
    place = f"line {b + 1} of the system prompt" + (f' (under "{clip(heading, QUOTE_CHARS)}")' if heading else "")
    if was == now:
        return f"the spacing changed at {place}"
    if was and now:
        return f'{place} changed from "{was}" to "{now}"'
    return f'"{was}" was removed at {place}' if was else f'"{now}" was added at {place}'


def _duration(time_ms: int) -> str:
    minutes = time_ms // MINUTE_MS
    if minutes >= 48 * 60:
        return plural(minutes // (24 * 60), "day")
    return plural(minutes // 60, "hour") if minutes >= 120 else plural(minutes, "minute")
