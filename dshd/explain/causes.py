"""What the log shows to have changed since the last request, in words. No I/O."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, get_args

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
from dshd.sessions.results import PRUNED
from dshd.sessions.tools import server_of
from dshd.sessions.usage import Model

QUOTE_CHARS = 60
WORDS_BEFORE = 3
NAMES_SHOWN = 4


class Why(NamedTuple):
    cause: Cause
    detail: str
    by: str = ""  # The plugin, the servers or tools, or the heading in the system prompt.


class Changes:
    def __init__(self) -> None:
        self.header = RequestSettings(ModelChoice(""))
        self._sent_header: RequestSettings | None = None
        self._system_prompts: dict[int, str] = {}
        self._found: dict[Cause, Why] = {}
        self._pruned = 0
        self._is_dshs_pruning = False

    def _add(self, why: Why) -> None:
        self._found[why.cause] = why

    def note(self, event: events.Event) -> None:
        if isinstance(event, events.RequestHeader):
            self.header = event.settings
        elif isinstance(event, events.SystemMessage):
            text = self._system_prompts[event.seq] = event.text
            # One that is appended leaves the prefix as it was.
            old = text if event.is_appended else self._system_prompts.pop(event.replaced_range[0], "")
            if text != old and "system-prompt" not in self._found:
                self._add(system_prompt_change(old, text))
        elif isinstance(event, events.UserMessage | events.ToolResult) and not event.is_appended:
            self._add(self._rewrite(event))
        elif isinstance(event, events.ImagesOffloaded) and "pruner" not in self._found:
            self._add(Why("pruner", tr("DSH took old images out")))
        self._is_dshs_pruning = isinstance(event, events.PruningAnnounced)

    def _rewrite(self, event: events.UserMessage | events.ToolResult) -> Why:
        if isinstance(event, events.UserMessage):
            if event.plugin is None:
                return Why("compaction", tr("DSH put a summary in place of earlier messages"))
            return Why("plugin", tr("the plugin {name} rewrote earlier messages", name=event.plugin), event.plugin)
        if not (self._is_dshs_pruning or PRUNED in event.text):
            return self._found.get("plugin") or Why("plugin", tr("a plugin rewrote earlier tool results"))
        self._pruned += 1
        return Why("pruner", tr("DSH cut {results} short", results=counted(self._pruned, "old tool result")))

    def note_rule(self, before: Rule, after: Rule) -> None:
        added, removed = (_cuts_only(rule) for rule in (after - before, before - after))
        if added and not removed and added == Rule(added.key, swept=added.swept):
            self._add(Why("sweep", tr("a sweep put {items} away", items=counted(len(added.swept), "item"))))
        elif added or removed:
            dropped, restored = cuts_in_words(replace(added, summaries=frozenset())), cuts_in_words(removed)
            deeds = [
                dropped and tr("dropped {cuts}", cuts=dropped),
                tr("put a summary in place of {turns}", turns=added.summarized.as_turns()) if added.summaries else "",
                restored and tr("restored {cuts}", cuts=restored),
            ]
            self._add(Why("rule", tr("you {deeds}", deeds=listed(filter(None, deeds), with_and=True))))

    def acquit_cuts(self) -> None:
        """The request would have been cold without them."""
        self._found.pop("rule", None)
        self._found.pop("sweep", None)
        self._add(Why("unknown", tr("the cache was cold already, so the cut before it cost nothing")))

    def take(self, last_model: Model, model: Model, pause_ms: int) -> Why:
        """What would explain a cold request now. The next request starts afresh."""
        found, sent = list(self._found.values()), self._sent_header
        self._found, self._pruned, self._sent_header = {}, 0, self.header
        if sent and sent.config.model and sent is not self.header:
            found += _header_changes(sent, self.header)
        if last_model.label != model.label:
            names = {"last_model": last_model.label, "model": model.label}
            found.append(Why("model", tr("the model changed from {last_model} to {model}", **names)))
        if pause_ms >= cache_of(model).lifetime_ms:
            found.append(
                Why("idle", tr("{duration} had passed since the request before", duration=duration_in_words(pause_ms)))
            )
        by_cause = {why.cause: why for why in found}
        ordered = [by_cause[cause] for cause in get_args(Cause) if cause in by_cause]
        if not ordered:
            return Why("unknown", tr("the log shows no change and no long pause"))
        return ordered[0]._replace(detail=str(tr("; also, ")).join(why.detail for why in ordered))


def _cuts_only(rule: Rule) -> Rule:
    return Rule("", rule.drop, work=rule.work, summaries=rule.summaries, items=rule.items, swept=rule.swept)


def _header_changes(old: RequestSettings, new: RequestSettings) -> Iterator[Why]:
    choices: list[tuple[Cause, str, str | None, str | None]] = [
        ("effort", tr("reasoning effort"), old.config.reasoning_effort, new.config.reasoning_effort),
        ("model", tr("provider"), old.config.provider, new.config.provider),
    ]
    for cause, name, before, after in choices:
        if before != after:
            was, now = (value or tr("the default") for value in (before, after))
            yield Why(cause, tr("the {name} changed from {was} to {now}", name=name, was=was, now=now))
    if (old.tools or []) != (new.tools or []):
        yield _tools_change(*({tool["name"]: tool for tool in side.tools or []} for side in (old, new)))
    if old.system != new.system:
        yield system_prompt_change(old.system or "", new.system or "")


def _tools_change(old: Json, new: Json) -> Why:
    changed = {name for name in old.keys() & new.keys() if old[name] != new[name]}
    appeared, went = new.keys() - old.keys(), old.keys() - new.keys()
    changes = [
        tr("{some} appeared", some=_some(appeared)) if appeared else "",
        tr("{some} went", some=_some(went)) if went else "",
        tr("{some} changed", some=_some(changed)) if changed else "",
    ]
    owners = sorted({server_of(name) or name for name in appeared | went | changed})
    return Why("tools", listed(filter(None, changes)) or tr("their order changed"), ", ".join(owners[:NAMES_SHOWN]))


def _some(tools: set[str]) -> str:
    names = listed(sorted(tools)[:NAMES_SHOWN])
    if len(tools) > NAMES_SHOWN:
        return tr("the tools {names} and {count} more", names=names, count=len(tools) - NAMES_SHOWN)
    return tr("the tools {names}", names=names) if len(tools) > 1 else tr("the tool {names}", names=names)


def system_prompt_change(old: str, new: str) -> Why:
    """The first difference, as the cache holds only up to that."""
    from difflib import SequenceMatcher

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
    return Why("system-prompt", _change_in_words(was, now, place), clip(heading, QUOTE_CHARS))


def _change_in_words(was: str, now: str, place: str) -> str:
    if was == now:
        return tr("the spacing changed at {place}", place=place)
    if was and now:
        return tr('{place} changed from "{was}" to "{now}"', place=place, was=was, now=now)
    return (
        tr('"{was}" was removed at {place}', was=was, place=place)
        if was
        else tr('"{now}" was added at {place}', now=now, place=place)
    )


def duration_in_words(time_ms: int) -> str:
    minutes = time_ms // MINUTE_MS
    if minutes >= 48 * 60:
        return counted(minutes // (24 * 60), "day")
    return counted(minutes // 60, "hour") if minutes >= 120 else counted(minutes, "minute")
