"""Every command, socket operation and panel page, on a small home and on a large one."""

import random
import re
import time
from functools import partial
from statistics import median

from dshd.demo.samples import failing_test_run
from tests.bench.common import backdated, seconds
from tests.bench.hooks import corpus_calls, hook_waits
from tests.bench.spending import copy_corpus
from tests.browser.ui import web_ui
from tests.support.host import Host
from tests.support.logs import Log, message_of
from tests.support.needs import shared

HOMES = {"small": (5, 20), "large": (1000, 5000)}  # The sessions, and the turns of the one that is looked at.
SESSION = "session-long"
RUNS = 5
LONG_RUN_S = 2  # What takes longer than this is run only twice.

# The commands of one row undo each other, so that every run has the same work to do.
COMMANDS = (
    *("", "status", "doctor", "rules", "audit", "config", "preset", "edg example", "demo"),
    *("sessions", "cost", "cost --by session", "stats", "advise", "limit", "note long", "search timeout error"),
    *("turns long", "items long", "standing long", "explain long", "stats --session long", "compare long"),
    *("show long 3", "handoff long", "ab long", "edg suggest long", "slash session-long turns"),
    ("drop long 2-9", "undrop long"),
    ("drop long --budget 20K --keep 1", "undo long"),
    ("sweep long", "undrop long --swept"),
    ("pin long 3", "unpin long"),
    ("later long", "later long --off"),
    ("limit day 9000", "allow long 1", "limit day off"),
    ("preset lean", "preset lossless"),
    "remember Use pnpm --session long",
    ("stop", "start", "restart"),
    ("uninstall", "setup --no-service"),
)
ABOUT_THE_SESSION = {"session": SESSION, "sessionId": SESSION}
OPERATIONS = {
    "guard": {"provider": "deepseek-official", "model": "deepseek-flash"},
    "replyText": {"kind": "reasoning", "text": failing_test_run()[:4000], "chars": 4000},
    "stepStart": {"text": "Continue"},
    "search": {"query": "timeout error"},
    "locate": {"session": "latest", "folder": "/"},
    "sessions": {"limit": 20},
    "cost": {"session": None},
    "stats": {"session": None},
    "show": {"turns": [[3, 3]]},
    "previewDrop": {"from": 2, "to": 9},
    "previewBudget": {"budget": 20_000, "keep": 1},
    "previewPin": {"turns": [[3, 3]], "pinned": True},
    "previewAllow": {"amount": {"amount": 1, "currency": "USD"}},
    "toolResult": {"text": failing_test_run()},
}
# Has the panel ask about the long session, which no DSH has written and so none can open.
ASK_ABOUT_THE_LONG_ONE = """{
  const send = window.fetch
  window.fetch = (url, options) => String(url).endsWith('dshd.call')
    ? send(url, { ...options, body: options.body.replaceAll('%s', '%s') }) : send(url, options)
}"""


def fill(bench, dshd, sessions, turns):
    """The long session's calls are drawn from the corpus by a seed that is new in each run."""
    copy_corpus(dshd, sessions)
    rng, paths = random.Random(), sorted(shared("data/corpus/sessions").rglob("*.zstd"))
    calls = [call for path in paths for call in corpus_calls(path)]
    (workspace := bench.scratch / f"workspace-{turns}").mkdir()
    log = Log(dshd.home.sessions, SESSION, str(workspace))
    for _ in range(turns):
        log.start_turn(f"Look into this: {rng.choice(calls)[1]}"[:200])
        for tool, arguments, text, failed in rng.sample(calls, 2):
            log.tool(tool, arguments, text, failed=failed)
        log.end_turn(rng.choice(calls)[2][:600] or "Done.")
    backdated(log.path)
    for waits_for_an_index in (("start",), ("sessions", "--json"), ("search", "zqx", "--limit", "0")):
        dshd.run(*waits_for_an_index)
    return log


def timed(actions):
    """For each action, the seconds of its first run and the median of the others."""
    rounds = [list(map(seconds, actions))]
    for _ in range(1 if max(rounds[0]) > LONG_RUN_S else RUNS):
        rounds.append(list(map(seconds, actions)))
    return [(first, median(later)) for first, *later in zip(*rounds, strict=True)]


def rows(kind, times_by_home):
    """The worst comes first."""
    small, large = times_by_home
    for name in sorted(large, key=lambda name: -large[name][1]):
        in_words = (
            "first {:,.1f} ms, then {:,.1f} ms".format(*(1e3 * s for s in times[name])) for times in (large, small)
        )
        yield f"{kind} `{name}`", "large: {}; small: {}".format(*in_words), "", "", None


