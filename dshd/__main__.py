import sys

from dshd.cli.main import main

sys.exit(main())
