import json

from minutestream.client import (
    AnswerGiven,
    ChangeReviewed,
    ForgettingRequested,
    LiveMinutes,
    MeetingForgotten,
    MemoryAsked,
    SubjectRecorded,
)
from minutestream.topics.catalogue import OUTPUTS
from tests.builders import ROOT, rows_of
from tests.live.workers import until

MARKER = "quorvax"


def speak(site, meeting, lines):
    site.produce("asr.tokens", *({**line, "meeting": meeting} for line in [*lines, {"type": "meeting.ended"}]))


def test_memory_restriction_and_erasure_go_by_events(site, run):
    def count(condition):
        return site.query(f"SELECT count() FROM commits WHERE {condition}")[0][0]

    def holds_the_marker():
        return count(f"positionCaseInsensitive(data || bytes, '{MARKER}')")

    site.start_worker().wait_until_ready()
    secret = [{"readers": "ana", "title": MARKER}, {"speaker": "Ana", "text": f"I'll draft the {MARKER} deal today."}]
    speak(site, "secret", secret)
    for week in ("week-1", "week-3"):
        speak(site, week, rows_of((ROOT / f"examples/series/{week}.jsonl").read_text("utf-8")))
    *_, disputed = site.receive(lambda body: isinstance(body, SubjectRecorded) and body.tickets, "memory.subjects")
    site.send(
        "", ChangeReviewed(disputed.body.tickets[0].id, "accepted"), MemoryAsked("Who owns the billing migration?")
    )
    (answer,) = site.receive(lambda body: isinstance(body, AnswerGiven), "meeting.answers")
    assert "Owner: Carla (changed on 2026-03-16)" in answer.body.answer

    site.wait_until_ended("secret")
    private = run("ask", "Who drafts the deal?", "--user", "ana", "--format", "json", *site.flags()).stdout
    assert MARKER in json.loads(private)["answer"]
    site.produce("asr.tokens", f'{{"meeting": "secret", "text": "The {MARKER} pri')
    until(lambda: site.query("SELECT meeting_id FROM dead_letters") == [["secret"]])
    assert holds_the_marker()

    site.send("secret", ForgettingRequested())
    until(lambda: not holds_the_marker())
    minutes = LiveMinutes()
    for topic in OUTPUTS:
        minutes.apply(site.receive(lambda body: isinstance(body, MeetingForgotten), topic.name)[-1])
        assert [message for message in site.on_broker(topic.name) if MARKER.encode() in message.value()] == []
    assert minutes.is_forgotten

    speak(site, "secret", secret)
    assert run("forget", "week-3", "--yes", *site.flags()).returncode == 0  # it waits for all speech before it
    assert (holds_the_marker(), count("has(meetings, 'week-3')")) == (0, 1)
    assert site.query("SELECT value FROM facts WHERE attribute = 'owner' AND text LIKE '%billing%'") == [["Ben"]]
