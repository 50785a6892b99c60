import pytest

from dshd.continuity.prose import prose_of
from dshd.continuity.secrets import SECRET_NAME
from dshd.shell.outline import outline
from tests.support.logs import GOAL, work


@pytest.mark.parametrize(
    "command",
    [
        "API_KEY=hunter2 ./deploy.sh",
        "export TOKEN='hunter2' && make",
        'curl -H "Authorization: Bearer hunter2" https://bob:hunter2@example.com/?k=hunter2',
        "mysql -uroot -phunter2 shop",
        "mysql -phunter shop",
        "sshpass -p hunter ssh box",
        "openssl enc -d -k hunter2",
        "curl -k https://example.com/hook/hunter",
        "docker login --password hunter --token=hunter/x.y",
        "echo hunter | sudo -S ls",
        "./login.sh admin hunter",
        "psql postgres://u:hunter2@db/x",
        "cat <<EOF\nhunter2\nEOF",
    ],
)
def test_no_secret_is_copied_from_a_command(command):
    assert "hunter" not in outline(command, SECRET_NAME)


@pytest.mark.parametrize(
    "command", ["pytest tests/test_pay.py::test_retry -x", "npm run test:unit 2>&1 | tail", "go test -run TestA ./..."]
)
def test_an_ordinary_command_stays_as_it_is(command):
    assert outline(command, SECRET_NAME) == command


@pytest.mark.parametrize(
    "text",
    [
        "my key is sk-hunter2hunter2hunter2",
        '"password": "hunter2"',
        "密码是 hunter2，别外传",
        "token=hunter2",
        "**API key**: hunter2, **Password:**  `hunter2`",
        "DB_PASS=hunter2 SECRET_KEY_BASE=hunter2 and the password is: hunter2",
        "I ran mysql -u root -phunter2 and sshpass -p hunter2 ssh box",
        "at https://a:hunter2@b",
    ],
)
def test_no_secret_is_copied_from_prose(text):
    assert "hunter2" not in prose_of(text)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("数据库密码为 blueberry，帮我连一下", "blueberry"),
        ("把管理员口令改成qwer1234然后重启", "qwer1234"),
        ("账号 admin，登录用 Zx9!kkq2", "Zx9!kkq2"),
        ("the API key is swordfish and it needs rotating", "swordfish"),
        ("the password for the staging box was tiger-lily", "tiger-lily"),
        ("use opensesame as the admin password", "opensesame"),
        ("my passphrase is correct horse battery staple, thanks", "battery"),
        ("connect to redis://:p@ss/word@cache.internal:6379/0", "ss/word"),
        ("dsn is app:s3cr3t@tcp(db:3306)/shop", "s3cr3t"),
        ("post to https://hooks.example.com/services/T01/B02/abcdEFGH1234", "abcdEFGH1234"),
        ("告警发到 https://oapi.example.com/robot/send?access_token=0a1b2c3d4e5f", "0a1b2c3d4e5f"),
        ("send Authorization: Token marmalade with each call", "marmalade"),
        ("Cookie: theme=dark; sid=abcdef", "abcdef"),
        ("it starts AKIAABCDEFGH12345678 I think", "ABCDEFGH"),
        ("try with q8Zr2Lx9Vb4Nc7Ty1Km5Wd", "q8Zr2Lx9"),
    ],
)
def test_a_secret_is_known_by_its_place_its_shape_or_the_words_around_it(text, secret):
    assert secret not in prose_of(text) and "[hidden]" in prose_of(text)


@pytest.mark.parametrize(
    "text",
    [
        "The password is hashed with bcrypt in src/auth/hash.py",
        "Fix the token refresh in api/session_v2.ts, which fails with HS256",
        "修复密码重置页面的报错",
        "Check E1001 fires on a foreign key",
        "The API key is missing from the request",
        "SHOP-1234: make the refund tests pass",
        "See https://example.com:8443/docs/login and test_password_reset_sends_an_email",
    ],
)
def test_talk_about_secrets_stays_whole(text):
    assert prose_of(text) == text


def test_a_typed_secret_is_hidden_where_an_answer_or_an_error_repeats_it(new_log, say, cli):
    log = work(new_log("old"), "Log in to the shop database; the password is marmalade")
    log.start_turn("Try the migration now")
    log.tool("bash", {"command": "make test"}, "Error: marmalade was not accepted\n[exit code: 2]")
    log.end_turn("It does not take marmalade.")
    told = (
        say(new_log("new"))
        + cli("handoff", "old", as_text=True)
        + cli("handoff", "old", "--turns", "1-2", as_text=True)
    )
    assert "marmalade" not in told and "was not accepted" in told


@pytest.mark.parametrize(
    ("typed", "secret"),
    [
        ("把发布脚本修好，机器 deploy/Qx7!mango 端口 2222", "Qx7!mango"),
        ("Fix the importer, the account is ops / Blue-Otter-Winter", "Blue-Otter-Winter"),
        ("Repair the backup. ssh pi@nas Tz81kLw0", "Tz81kLw0"),
        ("Rotate the logs on the box, PurpleMonkey gets you in", "PurpleMonkey"),
        ("Fix the wifi script with correct-horse-battery-staple", "correct-horse-battery-staple"),
        ("Repair the sync job: jane xkqzvbtrw", "xkqzvbtrw"),
        ("连上数据库再改表，用p@ssw0rd就行", "p@ssw0rd"),
    ],
)
def test_a_typed_token_that_is_nothing_else_is_hidden_though_the_agent_used_it(new_log, say, cli, typed, secret):
    log = new_log("old")
    log.start_turn(typed)
    log.tool("write", {"file_path": "deploy.py", "content": f'LOGIN = "{secret}"\nlogin: {secret}\n'}, "Created")
    log.tool("bash", {"command": "make test"}, f"Error: {secret}(1) was not accepted\n[exit code: 2]")
    log.end_turn(f"Done: {typed}")
    told = say(new_log("new"), "continue") + cli("handoff", "old", as_text=True)
    assert secret not in told and "[hidden]" in told


def test_words_numbers_paths_and_the_sessions_own_names_stay(new_log, say):
    typed = "SHOP-1234: make parseHeaderV2 in src/net/http2.ts and CartView read-only by 2027-03-01, as on GitHub"
    log = new_log("old")
    log.start_turn(typed)
    log.tool("read", {"file_path": "src/net/http2.ts"}, "1: export function parseHeaderV2(line) {")
    log.tool("edit", {"file_path": "ui/CartView.vue"}, "updated")
    log.end_turn("Done.")
    assert typed in say(new_log("new"), "continue")


def test_a_first_message_about_something_else_gets_no_prose(new_log, say):
    work(new_log("old"))
    _, *lines = say(new_log("new"), "Rename the module").split("\n")
    assert lines[:2] == ["Changed: pay/client.py", "Failing: pytest tests/test_pay.py (exit 1)"]
    assert len(lines) == 3 and lines[2].startswith("More: ")
    assert GOAL in say(new_log("other"), "Where were we?")
