"""How the rules read requests to act: `python -m benchmarks.requests [dev|test] [--misses]`. No model is used."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import orjson

from minutestream.integrations import Channel
from minutestream.language.text import language_of
from minutestream.planning.rules import read_request
from minutestream.planning.scene import Reading, Scene
from minutestream.planning.steps import SEND
from minutestream.schemas.outputs import TopicSummarised
from minutestream.tools.directory import Directory
from minutestream.tools.people import Person

FOLDER = Path(__file__).parent / "labelled_requests"
INTENTS = {
    "search": "search_meetings",
    "metrics": "query_metrics",
    "deployments": "list_deployments",
    "incident": "get_incident",
}
OUTCOMES = (
    "right",
    "right, once confirmed",
    "right, once the service is named",
    "asked back",
    "wrong read",
    "wrong plan shown",
    "wrong write",
)

# The invented office that the requests were written for.
_GROUPS = {("team",): "Ana Silva,Ben Okafor,Chloe Martin,李娜,王强,张伟", ("finance", "财务"): "Sam Lee,Sam Patel"}
PEOPLE = [
    Person(name, f"{groups[0]}{n}@example.com", groups, user="chloe" if name == "Chloe Martin" else None)
    for groups, names in _GROUPS.items()
    for n, name in enumerate(names.split(","))
]
CHANNELS = [Channel(name=name, kind="slack", url_variable="UNUSED") for name in ("ops", "releases", "研发群", "值班群")]
DIRECTORY = Directory(PEOPLE, CHANNELS, "chloe", ["Ana Silva", "Ben Okafor", "李娜"])
TOPICS = [
    TopicSummarised(f"T{n}", 1, "closed", title, "", "", "", None, None, (), (), "neutral", ())
    for n, title in enumerate(["Checkout release", "Office move", "Hiring"], 1)
]


def read(request: str) -> Reading:
    scene = Scene(language_of(request), DIRECTORY, {}, ["payments", "search", "checkout"], ["Product sync"], TOPICS)
    return read_request(request, scene)


def outcome(case: dict[str, Any], reading: Reading) -> str:
    """Intents and recipients are compared. A message's text and the choice of topics are not labelled."""
    wanted, to = [INTENTS.get(name, name) for name in case["intents"]], DIRECTORY.resolve(case.get("to", []))
    to = sorted(set(to) - set(DIRECTORY.resolve(case.get("except", []))))
    sent = sorted({recipient for step in reading.steps if step.tool == SEND for recipient in step.arguments["to"]})
    is_meant = (reading.intent or "").split("+") == wanted
    if reading.unclear:
        return (
            "right" if not wanted else OUTCOMES[2] if is_meant and "service=" in reading.unclear.form else "asked back"
        )
    waits = reading.doubts or reading.is_guess
    if is_meant and sent == to:
        return OUTCOMES[1] if waits and sent else "right"
    return "wrong read" if not sent else "wrong plan shown" if waits else "wrong write"


def main() -> None:
    split, counts = "dev" if "dev" in sys.argv else "test", Counter[tuple[str, str]]()
    for case in map(orjson.loads, (FOLDER / f"{split}.jsonl").read_bytes().splitlines()):
        result = outcome(case, reading := read(case["request"]))
        counts[result, language_of(case["request"])] += 1
        if "--misses" in sys.argv and result != "right":
            print(f"{result}: {case['request']} -> {reading.intent} {reading.unclear or reading.doubts}")
    for name in OUTCOMES:
        print(
            f"{name:34} {counts[name, 'en'] + counts[name, 'zh']:4}   en {counts[name, 'en']:3}   zh "
            f"{counts[name, 'zh']:3}"
        )


if __name__ == "__main__":
    main()
