"""Cut each corpus session short, and check its note against what it really did next.

What happened next is read from the calls' arguments by plain patterns, with none of dshd's own code.
"""

import json
import re
from collections import Counter
from itertools import pairwise
from pathlib import PurePosixPath

from dshd.base.tokens import estimate
from tests.support.agent import InProcess
from tests.support.host import read_records
from tests.support.logs import Log
from tests.support.needs import shared

CUTS = 4
NEXT_CALLS = 30
FILE = re.compile(r"[\w-]+(?:\.[\w-]+)*\.(?:py|go|tsx?|m?js|json|md|mdx|ya?ml|toml|rs|sql|css|html|sh|cfg|rst)\b")
CHECK = re.compile(
    r"\b(?:pytest|runtests\.py|unittest|vitest|tsc|tsgo|biome|golangci-lint|go (?:test|build|vet)"
    r"|(?:npm|bun|mise)(?: run)? (?:test|lint|check|build|typecheck|fmt))\b"
)


def what_is_named(events, pattern):
    """In paths, patch headers and the first lines of commands; not in the text that a call writes."""
    calls = [json.loads(event["data"]["arguments"]) for event in events if event["type"] == "tool/call"]
    places = [[call.get("file_path"), call.get("path"), str(call.get("command")).split("\n")[0]] for call in calls]
    places += [re.findall(r"^\*\*\* .*", str(call.get("input")), re.MULTILINE) for call in calls]
    return set(pattern.findall("\n".join(str(place) for row in places for place in row)))


def workspace(events):
    """The corpus's headers have a made-up one. This is the deepest folder that holds most of the paths used."""
    text = "\n".join(event["data"]["arguments"] for event in events if event["type"] == "tool/call")
    paths = re.findall(r'(?:"file_path": ?"|File: |\bcd )(/[\w./-]+)', text)
    folders = Counter(folder for path in paths for folder in (PurePosixPath(path), *PurePosixPath(path).parents))
    common = [folder for folder, count in folders.items() if count >= 0.9 * len(paths) and not folder.suffix]
    return str(max(common, key=lambda folder: len(folder.parts), default="/"))


def cuts(events):
    """Evenly spread turn ends after which work went on. A session of one turn is cut between steps."""
    calls = [at for at, event in enumerate(events) if event["type"] == "tool/call"]
    for kind in ("turn/end", "step/end"):
        ends = [at + 1 for at, event in enumerate(events) if event["type"] == kind and calls[0] < at < calls[-1]]
        if ends:
            edges = [len(ends) * part // CUTS for part in range(CUTS + 1)]
            return [(kind, ends[(a + b) // 2]) for a, b in pairwise(edges) if a < b]
    return []


def told(bench, name, events, cwd):
    """The note that a new session gets, and the hand-over."""
    home = bench.home(name).home
    old, service = Log(home.sessions, "old", cwd), InProcess(home)
    old.events = events
    old.flush()
    Log(home.sessions, "new", cwd)
    note = service.call("stepStart", sessionId="new", text="Where were we?").get("text", "")
    hand_over = service.call("handoff", session="old")["forNextSession"] if note else ""
    service.close()
    return note, hand_over


def notes(bench):
    sums, with_files, logs = Counter(), 0, sorted(shared("data/corpus/sessions").glob("*/*/*.zstd"))
    for number, log in enumerate(logs):
        _, *events = read_records(log)
        cwd = workspace(events)
        with_files += bool(re.search(r"Files changed\n- (?!None)", told(bench, f"{number}", events, cwd)[1]))
        for kind, at in cuts(events):
            note, _ = told(bench, f"{number}-{at}", events[:at], cwd)
            after = [event for event in events[at:] if event["type"] == "tool/call"][:NEXT_CALLS]
            sums.update({(kind, "cuts"): 1, (kind, "tokens"): estimate(note)})
            for name, pattern in (("files", FILE), ("checks", CHECK)):
                used, said = what_is_named(after, pattern), set(pattern.findall(note))
                known = used & what_is_named(events[:at], pattern)
                counts = {"used": len(known), "found": len(known & said), "said": len(said), "right": len(said & used)}
                sums.update({(kind, name, key): count for key, count in counts.items()})
    for kind, where in (("turn/end", "at a turn's end"), ("step/end", "inside their only turn")):
        size = f"{sums[kind, 'cuts']} cuts, ~{sums[kind, 'tokens'] // sums[kind, 'cuts']} tokens"
        for name in ("files", "checks"):
            used, found, said, right = (sums[kind, name, key] for key in ("used", "found", "said", "right"))
            measured = f"names {found / used:.0%} of {used}; {right / max(1, said):.0%} of {said} named are used"
            yield f"Notes of sessions cut {where}: {name} used again", measured, size, "", None
    yield "Hand-overs that list a changed file", f"{with_files} of {len(logs)}", "", "", None
