"""Keep credentials out of what reaches another session. No I/O.

A secret is known by its place (a URL, a header, an assignment), by its shape, or by the words around it.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial
from itertools import pairwise

from dshd.base.keys import CAPITAL_PREFIX, HIDDEN, PREFIX

Span = tuple[int, int]
# Those that name the Chinese characters take long to compile, so they are kept as text until they are needed.
_pattern = cache(partial(re.compile, flags=re.IGNORECASE | re.ASCII))

PASSWORD = r"(?:pass(?:w(?:or)?d|phrase|code)s?|(?<![a-z])(?:pwd?|pin|otp)(?![a-z])|密码|口令|验证码)"
OTHER_KEY = "".join(f"(?<!{kind} )" for kind in ("primary", "foreign", "unique", "sort", "cache", "dict", "public"))
KEY = rf"(?:secret|credentials?|(?<![a-z])creds|token|(?:api|(?<![a-z]){OTHER_KEY})key|[密秘私]钥|令牌|凭[证据]|授权码)"
NAME = rf"(?:{PASSWORD}|{KEY}|key|(?<![a-z])(?:pass|auth|sk)(?![a-z])|authorization)"
SECRET_NAME = _pattern(rf"{NAME}|cookie")
CHINESE = r"\u2e80-\u9fff\uff00-\uffef"
QUOTED = r"""(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|[“「‘][^”」’\n]{1,200}[”」’])"""
BARE = rf"[^\s{CHINESE}]+"
VALUE = rf"({QUOTED}|{BARE})"
SCHEME = r"(?:bearer|basic|token|digest|apikey|api-key|key|bot|oauth|ntlm|negotiate|ssws) +"

# In each, the group is the secret. The first are sure enough to be looked for in code and output too.
SURE_PLACES = (
    r"(-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]*-----|\Z))",
    r"\b(?:bearer|basic) +(?=[a-z]*[^a-z\s.,])([\w.~+/=-]{8,})",
    r"://[^\s/:@]{0,100}:(?!\d+/)(\S{1,200})@(?=[\w\[])",
    rf"\b({PREFIX}[\w-]{{12,}})",
    rf"\b((?-i:{CAPITAL_PREFIX})[\w.-]{{12,}})",
    rf"(?m)(?:^|(?<=\s))(?-i:[A-Z\d_]*(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD)?|PWD)(?:_[A-Z]+)?)=(?!\$|[\"']\$){VALUE}",
    rf"""(?:{PASSWORD}|secret|token|(?:api|access|secret)[_-]?key)["']?"""
    r""" {0,3}[:=] {0,3}["']([^\s"'$<{]{6,200})["']""",
)
PLACES = (
    *SURE_PLACES,
    rf"""authorization["']? ?[:=：] *["']?(?:{SCHEME}|[\w-]+ +(?=\S*[\d=]))?([^\s"'{CHINESE}]+)""",
    r"""cookie["']? ?[:=：] *["']?([^\n"']*=[^\s"']+)""",
    rf"""{NAME}(?:[_-]\w{{1,20}})?["']? {{0,3}}(?:=>|:=|[:=：](?![:=]))\s*(?:{SCHEME})?{VALUE}""",
    rf"(?:(?<!\S)--?[\w-]{{0,30}}{NAME}|ConvertTo-SecureString(?: -String)?) (?!-){VALUE}",
    rf"(?:\bsshpass -p ?|\b(?:mysql\w*|mariadb)\b[^\n]{{0,80}} -p|\bredis-cli\b[^\n]{{0,80}} -a ){VALUE}",
    rf"\b(?:login|mongo\w*|sqlcmd)\b[^\n]{{0,80}} -p {VALUE}",
    rf"(?<!\S)(?:-u|--user)[ =]?[^\s:]{{1,80}}:{VALUE}",
    r"://([\w.-]{12,200})@",
    r"(?<![\w/:])[\w.-]{1,60}:(?!//)(\S{3,100})@(?:tcp\(|[\w.-]{1,100}[:/])",
    r"""[?&;]\w{0,30}(?:sig|sign|signature|code|ticket|session|sid)=([^\s&"']{6,})""",
    # Whoever has a webhook's address can post to it.
    rf"""https?://(?=\S{{0,80}}(?:hook|/robot/|/bot\d))[^\s/]+/(?=\S*\d)([^\s"'<>){CHINESE}]{{12,}})""",
    rf"passphrase(?: for \S+)? (?:is|was|to):? ([^\n,;.{CHINESE}]+)",
)

