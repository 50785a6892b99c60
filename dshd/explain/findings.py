"""The few changes that would have lowered a period's bill, each with its evidence and its action. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from dshd.base.language import counted, listed, tr
from dshd.base.money import MONEY_DIGITS
from dshd.base.text import clip, money
from dshd.costs.messages import Row
from dshd.explain.messages import Finding
from dshd.explain.survey import SHORT_LOOP, Stake, Survey
from dshd.sessions.ids import SHORT_ID_CHARS, bare_id

LEAST_SHARE = 0.02
LARGE_SHARE = 0.15  # For what is no waste in itself.
NAMES_SHOWN = 5
NAME_CHARS = 60
NAMED_KINDS = ("server", "plugin")  # Each name of these is a finding of its own.
HABITS = ("tools", "system-prompt", "plugin")  # Once may have been meant.


class Circumstances(NamedTuple):
    total: Row  # The period's bill.
    currency: str
    loop_setting: int
    suggested_limit: float


@dataclass
class _Case:
    kind: str
    name: str
    total: Stake = field(default_factory=Stake)
    by_place: defaultdict[tuple[str, str], Stake] = field(
        default_factory=lambda: defaultdict(Stake)
    )  # Session and name.
    last_day: date = date.min

    @property
    def sessions(self) -> str:
        return counted(len({session_id for session_id, _ in self.by_place}), "session")

    @property
    def names(self) -> str:
        """The costliest first."""
        places = sorted(self.by_place, key=lambda place: -self.by_place[place].amount)
        names = dict.fromkeys(clip(name, NAME_CHARS) for _, name in places if name)
        return listed(list(names)[:NAMES_SHOWN]) if names else ""

    @property
    def worst(self) -> tuple[str, str]:
        """The session as a command takes it, and the name there."""
        session_id, name = max(self.by_place, key=lambda place: self.by_place[place].amount)
        return bare_id(session_id)[:SHORT_ID_CHARS], name


def findings(surveys: Iterable[Survey], since: date, until: date, circumstances: Circumstances) -> list[Finding]:
    """The largest saving first."""
    bill, cases = circumstances.total.cost or 0.0, _cases(list(surveys), since, until)
    if not bill:
        return []
    chosen = [case for case in cases if case.total.amount >= LEAST_SHARE * bill and _is_waste(case, circumstances)]
    savings = [(case.kind, case.total.amount, *_in_words(case)) for case in chosen]
    peak_added = (circumstances.total.peak_added or 0.0) - sum(case.total.peak_added for case in chosen)
    if peak_added >= LEAST_SHARE * bill:
        evidence = tr("Requests in peak hours cost twice what they would have cost at any other time.")
        action = tr("For work that can wait, type `/dshd later` in DSH. It holds the session until off-peak begins.")
        savings.append(("peak", peak_added, evidence, action))
    found = [_finding(*parts, circumstances, is_saving=True) for parts in savings]
    found += [_finding(*parts, circumstances, is_saving=False) for parts in _large_shares(cases, circumstances)]
    return sorted(found, key=lambda finding: (-finding.saving, -finding.at_stake))


def _cases(surveys: list[Survey], since: date, until: date) -> list[_Case]:
    stakes = [(survey, *pair) for survey in surveys for pair in survey.stakes if since <= pair[0].day <= until]
    called = {name for survey in surveys if any(s.day >= since for s, _ in survey.stakes) for name in survey.called}
    cases: dict[tuple[str, str], _Case] = {}
    for survey, (day, kind, name), stake in stakes:
        if (kind, name) not in called:
            key = kind, name if kind in NAMED_KINDS else ""
            case, place = cases.setdefault(key, _Case(*key)), (survey.session_id, name)
            case.total, case.last_day = case.total.plus(stake), max(case.last_day, day)
            case.by_place[place] = case.by_place[place].plus(stake)
    return list(cases.values())


def _is_waste(case: _Case, circumstances: Circumstances) -> bool:
    if case.kind == "loop":
        return not 0 < circumstances.loop_setting <= SHORT_LOOP
    return case.kind != "reasoning" and (case.kind not in HABITS or case.total.requests > 1)


def _finding(
    kind: str, amount: float, evidence: str, action: str, circumstances: Circumstances, *, is_saving: bool
) -> Finding:
    share, amount = amount / (circumstances.total.cost or 1.0), round(amount, MONEY_DIGITS)
    facts = {"amount": money(amount, circumstances.currency), "share": share, "evidence": evidence, "action": action}
    if is_saving:
        text = tr("{amount} to save ({share:.0%} of the bill). {evidence} {action}", **facts)
    else:
        text = tr("{amount} spent ({share:.0%} of the bill). {evidence} {action}", **facts)
    return Finding(kind, amount if is_saving else 0.0, amount, round(share, 4), text, evidence, action)


def _in_words(case: _Case) -> tuple[str, str]:
    """The evidence and the action."""
    session, detail = case.worst
    facts = {"sessions": case.sessions, "requests": counted(case.total.requests, "request"), "session": session}
    if case.kind == "server":
        return _unused_server(case, facts)
    if case.kind == "skill":
        return _unused_skills(case)
    if case.kind == "loop":
        return (
            tr(
                "In {sessions}, {requests} went round a loop that had given the same result {times} times. "
                "The worst is in turn {turn} of {session}.",
                times=SHORT_LOOP,
                turn=detail,
                **facts,
            ),
            tr("To be asked at that point: `{dshd} config loops {times}`.", times=SHORT_LOOP),
        )
    if case.kind == "unrelated":
        return (
            tr(
                "In {sessions}, later work used none of the earlier files, and still carried their history. "
                "The worst is {session}, from turn {turn} on.",
                turn=detail,
                **facts,
            ),
            tr("When the work changes, open a new session in DSH. It gets a short note on the old one."),
        )
    what, action = _broken_cache(case.kind, case.names)
    evidence = tr(
        "{what} left the cache cold for {requests} in {sessions}. `{dshd} explain {session}` shows the worst.",
        what=what,
        **facts,
    )
    return evidence, action


def _unused_server(case: _Case, facts: dict[str, str]) -> tuple[str, str]:
    name = clip(case.name, NAME_CHARS)
    return (
        tr(
            "The MCP server {name} put up to ~{tokens:,} tokens into {requests} in {sessions}, "
            "last on {day}, and was never called.",
            name=name,
            tokens=case.total.tokens,
            day=case.last_day.isoformat(),
            **facts,
        ),
        tr("Add `disabled: true` to the entry that has `serverName: {name}` in DSH's cordis.patch.yml.", name=name),
    )


def _unused_skills(case: _Case) -> tuple[str, str]:
    tokens = {name: stake.tokens for (_, name), stake in case.by_place.items()}
    return (
        tr(
            "{skills} of ~{tokens:,} tokens in all went out in {sessions}, and none was called. The largest: {names}.",
            skills=counted(len(tokens), "skill"),
            tokens=sum(tokens.values()),
            sessions=case.sessions,
            names=case.names,
        ),
        tr("Add `disable-model-invocation: true` to the head of each one's SKILL.md. You can still call it yourself."),
    )


def _broken_cache(cause: str, name: str) -> tuple[str, str]:
    """What broke it, and the action."""
    turn_off = tr("Turn that plugin off on DSH's Plugins page.")
    if cause == "plugin":
        if name:
            return tr("The plugin {name}, by rewriting earlier messages,", name=name), turn_off
        return tr("A plugin, by rewriting earlier tool results,"), turn_off
    if cause == "tools":
        what = tr("A change in the tools of {name}", name=name) if name else tr("A change in the order of the tools")
        return what, tr("Keep those tools on or off for a whole session, on DSH's Plugins page.")
    if cause == "system-prompt":
        what = (
            tr('A change in the system prompt under "{name}"', name=name)
            if name
            else tr("A change in the system prompt")
        )
        return what, tr("Turn off the plugin that writes that text, on DSH's Plugins page.")
    what = tr("Switching the effort mid-session") if cause == "effort" else tr("Switching the model mid-session")
    return what, tr(
        "Choose it before the first message. To switch later, type `/dshd handoff --next` and open a new session."
    )


def _large_shares(cases: list[_Case], circumstances: Circumstances) -> Iterator[tuple[str, float, str, str]]:
    least = LARGE_SHARE * (circumstances.total.cost or 0.0)
    if circumstances.total.subagents >= least:
        evidence = tr("Subagents spent that, out of your sight. `{dshd} cost --by session` shows where.")
        action = tr(
            "To be asked before a session and its subagents run away: `{dshd} limit session {amount:g}`.",
            amount=circumstances.suggested_limit,
        )
        yield "subagents", circumstances.total.subagents, evidence, action
    reasoning = sum(case.total.amount for case in cases if case.kind == "reasoning")
    if reasoning >= least:
        # Table 7 of DeepSeek's V4 report.
        evidence = tr(
            "The model's reasoning cost that. Less effort costs less and also solves less, so no saving is claimed. "
            "DeepSeek reports that V4 Flash solves 73.7%, 78.6% and 79.0% of SWE-bench Verified with no, high and max "
            "effort, and 49.1%, 56.6% and 56.9% of Terminal Bench 2.0."
        )
        yield (
            "reasoning",
            reasoning,
            evidence,
            tr("Set the effort in DSH's model menu, before a session's first message."),
        )
