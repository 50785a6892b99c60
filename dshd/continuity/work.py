"""Where a session's work stands, derived from its turns. No I/O: texts come through `read`."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

import msgspec

from dshd.base.ranges import Ranges
from dshd.base.text import clip
from dshd.continuity.intent import classify
from dshd.continuity.secrets import outline, redact
from dshd.platform.spelling import from_workspace, identity
from dshd.router.calls import LEADING_CD, SEARCH_COMMAND, SHELLS, VIEW_COMMAND, in_posix_terms
from dshd.router.memory import OUTPUTS_FOLDER
from dshd.sessions.session import Session
from dshd.sessions.turns import Message, Turn

Reader = Callable[[Message], str]

TEXT_CHARS = 400
READ_CHARS = 20_000
MAX_FILES = 30
PROMPTS_SEARCHED = 30  # From each end of the session.
COMMANDS_SEARCHED = 10
MIN_REQUEST_BYTES = 24  # "yes, do it" names no work. In bytes, so that a short Chinese sentence counts.
# Code and tables; then the marks around what is left.
ASIDES = re.compile(r"```.*?(?:```|\Z)|^[ \t]*\|[^\n]*", re.DOTALL | re.MULTILINE)
MARKS = re.compile(r"^[ \t]*[-*>] |\*\*|`|\[(?=[^\]\n]{1,200}\]\()|\]\([^)\s]{1,500}\)", re.MULTILINE)
SETTINGS = re.compile(r"""^(?:\$[\w:]+ *= *(?:'[^']*'|"[^"]*"|\$?\w+) *[;\n]\s*)+""")  # How a PowerShell script opens.
HEADING = re.compile(r"^#{1,6} +(.*[^\s:：.。])[:：.。 ]*$", re.MULTILINE)
LEAD_IN = re.compile(r"\A(?:\s*[^\n]{0,50}\bfollowing\b[^\n]{0,30}:[ \t]*\n)+(?=\s*\S)")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
SMALL_TALK = re.compile(
    r"\W*(?:hi|hey|hello|thanks|thank you|ok|okay|yes|no|test|你好|谢谢|好的?|嗯|在吗)?\W*", re.IGNORECASE
)


class Work(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    session_id: str
    time_ms: int
    goal: str
    latest: str  # The latest request, where it is not the goal itself.
    changed: list[str]  # Most recent first, as are the files read.
    read: list[str]
    todos: list[str]
    failing: str
    stopped: str
    finished: bool


def kept_turns(session: Session, dropped: Ranges) -> list[Turn]:
    return [turn for turn in session.turns.values() if turn.number not in dropped and turn.messages]


def prompts_of(turns: list[Turn]) -> list[Message]:
    return list(dict.fromkeys(message for turn in turns for message in turn.asked if message.kind == "user"))


def prose_of(text: str) -> str:
    """Without code blocks, markup and secrets."""
    return HEADING.sub(r"\1.", redact(MARKS.sub("", ASIDES.sub("", text[:READ_CHARS]))))


def derive(session: Session, dropped: Ranges, read: Reader) -> Work | None:
    """None for a session in which nothing happened, so that it does not hide the one before it."""
    turns = kept_turns(session, dropped)
    results = [message for turn in reversed(turns) for message in reversed(turn.messages) if message.part == "tool"]
    prompts = prompts_of(turns)
    goal, latest = _request(prompts, read), _request(prompts[::-1], read)
    done = [result for result in results if not result.failed]
    changed = _files((path for result in done for path in result.changed), session.header.cwd)
    viewed = _files((result.subject for result in done if result.kind == "read"), session.header.cwd)
    if not (goal or changed):
        return None
    return Work(
        session_id=session.header.id,
        time_ms=turns[-1].messages[-1].time_ms,
        goal=goal,
        latest="" if latest == goal else latest,
        changed=list(changed.values()),
        read=[path for file, path in viewed.items() if file not in changed],
        todos=[
            clip(redact(todo), TEXT_CHARS)
            for todo in next((t.todos for t in reversed(turns) if t.todos is not None), ())
        ],
        failing=_failing(results),
        stopped=_last_words(turns, read),
        finished=turns[-1].ending == "completed",
    )


def _request(prompts: list[Message], read: Reader) -> str:
    """The first of these that says what to do; failing that, the first that says anything."""
    fallback = ""
    for message in prompts[:PROMPTS_SEARCHED]:
        text = clip(LEAD_IN.sub("", prose_of(read(message))), TEXT_CHARS)
        if classify(text) == "state" or SMALL_TALK.fullmatch(text):
            continue
        if len(text.encode(errors="replace")) >= MIN_REQUEST_BYTES:
            return text
        fallback = fallback or text
    return fallback


def _files(paths: Iterable[str], cwd: str | None) -> dict[str, str]:
    """Each file once, however it was spelt, with its first spelling here."""
    named: dict[str, str] = {}
    for path in paths:
        if path and len(named) < MAX_FILES and not OUTPUTS_FOLDER.search(path):
            named.setdefault(identity(cwd, path), from_workspace(cwd, path))
    return named


def _failing(results: list[Message]) -> str:
    """The latest command that failed and has not passed since. A search that finds nothing has not failed."""
    passed = set()
    for result in islice((result for result in results if result.kind in SHELLS), COMMANDS_SEARCHED):
        shape = outline(LEADING_CD.sub("", SETTINGS.sub("", result.subject)))
        command = LEADING_CD.sub("", in_posix_terms(result.kind, result.subject))
        if not result.status:
            passed.add(shape)
        elif shape not in passed and not (SEARCH_COMMAND.match(command) or VIEW_COMMAND.match(command)):
            return f"{shape} ({'exit ' * isinstance(result.status, int)}{result.status})"
    return ""


def _last_words(turns: list[Turn], read: Reader) -> str:
    """An answer opens with its outcome and closes with what comes next, so this gives both, a line each."""
    for turn in reversed(turns[-PROMPTS_SEARCHED:]):
        if turn.answer and classify(turn.prompt) != "state":
            text = read(turn.answer)
            prose = prose_of(text if len(text) <= READ_CHARS else f"{text[:2000]}\n{text[2001 - READ_CHARS :]}")
            sentences = [part for part in SENTENCE_END.split(prose) if any(map(str.isalnum, part))]
            if sentences:
                last = " ".join(sentences.pop().split())
                opening = clip(" ".join(sentences), TEXT_CHARS)
                return f"{opening}\n{last[-TEXT_CHARS:]}" if opening else last[-TEXT_CHARS:]
    return ""