def commands(bench):
    def times_in(name, size):
        dshd, times = bench.home(name), {}
        dshd.run("setup", "--no-service")
        fill(bench, dshd, *size)
        for row in COMMANDS:
            lines = [row] if isinstance(row, str) else row
            # `doctor` finds no DSH at work, and a budget may be out of reach.
            status = None if lines[0] == "doctor" or "--budget" in lines[0] else 0
            times |= zip(lines, timed([partial(dshd.run, *line.split(), status=status) for line in lines]), strict=True)
        listed = set(re.findall(r"^  ([a-z]+) ", dshd.run("--help").stdout, re.MULTILINE))
        assert listed - {line.partition(" ")[0] for line in times} == {"serve"}, "a command is not timed"
        dshd.kill()
        return {f"dshd {line}".strip(): taken for line, taken in times.items()}

    yield from rows("Command", [times_in(*home) for home in HOMES.items()])


def operations(bench):
    def times_in(name, size):
        dshd, times = bench.home(name), {}
        log = fill(bench, dshd, *size)
        dshd.drop(SESSION, 10)
        log.start_turn("go")
        call_id = log.call("read", {"file_path": "a.txt"})
        log.result(call_id, failing_test_run())
        call_id = log.call("bash", {"command": "pytest"})
        short_form = dshd.call("toolResult", sessionId=SESSION, callId=call_id, text=failing_test_run())["text"]
        message_id = message_of(log.result(call_id, short_form))["id"]
        known = ABOUT_THE_SESSION | {"messageId": message_id, "callId": log.call("bash", {"command": "make test"})}
        ask, hook = bench.client(dshd.home.socket), bench.client(dshd.home.socket)
        Log(dshd.home.sessions, "other").start_turn("go")
        hook("modelRequest", sessionId="other")
        for op in dshd.call("ping")["ops"]:
            perform = partial(ask, op, **known | OPERATIONS.get(op, {}))
            first, *later = (perform()[1] / 1e3 for _ in range(1 + RUNS))
            times[op] = first, median(later)
            waits[op] = max(waits.get(op, 0), *hook_waits(hook, "other", perform))
        dshd.kill()
        return times

    waits = {}
    yield from rows("Operation", [times_in(*home) for home in HOMES.items()])
    worst = ", ".join(f"`{op}` {waits[op]:.0f} ms" for op in sorted(waits, key=waits.get, reverse=True)[:8])
    yield "A hook's worst wait behind each of those", worst, "", "25 ms", max(waits.values()) <= 25


def pages_of(ui):
    """Opens each page in turn, and gives its name once it shows its data."""

    def shown(selector):
        """Playwright's own waiting looks ever more rarely."""
        ui.page.wait_for_function("selector => document.querySelector(selector)", arg=f".dshd {selector}", polling=5)

    ui.tab("dshd")
    shown(".dshd-row[aria-level]")
    yield "Context, its turns"
    shown(".dshd-picture [role=tab]")
    yield "Context, its chart after that"
    for name, sign in {"Compare": ".dshd-text", "Savings": "section", "Settings": "select"}.items():
        ui.panel.get_by_role("tab", name=name).click()
        shown(sign)
        yield name
    ui.open_overview()
    shown(".dshd-costs")
    yield "Cost"
    ui.panel.get_by_role("searchbox").fill("timeout error")
    shown(".dshd-hit")
    yield "Search, with its wait for more typing"


def panel(bench):
    def times_in(name, size):
        times = {}
        with Host(bench.scratch / name) as host:
            host.dshd.run("setup", "--no-service")
            with web_ui(host) as ui:
                ui.visit()
                ui.chat(2)
                fill(bench, host.dshd, *size)
                for _ in range(1 + RUNS):
                    page = ui.visit(ui.session)
                    page.add_init_script(ASK_ABOUT_THE_LONG_ONE % (ui.session, SESSION))
                    page.reload()
                    ui.tail(2).wait_for(state="attached")
                    started = time.perf_counter()
                    for shown in pages_of(ui):
                        times.setdefault(shown, []).append(time.perf_counter() - started)
                        started = time.perf_counter()
        return {shown: (first, median(later)) for shown, (first, *later) in times.items()}

    yield from rows("Page", [times_in(*home) for home in HOMES.items()])
