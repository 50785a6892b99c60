"""What the model reads in place of what is not sent, and the originals that those words name. No I/O.

A stub must never change while its rule holds, or the cache would break. So none gives a size, which pruning changes.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from dshd.base import codec
from dshd.base.ranges import Ranges
from dshd.base.text import clip, plural
from dshd.platform.spelling import from_workspace
from dshd.router.lines import MARK
from dshd.scalpel.items import Item
from dshd.sessions.content import Content, calls_in, text_of
from dshd.sessions.session import Session
from dshd.sessions.turns import Message, Turn

FILES_NAMED = 12
DIGEST_CHARS = 6000  # For all the answers of a range.
ANSWER_CHARS = (120, 600)


def stub(item: Item, original: str) -> str:
    """For arguments, JSON that no tool accepts: a model that copies it gets an error, and overwrites nothing."""
    what = f"{item.tool} {item.label}".strip()
    if item.kind == "attachment":
        return f"{MARK}: put away an attachment: {item.label}. {'File' if item.block else 'Full text'}: {original}]"
    if item.kind == "arguments":
        return codec.dumps({"dshd": f"{MARK}: put away the arguments of {what}. Full text: {original}]"}).decode()
    status = item.message.status
    worded = f"exit code {status}" if isinstance(status, int) else status
    ending = f" ({worded})" if status else ""
    return f"{MARK}: put away the result of {what}{ending}. Full text: {original}]"


def stand_in(line: str, summary: str, original: str) -> str:
    return f"{MARK}: {line} Full text: {original}]" + (f"\n{summary}" if summary else "")


def summary_line(turns: Ranges) -> str:
    return f"the user put this summary in place of {turns.for_model()}."


def overflow_line(turns: Ranges) -> str:
    return f"more of {turns.for_model()} is too long to repeat here."


def quoted(item: Item, text: str) -> str:
    what = f"{item.tool} {item.label}".strip()
    titles = {"prompt": "User", "answer": f"Arguments of {what}" if item.block else "Assistant"}
    return f"## {titles.get(item.message.part) or f'Result of {what}'}, turn {item.message.turn}\n{text}"


def comeback(parts: Iterable[str]) -> str:
    opening = f"{MARK}: the summary above was written without what follows. The user has since brought it back.]"
    return "\n\n".join([opening, *parts])


def work_line(steps: Sequence[Message], cwd: str | None) -> str:
    count, changed = sum(message.calls_tools for message in steps), _changed_by(steps, cwd)
    outcome = f"changed {changed}" if changed else "no call named a file that it changed"
    return f"left out {plural(count, 'step')} of this turn's work; {outcome}."


def _changed_by(messages: Iterable[Message], cwd: str | None) -> str:
    deeds = (deed for message in messages for deed in message.deeds if not deed.failed)
    paths = list(dict.fromkeys(from_workspace(cwd, path) for deed in deeds for path in deed.changed))
    return ", ".join(paths[:FILES_NAMED]) + (
        f" and {len(paths) - FILES_NAMED} more" if len(paths) > FILES_NAMED else ""
    )


def digest(turns: Sequence[Turn], cwd: str | None, read: Callable[[Message], str]) -> str:
    """What was asked, changed and answered, in the log's own words."""
    room = min(max(DIGEST_CHARS // max(1, len(turns)), ANSWER_CHARS[0]), ANSWER_CHARS[1])
    lines = []
    for turn in turns:
        answer = clip(read(turn.answer), room) if turn.answer and turn.has_answer else f"(none: {turn.ending})"
        changed = _changed_by(turn.messages, cwd)
        lines += [f"Turn {turn.number} asked: {turn.prompt}", *([f"  Changed: {changed}"] if changed else [])]
        lines.append(f"  Answer: {answer}")
    return "\n".join(lines)


def summary_request(session: Session, turns: Ranges) -> str:
    """The model knows no turn numbers, so each stretch is named by the messages at its ends."""
    stretches = []
    for first, last in turns:
        following = next((turn for number, turn in session.turns.items() if number > last and turn.prompt), None)
        end = f'up to, but not including, the user message "{following.prompt}"' if following else "to the end"
        stretches.append(f'- from the user message "{session.turns[first].prompt}" {end}')
    return "\n".join(
        [
            "Summarise this part of our conversation, and nothing else:",
            *stretches,
            "Your summary will take its place in your context. Keep what later work could need: what was asked, what "
            "was found or decided and why, the files changed, what failed, and what is left open. Give names, paths "
            "and figures exactly. Be brief, use the user's language, call no tool, and reply with the summary alone.",
        ]
    )


def arguments_text(raw: str) -> str:
    """Each value as it is, on lines of its own, so that it can be read and searched like a file."""
    with suppress(ValueError, AttributeError):
        texts = {name: v if isinstance(v, str) else codec.dumps(v).decode() for name, v in codec.loads(raw).items()}
        return "\n".join(f"{name}:\n{text}" if "\n" in text else f"{name}: {text}" for name, text in texts.items())
    return raw


def transcript(messages: Iterable[tuple[Message, Content]]) -> str:
    """Of each message's content, all but the reasoning."""
    parts = []
    for message, content in messages:
        title = {"prompt": "User", "answer": "Assistant"}.get(message.part) or f"Result of {message.kind}"
        parts += [f"## {title}, turn {message.turn}\n{text}" for text in [text_of(content)] if text]
        parts += [f"## Call of {call.tool}\n{arguments_text(call.arguments)}" for call in calls_in(content)]
    return "\n\n".join(parts) + "\n"
