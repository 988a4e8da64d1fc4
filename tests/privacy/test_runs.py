import json

import pytest

from minutestream.tiers import Tier
from tests.builders import jsonl, write

PHONE, CARD = "020 7946 0958", "4111 1111 1111 1111"


def take(run, meeting, *said, flags=()):
    file = write("m.jsonl", jsonl(*({"speaker": "Ana", "text": text} for text in said)))
    return run("minutes", file, "--meeting", meeting, *flags).stdout


def test_personal_data_reaches_no_trace_or_model_and_l3_reaches_no_external_tier(run, chat):
    def quoting(request):
        line = next(line for line in request.lines if "[" in line["text"])
        return {"claims": [{"text": line["text"], "cites": [line["n"]]}]} if request.shape == "Claims" else "no"

    jobs = ["answer", "rewrite"]
    tiers = [
        "--tiers",
        json.dumps([chat.tier(n, quoting, jobs=jobs, external=n == "hosted") for n in ("hosted", "own")]),
    ]
    assert PHONE in take(run, "plumber", f"The plumber's phone number is {PHONE}, if anyone needs it.", flags=tiers)
    answer = run("ask", "What is the plumber's phone number?", "--meeting", "plumber", *tiers).stdout
    assert f"number is {PHONE}, if" in answer
    assert {request.body["model"] for request in chat.requests if request.shape == "Claims"} == {"hosted"}

    seen = len(chat.requests)
    take(run, "hotel", f"We pay the hotel with the company card, {CARD}, on arrival.", flags=tiers)
    assert CARD in run("ask", "Which card pays the hotel? Ask ana@example.com", "--meeting", "hotel", *tiers).stdout
    assert {request.body["model"] for request in chat.requests[seen:]} == {"own"}

    traces = run("sql", "SELECT data FROM events WHERE run != ''").stdout
    assert "[card]" in traces
    for value in (PHONE, CARD, "ana@example.com"):
        assert value not in traces + json.dumps([request.body for request in chat.requests])
    levels = run("sql", "SELECT DISTINCT meeting_id, level FROM runs ORDER BY 1").stdout
    assert levels == "hotel\tL3\nplumber\tL2\n"


@pytest.mark.parametrize(
    ("host", "is_external"),
    [("127.0.0.1", False), ("[::1]", False), ("localhost", False), ("10.0.0.2", True), ("a.example", True)],
)
def test_a_tier_that_is_not_marked_is_external_unless_it_is_on_this_machine(host, is_external):
    assert Tier(name="t", url=f"http://{host}:8080/v1", model="m").is_external == is_external
