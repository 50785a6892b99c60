"""What the log shows to have changed since the last request, in words. No I/O."""

import os
from dataclasses import replace
from difflib import SequenceMatcher
from typing import get_args

from dshd.base.clock import MINUTE_MS
from dshd.base.codec import Json
from dshd.base.language import counted, listed, tr
from dshd.base.text import clip
from dshd.costs.caches import cache_of
from dshd.explain.messages import Cause
from dshd.scalpel.outcomes import cuts_in_words
from dshd.scalpel.rules import Rule
from dshd.sessions import events
from dshd.sessions.events import ModelChoice, RequestSettings
from dshd.sessions.usage import Model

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
            self._found["compaction"] = tr("DSH put a summary in place of earlier messages")
        elif isinstance(event, events.ToolResult) and not event.is_appended:
            self._pruned += 1
            self._found["pruner"] = tr("DSH cut {results} short", results=counted(self._pruned, "old tool result"))
        elif isinstance(event, events.ImagesOffloaded):
            self._found.setdefault("pruner", tr("DSH took old images out"))

    def note_rule(self, before: Rule, after: Rule) -> None:
        added, removed = (_cuts_only(rule) for rule in (after - before, before - after))
        if added and not removed and added == Rule(added.key, swept=added.swept):
            self._found["sweep"] = tr("a sweep put {items} away", items=counted(len(added.swept), "item"))
        elif added or removed:
            dropped, restored = cuts_in_words(replace(added, summaries=frozenset())), cuts_in_words(removed)
            deeds = [
                dropped and tr("dropped {cuts}", cuts=dropped),
                tr("put a summary in place of {turns}", turns=added.summarized.as_turns()) if added.summaries else "",
                restored and tr("restored {cuts}", cuts=restored),
            ]
            self._found["rule"] = tr("you {deeds}", deeds=listed(filter(None, deeds), with_and=True))

    def acquit_cuts(self) -> None:
        """The request would have been cold without them."""
        self._found.pop("rule", None)
        self._found.pop("sweep", None)
        self._found["unknown"] = tr("the cache was cold already, so the cut before it cost nothing")

    def take(self, last_model: Model, model: Model, pause_ms: int) -> tuple[Cause, str]:
        """What would explain a cold request now. The next request starts afresh."""
        found, sent = self._found, self._sent_header
        self._found, self._pruned, self._sent_header = {}, 0, self.header
        if sent and sent.config.model and sent is not self.header:
            found |= _header_changes(sent, self.header)
        if last_model.label != model.label:
            names = {"last_model": last_model.label, "model": model.label}
            found["model"] = tr("the model changed from {last_model} to {model}", **names)
        if pause_ms >= cache_of(model).lifetime_ms:
            found["idle"] = tr("{duration} had passed since the request before", duration=_duration(pause_ms))
        causes = [cause for cause in get_args(Cause) if cause in found]
        if not causes:
            return "unknown", tr("the log shows no change and no long pause")
        return causes[0], str(tr("; also, ")).join(found[cause] for cause in causes)


def _cuts_only(rule: Rule) -> Rule:
    return Rule("", rule.drop, work=rule.work, summaries=rule.summaries, items=rule.items, swept=rule.swept)


def _header_changes(old: RequestSettings, new: RequestSettings) -> dict[Cause, str]:
    found: dict[Cause, str] = {}
    for name, before, after in (
        (tr("reasoning effort"), old.config.reasoning_effort, new.config.reasoning_effort),
        (tr("provider"), old.config.provider, new.config.provider),
    ):
        if before != after:
            was, now = (value or tr("the default") for value in (before, after))
            found["model"] = tr("the {name} changed from {was} to {now}", name=name, was=was, now=now)
    if (old.tools or []) != (new.tools or []):
        found["tools"] = _tools_change(*({tool["name"]: tool for tool in side.tools or []} for side in (old, new)))
    if old.system != new.system:
        found["system-prompt"] = text_change(old.system or "", new.system or "")
    return found


def _tools_change(old: Json, new: Json) -> str:
    changed = {name for name in old.keys() & new.keys() if old[name] != new[name]}
    appeared, went = new.keys() - old.keys(), old.keys() - new.keys()
    changes = [
        tr("{some} appeared", some=_some(appeared)) if appeared else "",
        tr("{some} went", some=_some(went)) if went else "",
        tr("{some} changed", some=_some(changed)) if changed else "",
    ]
    return listed(filter(None, changes)) or tr("their order changed")


def _some(tools: set[str]) -> str:
    names = listed(sorted(tools)[:NAMES_SHOWN])
    if len(tools) > NAMES_SHOWN:
        return tr("the tools {names} and {count} more", names=names, count=len(tools) - NAMES_SHOWN)
    return tr("the tools {names}", names=names) if len(tools) > 1 else tr("the tool {names}", names=names)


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
    was, now = (("…" if start else "") + clip(text[start:], QUOTE_CHARS) for text in (was, now))
    heading = next((line.strip("# ") for line in reversed(new_lines[:b]) if line.startswith("#")), "")
    place = tr("line {b} of the system prompt", b=b + 1)
    if heading:
        place = tr('{place} (under "{heading}")', place=place, heading=clip(heading, QUOTE_CHARS))
    if was == now:
        return tr("the spacing changed at {place}", place=place)
    if was and now:
        return tr('{place} changed from "{was}" to "{now}"', place=place, was=was, now=now)
    return (
        tr('"{was}" was removed at {place}', was=was, place=place)
        if was
        else tr('"{now}" was added at {place}', now=now, place=place)
    )


def _duration(time_ms: int) -> str:
    minutes = time_ms // MINUTE_MS
    if minutes >= 48 * 60:
        return counted(minutes // (24 * 60), "day")
    return counted(minutes // 60, "hour") if minutes >= 120 else counted(minutes, "minute")
