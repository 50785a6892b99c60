import json
import os

import pytest

from dshd.demo.samples import failing_test_run
from dshd.router.graph.nodes import EXAMPLE
from tests.support.agent import numbered_file, original_of
from tests.support.product import BALANCED, wait_for
from tests.support.system import WINDOWS

pytestmark = pytest.mark.usefixtures("balanced")

TABLE = json.dumps([{"hs_code": f"{n:04}", "name": f"货物{n}", "rate": n} for n in range(300)], indent=1)
PATH = "${args.file_path}"
STAT = [{"act": "stat", "path": "a.txt"}]
OUTPUT = "".join(f"line {n} of an output that no shape rule would cut\n" for n in range(18))


@pytest.fixture
def graph(dshd):
    def write(*nodes):
        dshd.home.graph.parent.mkdir(exist_ok=True)
        dshd.home.graph.write_text(
            json.dumps([{"id": f"node-{n}", "match": {}, **node} for n, node in enumerate(nodes)])
        )

    return write


def test_read_json_gives_the_total_and_the_picked_fields(agent, graph):
    action = {"act": "readJson", "path": PATH, "limit": 2, "pick": ["hs_code", "name"]}
    graph(
        {
            "match": {"tool": "read", "args": {"file_path": {"$re": "hs_codes"}}},
            "guard": {"minChars": 2000},
            "then": [action],
        }
    )
    note, extract = agent.read("hs_codes.json", TABLE).split("\n")[3:5]
    assert '"node-0"' in note and original_of(note).read_text("utf-8") == agent.last_output
    assert json.loads(extract)["total"] == 300
    assert json.loads(extract)["sample"] == [{"hs_code": "0000", "name": "货物0"}, {"hs_code": "0001", "name": "货物1"}]
    assert agent.stats()["accounts"]["edg"] > 5000
    assert agent.read("hs_codes.json", TABLE, offset=1, limit=2000) == agent.last_output


def test_the_other_actions_and_the_first_node_that_holds(agent, graph):
    slices = [{"act": "readFileSlice", "path": PATH, "from": start, "lines": 1} for start in (4, -1)]
    grep = {"act": "grep", "path": "${cwd}/a.py", "pattern": "V_7\\d", "flags": "i", "maxLines": 2}
    graph(
        {"guard": {"minChars": 10**6}, "then": STAT},
        {"then": [*slices, grep, {"act": "stat", "path": PATH}]},
        {"then": STAT},
    )
    shown = agent.read("a.py", numbered_file())
    assert [line.split(":")[0] for line in shown.split("\n") if line[0].isdigit()] == ["5", "120", "70", "71"]
    assert "10 match" in shown and f'"size":{len(numbered_file())}' in shown and "node-1" in shown


@pytest.mark.parametrize(
    ("node", "holds"),
    [
        ({"guard": {"exitCode": 3}}, True),
        ({"guard": {"exitCode": 0}}, False),
        ({"guard": {"fileExists": "a.txt"}}, True),
        ({"guard": {"fileExists": "/etc/passwd"}}, False),
        ({"guard": {"regex": "\\berror\\b"}}, True),
        ({"guard": {"regex": "error", "minChars": 9999}}, False),
        ({"guard": {"jsonPath": "$.rows[?@.n > 4]"}}, True),
        ({"guard": {"jsonPath": "rows.0.n", "eq": 5}}, True),
        ({"guard": {"jsonPath": "rows.0.n", "gt": 5}}, False),
        ({"guard": {"any": [{"exitCode": 0}, {"all": [{"minChars": 1}]}]}}, True),
        ({"match": {"tool": "bash|pwsh", "args": {"command": "curl x"}}}, True),
        ({"match": {"args": {"command": "curl"}}}, False),
        ({"match": {"args": {"command": {"$has": "url"}}}}, True),
        ({"match": {"tool": "bas"}}, False),
    ],
    ids=str,
)
def test_matches_and_guards(agent, graph, node, holds):
    (agent.workspace / "a.txt").write_text("a")
    graph({**node, "then": STAT})
    output = json.dumps({"rows": [{"n": 5}], "log": "出现error了" + OUTPUT}, ensure_ascii=False) + "\n[exit code: 3]"
    shown = agent.shell("curl x", output, exitCode=3)
    assert ("node-0" in shown) == holds and shown.endswith("[exit code: 3]")


ON_WINDOWS = ["..\\secret.txt", "CON", "C:/Windows/win.ini"]
ON_POSIX = ["link.txt", "folder/secret.txt", "pipe", "/etc/passwd"]


