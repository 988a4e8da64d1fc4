import re

from minutestream.client import SpeechReceived
from minutestream.topics.catalogue import OUTPUTS
from minutestream.topics.wire import Wire
from tests.builders import inputs, rows_of
from tests.live.workers import until


def letters(run, site, *flags):
    return rows_of(run("dead-letters", "list", *site.flags(), *flags).stdout)


def test_bad_messages_become_letters_with_their_bytes_and_the_partition_moves_on(running, run):
    avro = Wire(running.settings).message(inputs(SpeechReceived("1", "Hello."))[0], 8).value
    bad = {
        b"\xff\xfe not JSON": "neither Avro nor one JSON object",
        b"[1, 2]": "expected a JSON object",
        b'{"text": "Whose?"}': 'needs "meeting"',
        b'{"meeting": "x", "text": "When?", "start": "soon"}': "soon",
        b'{"meeting": "x", "text": "Who?", "tenant": "a/b"}': "the tenant 'a/b'",
        b'{"meeting": "x", "type": "minutes.requested"}': "belongs on",
        b'{"meeting": "x", "text": "%b"}' % (b"long " * 180_000): "the limit is 700,000",
        avro[:-3]: "damaged or cut off",
        avro[:2] + bytes(8) + avro[10:]: "is unknown",
        b"\x00\x00\x00\x00\x07": "no schema_registry is set",
        None: "neither Avro nor one JSON object",
    }
    good = [{"meeting": "m", "text": f"Line {number}."} for number in range(len(bad))]
    mixed = [value for pair in zip(bad, good, strict=True) for value in pair]
    running.produce("asr.tokens", *mixed, {"meeting": "m", "type": "meeting.ended"}, partition=3)
    assert running.said("m") == [line["text"] for line in good]

    published = running.receive(lambda body: body.size == 0, "dead.letters")
    # None of them is of a meeting that is known to be public.
    assert [(event.body.size, event.body.payload) for event in published] == [(len(v or b""), b"") for v in bad]
    listed = letters(run, running)
    assert [letter["id"] for letter in listed] == [event.id for event in published]
    for letter, cause in zip(listed, bad.values(), strict=True):
        assert cause in letter["reason"]
    assert run("dead-letters", "show", listed[1]["id"], *running.flags()).stdout == "[1, 2]"
    assert "too large" in run("dead-letters", "retry", listed[6]["id"], *running.flags()).stderr
    assert re.search(rf"dead_letters_total.* {len(bad)}.0", running.workers[0].get("/metrics").text)


def test_what_makes_an_agent_raise_costs_no_other_message_and_can_be_retried(running, run):
    acme = {"meeting": "van", "tenant": "acme"}
    flags = [*running.flags(), "--tenant", "acme"]
    running.produce("asr.tokens", acme | {"speaker": "Ola", "text": "The van broke down twice last week."})
    until(lambda: running.query("SELECT 1 FROM meetings WHERE meeting_id = 'van'"))
    commands = [{"title": "Before"}, {"type": "item.removed", "item": "A1"}, {"date": "2026-03-03"}]
    running.produce("meeting.commands", *(acme | command for command in commands))
    until(
        lambda: running.query("SELECT title, date FROM meetings WHERE meeting_id = 'van'") == [["Before", "2026-03-03"]]
    )
    (letter,) = letters(run, running, "--tenant", "acme")
    assert (letter["meeting_id"], letter["reason"]) == ("van", "meeting 'van' has no decision, task or question 'A1'.")
    assert "no dead letter" in run("dead-letters", "show", letter["id"], *running.flags()).stderr

    run("dead-letters", "retry", "--all", *flags)
    (again,) = until(lambda: [found for found in letters(run, running, "--tenant", "acme") if found != letter])
    promise = {"speaker": "Raj", "text": "I'll call the leasing company tomorrow."}
    running.produce("asr.tokens", acme | promise, acme | {"type": "meeting.ended"})
    until(lambda: running.query("SELECT id FROM actions WHERE meeting_id = 'van'") == [["A1"]])
    assert run("dead-letters", "retry", again["id"], *flags).returncode == 0
    until(lambda: letters(run, running, "--tenant", "acme") == [])
    assert running.query("SELECT id FROM actions WHERE meeting_id = 'van'") == []


def test_a_refused_header_restricts_and_a_damaged_line_is_erased_by_its_plain_key(running, run):
    header = {"meeting": "board", "date": "03/04/2026", "readers": ["ana"]}
    running.produce("asr.tokens", header, {"meeting": "board", "text": "We buy Quorvax."})
    running.foreign_producer.produce(running.prefix + "asr.tokens", b'{"text": "Quorvax costs', "board")
    running.produce("asr.tokens", {"meeting": "board", "type": "meeting.ended"})
    until(
        lambda: running.query("SELECT status, readers FROM meetings WHERE meeting_id = 'board'") == [["ended", ["ana"]]]
    )
    until(lambda: running.query("SELECT count() FROM dead_letters WHERE meeting_id = 'board'") == [[2]])
    running.produce("asr.tokens", {"meeting": "after", "text": 5})
    running.receive(lambda body: body.meeting == "after", "dead.letters")
    published = [message.value() for topic in OUTPUTS for message in running.on_broker(topic.name)]
    assert [value for value in published if b"Quorvax" in value] == []
    assert run("forget", "board", "--yes", "--user", "ana", *running.flags()).returncode == 0
    assert running.query("SELECT count() FROM commits WHERE bytes LIKE '%Quorvax%'") == [[0]]
