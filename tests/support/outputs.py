"""Made-up tool output in the formats of real tools. Each generator is seeded, so it always gives the same text."""

import json
import random

VERBS = ["parse", "render", "reject", "merge", "sort", "cache", "stream", "lock", "count", "trace", "split", "route"]
NOUNS = [
    "book",
    "loan",
    "shelf",
    "fine",
    "member",
    "branch",
    "title",
    "hold",
    "copy",
    "card",
    "desk",
    "author",
    "error",
]


def names(count, gap="_", seed=0):
    triples = [(verb, one, other) for verb in VERBS for one in NOUNS for other in NOUNS]
    return [gap.join(words) for words in random.Random(seed).sample(triples, count)]


def lines(template, count=200, seed=0):
    """`template` may use n, name, words, pkg, version, ms, percent, time, hex and x, a number between 0 and 1."""
    rng = random.Random(seed)
    return [
        template.format(
            n=n,
            name=name,
            words=name.replace("_", " "),
            pkg=name.replace("_", "-"),
            version=f"{rng.randrange(9)}.{rng.randrange(20)}.{rng.randrange(9)}",
            ms=rng.randrange(8, 30),
            percent=n * 100 // count,
            time=f"10:{n * 5 // 60 % 60:02}:{n * 5 % 60:02}",
            hex=f"{rng.getrandbits(48):012x}",
            x=round(rng.random(), 4),
        )
        for n, name in enumerate(names(count, seed=seed), 1)
    ]


def around(template, middle, count=200, *, before=(), after=()):
    """Many lines of one form, with something else in the middle of them."""
    many = lines(template, count)
    return "\n".join([*before, *many[: count // 2], *[middle] * bool(middle), *many[count // 2 :], *after, ""])


def git_log(count):
    entry = "commit {hex}{hex}{hex}0000\nAuthor: A <a@example.com>\nDate:   Tue Mar 3 {time} 2026\n\n    Make {words}\n"
    return "\n".join(lines(entry, count))


def eslint(files, error_in):
    warnings = "\n".join(lines("  {n}:5  warning  '{name}' is never used  no-unused-vars", 16))
    error = "\n  97:7  error    'late' is not defined  no-undef"
    blocks = [
        f"/app/src/{name}.js\n{warnings.replace('never', name)}{error * (n == error_in)}\n"
        for n, name in enumerate(names(files))
    ]
    return "\n".join([*blocks, "✖ many problems", "[exit code: 1]"])


def rustc(count):
    warning = (
        "warning: unused variable: `{name}`\n  --> src/{name}.rs:{n}:9\n   |\n{n} |     let {name} = 1;\n"
        "   |         ^^^ help: call it `_{name}`\n   |\n   = note: on by default\n"
    )
    error = (
        "error[E0382]: borrow of moved value\n  --> src/desk.rs:7:3\n   |\n" + "   | ...\n" * 40 + "help: clone it\n"
    )
    return around(warning, error, count, after=["error: could not compile", "[exit code: 101]"])


def json_list(count, indent=2):
    rows = [{"id": f"id_{n:04}", "name": name, "price": n * 7 % 90, "tags": []} for n, name in enumerate(names(count))]
    return json.dumps({"total": count, "data": rows}, indent=indent)
