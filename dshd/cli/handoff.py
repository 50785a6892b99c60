"""`handoff`."""

from dshd.base.clock import now_ms
from dshd.base.errors import DshdError
from dshd.base.text import printable
from dshd.cli.run import Run, warn
from dshd.continuity import saved
from dshd.continuity.messages import ShowHandOver


def handoff(run: Run) -> None:
    result = run.ask(ShowHandOver(run.args.session))
    if run.args.next:
        if not result.cwd:
            raise DshdError("that session has no workspace, so it has no next session", fix="paste the text yourself")
        if not run.local.features.settings.current().inject.enabled:
            raise DshdError("injection is turned off", fix=f"set enabled = true under [inject] in {run.home.settings}")
        # Saved here and not by the daemon: nothing on the socket may put text into another session.
        saved.save(
            run.home,
            saved.Handoff(
                cwd=result.cwd,
                saved_ms=now_ms(),
                session_id=result.session_id,
                dropped=result.drop_turns,
                text=result.for_next_session,
            ),
        )
    if not run.emit_json(result, saved=run.args.next):
        print(printable(result.for_next_session if run.args.next else result.markdown))  # Markdown, so not wrapped.
    if run.args.next:
        warn(f"Saved. The next new session in {result.cwd} gets this once, in place of the usual note.")
