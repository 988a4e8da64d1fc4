"""The catalogue as an AsyncAPI 3 document."""

from importlib.metadata import version
from typing import Any

from minutestream.schemas.records import Record, avro_schema
from minutestream.schemas.released import fingerprint
from minutestream.topics.catalogue import CATALOGUE, Topic
from minutestream.topics.partitions import USUAL_PARTITIONS

_DESCRIPTION = (
    "Values are in Avro's single-object encoding, or in Confluent's framing where a schema registry is set. "
    "Inputs may also be native JSON lines, and outputs can be set to JSON."
)
_HEADERS = ("ce_specversion", "ce_id", "ce_type", "ce_source", "ce_subject", "ce_time", "content-type")


def asyncapi() -> Record:
    types = dict.fromkeys(name for topic in CATALOGUE for name in topic.types)
    headers = {"type": "object", "properties": {name: {"type": "string"} for name in _HEADERS}}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "minutestream", "version": version("minutestream"), "description": _DESCRIPTION},
        "defaultContentType": "application/avro",
        "servers": {"local": {"host": "127.0.0.1:9092", "protocol": "kafka"}},
        "channels": {topic.name: _channel(topic) for topic in CATALOGUE},
        "operations": {topic.name: _operation(topic) for topic in CATALOGUE},
        "components": {"messages": {name: _message(name) for name in types}, "schemas": {"CloudEvents": headers}},
    }


def _channel(topic: Topic) -> Record:
    configuration = {"retention.ms": int(topic.retention.total_seconds() * 1000)}
    return {
        "address": topic.name,
        "description": f"{topic.summary} Keyed by <tenant>/{topic.key}/<name>.",
        "messages": {name: {"$ref": f"#/components/messages/{name}"} for name in topic.types},
        "bindings": {"kafka": {"partitions": USUAL_PARTITIONS, "topicConfiguration": configuration}},
    }


def _operation(topic: Topic) -> Record:
    action = "receive" if topic.direction == "input" else "send"
    return {"action": action, "channel": {"$ref": f"#/channels/{topic.name}"}}


def _message(event_type: str) -> Record:
    schema = avro_schema(event_type)
    return {
        "name": event_type,
        "summary": schema["fields"][-1]["type"]["doc"],
        "headers": {"$ref": "#/components/schemas/CloudEvents"},
        "payload": {"schemaFormat": "application/vnd.apache.avro+json;version=1.9.0", "schema": _split_names(schema)},
        "x-fingerprint": fingerprint(schema),
    }


def _split_names(part: Any) -> Any:
    """AsyncAPI wants a namespace apart from its name. To Avro, the two spellings are the same schema."""
    if isinstance(part, list):
        return [_split_names(each) for each in part]
    if not isinstance(part, dict):
        return part
    namespace, _, name = part.get("name", "").rpartition(".")
    names = {"name": name, "namespace": namespace} if namespace else {}
    return {key: _split_names(value) for key, value in part.items()} | names
