"""What dshd asks of whatever starts it at login."""

from abc import ABC, abstractmethod
from typing import ClassVar

from dshd.base import codec
from dshd.base.paths import Home, default_root
from dshd.platform.spelling import workspace_identity


class Manager(ABC):
    kind: ClassVar[str]

    def __init__(self, home: Home) -> None:
        self.home = home
        # Each DSH home has a daemon, and so a service, of its own.
        self.name = (
            "dshd" if home.root == default_root() else f"dshd-{codec.digest(workspace_identity(str(home.root)))[:8]}"
        )

    @property
    @abstractmethod
    def place(self) -> str:
        """Where the user can find the service."""

    @abstractmethod
    def is_available(self) -> bool: ...

    @abstractmethod
    def is_enabled(self) -> bool: ...

    @abstractmethod
    def install(self) -> bool:
        """Returns whether anything changed."""

    @abstractmethod
    def remove(self) -> None: ...


class Supervisor(Manager):
    """One that also owns the running daemon, and starts it again after a failure."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...
