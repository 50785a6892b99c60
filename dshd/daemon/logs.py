"""The daemon's own log: JSON lines, bounded, and free of conversation text."""

import logging
import logging.handlers
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from dshd.base.errors import DshdError
from dshd.base.userfile import BrokenFileError
from dshd.platform.files import open_private, unless_held_open
from dshd.scalpel.sweep.journal import Swept

# structlog loads these if it can, for uses that the daemon does not have. They take 5 MB, and a fifth of its start.
_unwanted = {"rich", "greenlet"} - sys.modules.keys()
sys.modules.update(dict.fromkeys(_unwanted))  # type: ignore[arg-type]
import structlog  # noqa: E402

for _name in _unwanted:
    del sys.modules[_name]

MAX_BYTES = 2 << 20
KEPT_FILES = 2

log: structlog.stdlib.BoundLogger = structlog.get_logger("dshd")


class _LogFile(logging.handlers.RotatingFileHandler):
    def _open(self) -> Any:
        return open(open_private(Path(self.baseFilename), os.O_WRONLY | os.O_APPEND), "a", encoding="utf-8", newline="")

    def rotate(self, source: str, dest: str) -> None:
        with unless_held_open():
            super().rotate(source, dest)


def configure(path: Path) -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()] if sys.stderr.isatty() else []
    try:
        handlers.append(_LogFile(path, maxBytes=MAX_BYTES, backupCount=KEPT_FILES))
    except OSError:
        handlers = [logging.StreamHandler()]
    logging.raiseExceptions = False  # A full disk must not fill stderr as well.
    logger = logging.getLogger("dshd")
    logger.handlers, logger.propagate = handlers, False
    set_level("info")
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", key="time"),
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
        cache_logger_on_first_use=True,
    )


def set_level(name: str) -> None:
    logging.getLogger("dshd").setLevel(name.upper())


def log_failure(event: str, error: BaseException) -> None:
    """An exception's message can quote a conversation, so only dshd's own and the system's are logged."""
    frames = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    cause = error.message if isinstance(error, DshdError) else getattr(error, "strerror", None)
    log.error(event, error=type(error).__name__, cause=cause, frames=frames)


def log_broken(error: BrokenFileError) -> None:
    log.error("file.broken", file=error.details.file, line=error.details.line, cause=error.details.cause)


def log_sweep(sweep: Swept) -> None:
    sizes = {"ceiling": sweep.ceiling, "before": sweep.tokens_before, "after": sweep.tokens_after}
    log.info("sweep.ran" if sweep.items else "sweep.skipped", session=sweep.session_id, items=len(sweep.items), **sizes)
