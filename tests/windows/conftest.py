from tests.support.system import WINDOWS

collect_ignore_glob = [] if WINDOWS else ["test_*.py"]
