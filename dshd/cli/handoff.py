"""`handoff`."""

from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.text import printable
from dshd.cli.run import Run, warn
from dshd.continuity import saved


def handoff(run: Run) -> None:
    result = run.ask("handoff", session=run.args.session)
    if run.args.next:
        if not result["cwd"]:
            raise DshdError("that session has no workspace, so it has no next session", fix="paste the text yourself")
        if not run.state.settings.current().inject.enabled:
            raise DshdError("injection is turned off", fix=f"set enabled = true under [inject] in {run.home.settings}")
        # Saved here and not by the daemon: nothing on the socket may put text into another session.
        source = {"cwd": result["cwd"], "session_id": result["sessionId"], "dropped": result["dropTurns"]}
        saved.save(run.home, saved.Handoff(**source, saved_ms=now_ms(), text=result["forNextSession"]))
    if not run.emit_json({**result, "saved": run.args.next}):
        print(printable(result["forNextSession" if run.args.next else "markdown"]))  # Markdown, so not wrapped.
    if run.args.next:
        warn(f"Saved. The next new session in {result['cwd']} gets this once, in place of the usual note.")
