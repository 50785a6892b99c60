"""Which of the strange tokens that a user typed are names from the session's own files. Texts come through `read`."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from dshd.continuity.strangers import is_name_in
from dshd.scalpel.wording import arguments_text
from dshd.sessions.calls import Call
from dshd.sessions.content import Content, calls_in, text_of
from dshd.sessions.session import Session
from dshd.sessions.tools import is_shell, tool_named
from dshd.sessions.turns import Message
from dshd.shell.checks import is_only_a_look

Read = Callable[[Collection[Message]], dict[Message, Content]]

MESSAGES_READ = 400  # The latest.
HOLDS_SECRETS = re.compile(r"\.env\b|secret|credential|passw|\.pem\b|netrc|pgpass|\bdshd\b", re.IGNORECASE)


@dataclass
class _Searched:
    names: set[str] = field(default_factory=set)
    through_seq: dict[str, int] = field(default_factory=dict)  # For each token that was not found.


_searched: WeakKeyDictionary[Session, _Searched] = WeakKeyDictionary()


def without_names(tokens: set[str], session: Session, read: Read) -> set[str]:
    """It is asked at the end of every turn, so no text is searched twice for one token."""
    searched, last_seq = _searched.setdefault(session, _Searched()), session.last_seq
    if waiting := tokens - searched.names:
        since = min(searched.through_seq.get(token, -1) for token in waiting)
        messages = [m for turn in list(session.turns.values()) for m in turn.messages if m.seq > since]
        deeds = [deed for message in messages if message.part == "tool" for deed in message.deeds if not deed.failed]
        paths = "/".join(
            path
            for deed in deeds
            for path in (*deed.changed, deed.subject if tool_named(deed.kind).shows_whole_file else "")
        )
        files = set(re.split(r"[\\/.]", paths))
        code = "\n".join(_code_in(messages, deeds, read))
        searched.names.update(token for token in waiting if token in files or is_name_in(code, token))
        searched.through_seq.update(dict.fromkeys(waiting, last_seq))
    return tokens - searched.names


def _code_in(messages: list[Message], deeds: list[Message], read: Read) -> Iterator[str]:
    """What was viewed, found or written. The output of a command may only repeat a password."""
    views = [deed for deed in deeds if not is_shell(deed.kind) or is_only_a_look(deed.kind, deed.subject)]
    views = [view for view in views if not HOLDS_SECRETS.search(view.subject)]
    steps = [message for message in messages if message.calls_tools]
    for message, content in read(sorted(views + steps, key=lambda m: m.seq)[-MESSAGES_READ:]).items():
        if message.part == "tool":
            yield text_of(content)
        for block in calls_in(content):
            call = Call.of(block)
            if call.changes_files and not HOLDS_SECRETS.search(call.subject):
                yield arguments_text(block.arguments)
