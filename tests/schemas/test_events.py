import dataclasses
import datetime as dt
import io
import json
import types
import typing
from collections.abc import Mapping
from importlib.resources import files

import avro.io
import avro.schema
import fastavro
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minutestream.schemas.events import EVENT_TYPES, Body, Event, Key
from minutestream.schemas.inputs import SpeechReceived
from minutestream.schemas.outputs import TranscriptClosed
from minutestream.schemas.records import avro_schema, from_json, from_record, plain, to_json, to_record
from tests.builders import KEY, NOW, inputs

SCALARS = {
    str: ("string", st.text()),
    int: ("long", st.integers(0, 2**40)),
    float: ("double", st.floats(allow_nan=False, allow_infinity=False)),
    bool: ("boolean", st.booleans()),
    bytes: ("bytes", st.binary()),
    dt.date: ({"type": "int", "logicalType": "date"}, st.dates()),
    dt.datetime: ({"type": "long", "logicalType": "timestamp-micros"}, st.just(NOW)),
}
each_type = pytest.mark.parametrize("body_type", EVENT_TYPES, ids=lambda body_type: body_type.__name__)


def described(annotation):
    """The Avro type that a Python annotation stands for, and values of it."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return {"type": "enum", "symbols": list(arguments)}, st.sampled_from(arguments)
    if dataclasses.is_dataclass(annotation):
        fields = {field.name: described(field.type) for field in dataclasses.fields(annotation)}
        in_avro = [
            {"name": f.name, "type": fields[f.name][0]}
            | ({} if f.default is dataclasses.MISSING else {"default": plain(f.default)})
            for f in dataclasses.fields(annotation)
        ]
        return {"type": "record", "fields": in_avro}, st.builds(annotation, *(values for _, values in fields.values()))
    if origin is Mapping:
        inner, values = described(arguments[1])
        return {"type": "map", "values": inner}, st.dictionaries(st.text(), values, max_size=2)
    if origin is None:
        return SCALARS[annotation]
    inner, values = described(arguments[0])
    if origin in (types.UnionType, typing.Union):
        return ["null", inner], st.none() | values
    return {"type": "array", "items": inner}, st.lists(values, max_size=3).map(tuple)


def unnamed(schema):
    if isinstance(schema, list):
        return [unnamed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    labels = ("name", "doc") if schema["type"] in ("record", "enum") else ()
    return {key: unnamed(value) for key, value in schema.items() if key not in labels}


def test_every_body_has_a_type_and_a_schema_file():
    assert set(EVENT_TYPES) == set(typing.get_args(Body))
    on_disk = {file.name.removesuffix(".avsc") for file in (files("minutestream.schemas") / "avro").iterdir()}
    assert on_disk == {
        "envelope",
        *("quote", "point", "tagged_line"),
        "entry",
        "chat_message",
        *("wording", "draft_entry"),
        *("statement", "link", "turn", "episode", "fact", "ticket"),
        *("intent_candidate", "plan_node", "claim", "hypothesis", "gap", "next_step"),
        *("route_candidate", "route_weighed", "reward"),
        *(event_type.name for event_type in EVENT_TYPES.values()),
    }


@each_type
def test_the_schema_and_the_frozen_type_agree(body_type):
    data = avro_schema(EVENT_TYPES[body_type].name)["fields"][-1]["type"]
    in_avro = [(f["name"], unnamed(f["type"]), f.get("default", dataclasses.MISSING)) for f in data["fields"]]
    assert in_avro == [(f.name, described(f.type)[0], plain(f.default)) for f in dataclasses.fields(body_type)]
    assert data["name"] == f"minutestream.{body_type.__name__}"
    assert body_type.__dataclass_params__.frozen


@each_type
@settings(max_examples=25)
@given(data=st.data())
def test_an_event_survives_avro_and_the_reference_library_reads_it(body_type, data):
    body = body_type(*(data.draw(described(field.type)[1]) for field in dataclasses.fields(body_type)))
    event = Event("id", Key("acme", "meeting", "a/b"), NOW, "cause", "root", "ana", body)
    schema, written = avro_schema(event.type), io.BytesIO()
    fastavro.schemaless_writer(written, schema, to_record(event), strict=True)

    reader = avro.io.DatumReader(avro.schema.parse(json.dumps(schema)))
    assert from_record(reader.read(avro.io.BinaryDecoder(io.BytesIO(written.getvalue())))) == event
    assert from_json(to_json(event)) == event


def test_a_body_that_breaks_its_schema_is_refused():
    with pytest.raises(fastavro.validation.ValidationError):
        to_record(inputs(SpeechReceived("1", "Hello.", start="soon"))[0])


def test_an_input_is_named_by_its_content():
    line = SpeechReceived("1", "Hello.")
    changes = [{"id": "2"}, {"text": "Bye."}, {"final": False}, {"source": "b"}]
    others = inputs(*(dataclasses.replace(line, **change) for change in changes))
    others += inputs(line, key=KEY._replace(tenant="other")) + inputs(line, key=KEY._replace(name="other"))
    # Pinned: if this id changed, input that users have stored would no longer be seen as a repeat.
    assert inputs(line)[0].id == "cb5c21cef9c137d3ea22ee594559e02f"
    assert len({event.id for event in [*inputs(line), *others]}) == 7


def test_a_result_names_its_cause_and_the_input_behind_it():
    (first,) = inputs(SpeechReceived("1", "Hello."))
    second = first.leads_to(TranscriptClosed(1))
    third = second.leads_to(TranscriptClosed(1))
    assert (first.cause, second.cause, third.cause) == (None, first.id, second.id)
    assert first.correlation == second.correlation == third.correlation == first.id
    assert second == first.leads_to(TranscriptClosed(1))
    assert second.id != first.leads_to(TranscriptClosed(1), ordinal=1).id
