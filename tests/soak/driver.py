"""A user and a model that do things at random, while DSH and the daemon are killed, hung and restarted."""

import io
import json
import random
import threading
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout, suppress

from deepseek_harness.errors import HarnessError

from dshd.cli.main import main
from dshd.platform.files import write_atomic
from tests.soak.promises import Judge, Session, require
from tests.soak.workspace import Workspace
from tests.support import system
from tests.support.mock_model import call

COMPACT_AT = 36_000
CEILING = "[sweep]\nceiling = '22K'\nkeepRequests = 2"
HANG_S = 1.3  # Longer than any of the shim's deadlines.
LIVE_SESSIONS = 3
MAX_TURNS = 30
STUCK_ROUNDS = 10
BETWEEN_TURNS = {
    "turn": 60,
    "change_rule": 22,
    "undo": 8,
    "fork": 3,
    "compact": 1,
    "new_session": 1,
    "switch_setting": 2,
    "disturb_daemon": 4,
    "reach_limit": 1.5,
    "get_stuck": 1,
    "restart_dsh": 0.7,
}
IN_A_STEP = {
    None: 92,
    "name_running_turn": 2,
    "put_item_away": 1.5,
    "disturb_daemon": 1.5,
    "hang_dsh": 0.3,
    "kill_dsh": 0.3,
}