# A password can be any word, so whatever it is said to be goes, unless that describes it.
SAID_TO_BE = (
    rf"(?:{PASSWORD}|(?:api|access|secret|auth|license|admin)[ _-]?(?:key|token)|[密秘]钥|令牌|secret)"
    r"(?:(?: (?:for|of|on)(?: [\w.@'-]+){1,4}?)?(?:'s| is| was| will be| should be| to)"
    r"(?: now| just| still| set to)?:? "
    rf"| ?[都就也还]?(?:[改换设置]{{1,2}}[为成]|[为是用填叫]) ?[:：]? ?|(?<=[码令钥]) ?){VALUE}"
)
NAMED_BEFORE = (
    rf"\b(?:with|using|and) (?:the )?password {VALUE}"
    rf"|(?<![^\s{CHINESE}]){VALUE} (?:as|is) (?:the|my|our|its)(?: \w+)? {PASSWORD}"
)
DESCRIPTION = _pattern(
    r"(?:\w+(?:ed|ing|ly|ble|ive|ful)|\w{1,3}|the|that|this|what|which|where|here|there|their|your|also|still|never"
    r"|always|already|wrong|incorrect|correct|invalid|valid|empty|blank|null|none|weak|strong|short|long|same|plain"
    r"|optional|sent|kept|read|shown|hidden|written|from|with|only|just|reset|field|fields|login|hash|policy|input"
    r"|bcrypt|argon2\w*|make|work|access|sign|check|match|fine|good|gone|unset|public|private|secret|auth\w*)"
)
NOT_A_VERB = "".join(rf"(?<!\b{what} )" for what in ("tests", "checks", "specs", "build", "ci", "them", "it", "all"))
# Within reach of these words, whatever does not read as a word, a name or a number goes.
CONTEXT = _pattern(
    rf"(?:{PASSWORD}|{KEY}|\b(?:{NOT_A_VERB}pass|sk|log ?in|sign ?in|log ?on|auth(?:enticate)?)\b"
    r"|账号|帐号|账户|用户名|登[录陆])(?![a-z_(])"
)
BEFORE_CHARS, AFTER_CHARS = 40, 80
SENTENCE_END = re.compile(r"[.!?] +(?=[A-Z][a-z]+ )|[。！？]|\n\s*\n")
WORD = re.compile(rf"[^\s{CHINESE}“”‘’\"'`()\[\]<>,;]+")
ODD = re.compile(r"(?=.{6})(?:(?=.*\d)(?=.*[A-Za-z])|(?=.*\w[!@#$%^&*+][\w!])|\d+$)")
TERM = _pattern(
    r"(?:sha|md|hs|rs|es|aes|rsa|ed|x|base|utf|u?int|float|argon|pbkdf|oauth|ipv|https?|tls|py|python|node|rfc|iso|cve"
    r"|gpt|win|v)[-_v]?[\d.-]+[a-z]{0,3}|[\d.]+[a-z-]{1,8}|\d{4}-\d\d-\d\d\S*|[\w.+-]+@[\w-]+\.[a-z.]+|\w+://.*"
    r"|(?:[\w.~-]*[\\/])*[\w.-]+\.[a-z]{1,5}(?::\d+)*|[.~]*/[\w./-]*|[\w.-]+:\d{2,5}(?:/.*)?|(?-i:TS\d+)"
)
RUN = re.compile(r"[\w+/=-]{20,}", re.ASCII)
SOLID = re.compile(r"(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20,}", re.IGNORECASE)
ENDING = ".,;:)"
MIN_KNOWN_CHARS = 5


def secrets_in(text: str) -> set[str]:
    """To be looked for elsewhere, as an answer or an error may repeat one with no word to say what it is."""
    found = (text[start:end].strip("\"'`“”「」‘’") for start, end in _spans(text))
    return {value for value in found if len(value) >= MIN_KNOWN_CHARS and not DESCRIPTION.fullmatch(value)}


def redact(text: str, known: Collection[str] = ()) -> str:
    return _hidden(text, known, _spans(text))


def hide_keys(code: str, known: Collection[str]) -> str:
    """In code and output, where guessing would hide what was asked for."""
    return _hidden(
        code, known, (_span_of(found) for pattern in map(_pattern, SURE_PLACES) for found in pattern.finditer(code))
    )


def _hidden(text: str, known: Collection[str], more: Iterable[Span]) -> str:
    repeated = (found.span() for value in known if value in text for found in _repeats(value, text))
    parts, at = [], 0
    for start, end in sorted([*more, *repeated]):
        if start >= at:
            parts += [text[at:start], HIDDEN]
        at = max(at, end)
    return "".join([*parts, text[at:]])


def _repeats(value: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(rf"(?<![A-Za-z]){re.escape(value)}(?![A-Za-z])", text)


def _spans(text: str) -> Iterator[Span]:
    for pattern in map(_pattern, PLACES):
        yield from (_span_of(found) for found in pattern.finditer(text) if found[1] not in (HIDDEN, "…"))
    for pattern in map(_pattern, (SAID_TO_BE, NAMED_BEFORE)):
        for found in pattern.finditer(text):
            span = _span_of(found)
            value = text[slice(*span)]
            if not (DESCRIPTION.fullmatch(value.rstrip("?!")) or TERM.fullmatch(value)):
                yield span
    for found in CONTEXT.finditer(text):
        yield from _odd_words_near(text, *found.span())
    yield from (found.span() for found in RUN.finditer(text) if _is_random(found[0]))


def _span_of(found: re.Match[str]) -> Span:
    group = found.lastindex or 1
    return found.start(group), found.start(group) + len(found[group].rstrip(ENDING) or found[group])


def _odd_words_near(text: str, start: int, end: int) -> Iterator[Span]:
    first = max(0, start - BEFORE_CHARS)
    first = max((found.end() for found in SENTENCE_END.finditer(text, first, start)), default=first)
    found = SENTENCE_END.search(text, end, end + AFTER_CHARS)
    last = found.start() if found else end + AFTER_CHARS
    for word in WORD.finditer(text, max(0, first - BEFORE_CHARS), last + 5 * AFTER_CHARS):
        value = word[0].rstrip(ENDING + "?")
        if first < word.end() and word.start() < last and ODD.match(value) and not TERM.fullmatch(value.rstrip("!")):
            yield word.start(), word.start() + len(value)


def _is_random(run: str) -> bool:
    """Names and paths change between digits, capitals and small letters far less often than keys do."""
    if any(len(re.findall(r"\d+", solid)) > 1 or len(solid) >= 32 for solid in SOLID.findall(run)):
        return True
    kinds = [(character.isdigit(), character.isupper()) for character in run if character.isalnum()]
    return len(set(kinds)) == 3 and 2 * sum(left != right for left, right in pairwise(kinds)) > len(kinds)
