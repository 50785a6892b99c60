"""The operation that says which session a name means in a folder."""

from dshd.base.messages import AboutSession, Name, Shape


class Located(Shape):
    session_id: str
    cwd: str | None
    is_here: bool  # Whether it is of the folder's workspace.
    workspace: str | None  # The folder's.
    here_id: str | None = None  # The newest session of that.
    passed_over: str | None = None  # Why a session that is newer still could not be read.


class Locate(AboutSession[Located], tag="locate"):
    folder: Name
