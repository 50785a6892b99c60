"""One comparison as a process: the arguments of `table.compare` on stdin, and its result on stdout."""

import sys

from dshd.base import codec
from dshd.compare import table
from dshd.platform.processes import lower_priority

if __name__ == "__main__":
    lower_priority()
    sys.stdout.buffer.write(codec.dumps(table.compare(**codec.loads(sys.stdin.buffer.read()))))
