import json

import avro.schema
import fastavro
import pytest
from avro.compatibility import ReaderWriterCompatibilityChecker, SchemaCompatibilityType

from minutestream.schemas.records import avro_schema
from minutestream.schemas.released import released, unreleased


def can_read(reader, writer):
    schemas = (avro.schema.parse(json.dumps(schema)) for schema in (reader, writer))
    return (
        ReaderWriterCompatibilityChecker().get_compatibility(*schemas).compatibility
        is SchemaCompatibilityType.compatible
    )


def test_every_schema_is_among_the_released_ones():
    assert [entry["type"] for entry in unreleased()] == [], "run `make schemas`"


@pytest.mark.parametrize("entry", released(), ids=lambda entry: f"{entry['type']}-{entry['fingerprint']}")
def test_todays_schema_and_each_released_one_read_each_other(entry):
    assert can_read(avro_schema(entry["type"]), entry["schema"])
    assert can_read(entry["schema"], avro_schema(entry["type"]))
    # In the canonical form, `avro` leaves a logical type as {"type": "long"}, where Java and fastavro write "long".
    canonical = fastavro.schema.to_parsing_canonical_form(entry["schema"])
    assert avro.schema.parse(canonical).fingerprint().hex() == entry["fingerprint"]


def test_a_new_field_without_a_default_would_be_caught():
    changed = avro_schema("speech.received")
    changed["fields"][-1]["type"]["fields"].append({"name": "confidence", "type": "double"})
    assert not can_read(changed, avro_schema("speech.received"))
