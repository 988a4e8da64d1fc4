"""However a header with readers is spoilt, and by whichever door it comes, the speech below it stays closed."""

import datetime as dt
import io
import json
import uuid
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from websockets.sync.client import connect

from minutestream.errors import InputError
from minutestream.schemas.events import Key, received
from minutestream.schemas.standing import ForgettingRequested
from minutestream.service.pushing import push
from minutestream.service.submission import Given
from minutestream.settings import Settings
from minutestream.store.checkpoint import Checkpoint
from minutestream.store.commit_log import CommitLog
from minutestream.streams.kafka.intake import Intake
from minutestream.streams.kafka.messages import Incoming
from minutestream.streams.kafka.metrics import Metrics
from minutestream.streams.kafka.outbox import Outbox
from minutestream.streams.writer import LogWriter
from minutestream.topics.catalogue import OUTPUTS
from minutestream.transcripts.json_lines import JsonLines
from minutestream.transcripts.pipe import Pipe
from minutestream.web.callers import Notes
from tests.web.server import Server

SECRET = "quorvax"
HEADER = {"meeting": "board", "title": SECRET, "date": "2026-03-04", "readers": ["ana"]}
FAULTS = [
    {"date": "03/04/2026"},
    {"timezone": "Pacific Standard Time"},
    {"title": ["x"]},
    {"meeting": "b" * 300},
    {"meeting": {"id": "board"}},
    {"meeting": ""},
    {"readers": [["ana"]]},
    {"readers": [" "]},
    {"readers": {"ana": True}},
    {"type": "header"},
    {"start": 0},
    {"tenant": "a/b"},
    {"text": 5},
    {"text": "Hello."},
]
WHOLE = json.dumps(HEADER)
MISSHAPEN = [json.dumps(WHOLE), f"[{WHOLE}, 5]", WHOLE.replace(",", ""), '{"type": "meeting.described", ' + WHOLE[1:30]]
SPOILT = (
    st.lists(st.sampled_from(FAULTS), min_size=1, max_size=2).map(lambda f: json.dumps(HEADER | f[0] | f[-1]))
    | st.integers(len('{"meeting": "board"'), len(WHOLE) - 1).map(lambda end: WHOLE[:end])
    | st.sampled_from([repr(HEADER), WHOLE.replace("]}", "],}"), WHOLE + WHOLE, *MISSHAPEN])
)
PUBLIC = [{"meeting": "standup", "title": "Stand-up"}, {"meeting": "standup", "id": "1", "text": "Good morning."}]


def lines_around(header, *, names_meeting):
    """The second line of speech is cut off."""
    speech = {"meeting": "board"} if names_meeting else {}
    first, second = (json.dumps(speech | {"id": f"b{n}", "text": f"We buy {SECRET}."}) for n in (1, 2))
    return [*map(json.dumps, PUBLIC), header, first, second[:-2]]


@pytest.fixture(scope="module")
def server(tmp_path_factory, encoder):
    with Server(Settings(home=tmp_path_factory.mktemp("home"), partitions=1), encoder) as serving:
        yield serving


def by_pipe(server, tenant, lines):
    pipe = Pipe(io.BytesIO("\n".join(lines).encode()), lambda _: None, "ana")
    with suppress(InputError):
        service = server.service.acting_as(tenant, "ana", Notes())
        push(service, pipe.chunks(is_named=False), Given("stdin"), speed=None, leave_open=False)


def by_socket(server, tenant, lines):
    api = server.client(tenant, "ana", "producer")
    with api, connect(api.socket_url(""), additional_headers={"Authorization": f"Bearer {api.secret}"}) as socket:
        for line in lines:
            socket.send(line)
            socket.recv()


def by_request(server, tenant, lines):
    with server.client(tenant, "ana", "member") as api:
        for line in lines:
            api.post("/lines", content=line)


