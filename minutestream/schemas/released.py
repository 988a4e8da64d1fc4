"""Every schema that was ever released, by fingerprint, so that a message in any of them can be read."""

from functools import cache
from importlib.resources import files

import fastavro
import orjson
from fastavro.types import Schema

from minutestream.schemas.events import BODY_TYPES
from minutestream.schemas.records import Record, avro_schema

_FILE = files("minutestream.schemas") / "released.jsonl"


def fingerprint(schema: Record) -> str:
    """CRC-64-AVRO in hex, its bytes in the order of the wire."""
    return fastavro.schema.fingerprint(fastavro.schema.to_parsing_canonical_form(schema), "CRC-64-AVRO")


def released() -> list[Record]:
    """Oldest first: each has its `type`, `fingerprint` and `schema`."""
    return [orjson.loads(line) for line in _FILE.read_bytes().splitlines()]


def unreleased() -> list[Record]:
    known = {entry["fingerprint"] for entry in released()}
    current = ((name, avro_schema(name)) for name in BODY_TYPES)
    entries = ({"type": name, "fingerprint": fingerprint(schema), "schema": schema} for name, schema in current)
    return [entry for entry in entries if entry["fingerprint"] not in known]


@cache
def writer_schemas() -> dict[str, Schema]:
    return {entry["fingerprint"]: fastavro.parse_schema(entry["schema"]) for entry in [*released(), *unreleased()]}
