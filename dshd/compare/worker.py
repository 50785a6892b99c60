"""One comparison as a process: the arguments of `table.compare` on stdin, and its result on stdout."""

import os
import sys

from dshd import codec
from dshd.compare import table

NICENESS = 10

if __name__ == "__main__":
    os.nice(NICENESS)
    sys.stdout.buffer.write(codec.dumps(table.compare(**codec.loads(sys.stdin.buffer.read()))))
