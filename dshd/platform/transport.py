"""The daemon's socket, from both ends. On Windows it is a named pipe, and the socket's path holds the pipe's name.

`listening` would take the path from a live daemon, so hold the daemon's lock first. Clients import these modules too,
and their start-up time counts, so what only the daemon needs is imported where it is used.
"""

import sys

if sys.platform == "win32":
    from dshd.platform.windows.transport import address_of, connect, listener_of, listening
else:
    from dshd.platform.posix.transport import address_of, connect, listener_of, listening

__all__ = ["address_of", "connect", "listener_of", "listening"]
