"""Keep credentials out of what is carried into another session. No I/O."""

import re

HIDDEN = "…"
SECRET_NAME = (
    r"(?:key|token|secret|passw(?:or)?d|(?<![a-z])pass(?![a-z])|passphrase|pwd|credentials?|authorization|cookie"
    r"|密码|密钥|口令|令牌)"
)
VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s,;，。；]+)"""
# In each, the first group stays and the rest of the match goes.
SECRETS = tuple(
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*-----|$)",
        r"(\b(?:bearer|basic) )(?=[a-z]*[^a-z\s])[\w.~+/=-]{8,}",
        rf"""({SECRET_NAME}(?:_\w{{1,20}})?["']? ?[:=：]\s*|--[\w-]{{0,30}}{SECRET_NAME} ){VALUE}""",
        rf"((?<!\S)-\w{{0,20}}(?:Password|ApiKey|Token|Secret) |ConvertTo-SecureString (?:-String )?){VALUE}",
        rf"((?:password is\b|密码是|密钥是)[:：]?\s*|\bsshpass -p ?|\bmysql\b[^\n]{{0,80}} -p){VALUE}",
        r"(://)[^\s/@]{1,200}(?=@)",
        rf"((?:-u|--user) )\S+:{VALUE}",
        r"()\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[abprs]|hf|npm)[-_][\w-]{12,}",
        r"()\b(?:AKIA|ASIA|AIza|eyJ)[\w.-]{14,}",
        r"()(?<![\w/.-])(?=[a-z]{0,60}\d)(?=\d{0,60}[a-z])[a-z\d+]{24,}={0,2}",
    )
)

WORD = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^\s"';|&]|(?<=>)&)+|[;|&]+""")
FLAG = re.compile(r"--[a-z][\w-]*|-[b-oq-tv-z][a-z]{1,5}(?![^=])|-[A-Za-z]")  # `-phunter` is a flag and its value.
PATH = re.compile(r"(?:[A-Za-z]:(?=\\))?[\w.~*/\\-]*(?:[/\\][\w.*-]*|\.(?:[a-z]{1,5}|ps1|\w+proj))(?:::[\w:\[\]-]+)?")
NAME = re.compile(r"[\w./][\w.:/\\-]{0,60}")
CMDLET = re.compile(r"[A-Z][A-Za-z]+-[A-Z]\w+")
PARAMETER = re.compile(r"-[A-Z][A-Za-z]+")
SUBCOMMAND = re.compile(r"[a-z]+(?:[:-][a-z]+)*")
SELECTOR_FLAGS = frozenset({"-k", "-m", "-run", "--filter", "--test"})
TEST_RUNNER = re.compile(r"test|python|tox")
PRINTERS = frozenset({"echo", "printf", "write-host", "write-output", "convertto-securestring"})
MAX_SUBCOMMANDS = 2


def redact(text: str) -> str:
    for pattern in SECRETS:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text


def outline(command: str) -> str:
    """A command's programs, subcommands, flag names and paths.

    A password can be any word, so this lists what may stay instead of what has to go.
    """
    shown: list[str] = []
    current: list[str] = []
    for word in WORD.findall(command.strip().partition("\n")[0]):
        if word[0] in ";|&":
            shown, current = [*shown, word], []
        elif current or "=" not in word:  # Before the program, `NAME=value` sets a variable.
            shown.append(_safe_part(word, current))
            current.append(word)
    return redact(re.sub(f"{HIDDEN}(?: {HIDDEN})+", HIDDEN, " ".join(shown)))


def _safe_part(word: str, before: list[str]) -> str:
    if not before or (before[-1] in SELECTOR_FLAGS and TEST_RUNNER.search(" ".join(before[:3]))):
        return word if NAME.fullmatch(word) else HIDDEN
    if CMDLET.fullmatch(before[0]) and PARAMETER.fullmatch(word):
        return word
    if flag := FLAG.match(word):
        return word if flag[0] == word or word in SELECTOR_FLAGS else flag[0] + HIDDEN
    if (
        before[0].lower() in PRINTERS
        or before[-1] in ("-p", "-a", "-u", "-k", "-P")
        or re.search(SECRET_NAME, before[-1], re.IGNORECASE)
    ):
        return HIDDEN
    is_script = bool(re.search(r"[/\\]", before[0]) or CMDLET.fullmatch(before[0]))
    is_subcommand = len(before) <= MAX_SUBCOMMANDS and not before[-1].startswith("-") and not is_script
    return word if word == "2>&1" or PATH.fullmatch(word) or (is_subcommand and SUBCOMMAND.fullmatch(word)) else HIDDEN
