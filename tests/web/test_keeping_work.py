"""What a person has set is not lost to a repeat, a retry or a stale view."""

import datetime as dt

import pytest

from minutestream.schemas.events import Key, derive_id, received
from minutestream.schemas.inputs import MeetingDescribed
from tests.builders import jsonl
from tests.tools.desk import SPEECH

HEADER = {"meeting": "van", "title": "Van", "date": "2026-03-03"}


def heading(api, meeting="van"):
    minutes = api.ok("GET", f"/meetings/{meeting}")
    return minutes["title"], minutes["date"]


def test_a_corrected_title_and_date_stand_over_any_header(api):
    api.hold()
    api.ok("PATCH", "/meetings/van", {"title": "The gearbox", "date": "2026-03-04"})
    api.push(HEADER, HEADER | {"title": "Van, again", "date": "2026-03-05"})
    api.ok("POST", "/meetings?default_date=2026-01-01", content=jsonl(HEADER, *SPEECH))
    assert heading(api) == ("The gearbox", "2026-03-04")
    api.ok("PATCH", "/meetings/van", {"title": "Van"})
    assert heading(api) == ("Van", "2026-03-04")


def test_a_repeated_header_does_not_undo_a_later_one(api):
    api.hold()
    api.push(HEADER | {"title": "The gearbox"})
    api.push(HEADER)
    assert heading(api) == ("The gearbox", "2026-03-03")


def test_a_field_that_was_added_to_an_input_leaves_its_id_alone():
    event = received(key := Key("a", "meeting", "m"), MeetingDescribed("Van"), time=dt.datetime.now(dt.UTC), actor="")
    assert event.id == derive_id(str(key), event.type, {"title": "Van", "date": None, "timezone": None}, "")


@pytest.mark.parametrize(("header", "date"), [(HEADER, "2026-03-03"), ({"meeting": "van"}, "2026-01-01")])
def test_the_default_date_is_for_a_file_that_has_none(api, header, date):
    api.ok("POST", "/meetings?default_date=2026-01-01", content=jsonl(header, *SPEECH))
    assert heading(api)[1] == date


def test_a_request_that_is_retried_under_its_key_is_stored_once(api):
    lines = jsonl({"meeting": "m", "speaker": "Ana", "text": "Yes."}, {"speaker": "Ana", "text": "Yes."})
    for key in ("first", "first", "second"):
        api.ok("POST", "/lines", content=lines, headers={"Idempotency-Key": key})
    assert len(api.ok("GET", "/meetings/m/transcript")["utterances"]) == 4
    question, key = {"question": "Who agreed?", "meeting": "m"}, {"Idempotency-Key": "q"}
    assert len({api.ok("POST", "/questions", question, headers=key)["run"] for _ in range(2)}) == 1


@pytest.mark.parametrize(("path", "field"), [("", "title"), ("/items/A1", "owner"), ("/utterances/0", "speaker")])
def test_a_write_on_an_old_view_is_refused_with_the_new_value(api, path, field):
    api.hold()
    seen = {"title": "Van", "owner": "Raj", "speaker": "Ola"}[field]
    api.ok("PATCH", f"/meetings/van{path}", {field: "Noor", "was": {field: seen}})
    api.ok("PATCH", f"/meetings/van{path}", {field: "Noor", "was": {field: seen}})  # a retry
    stale = api.patch(f"/meetings/van{path}", json={field: "Mia", "was": {field: seen}})
    assert (stale.status_code, "Noor" in stale.text, "Mia" in api.get("/meetings/van").text) == (409, True, False)


def test_a_colleagues_verdict_is_reversed_only_knowingly(api, server):
    api.example("series/week-[12].jsonl")
    (ticket,) = api.ok("GET", "/tickets")
    path = f"/tickets/{ticket['id']}/verdict"
    api.ok("POST", path, {"verdict": "accepted"})
    with server.client(api.tenant, "ben") as ben:
        for stale in ({}, {"was": {"status": "open"}}):
            refused = ben.post(path, json={"verdict": "rejected", **stale})
            assert (refused.status_code, "marta" in refused.text) == (409, True)
        ben.ok("POST", path, {"verdict": "rejected", "was": {"status": "accepted"}})
    assert [each["status"] for each in api.ok("GET", "/tickets?every=true")] == ["rejected"]


def test_saying_wrong_again_keeps_the_correction(api):
    api.hold()
    run = api.ok("POST", "/questions", {"question": "Who gets a quote?"})["run"]
    for feedback in ({"correction": "Noor does."}, {"verdict": "wrong"}):
        api.ok("POST", f"/runs/{run}/feedback", feedback)
    assert api.ok("GET", f"/runs/{run}")["correction"] == "Noor does."


def test_hidden_runs_do_not_count_towards_a_lists_limit(api, server):
    api.hold()
    api.hold("board")
    api.ok("PUT", "/meetings/board/readers", {"readers": ["marta"]})
    asked = [api.ok("POST", "/questions", {"question": "Who?", "meeting": m})["run"] for m in ("van", "board", "board")]
    with server.client(api.tenant, "ben", "viewer") as viewer:
        assert [row["run"] for row in viewer.ok("GET", "/runs?every=true&limit=2")] == asked[:1]
