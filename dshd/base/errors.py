"""The one exception that users are meant to see."""

FILE_FIX = "check the permissions and free space"


class DshdError(Exception):
    """What went wrong and where, with the next step. `code` is what socket clients match on."""

    def __init__(self, message: str, *, fix: str = "", code: str = "failed") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.code = code

    def to_json(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "fix": self.fix}


def cause_of(error: OSError | DshdError) -> str:
    """What went wrong, and with which file if that is known."""
    if isinstance(error, DshdError):
        return error.message
    return f"{error.filename}: " * bool(error.filename) + (error.strerror or str(error))
