"""`dshd` with no command: whether all is well, what today cost, and the session in this folder."""

import os

from dshd.base.errors import DshdError
from dshd.base.language import counted, listed, tr
from dshd.base.text import clip, money
from dshd.cli import cost, guarding
from dshd.cli.figures import NO_PRICE, local_time, short_ids
from dshd.cli.run import Run, say
from dshd.cli.running import problems_in
from dshd.explain.messages import Advise
from dshd.guard.messages import ShowLimits
from dshd.index.messages import ListSessions, SessionRow
from dshd.install.messages import ShowStatus
from dshd.platform.client import ping

TITLE_CHARS = 60
ADVICE_WAIT_MS = 300
SESSIONS_READ = 50  # The latest may be subagents.


def overview(run: Run) -> None:
    problems, session = _problems(run), _session_here(run)
    spent = cost.spent_today(run)
    fields = {"ok": not problems, "problems": problems, "today": spent.total.to_json(), "currency": spent.currency}
    limits = run.ask(ShowLimits())
    found = run.ask(Advise(wait_ms=ADVICE_WAIT_MS))
    advice = None if found.pending else next(iter(found.advice), None)
    fields["advice"] = advice and advice.to_json()
    if run.emit_json(fields, limits=limits.to_json()["limits"], session=session and session.to_json()):
        return
    say("\n".join(problems) or tr("dshd is running, and all is well."))
    say(cost.in_short(tr("Today"), spent.total, spent.currency))
    say(guarding.in_short(limits))
    if advice:
        say(tr("Advice: {text} `dshd advise` has more.", text=advice.text))
    elif found.pending:
        say(tr("`dshd advise` looks for what would lower the bill."))
    if session:
        name, title = short_ids([session.id])[0], clip(session.title or session.prompt, TITLE_CHARS)
        amount = NO_PRICE if session.cost is None else money(session.cost, spent.currency)
        facts = listed([counted(session.turns, "turn"), amount, local_time(session.modified_at)])
        say(tr("In this folder: {name} {title} ({facts})", name=name, title=title, facts=facts))
        say(tr("\n`dshd explain here` says why it cost that, and `dshd --help` lists the commands."))
    else:
        say(tr("DSH has no session in this folder."))
        say(tr("\n`dshd sessions` lists the others, and `dshd --help` lists the commands."))


def _problems(run: Run) -> list[str]:
    if ping(run.home):
        return list(problems_in(run.ask(ShowStatus())))
    run.stay_local()
    if not run.home.installation.exists():
        return [tr("dshd is not set up yet. `dshd setup` does that, and `dshd demo` gives a tour.")]
    return [
        tr("dshd is not running for {root}. Try `{dshd} start`.", root=run.home.root),
        *problems_in(run.ask(ShowStatus())),
    ]


def _session_here(run: Run) -> SessionRow | None:
    try:
        rows = run.ask(ListSessions(SESSIONS_READ, os.getcwd())).sessions
    except DshdError as error:
        if error.code != "unknown-session":
            raise
        return None
    return next((row for row in rows if not row.subagent), None)
