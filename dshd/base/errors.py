"""The one exception that users are meant to see."""

import errno

from dshd.base.language import tr

SYSTEM_ERRORS = {
    errno.ENOSPC: tr("No space left on device"),
    errno.EACCES: tr("Permission denied"),
    errno.EROFS: tr("Read-only file system"),
    errno.ENOENT: tr("No such file or directory"),
    errno.EISDIR: tr("Is a directory"),
    errno.ENOTDIR: tr("Not a directory"),
}
FILE_FIX = tr("check the permissions and free space")


class DshdError(Exception):
    """What went wrong and where, with the next step. `code` is what socket clients match on."""

    def __init__(self, message: str, *, fix: str = "", code: str = "failed") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.code = code

    def to_json(self) -> dict[str, str]:
        return {"code": self.code, "message": str(self.message), "fix": str(self.fix)}


def cause_of(error: OSError | DshdError) -> str:
    """What went wrong, and with which file if that is known."""
    if isinstance(error, DshdError):
        return error.message
    reason = reason_of(error)
    return tr("{file}: {reason}", file=error.filename, reason=reason) if error.filename else reason


def reason_of(error: OSError) -> str:
    return SYSTEM_ERRORS.get(error.errno or 0) or error.strerror or str(error)
