"""The other end of `children.call_in_process`: one call on stdin, and its result on stdout."""

import gc
import os
import pickle
import sys

from dshd.base.language import voice
from dshd.platform.processes import lower_priority

if __name__ == "__main__":
    lower_priority()
    gc.set_threshold(100_000)  # What it builds has few cycles, and it ends in a moment.
    spoken, function, argument = pickle.load(sys.stdin.buffer)
    voice.set(spoken)
    pickle.dump(function(argument), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # To take the interpreter down in order would be a tenth of the time.