class Soak:
    """The seed fixes every choice. Timing, and so what a fault interrupts, still varies."""

    def __init__(self, host, seed):
        self.host, self.dshd, self.rng = host, host.dshd, random.Random(seed)
        self.workspace, self.judge = Workspace(host, self.rng), Judge(host.dshd.home)
        self.done, self.story = Counter(), []
        self.sessions, self.live, self.open = {}, [], set()
        self.failure = self.dsh = self.hung_pid = self.question = None
        self.was_killed = False
        self.is_at_limit, self.stuck_reply = False, None
        self._lock = threading.Lock()
        host.mock.on_request, host.mock.default = self._judge, self._reply

    def run(self, requests):
        """Raises at the first broken promise. Returns what was done and seen."""
        self.restart_dsh()
        self.new_session()
        self._run("limit", "day", "1000000")  # So that the guard is asked before every request.
        try:
            while self.done["requests"] < requests and not self.failure:
                self._do(self._choose(BETWEEN_TURNS), self.rng.choice(self.live))
        except Exception as error:
            self.failure = self.failure or error
        finally:
            self._thaw()
        if self.failure:
            self.failure.add_note("\n".join(["After:", *self.story[-40:]]))
            raise self.failure
        return self.done + self.judge.seen

    def _choose(self, weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def _do(self, action, session):
        if action:
            self.story.append(f"{action} {session.id}")
            getattr(self, action)(session)

    def _note(self, what, detail=""):
        self.done[what] += 1
        self.story.append(f"  {what} {detail}")

    def _judge(self, request):
        self.host.mock.requests.clear()
        if request.kind == "title" or self.failure:
            return
        with self._lock:
            try:
                require(not self.is_at_limit, 2, f"{request.session_id} made a request past the limit")
                facts = self.host.remote("facts", session=request.session_id)
                session = self.sessions.setdefault(request.session_id, Session(request.session_id, is_subagent=True))
                if self.question and not session.is_subagent:
                    session.questions[facts["turn"]], self.question = self.question, None
                self.story.append(f"  {request.kind} request of {session.id}: {facts}")
                self.judge.check(request, session, facts)
                self.done.update(["requests", *["compaction requests"] * (request.kind == "compaction")])
                self.done["subagents' requests"] += session.is_subagent
            except Exception as error:
                self.failure = error

    def _reply(self, request):
        if self.failure:
            return 400
        with self._lock:
            try:
                return self._step(self.sessions[request.session_id])
            except Exception as error:
                self.failure = error
                return 400

    def _step(self, session):
        rng, session.last_calls = self.rng, []
        if self.stuck_reply:
            return self.stuck_reply()
        if not session.is_subagent:
            self._do(self._choose(IN_A_STEP), session)
        if (draw := rng.random()) < 0.01:
            self._note("failed turns")
            return 400
        if draw < (0.5 if session.is_subagent else 0.22) or self.was_killed:
            return f"ANSWER {'word ' * rng.randrange(200)}"
        if draw > 0.98 and not session.is_subagent:
            tool = rng.choice(["subagent", "subagent_fork"])
            calls = [(call(tool, description="Look", prompt="Look around."), set())]
        else:
            calls = [self.workspace.random_call() for _ in range(rng.choice([1, 1, 1, 2, 3]))]
        thought = f"THOUGHT-{rng.random()}"
        for block, tags in calls:
            self.judge.reasoning[block["id"]], self.judge.asked_for[block["id"]] = [thought], tags
            session.last_calls.append(block["id"])
        return [{"type": "thinking", "thinking": thought}, *(block for block, _ in calls)]

    def _opened(self, session):
        if session.questions and session.id not in self.open:
            self.dsh.resume_session(session.id)
            self.host.remote("idle", session=session.id)
        self.open.add(session.id)
        return session.id

    def _error_of(self, session):
        return self.host.remote("facts", session=session.id).get("errorCode")

    def reach_limit(self, session):
        """In whatever state the daemon is."""
        if session.questions:
            session_id = self._opened(session)
            self._run("limit", "day", "0.000001")
            self.is_at_limit = True
            self.dsh.run("A prompt at the limit.", session_id=session_id)
            require(self._error_of(session) == "DSHD_LIMIT", 2, "a turn at the limit did not say so")
            self.is_at_limit = False
            self._run("limit", "day", "1000000")
            self._note("turns that a limit stopped")

    def get_stuck(self, session):
        """The model makes one call again and again. A limit is set, so that is seen without the daemon too."""
        thought = f"THOUGHT-{self.rng.random()}"
        rounds = iter(range(STUCK_ROUNDS))

        def reply():
            require(next(rounds, None) is not None, 2, "a loop was not stopped")
            block = call("read", file_path="missing.txt")
            self.judge.reasoning[block["id"]], self.judge.asked_for[block["id"]] = [thought], set()
            return [{"type": "thinking", "thinking": thought}, block]

        self.stuck_reply = reply
        self.turn(session, ending="DSHD_LOOP")
        self.stuck_reply = None
        self._note("loops that were stopped")

    def turn(self, session, ending=None):
        self._note("turns")
        session_id = self._opened(session)
        self.question = prompt = f"QUESTION-{self.done['turns']}."
        try:
            self.dsh.run(prompt, session_id=session_id)
            self.host.remote("settled", session=session_id, prompt=prompt)
            error = self._error_of(session) or ""
            require(error == ending if ending else not error.startswith("DSHD"), 2, f"the turn ended with {error!r}")
        except (HarnessError, OSError, ValueError):
            if not self.was_killed:
                raise
        if self.was_killed:
            self.restart_dsh()
        if len(session.questions) >= MAX_TURNS:
            self.new_session()
            self.live = [other for other in self.live if other is not session]
        if self.rng.random() < 0.25:
            self._thaw()
            if not self.dshd.pid:
                self.dshd.run("start")

    def _some_turns(self, session):
        last = max(session.questions)
        first = self.rng.randint(max(1, last - 8), last)
        return f"{first}-{min(first + self.rng.choice([0, 0, 1, 3]), last)}"

    def _run(self, *words):
        """In this process, as starting Python would take most of a soak's time."""
        out, err = (io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(2))
        with redirect_stdout(out), redirect_stderr(err):
            status = main([*map(str, words), f"--home={self.dshd.home.root}", *["--no-daemon"] * bool(self.hung_pid)])
        return status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()

    def _command(self, kind, name, session, *words):
        """One that is refused, as for a turn that was compacted, is a thing that users meet too."""
        status, _, said = self._run(name, session.id, *words)
        assert "internal error" not in said and status in (0, 1), said
        self._note("commands that were refused" if status else kind, f"{words} {said}")

    def change_rule(self, session):
        if session.questions:
            turns = self._some_turns(session)
            forms = {
                "drops": ("drop", turns),
                "drops of work": ("drop", turns, "--work"),
                "summaries": ("drop", turns, "--summary", *["In short."] * self.rng.randrange(2)),
                "audits": ("drop", turns, "--audit-only"),
                "budgets": ("drop", "--budget", "16K", "--keep", 1, *["--gentle"] * self.rng.randrange(2)),
                "sweeps": ("sweep",),
                "pins": ("pin", turns),
                "items": None,
            }
            if form := forms[kind := self.rng.choice(["drops", "drops", *forms])]:
                self._command(kind, form[0], session, *form[1:])
            else:
                self.put_item_away(session)

    def put_item_away(self, session):
        if items := json.loads(self._run("items", session.id, "--json")[1])["items"]:
            self._command("items", "drop", session, "--item", self.rng.choice(items)["id"])

    def undo(self, session):
        if session.questions:
            forms = [("undrop",), ("undrop", "--last"), ("undrop", "--swept"), ("unpin",)]
            name, *words = self.rng.choice([*forms, ("undrop", self._some_turns(session))])
            self._command("undos", name, session, *words)

    def name_running_turn(self, session):
        """By hand, as `drop` refuses to."""
        path, turn = self.dshd.home.rules, self.host.remote("facts", session=session.id)["turn"]
        rules = json.loads(path.read_bytes())["sessions"] if path.exists() else {}
        rules.setdefault(session.id, {}).setdefault("dropTurns", []).append([turn, turn])
        write_atomic(path, json.dumps({"version": 1, "sessions": rules}).encode())
        self._note("rules for the running turn")

    def fork(self, session):
        if session.questions:
            after, names_parent = self.rng.choice(list(session.questions)), self.rng.random() < 0.5
            # One that names no parent has no trace of a session that wrote none of its turns.
            parent = session if names_parent else next(it for it in session.lineage if it.shared_turns < after)
            child = Session(f"s{len(self.sessions)}", parent, after)
            child.questions = {turn: text for turn, text in session.questions.items() if turn <= after}
            self.host.remote(
                "fork", session=self._opened(session), afterTurn=after, child=child.id, namesParent=names_parent
            )
            self._note("forks that name their parent" if names_parent else "forks that name none", (child.id, after))
            self._add(child)

    def compact(self, session):
        if session.questions:
            self.host.remote("command", session=self._opened(session), text="/compact")
            self._note("manual compactions")

    def new_session(self, _session=None):
        self._add(Session(f"s{len(self.sessions)}"))

    def _add(self, session):
        self.sessions[session.id] = session
        self.live = [*self.live, session][-LIVE_SESSIONS:]

    def switch_setting(self, _session):
        preset = self.rng.choice(["lossless", "balanced", "lean"])
        ceiling = self.rng.choice([CEILING, "[sweep]\nkeepRequests = 2"])
        self.dshd.configure(f"[router]\npreset = '{preset}'\n{ceiling}")
        self._note("changes of settings", (preset, ceiling))

    def disturb_daemon(self, _session):
        self._thaw()
        match kind := self.rng.choice(["kills", "stops", "restarts", "hangs"]):
            case "kills":
                self.dshd.kill()
            case "hangs" if pid := self.dshd.pid:
                system.freeze(pid)
                self.hung_pid = pid
            case _:
                self.dshd.run("stop" if kind == "stops" else "restart")
        self._note(f"{kind} of the daemon")

    def _thaw(self):
        if self.hung_pid:
            system.freeze(self.hung_pid, False)
            self.hung_pid = None

    def hang_dsh(self, _session):
        system.freeze(self.dsh_pid)
        time.sleep(HANG_S)  # The fault itself, and no wait for anything.
        system.freeze(self.dsh_pid, False)
        self._note("hangs of DSH")

    def kill_dsh(self, _session):
        self.was_killed = True
        system.kill(self.dsh_pid)
        self._note("kills of DSH")

    def restart_dsh(self, _session=None):
        if self.dsh:
            with suppress(HarnessError, OSError):
                self.dsh.close()
            self._note("restarts of DSH")
        self.dsh, self.open, self.was_killed = self.host.sdk(patches=[self.host.compact_at(COMPACT_AT)]), set(), False
        self.dsh.start()
        self.dsh_pid = self.host.remote("pid")
