import json
import re
import typing

import pytest

from minutestream.schemas.calls import RunKept
from minutestream.schemas.events import Result
from minutestream.schemas.inputs import Input, ServiceInput
from minutestream.schemas.letters import MessageRefused
from minutestream.schemas.memory import EpisodesIndexed, MeetingLearned, MeetingUnlearned
from minutestream.schemas.outputs import OverviewRecorded, SuggestionRecorded, UtteranceEncoded
from minutestream.schemas.released import fingerprint
from minutestream.schemas.routes import RunJudged
from minutestream.schemas.tags import SpeechTagged
from minutestream.topics import cluster
from minutestream.topics.asyncapi import asyncapi
from minutestream.topics.catalogue import CATALOGUE
from minutestream.topics.partitions import murmur2
from tests.builders import ROOT

INTERNAL = {
    UtteranceEncoded,
    SpeechTagged,
    SuggestionRecorded,
    OverviewRecorded,
    MeetingLearned,
    EpisodesIndexed,
    MeetingUnlearned,
    RunKept,
    RunJudged,
}


def carried(**wanted):
    topics = [topic for topic in CATALOGUE if all(getattr(topic, name) == value for name, value in wanted.items())]
    return {event for topic in topics for event in topic.events}


def test_every_event_but_the_internal_ones_has_a_topic_of_its_direction():
    assert carried(direction="input") == set(typing.get_args(Input))
    assert carried(direction="output") == {*typing.get_args(Result), MessageRefused} - INTERNAL
    assert carried(key="service") == set(typing.get_args(ServiceInput))


def test_the_names_that_producers_and_subscribers_rely_on():
    names = {topic.name for topic in CATALOGUE}
    assert len(names) == len(CATALOGUE)
    assert names >= {"asr.tokens", "meeting.commands", "tool.results", "monitor.signals"}
    assert names >= {"meeting.segments", "meeting.minutes"}


@pytest.mark.parametrize(
    ("key", "in_java"),
    [(b"21", -973932308), (b"foobar", -790332482), (b"a-little-bit-long-string", -985981536), (b"abc", 479470107)],
)
def test_keys_hash_as_in_kafkas_java_client(key, in_java):
    assert murmur2(key) == in_java % 2**32


def test_the_asyncapi_document_is_that_of_the_catalogue():
    assert json.loads((ROOT / "docs/asyncapi.json").read_text("utf-8")) == asyncapi(), "run `make schemas`"


def test_the_asyncapi_document_has_no_dotted_avro_name_and_the_same_schemas():
    for message in asyncapi()["components"]["messages"].values():
        schema = message["payload"]["schema"]
        assert re.findall(r'"name": "\w+\.', json.dumps(schema)) == []
        assert fingerprint(schema) == message["x-fingerprint"]


@pytest.mark.parametrize(("replicas", "in_sync"), [(1, "1"), (3, "2")])
def test_a_message_is_acknowledged_only_when_a_second_broker_has_it(replicas, in_sync):
    assert cluster._configuration(CATALOGUE[0], replicas)["min.insync.replicas"] == in_sync