@pytest.mark.parametrize("path", ["../secret.txt", "missing", *(ON_WINDOWS if WINDOWS else ON_POSIX)])
def test_actions_read_only_regular_files_inside_the_roots_and_a_failing_node_falls_through(agent, graph, service, path):
    (agent.workspace.parent / "secret.txt").write_text("SECRET")
    (agent.workspace / "a.txt").write_text("a")
    if not WINDOWS:
        (agent.workspace / "link.txt").symlink_to("../secret.txt")
        (agent.workspace / "folder").symlink_to("..")
        os.mkfifo(agent.workspace / "pipe")
    graph({"then": [{"act": "readFileSlice", "path": "${args.command}"}]}, {"then": STAT})
    assert "node-1" in agent.shell(path, OUTPUT)
    assert service.failures.pop()[0] == "graph.node_failed:node-0"


def test_a_configured_root_is_allowed(agent, graph, dshd, tmp_path):
    (tmp_path / "shared.txt").write_text("SHARED")
    dshd.configure(f"{BALANCED}roots = ['{tmp_path}']")
    graph({"then": [{"act": "readFileSlice", "path": "../shared.txt"}]})
    assert "1: SHARED" in agent.shell("x", OUTPUT)


def test_a_pattern_that_runs_away_falls_through_to_trim(agent, graph, service):
    graph({"guard": {"regex": "(a|aa)+$"}, "then": STAT})
    assert "passing tests" in agent.shell("pytest", "a" * 60 + "!\n" + failing_test_run())
    assert isinstance(service.failures.pop()[1], TimeoutError)


def test_a_whole_repeat_ends_it_but_a_partial_fold_does_not_hide_the_original(agent, graph):
    agent.shell("cat a.txt", numbered_file())
    (agent.workspace / "a.txt").write_text("a")
    graph({"guard": {"regex": "v_60 ="}, "then": STAT})
    assert "same as" in agent.shell("cat b.txt", numbered_file())
    assert "node-0" in agent.shell("cat c.txt", numbered_file(140))


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        ({"then": [{"act": "exec", "path": "x"}]}, "'exec'"),
        ({"then": STAT, "guard": {"shell": "true"}}, "`shell`"),
        ({"then": STAT, "guard": {"all": [{"exec": "true"}]}}, "`exec`"),
        ({"then": STAT, "match": {"args": {"command": {"$where": "1"}}}}, "unknown operator"),
        ({"then": STAT, "guard": {"regex": "("}}, "not valid"),
        ({"then": STAT, "guard": {"jsonPath": "$["}}, "not valid"),
        ({"then": [{"act": "stat", "path": "${env.HOME}"}]}, "unknown template"),
    ],
    ids=range(7),
)
def test_an_unknown_operator_is_refused_at_load_naming_the_node(dshd, graph, node, cause):
    graph({"then": STAT}, node)
    message = dshd.run("edg", "check", status=1).stderr
    assert "node 'node-1'" in message and cause in message and "edg.json, line 1" in message


def test_the_graph_reloads_and_the_last_good_one_holds_across_a_restart(agent, graph, dshd):
    (agent.workspace / "a.txt").write_text("a")
    dshd.run("start")
    agent.daemon = dshd
    graph({"then": STAT})

    def fires():
        """A daemon that is still starting may run out of time. The same output again would then become a pointer."""
        return "node-0" in agent.shell("run", OUTPUT.replace("line", f"try {len(agent.log.events)}, line"))

    wait_for(fires)
    dshd.home.graph.write_text("[{")
    dshd.run("restart")
    wait_for(fires)
    assert "edg.json, line 1" in dshd.run("status").stdout


def test_the_example_has_ten_nodes_and_is_never_installed_over_the_users(dshd):
    dshd.run("edg", "example", "--install")
    assert len(dshd.json("edg", "check")["nodes"]) == 10
    assert "exists already" in dshd.run("edg", "example", "--install", status=1).stderr


@pytest.mark.parametrize(
    ("name", "node", "line", "kept"),
    [
        ("package-lock.json", "npm-lock-file", '"dependency-{}": "1.0.0",', "dependency-3"),
        (
            "uv.lock",
            "toml-lock-file",
            'name = "package-{}"\nhash = "sha256:0123456789abcdef0123456789abcdef"',
            "package-200",
        ),
        ("app.min.js", "minified-or-map", "function a{}()", "a1()"),
        ("junit.xml", "junit-report", '<testsuite name="s{}">\n<testcase name="a"/>', '"s7"'),
        ("lcov.info", "lcov-coverage", "SF:src/file_{}.py\nDA:1,1\nDA:2,0", "file_9.py"),
        ("rows.csv", "big-data-file", "{},some,other,columns", "800 lines"),
        ("app.log", "log-file", "INFO request {} served", "request 799"),
        ("CHANGELOG.md", "changelog", "- Fixed bug number {}", "number 50"),
        ("notes.md", "long-markdown", "## Part {}\nA paragraph under it.", "Part 50"),
    ],
)
def test_each_example_node_does_its_job(agent, dshd, name, node, line, kept):
    dshd.home.graph.parent.mkdir()
    dshd.home.graph.write_bytes(EXAMPLE.read_bytes())
    shown = agent.read(name, "\n".join(map(line.format, range(800))))
    assert f'"{node}"' in shown and kept in shown
