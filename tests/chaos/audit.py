"""What must hold after the faults."""

from collections import Counter

from minutestream.client import LiveMinutes, MinutesIssued
from minutestream.models.encoder import Encoder
from minutestream.models.heads import load_heads
from minutestream.render.json import as_issued
from minutestream.render.minutes import fold_minutes
from minutestream.schemas.events import MEETING_TYPES, Key
from minutestream.streams.state import KeyState
from minutestream.streams.step import Step
from minutestream.topics.catalogue import OUTPUTS
from minutestream.topics.wire import Wire

# A run that is broken off eight times is given up, and says so.
TRUTHFUL = {("done", 1), ("unknown", 0), ("unknown", 1), ("refused", 0), ("failed", 0)}


def of_speech(report, site, speakers, faults):
    stored = dict(site.query("SELECT meeting_id, groupArray(text) FROM utterances GROUP BY 1"))
    report.check(
        f"each of {speakers.lines:,} acknowledged lines is stored once, in order",
        (meeting for meeting in stored.keys() | speakers.said if stored.get(meeting) != speakers.said.get(meeting)),
    )
    report.check("no event is stored twice", site.query("SELECT any(type) FROM events GROUP BY id HAVING count() > 1"))
    letters = len(site.query("SELECT id FROM dead_letters"))
    report.expect(f"the {faults.poisons} poison messages are the only dead letters", letters, faults.poisons)
    report.check("the forgotten meeting is in no row", site.query("SELECT type FROM commits WHERE data LIKE '%zqxj%'"))


def of_runs(report, site, speakers, faults, hooks):
    fields = "SELECT JSONExtractString(data, 'request'), JSONExtractString(data, 'status') FROM events WHERE type ="
    reports, answers = site.query(f"{fields} 'action.reported'"), site.query(f"{fields} 'answer.given'")
    sent = Counter(request.json["data"]["text"] for request in hooks.requests)
    report.check(f"none of {len(speakers.notices)} notifications is sent twice", (n for n in sent if sent[n] > 1))
    report.expect("each has one report", sorted(notice for notice, _ in reports), sorted(speakers.notices))
    report.check(
        "each was sent, or its report says why it may not have been",
        ((notice, status) for notice, status in reports if (status, sent[notice]) not in TRUTHFUL),
    )
    report.note(f"reported: {dict(Counter(status for _, status in reports))}")
    answered = sorted(question for question, _ in answers)
    report.expect(
        f"each of {len(faults.questions)} questions to a hanging model has one answer",
        answered,
        sorted(faults.questions),
    )


def of_outputs(report, site):
    copies, differing = Counter(), []
    for topic in OUTPUTS:
        published = Counter(dict(message.headers())["ce_id"].decode() for message in site.on_broker(topic.name))
        stored = {name for (name,) in site.query(f"SELECT id FROM events WHERE type IN {topic.types}")}
        differing += [(topic.name, name) for name in stored ^ (published.keys() - _of_the_forgotten(site, topic))]
        copies += published
    report.check(f"the {len(copies):,} outputs on the topics are those that are stored", differing)
    report.note(f"{sum(count > 1 for count in copies.values())} came more than once, with the same id")
    losers = site.query("SELECT uniqExact(commit_id) - uniqExact(log, seq) FROM commits")[0][0]
    report.note(f"{losers} commits lost their slot")


def of_replay(report, site, meetings):
    wire, live = Wire(site.settings), {meeting: LiveMinutes() for meeting in meetings}
    for event in (wire.event(message.value()) for message in site.on_broker("meeting.minutes")):
        live.get(event.key.name, LiveMinutes()).apply(event)
    step, unequal, undecided = Step(Encoder(), load_heads()), [], []
    for meeting, known in live.items():
        events = site.commits.history(key := Key("default", "meeting", meeting), MEETING_TYPES)
        issued = known.issued
        is_same = (
            isinstance(issued, MinutesIssued) and as_issued(fold_minutes(meeting, events), issued.revision) == issued
        )
        unequal += [meeting] * (not is_same)
        again = step.run({key: KeyState(key)}, [event for event in events if event.cause is None])
        undecided += [meeting] * ([event for event in again if event.type in MEETING_TYPES] != events)
    report.check("replay gives the minutes that subscribers got", unequal)
    report.check("the same inputs, without a fault, give the same events", undecided)


def _of_the_forgotten(site, topic):
    """What was published of it before is blank in the store."""
    theirs = (dict(message.headers()) for message in site.on_broker(topic.name))
    return {
        h["ce_id"].decode() for h in theirs if h.get("ce_subject") == b"secret" and h["ce_type"] != b"meeting.forgotten"
    }
