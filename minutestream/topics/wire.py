"""Events as Kafka messages: Avro's single-object encoding, Confluent's framing or JSON, under CloudEvents headers."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Literal
from urllib.parse import quote

import fastavro
from fastavro.types import Schema

from minutestream.errors import InputError
from minutestream.schemas.events import BODY_TYPES, Event
from minutestream.schemas.records import Record, avro_schema, from_json, from_record, parsed_schema, to_json, to_record
from minutestream.schemas.released import fingerprint, writer_schemas
from minutestream.settings import Settings
from minutestream.topics.catalogue import Topic, topic_of
from minutestream.topics.partitions import partition_of
from minutestream.topics.registry import Registry

INPUT_BYTES = 700_000  # the longest utterance fits, however it is escaped
MESSAGE_BYTES = 1_000_000  # with its headers, under a broker's default limit

# Headers of a message that is sent on, or sent again.
ORIGIN, RETRY_OF = "minutestream-origin", "minutestream-retry-of"

_SINGLE_OBJECT, _CONFLUENT = b"\xc3\x01", b"\x00"


@dataclass(frozen=True, slots=True)
class Outgoing:
    topic: str
    partition: int
    key: bytes | None
    value: bytes
    headers: Mapping[str, str] = field(default_factory=dict)


class Wire:
    """With a registry, its methods may wait for the network."""

    def __init__(self, settings: Settings) -> None:
        self._prefix = settings.topic_prefix
        self._registry = Registry(settings.schema_registry) if settings.schema_registry else None

    def message(
        self, event: Event, partitions: int, encoding: Literal["avro", "json"] = "avro", on: Topic | None = None
    ) -> Outgoing:
        topic = self._prefix + (on or topic_of(event.body)).name
        headers = {
            "ce_specversion": "1.0",
            "ce_id": event.id,
            "ce_type": event.type,
            "ce_source": f"/minutestream/{quote(event.tenant, safe='')}",
            "ce_time": event.time.isoformat(),
            "content-type": f"application/{encoding}",
        }
        if event.key.name:  # CloudEvents allows no empty subject, and memory has none
            headers["ce_subject"] = event.key.name
        value = to_json(event) if encoding == "json" else self._avro(topic, event)
        return Outgoing(topic, partition_of(event.key, partitions), str(event.key).encode(), value, headers)

    def event(self, value: bytes) -> Event:
        return from_record(self.record(value)) if is_avro(value) else from_json(value)

    def record(self, value: bytes) -> Record:
        """An Avro message's record, brought from the schema that it was written in to today's."""
        schema, start = self._writer_schema(value)
        stream = io.BytesIO(value[start:])
        name = schema["name"] if isinstance(schema, dict) else None
        if name not in _types_by_record():
            raise InputError(f"its Avro schema, {name}, is not that of an event.")
        try:
            record = fastavro.schemaless_reader(stream, schema, parsed_schema(_types_by_record()[name]))
        except Exception as error:  # damaged bytes surface as almost any type
            raise InputError(f"its Avro record is damaged or cut off ({type(error).__name__}: {error}).") from error
        if stream.read(1) or not isinstance(record, dict) or record["type"] != _types_by_record()[name]:
            raise InputError("its bytes or its type do not match the Avro schema that it names.")
        return record

    def _avro(self, topic: str, event: Event) -> bytes:
        stream = io.BytesIO()
        if self._registry:
            stream.write(_CONFLUENT + self._registry.id_of(topic, event.type).to_bytes(4, "big"))
        else:
            stream.write(_SINGLE_OBJECT + _fingerprint(event.type))
        fastavro.schemaless_writer(stream, parsed_schema(event.type), to_record(event))
        return stream.getvalue()

    def _writer_schema(self, value: bytes) -> tuple[Schema, int]:
        """The schema, and where the record begins."""
        if value.startswith(_SINGLE_OBJECT):
            if schema := writer_schemas().get(value[2:10].hex()):
                return schema, 10
            raise InputError(f"its Avro schema {value[2:10].hex()} is unknown. A newer minutestream may read it.")
        if self._registry is None:
            raise InputError("it begins like Confluent's framing, but no schema_registry is set.")
        return self._registry.schema(int.from_bytes(value[1:5], "big") & 0x7FFFFFFF), 5


def is_avro(value: bytes) -> bool:
    return value.startswith((_SINGLE_OBJECT, _CONFLUENT))


@cache
def _fingerprint(event_type: str) -> bytes:
    return bytes.fromhex(fingerprint(avro_schema(event_type)))


@cache
def _types_by_record() -> dict[str | None, str]:
    return {avro_schema(event_type)["name"]: event_type for event_type in BODY_TYPES}
