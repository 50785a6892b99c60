"""`demo`."""

import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from dshd.base.paths import Home
from dshd.cli.main import main
from dshd.cli.run import Run, say
from dshd.costs.messages import ShowStats
from dshd.demo.tour import Tour
from dshd.install import control
from dshd.platform.client import Client


def demo(run: Run) -> None:
    with tempfile.TemporaryDirectory(prefix="dshd-demo-") as scratch:
        home = Home(Path(scratch) / "home")
        try:
            control.start_detached(home)
            with Client(home) as client:
                with redirect_stdout(sys.stderr if run.args.json else sys.stdout):
                    Tour(home, client, say, main).give()
                run.emit_json(client.ask(ShowStats()))
        finally:
            control.stop_detached(home)
