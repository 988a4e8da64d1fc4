"""Events as Avro records: the schema of each type, and the way from a record back to the frozen type."""

from dataclasses import fields
from functools import cache
from importlib.resources import files
from typing import Any

import fastavro
import orjson
from fastavro.types import Schema
from pydantic import TypeAdapter

from minutestream.schemas.events import BODY_TYPES, Body, Event, Key

Record = dict[str, Any]


def avro_schema(event_type: str) -> Record:
    """The envelope's fields, and the type's own under `data`."""
    envelope, data = _load("envelope"), _load(event_type)
    return envelope | {"name": f"{data['name']}Event", "fields": [*envelope["fields"], {"name": "data", "type": data}]}


def to_record(event: Event) -> Record:
    """Checked against the schema, so that nothing is kept which an Avro reader could not be given."""
    record = {
        "id": event.id,
        "type": event.type,
        "version": event.version,
        "tenant": event.tenant,
        "key": str(event.key),
        "time": event.time,
        "cause": event.cause,
        "correlation": event.correlation,
        "actor": event.actor,
        "data": {field.name: getattr(event.body, field.name) for field in fields(event.body)},
    }
    fastavro.validate(record, _parsed_schema(event.type), strict=True)
    return record


def from_record(record: Record) -> Event:
    body = _adapter(record["type"]).validate_python(record["data"])
    key = Key.parse(record["key"])
    return Event(record["id"], key, record["time"], record["cause"], record["correlation"], record["actor"], body)


@cache
def _parsed_schema(event_type: str) -> Schema:
    return fastavro.parse_schema(avro_schema(event_type))


@cache
def _adapter(event_type: str) -> TypeAdapter[Body]:
    return TypeAdapter(BODY_TYPES[event_type])


def _load(name: str) -> Record:
    schema: Record = orjson.loads((files("minutestream.schemas") / "avro" / f"{name}.avsc").read_bytes())
    return schema
