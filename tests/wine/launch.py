"""Gives a command a hidden console, which PowerShell needs, and Windows' own pipes for output, which Node needs."""

import os
import subprocess
import sys
import threading


def copy(source, target):
    while data := source.read1():
        target.buffer.write(data)
        target.buffer.flush()


child = subprocess.Popen(
    sys.argv[1:],
    stdin=subprocess.DEVNULL,
    stdout=subprocess.PIPE,
    stderr=subprocess.PIPE,
    creationflags=subprocess.CREATE_NO_WINDOW,
)
pairs = (child.stdout, sys.stdout), (child.stderr, sys.stderr)
threads = [threading.Thread(target=copy, args=pair, daemon=True) for pair in pairs]
for thread in threads:
    thread.start()
status = child.wait()
for thread in threads:
    thread.join(2)  # A daemon that the command left behind may hold the pipe open.
os._exit(min(status, 255))
