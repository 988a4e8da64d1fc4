import asyncio
import io
import json

import avro.io
import avro.schema
import fastavro
import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient, topic_record_subject_name_strategy
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from minutestream.client import Producer
from minutestream.errors import BrokerError, InputError, UnreachableError
from minutestream.schemas.events import Key
from minutestream.schemas.inputs import SpeechReceived
from minutestream.schemas.memory import NoteGiven
from minutestream.schemas.records import avro_schema, to_record
from minutestream.schemas.released import fingerprint, writer_schemas
from minutestream.settings import Settings
from minutestream.topics.wire import Wire
from tests.builders import inputs
from tests.schema_registry import schema_registry
from tools.kafka.broker import free_port

(EVENT,) = inputs(SpeechReceived("1", "周五之前。", "Ana", 1.0, 2.5), key=Key("a b", "meeting", "周会/1"))
SCHEMA = avro_schema("speech.received")
VALUE = SerializationContext("asr.tokens", MessageField.VALUE)


@pytest.fixture
def registry():
    with schema_registry() as server:
        yield server


@pytest.mark.parametrize("encoding", ["avro", "json"])
def test_a_message_reads_back_and_has_cloudevents_headers(encoding):
    message = Wire(Settings()).message(EVENT, 8, encoding)
    assert Wire(Settings()).event(message.value) == EVENT
    assert (message.topic, message.key.decode()) == ("asr.tokens", "a b/meeting/周会/1")
    assert message.headers == {
        "ce_specversion": "1.0",
        "ce_id": EVENT.id,
        "ce_type": "speech.received",
        "ce_source": "/minutestream/a%20b",
        "ce_subject": "周会/1",
        "ce_time": "2026-03-03T10:00:00+00:00",
        "content-type": f"application/{encoding}",
    }


def test_apaches_library_reads_the_single_object_encoding():
    value = Wire(Settings()).message(EVENT, 8).value
    assert value[:10].hex() == "c301" + fingerprint(SCHEMA)
    reader = avro.io.DatumReader(avro.schema.parse(json.dumps(SCHEMA)))
    assert reader.read(avro.io.BinaryDecoder(io.BytesIO(value[10:]))) == to_record(EVENT)


def test_a_message_in_another_released_schema_is_read(monkeypatch):
    older, stream = avro_schema("speech.received"), io.BytesIO()
    assert older["fields"][-1]["type"]["fields"].pop()["name"] == "source"
    monkeypatch.setitem(writer_schemas(), fingerprint(older), fastavro.parse_schema(older))
    fastavro.schemaless_writer(stream, older, to_record(EVENT))
    assert Wire(Settings()).event(bytes.fromhex("c301" + fingerprint(older)) + stream.getvalue()) == EVENT


def test_confluents_own_serialiser_and_ours_understand_each_other(registry):
    wire, client = Wire(Settings(schema_registry=registry.url)), SchemaRegistryClient({"url": registry.url})
    ours = wire.message(EVENT, 8).value
    naming = {"subject.name.strategy": topic_record_subject_name_strategy}
    assert AvroDeserializer(client, conf=naming)(ours, VALUE) == to_record(EVENT)
    assert wire.event(AvroSerializer(client, json.dumps(SCHEMA), conf=naming)(to_record(EVENT), VALUE)) == EVENT
    assert registry.subjects == {"asr.tokens-minutestream.SpeechReceivedEvent"}


def test_only_an_unknown_schema_is_the_messages_fault(registry):
    value = Wire(Settings(schema_registry=registry.url)).message(EVENT, 8).value
    with pytest.raises(InputError, match="has no schemas/ids/9"):
        Wire(Settings(schema_registry=registry.url)).event(b"\0\0\0\0\x09" + value[5:])
    registry.is_failing = True
    with pytest.raises(BrokerError, match="with 500"):
        Wire(Settings(schema_registry=registry.url)).event(value)
    with pytest.raises(UnreachableError):
        Wire(Settings(schema_registry=f"http://127.0.0.1:{free_port()}")).event(value)


def test_an_event_of_memory_has_no_empty_subject():
    (event,) = inputs(NoteGiven("BDM is the migration.", "tenant"), key=Key.memory_of("acme"))
    assert "ce_subject" not in Wire(Settings()).message(event, 1).headers


def test_the_client_sends_no_speech_without_an_id():
    with pytest.raises(InputError, match="needs an id"):
        asyncio.run(Producer(Settings(kafka="127.0.0.1:9")).send("m", SpeechReceived("", "Yes.")))
