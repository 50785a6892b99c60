"""Print the operations' requests and replies as TypeScript, with a namespace for each package."""

import json
from collections import defaultdict

from msgspec import inspect

import dshd.api.operations  # noqa: F401 - it imports every request.
from dshd.base.messages import Hook, Request

PLAIN = {
    inspect.BoolType: "boolean",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.StrType: "string",
    inspect.DateType: "string",
    inspect.NoneType: "null",
}
declared: defaultdict[str, dict[str, str]] = defaultdict(dict)


def spelt(kind: inspect.Type) -> str:
    match kind:
        case inspect.StructType():
            return declare(kind)
        case inspect.UnionType():
            return " | ".join(map(spelt, kind.types))
        case inspect.LiteralType():
            return " | ".join(map(json.dumps, kind.values))
        case inspect.ListType() | inspect.VarTupleType():
            return f"Array<{spelt(kind.item_type)}>"
        case inspect.TupleType():
            return f"[{', '.join(map(spelt, kind.item_types))}]"
        case inspect.DictType():
            return f"Record<string, {spelt(kind.value_type)}>"
    return PLAIN[type(kind)]


def declare(struct: inspect.StructType) -> str:
    """A field may be missing if a request has a default for it, or if a reply leaves its default out."""
    package, name = struct.cls.__module__.split(".")[1], struct.cls.__name__
    if name not in declared[package]:
        declared[package][name] = ""  # It may hold itself.
        may_lack = issubclass(struct.cls, Request) or struct.cls.__struct_config__.omit_defaults
        fields = (
            f"    {field.encode_name}{'?' * (may_lack and not field.required)}: {spelt(field.type)}\n"
            for field in struct.fields
        )
        declared[package][name] = f"  interface {name} {{\n{''.join(fields)}  }}\n"
    return f"{package}.{name}"


def requests(kind: type) -> list[type]:
    below = [found for other in kind.__subclasses__() if other is not Hook for found in requests(other)]
    return below or [kind]


def main() -> None:
    print("// Written by scripts/build-panel from each feature's messages.py.\nexport interface Operations {")
    for kind in sorted(requests(Request), key=lambda kind: kind.__struct_config__.tag):
        request, reply = (spelt(inspect.type_info(part)) for part in (kind, kind.reply_type()))
        print(f"  {kind.__struct_config__.tag}: {{ request: {request}; reply: {reply} }}")
    print("}")
    for package, interfaces in sorted(declared.items()):
        print(f"\nexport namespace {package} {{\n{''.join(text for _, text in sorted(interfaces.items()))}}}")


main()