@settings(max_examples=25)
@example(json.dumps(HEADER | FAULTS[0]), by_pipe, False)
@example(json.dumps(HEADER | FAULTS[0]), by_request, True)
@example(json.dumps(HEADER | FAULTS[1]), by_socket, True)
@example(json.dumps(HEADER | FAULTS[3]), by_pipe, False)
@example(json.dumps(HEADER | FAULTS[3]), by_socket, False)
@given(SPOILT, st.sampled_from([by_pipe, by_socket, by_request]), st.booleans())
def test_no_outsider_and_no_topic_gets_what_follows_a_spoilt_header(server, header, door, names_meeting):
    tenant = uuid.uuid4().hex
    door(server, tenant, lines_around(header, names_meeting=names_meeting and '"board"' in header.split("}")[0][:20]))
    outsider, reader = server.service.acting_as(tenant, "ben", Notes()), server.service.reader
    seen = [reader.history(key) for key in outsider.sight.meetings()]
    stored = [e for e in reader.between(0, 0, 2**40, [t for o in OUTPUTS for t in o.types]) if e.tenant == tenant]
    assert SECRET not in repr([seen, reader.publishable(stored)])


@pytest.mark.parametrize("door", [by_pipe, by_socket])
def test_the_readers_of_a_refused_header_get_the_speech_and_a_refused_id_gets_none(server, door):
    bad_date, bad_id = (json.dumps(HEADER | fault) for fault in (FAULTS[0], FAULTS[3]))
    door(
        server, tenant := uuid.uuid4().hex, [*lines_around(bad_date, names_meeting=False), bad_id, '{"text": "Lost."}']
    )
    ana = server.service.acting_as(tenant, "ana", Notes())
    said = {key.name: [u.text for u in ana.browsing.transcript(key.name).utterances] for key in ana.sight.meetings()}
    assert said == {"standup": ["Good morning."], "board": [f"We buy {SECRET}."]}


def test_a_header_that_is_cut_anywhere_leaves_no_open_meeting_and_a_cut_line_of_speech_costs_nothing():
    def after(line):
        lines = JsonLines()
        lines.go_on_with("standup")
        return [message.name for message in lines.refuse(line.encode(), "ana")], lines.is_meeting_unknown

    assert [
        end
        for end in range(3, len(WHOLE))
        if after(WHOLE[:end]) not in (([None], True), ([], True), (["board"], False))
    ] == []
    speech = json.dumps({"speaker": "Ana", "text": 'Our "readers": they like it.'})
    assert [end for end in range(len(speech)) if after(speech[:end]) != ([], False)] == []


def test_neither_a_repeated_header_nor_a_producer_gives_a_reader_back(server):
    with server.client(tenant := uuid.uuid4().hex, "ana") as ana, server.client(tenant, "ana", "producer") as producer:
        ana.push(HEADER | {"readers": ["ana", "ben"]}, {"text": "Hello."})
        ana.ok("PUT", "/meetings/board/readers", {"readers": ["ana"]})
        ana.push(HEADER | {"readers": ["ana", "ben"]})
        producer.push(HEADER | {"readers": ["ana", "cy"]})
    assert list(server.service.reader.standings(tenant).readers.values()) == [["ana"]]


def readers_of(server, tenant):
    return {key.name: readers for key, readers in server.service.reader.standings(tenant).readers.items()}


@pytest.mark.parametrize("header", MISSHAPEN)
@pytest.mark.parametrize("door", [by_pipe, by_socket, by_request])
def test_a_misshapen_header_restricts_its_meeting(server, door, header):
    door(server, tenant := uuid.uuid4().hex, [json.dumps(PUBLIC[0]), header])
    assert readers_of(server, tenant) == {"board": ["ana"]}


def test_a_refused_header_that_is_all_of_a_pipe_restricts_its_meeting(server):
    by_pipe(server, tenant := uuid.uuid4().hex, [json.dumps(HEADER | FAULTS[0])])
    assert readers_of(server, tenant) == {"board": ["ana"]}


