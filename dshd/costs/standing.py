"""How large each part of a session's standing context is, how often it was called, and what it cost. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from dshd.base.codec import Json
from dshd.base.money import MONEY_DIGITS
from dshd.base.tokens import estimate
from dshd.costs.prices import Pricer
from dshd.index.spending import SLOT_MS, price_step
from dshd.scalpel.messages import StandingRow
from dshd.sessions.billing import Billed
from dshd.sessions.calls import Result
from dshd.sessions.session import News, Reader, Session
from dshd.sessions.standing import Piece, StandingPart, parts_used_by, pieces_of_schemas, pieces_of_text
from dshd.sessions.turns import Message, Said
from dshd.sessions.usage import Model

Sizes = dict[StandingPart, float]
PriceGroup = tuple[Model, int, int]  # With the slot of time and the step of size.
Carried = dict[tuple[PriceGroup, StandingPart], tuple[float, float]]  # The tokens sent, and the hits among them.


class StandingSpan:
    """Requests that carried the same standing context."""

    def __init__(self, sizes: Sizes) -> None:
        self.sizes, self.tokens = sizes, sum(sizes.values())
        self.requests: defaultdict[PriceGroup, int] = defaultdict(int)
        self.hit_shares: defaultdict[PriceGroup, float] = defaultdict(float)

    def hit_share(self, cache_read: int) -> float:
        """It opens the prompt, so the first hits are its own."""
        return min(1.0, cache_read / max(1.0, self.tokens))

    def add_to(self, carried: Carried) -> None:
        for group, requests in self.requests.items():
            for part, size in self.sizes.items():
                sent, hit = carried.get((group, part), (0.0, 0.0))
                carried[group, part] = sent + size * requests, hit + size * self.hit_shares[group]


class Standing(Reader):
    def __init__(self) -> None:
        self.calls: Counter[StandingPart] = Counter()
        self.span = StandingSpan({})
        self._carried: Carried = {}  # In the spans before that.
        self._shares: dict[Message, Sizes] = {}
        self._unsized: list[Message] = []
        self._message_sizes: Sizes = {}  # Of the other messages.
        self._replacements = 0
        self._schemas: list[Json] = []
        self._schema_shares: Sizes = {}
        self._sized_as: object = None
        self._inherited_seq = -1

    def take(self, session: Session, news: News) -> None:
        if isinstance(news, (Result, Said)):
            for part in parts_used_by(news):
                self.calls[part] += 1
        if isinstance(news, Said) and _is_standing(news.message, session):
            self._shares[news.message] = _shares_of_text(news.message.kind, news.text)
            self._unsized.append(news.message)
        elif isinstance(news, Billed) and news.purpose == "main" and not session.billing.replaced:
            self._on_request(session, news)

    def _on_request(self, session: Session, request: Billed) -> None:
        if self._inherited_seq != session.lineage.inherited_seq:  # All so far is the parent's to pay.
            self._inherited_seq, self._carried, self.span = (
                session.lineage.inherited_seq,
                {},
                StandingSpan(self.span.sizes),
            )
        state = (len(self._shares), session.replacements, session.schema_tokens, id(session.settings))
        if state != self._sized_as:
            # The provider has now counted them, so their sizes are final.
            self._message_sizes = self._sizes_of_messages(session)
            self._unsized, self._replacements, self._sized_as = [], session.replacements, state
            self.span.add_to(self._carried)
            self.span = StandingSpan(self.sizes(session))
        span, group = self.span, (request.model, request.time_ms // SLOT_MS, price_step(request.usage.prompt))
        span.requests[group] += 1
        span.hit_shares[group] += span.hit_share(request.usage.cache_read)

    def messages(self) -> list[Message]:
        return [message for message in self._shares if not message.compacted]

    def sizes(self, session: Session) -> Sizes:
        """In the next request."""
        if session.schemas != self._schemas:
            self._schemas, self._schema_shares = session.schemas, _shares_of(pieces_of_schemas(session.schemas))
        sizes = self._sizes_of_messages(session)
        _add(sizes, self._schema_shares, session.schema_tokens)
        if session.settings and session.settings.system:
            _add(sizes, _shares_of_text("", session.settings.system), estimate(session.settings.system))
        return sizes

    def _sizes_of_messages(self, session: Session) -> Sizes:
        """It counts on, unless DSH has rewritten the history."""
        is_rewritten = self._replacements != session.replacements
        sizes = {} if is_rewritten else dict(self._message_sizes)
        for message in self.messages() if is_rewritten else self._unsized:
            _add(sizes, self._shares[message], message.tokens)
        return sizes

    def rows(self, session: Session, pricer: Pricer) -> list[StandingRow]:
        """Largest first. One that was carried earlier and has gone has no tokens, but its cost."""
        tokens: defaultdict[StandingPart, float] = defaultdict(float)
        costs: defaultdict[StandingPart, float] = defaultdict(float)
        calls: Counter[StandingPart] = Counter()
        for part, size in self.sizes(session).items():
            tokens[part._replace(skill="")] += size
        for part, count in self.calls.items():
            calls[part._replace(skill="")] += count
        carried = dict(self._carried)
        self.span.add_to(carried)
        for ((model, slot, step), part), (sent, hit) in carried.items():
            rates = pricer.rates(model, slot * SLOT_MS, step + 1)
            if rates and self._inherited_seq == session.lineage.inherited_seq:
                costs[part._replace(skill="")] += sent * rates.write - hit * rates.cold
        rows = [
            StandingRow(
                kind=part.kind,
                name=part.name,
                tokens=round(tokens[part]),
                calls=calls[part],
                cost=round(costs[part], MONEY_DIGITS) if part in costs else None,
            )
            for part in tokens | costs
        ]
        return sorted(rows, key=lambda row: -row.tokens)


def _add(sizes: Sizes, shares: Sizes, tokens: int) -> None:
    for part, share in shares.items():
        sizes[part] = sizes.get(part, 0.0) + share * tokens


def _is_standing(message: Message, session: Session) -> bool:
    """A summary or a note is carried too, but it is about the work."""
    return message.part == "standing" and message.kind != "dshd" and message not in session.summaries[-1:]


@lru_cache(maxsize=16)
def _shares_of_text(kind: str, text: str) -> Sizes:
    return _shares_of(pieces_of_text(kind, text))


def _shares_of(pieces: Iterable[Piece]) -> Sizes:
    texts: defaultdict[StandingPart, list[str]] = defaultdict(list)
    for part, text in pieces:
        texts[part].append(text)
    if len(texts) == 1:
        return dict.fromkeys(texts, 1.0)
    tokens = {part: estimate("".join(own)) for part, own in texts.items()}
    total = max(1, sum(tokens.values()))
    return {part: size / total for part, size in tokens.items()}
