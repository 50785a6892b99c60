"""Which tool calls a user's rule is about. The decision graph and the reuse rules share this."""

from dataclasses import dataclass

from dshd.base import codec
from dshd.base.codec import Json
from dshd.base.language import tr
from dshd.base.patterns import Pattern
from dshd.base.userfile import ContentError
from dshd.sessions.tools import PATH_ARGUMENTS


def as_text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else codec.dumps(value).decode()


@dataclass(frozen=True)
class ArgumentTest:
    name: str
    equals: str | None = None
    contains: str | None = None
    pattern: Pattern | None = None

    @classmethod
    def parse(cls, name: str, wanted: object) -> "ArgumentTest":
        match wanted:
            case {"$re": str(source), **rest} if not rest:
                return cls(name, pattern=Pattern.compile(source))
            case {"$has": str(part), **rest} if not rest:
                return cls(name, contains=part)
            case dict() if any(key.startswith("$") for key in wanted):
                raise ContentError(
                    tr(
                        "unknown operator in {as_text}; use a plain value, or $re or $has with text",
                        as_text=as_text(wanted),
                    )
                )
        return cls(name, equals=as_text(wanted))

    def holds(self, arguments: Json) -> bool:
        """A path also matches as it is written with forward slashes, so that one rule serves every system."""
        actual = as_text(arguments.get(self.name))
        return self._fits(actual) or (
            self.name in PATH_ARGUMENTS and "\\" in actual and self._fits(actual.replace("\\", "/"))
        )

    def _fits(self, actual: str) -> bool:
        if self.pattern:
            return self.pattern.search(actual)
        return actual == self.equals if self.contains is None else self.contains in actual


@dataclass(frozen=True)
class CallMatch:
    tool: Pattern | None
    arguments: tuple[ArgumentTest, ...]

    @classmethod
    def parse(cls, tool: str | None, arguments: Json) -> "CallMatch":
        tests = tuple(ArgumentTest.parse(name, wanted) for name, wanted in arguments.items())
        return cls(Pattern.compile(tool) if tool else None, tests)

    def holds(self, tool: str, arguments: Json) -> bool:
        """A pattern that runs out of time does not match."""
        try:
            named = self.tool is None or self.tool.matches_whole(tool)
            return named and all(test.holds(arguments) for test in self.arguments)
        except TimeoutError:
            return False
