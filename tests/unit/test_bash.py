"""What a bash command changes, from its text."""

import random

import pytest

from dshd.shell.bash_writes import files_written
from dshd.shell.programs import steps_of

DIFF = "--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1 @@\n-x\n+y > z\n"


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("sed -i 's/a>b/c/' src/a.py 'my dir/b.py'", ["src/a.py", "my dir/b.py"]),
        ("sed -i '' -e s/a/b/ -e s/c/d/ a.py && perl -pi -e 's/a/b/' b.py", ["a.py", "b.py"]),
        ("sed -E -i.bak s/a/b/ a.py; sed -n 1,5p b.py", ["a.py"]),
        ("echo hi >a.txt; make 2>> err.log; ls &>/dev/null 2>&1", ["a.txt", "err.log"]),
        ("cat > 配置.yml <<'EOF'\nit's > not.txt\nrm this\nEOF\ntouch after", ["配置.yml", "after"]),
        ("cat <<-EOF | sudo tee -a /etc/app.conf\n\tx\n\tEOF", ["/etc/app.conf"]),
        ("git mv old.py new.py && git -C lib rm gone.py", ["old.py", "new.py", "lib/gone.py"]),
        ("cp a.py b.py tests && mv c.py lib/", ["tests/a.py", "tests/b.py", "c.py", "lib/c.py"]),
        ('(cd web && echo > a.js); cd api; F=b.py; echo > "$F"', ["web/a.js", "api/b.py"]),
        (f"git apply <<'EOF'\n{DIFF}EOF", ["src/a.py"]),
        (f"git apply --check <<'EOF'\n{DIFF}EOF", []),
        ("apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.py\nEOF", ["a.py"]),
        ("python3 - <<'EOF'\np = Path('a.py')\np.write_text(open('b.py').read())\nEOF", ["a.py"]),
        ("python -c \"open('a.py', 'w').write('x')\"", ["a.py"]),
        ("node -e \"fs.writeFileSync('a.json', '{}')\"", ["a.json"]),
        ('git commit -m "$(cat <<\'EOF\'\nSay "a" > b\nEOF\n)"', []),
        ("grep '>' a.py; awk '$1 > 2' b; [[ a > b ]]; (( a > 1 )) # > c", []),
        ("rm *.pyc $HOME/x; echo > $(mktemp); cd $X && touch y", []),
    ],
)
def test_the_files_that_a_command_names_as_changed(command, changed):
    assert list(files_written(command, "", "").changed) == changed


@pytest.mark.parametrize(
    ("command", "result", "changed"),
    [
        ("sed -i s/a/b/ a.py && pytest", "1 failed\n[exit code: 1]", ("sub/a.py",)),
        ("sed -i s/a/b/ a.py", "sed: can't read a.py: No such file or directory", ()),
        ("echo > /etc/x", "bash: line 1: /etc/x: Read-only file system", ()),
        ("git mv a b", "fatal: bad source, source=a, destination=b", ()),
        ("patch -p1 < fix.diff", "patching file src/a.py\n", ("sub/src/a.py",)),
    ],
)
def test_the_result_says_what_came_of_it(command, result, changed):
    assert files_written(command, "sub", result).changed == changed


def test_any_text_can_be_read():
    rng = random.Random(3)
    pieces = [
        *"'\"`\\$(){}<>|&;\n #-",
        "<<",
        "EOF",
        "git",
        "-C",
        "mv",
        "sed -i",
        "cd",
        "a.py",
        "sudo",
        "python -m",
        "=",
    ]
    for _ in range(3000):
        command = "".join(rng.choice(pieces) + " " * rng.randint(0, 1) for _ in range(rng.randint(1, 14)))
        assert all(path and "\0" not in path for path in files_written(command, "", "").changed)
        assert all(step.words for shell in ("bash", "pwsh") for step in steps_of(shell, command))
