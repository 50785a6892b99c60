"""The files that the user edits, each with its parser."""

from typing import Any

from dshd.base.paths import Home
from dshd.guard.state import GuardState, parse_state
from dshd.router.graph.nodes import Graph, parse_graph
from dshd.scalpel.rules import Rules
from dshd.scalpel.ruletext import parse_rules
from dshd.store.lastgood import LastGood, OnBroken
from dshd.store.settings import Settings, parse_settings


class UserFiles:
    def __init__(self, home: Home, on_broken: OnBroken | None = None) -> None:
        self.rules: LastGood[Rules] = LastGood(home.rules, home.last_good, parse_rules, {}, on_broken)
        self.settings = LastGood(home.settings, home.last_good, parse_settings, Settings(), on_broken)
        self.graph: LastGood[Graph] = LastGood(home.graph, home.last_good, parse_graph, (), on_broken)
        self.limits = LastGood(home.limits, home.last_good, parse_state, GuardState(), on_broken)
        self.every: tuple[LastGood[Any], ...] = (self.rules, self.settings, self.graph, self.limits)
