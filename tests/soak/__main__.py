"""`python -m tests.soak [--seed N] [--requests N] [--plugin]`: a long soak, and what it did."""

import argparse
import shutil
import tempfile

from tests.soak.driver import Soak
from tests.support.host import Host
from tests.support.plugin import install_as_plugin

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--requests", type=int, default=10_000)
parser.add_argument("--plugin", action="store_true", help="install from the tarball in dist, and not with `setup`")
args = parser.parse_args()

folder = tempfile.mkdtemp(prefix="dshd-soak-")
print(f"If a promise breaks, the home stays in {folder}", flush=True)
with Host(folder) as host:
    if args.plugin:
        install_as_plugin(host)
    else:
        host.dshd.run("setup", "--no-service")
    counts = Soak(host, args.seed).run(args.requests)
shutil.rmtree(folder)
for what, count in sorted(counts.items()):
    print(f"{count:9,}  {what}")
