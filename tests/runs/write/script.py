"""An invented meeting, and a scripted model that writes and checks its minutes."""

import json

from tests.builders import dialogue, jsonl

TALK = dialogue("""
    Ola Berg: The gearbox on the big van is slipping again.
    Raj: It has done that since the summer, and the garage wants eighteen hundred for a new one.
    Ola Berg: Could you get a second quote by Friday?
    Raj: Yes, will do.
    Ola Berg: Next item, the winter tyres. I am very much in favour of studded ones.
    Raj: Agreed, we take the studded ones. Nobody knows yet where we store the summer set.
""")
FILE = jsonl({"meeting": "m", "date": "2026-03-03"}, *({"speaker": s.speaker, "text": s.text} for s in TALK))
QUOTE, TYRES = "Get a second quote for the van's gearbox.", "Buy studded winter tyres."
STORAGE, PRICE = "Where the summer tyres are stored.", "The garage wants 1,800 for a new gearbox."
OVERVIEW = "The van needs a gearbox and gets studded tyres."
INVENTED = ("harpsichord", "umbrellas", "羽管键琴", "紫色雨伞", "against")


def item(kind, text, *cites, **fields):
    return {"kind": kind, "text": text, "cites": cites, **fields}


def minutes(*more, items=None):
    usual = [
        item("task", QUOTE, 3, 4, owner="Raj", due="by Friday"),
        item("decision", TYRES, 6),
        item("question", STORAGE, 6),
    ]
    return {
        "topics": [
            {"start": 1, "title": "Van gearbox", "points": [{"text": PRICE, "cites": [2]}]},
            {"start": 5, "title": "Winter tyres", "points": [{"text": "Ola Berg favours studs.", "cites": [5]}]},
        ],
        "items": [*(usual if items is None else items), *more],
        "overview": [{"text": OVERVIEW, "cites": [1, 6]}],
    }


def verdicts(lines, false=INVENTED):
    entries = ((line["n"], any(words in line["text"] for words in false)) for line in lines if "cites" in line)
    return {
        "verdicts": [
            {"n": n, "supported": not bad, "reason": "It was not said." if bad else None} for n, bad in entries
        ]
    }


def model(written=None, repairs=(), **others):
    """A script for the chat server. `written` is a reply, or a function of the request."""

    def script(request):
        if request.shape in others:
            return others[request.shape](request)
        if request.shape == "Verdicts":
            return verdicts(request.lines)
        if request.shape == "Repairs":
            failed = [line["n"] for line in request.lines if "fault" in line]
            return {"entries": [{"n": n, **repair} for n, repair in zip(failed, repairs, strict=False)]}
        return written(request) if callable(written) else written or minutes()

    return script


def reply_to(messages):
    """The same model, for a provider's stand-in."""
    text = messages[-1]["content"]
    if not text.startswith("{"):
        return '{"supported": true}'
    lines = [json.loads(line) for line in text.split("\n")]
    return json.dumps(verdicts(lines) if "verdict" in lines[-1]["request"] else minutes())