def test_a_damaged_line_replaces_no_readers_and_a_whole_header_replaces_what_it_left(server):
    both = json.dumps(HEADER | {"readers": ["ana", "ben"]})
    by_socket(server, tenant := uuid.uuid4().hex, [both[:-5], both, both[:-5]])
    assert readers_of(server, tenant) == {"board": ["ana", "ben"]}

    by_request(server, tenant := uuid.uuid4().hex, ['{"meeting": "board", "text": "Hello."}', f"{both}\n{both[:25]}"])
    assert readers_of(server, tenant) == {"board": ["ana", "ben"]}


def test_speech_after_a_refused_id_does_not_land_in_the_sockets_own_meeting(server):
    api = server.client(tenant := uuid.uuid4().hex, "ana", "producer")
    with (
        api,
        connect(
            api.socket_url("meeting=standup"), additional_headers={"Authorization": f"Bearer {api.secret}"}
        ) as socket,
    ):
        for line in ({"meeting": "b" * 300}, {"text": SECRET}):
            socket.send(json.dumps(line))
            socket.recv()
    assert server.service.acting_as(tenant, "ana", Notes()).sight.meetings() == []


def test_a_vendors_cut_line_is_no_header():
    lines = JsonLines()
    assert lines.refuse(b'{"Transcript": {"Results": [{"ResultId": "23', "ana") == []
    assert not lines.is_meeting_unknown


class Kafka:
    """A worker's way from messages to what it publishes, without the broker."""

    def __init__(self, server, step):
        self.tenant, self._offset = uuid.uuid4().hex, 0
        own = Settings(tenant=self.tenant, output_encoding="json")
        self.commits = CommitLog(server.service._home._own.database)
        self._intake, self._outbox = Intake(own, 1), Outbox(own, self.commits, None, Metrics())
        self._writer = LogWriter(self.commits, 0, step)

    def published(self, key, *lines):
        before = self._writer.head.seq
        for line in lines:
            self._offset += 1
            message = Incoming("asr.tokens", 0, self._offset, hash(self.tenant) % 10**9, line.encode(), {}, key)
            self._writer.write(self._intake.events(message), Checkpoint())
        sent = self._outbox._messages(self._writer, before, self._writer.head.seq)
        return [event for each in sent if each.topic != "memory.commands" for event in [json.loads(each.value)]]


@settings(max_examples=25)
@example(json.dumps(HEADER | FAULTS[0]))
@example(json.dumps(HEADER | FAULTS[1]))
@given(SPOILT)
def test_nothing_that_follows_a_spoilt_header_on_kafka_is_published(server, step, header):
    lines = [
        *lines_around(header, names_meeting=True)[2:],
        f"garbled {SECRET}",
        '{"meeting": "board", "type": "meeting.ended"}',
    ]
    assert Kafka(server, step).published(b"board", *lines) == []


def test_a_letter_is_published_with_its_bytes_only_if_its_meeting_is_public_and_is_erased_by_its_key(server, step):
    kafka = Kafka(server, step)
    kafka.published(b"standup", *map(json.dumps, PUBLIC))
    lines = ['{"meeting": "standup", "text": 5}', '{"meeting": "later", "text": 5}', f'{{"text": "{SECRET}']
    letters = [event["data"] for event in kafka.published(b"standup", *lines)]
    assert [bool(letter["payload"]) for letter in letters] == [True, False, False]

    # The damaged line names no tenant, so it may be of the other tenant's meeting.
    other = server.service.acting_as(uuid.uuid4().hex, "ana", Notes())
    now, key = dt.datetime.now(dt.UTC), Key(other.settings.tenant, "meeting", "standup")
    other._send_now([received(key, ForgettingRequested(), time=now, actor="ana")])
    other.forget("standup")
    assert [letter["size"] for letter in kafka.commits.dead_letters(kafka.tenant)] == list(map(len, lines[:2]))
