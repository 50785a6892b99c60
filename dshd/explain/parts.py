"""What a request's context is made of, counted on from the request before. No I/O."""

from collections import Counter
from collections.abc import Sequence

from dshd.explain.messages import PARTS
from dshd.scalpel.plan import Plan
from dshd.sessions.content import Content, calls_in, texts_of
from dshd.sessions.turns import Message


class Contents:
    def __init__(self) -> None:
        self.parts = dict.fromkeys(PARTS, 0)
        self.by_tool: Counter[str] = Counter()  # The results.
        self._counted = 0
        self._argument_shares: dict[Message, float] = {}  # Of what is not reasoning.

    def note_answer(self, message: Message, content: Content) -> None:
        text = sum(map(len, texts_of(content, "text")))
        arguments = sum(len(call.arguments) for call in calls_in(content))
        self._argument_shares[message] = arguments / max(1, text + arguments)

    def start_over(self) -> None:
        self.parts, self.by_tool, self._counted = dict.fromkeys(PARTS, 0), Counter(), 0

    def count(self, surface: Sequence[Message], end: int, plan: Plan) -> list[Message]:
        """Gives the messages that it had not counted yet."""
        added, self._counted = list(surface[self._counted : end]), end
        for message in added:
            tokens = plan.tokens_of(message)
            if message in plan.left_out or message.part == "prompt" or message.kind == "compact-checkpoint":
                self.parts["prompts"] += tokens  # What stands in for messages is sent as the user's.
            elif message.part == "tool":
                self.parts["results"] += tokens
                self.by_tool[message.kind] += tokens
            elif message.part == "answer":
                reasoning = round(message.tokens * message.reasoning_share)
                answer = round((message.tokens - reasoning) * (1 - self._argument_shares.get(message, 0)))
                self.parts["reasoning"] += reasoning
                self.parts["answers"] += answer
                self.parts["arguments"] += max(0, tokens - reasoning - answer)
            else:
                self.parts["system"] += tokens
        return added


def scaled(parts: dict[str, int], total: int) -> dict[str, int]:
    """So that the estimates add up to what the provider reported."""
    estimated, so_far, last_edge, result = max(1, sum(parts.values())), 0, 0, {}
    for name, tokens in parts.items():
        so_far += tokens
        edge = round(so_far * total / estimated)
        result[name], last_edge = edge - last_edge, edge
    return result
