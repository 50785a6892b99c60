"""Where things live under a DSH home. The shim's `home.js` names the files that it shares."""

import os
from pathlib import Path


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.sessions = root / "sessions"
        self.session_database = self.sessions / ".segments" / "sessions.sqlite"  # DSH's opt-in store.
        self.workspace_list = root / "storages" / "workspace.json"
        self.profiles = root / "profiles"
        self.attachments = root / "attachments" / "v1"
        self.rules = root / "scalpel-drop.json"
        self.audit = root / "scalpel-audit.jsonl"

        self.graph = root / "memory-router" / "edg.json"
        self.metrics = root / "memory-router" / "metrics.jsonl"

        self.own = root / "dshd"
        self.settings = self.own / "config.toml"
        self.limits = self.own / "limits.json"
        self.socket = self.own / "dshd.sock"
        self.daemon_lock = self.own / "daemon.lock"
        self.start_lock = self.own / "start.lock"
        self.rules_lock = self.own / "rules.lock"
        self.installation = self.own / "install.json"
        self.stopped = self.own / "stopped"
        self.shim = self.own / "shim"
        self.runtimes = self.own / "runtime"
        self.launchers = self.own / "bin"
        self.setup_lock = self.own / "setup.lock"
        self.handoffs = self.own / "handoffs"
        self.outputs = self.own / "outputs"
        self.requests = self.own / "requests.jsonl"
        self.spending = self.own / "spending"
        self.unlogged_calls = self.spending / "unlogged.jsonl"
        self.backups = self.own / "backups"

        self.logs = self.own / "logs"
        self.daemon_log = self.logs / "daemon.jsonl"
        self.daemon_stderr = self.logs / "stderr.log"
        self.shim_trace = self.logs / "shim.jsonl"

        self.state = self.own / "state"
        self.index = self.state / "index.sqlite"
        self.surveys = self.state / "surveys.json"
        self.search_index = self.state / "search.sqlite"
        self.plans = self.state / "answers"  # Released shims look for them under this name.
        self.applied = self.state / "applied"
        self.sweeps = self.state / "sweeps"
        self.actions = self.state / "actions"
        self.journals_begun = self.state / "journals-begun"
        self.record_begun = self.state / "record-begun"
        self.planned_rules = self.state / "answered-rules.json"
        self.receipts = self.state / "records"
        self.workspaces = self.state / "workspaces"
        self.owners = self.state / "owners"
        self.totals = self.state / "totals"
        self.last_good = self.state / "last-good"
        self.heartbeats = self.state / "heartbeats"
        self.followed_until = self.state / "swept"  # Its time says how far the logs have been followed.


def default_root() -> Path:
    return Path.home() / ".dsh"


def find_home(option: str | None) -> Home:
    """`--home`, else `$DSH_HOME`, else `~/.dsh`. Like DSH, take a blank variable as unset and keep symlinks."""
    variable = os.environ.get("DSH_HOME", "")
    chosen = option or (variable if variable.strip() else default_root())
    return Home(Path(os.path.abspath(os.path.expanduser(chosen))))
